//! Puts the input back in the channels and the stretches that are not to be cleaned.

use std::f32::consts::PI;
use std::ops::Range;

use super::args::{Args, all_in_samples, in_samples};
use super::selection::Selection;
use crate::audio::Block;

/// Fades lie within the cleaned stretches, so that the rest is exact.
const FADE_S: f64 = 0.02;

pub struct Blend {
    is_copied: Vec<bool>,
    /// In samples, in order and apart.
    cleaned: Vec<Range<u64>>,
    fade_samples: u64,
    /// Nothing is removed from what is not cleaned.
    writes_removed: bool,
    position: u64,
}

impl Blend {
    pub fn new(selection: &Selection, rate_hz: u32, args: &Args) -> Self {
        let (only, except) = (all_in_samples(&args.only, rate_hz), all_in_samples(&args.except, rate_hz));
        let mut edges: Vec<_> =
            only.iter().chain(&except).flat_map(|it| [it.start, it.end]).chain([0, u64::MAX]).collect();
        edges.sort_unstable();
        edges.dedup();
        let holds = |stretches: &[Range<u64>], at: u64| stretches.iter().any(|stretch| stretch.contains(&at));
        let mut cleaned: Vec<Range<u64>> = Vec::new();
        for part in
            edges.windows(2).filter(|part| (only.is_empty() || holds(&only, part[0])) && !holds(&except, part[0]))
        {
            let start = cleaned.pop_if(|last| last.end == part[0]).map_or(part[0], |last| last.start);
            cleaned.push(start..part[1]);
        }
        let (is_copied, writes_removed) =
            (selection.copied.iter().map(Option::is_some).collect(), args.controls.writes_removed());
        Self { is_copied, cleaned, fade_samples: in_samples(FADE_S, rate_hz), writes_removed, position: 0 }
    }

    /// `dry` starts at the same sample as `block`, and is no shorter.
    pub fn apply(&mut self, dry: &Block, block: &mut Block) {
        let span = self.position..self.position + block[0].len() as u64;
        self.position = span.end;
        let is_inside = |it: &Range<u64>| it.contains(&span.start) && it.contains(&span.end);
        let is_all_cleaned =
            self.cleaned.iter().any(is_inside) && self.share(span.start).min(self.share(span.end)) == 1.0;
        let shares: Vec<f32> = if is_all_cleaned { Vec::new() } else { span.map(|at| self.share(at)).collect() };
        for ((samples, dry), &is_copied) in block.iter_mut().zip(dry).zip(&self.is_copied) {
            let untouched = dry.iter().map(|&dry| if self.writes_removed { 0.0 } else { dry });
            if is_copied {
                samples.iter_mut().zip(untouched).for_each(|(sample, untouched)| *sample = untouched);
                continue;
            }
            for ((sample, untouched), &share) in samples.iter_mut().zip(untouched).zip(&shares) {
                if share == 0.0 {
                    *sample = untouched;
                } else if share < 1.0 && untouched.is_finite() {
                    *sample = untouched + share * (*sample - untouched);
                }
            }
        }
    }

    /// How much of the cleaned sound is heard at a sample. The start of the file needs no fade.
    fn share(&self, at: u64) -> f32 {
        let Some(stretch) = self.cleaned.iter().find(|stretch| stretch.contains(&at)) else { return 0.0 };
        let depth = (stretch.end - at).min(if stretch.start == 0 { u64::MAX } else { at - stretch.start });
        if depth >= self.fade_samples { 1.0 } else { 0.5 - 0.5 * (PI * depth as f32 / self.fade_samples as f32).cos() }
    }
}
