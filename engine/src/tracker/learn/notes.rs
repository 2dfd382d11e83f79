//! Knows the notes of a taught tone or tune from their first frame, sooner than a detector can gather evidence.

use std::ops::Range;

use crate::dsp::{BIN_HZ, Spectrum, argmax, ramp, sum};
use crate::room::{EXAMPLE_BINS, Examples};

/// A frame's strongest few peaks are judged, each with so many bins to each side.
const PEAKS: usize = 3;
const LOBE_BINS: usize = 3;
/// The shares of the frame between which those come to be all that it holds. A murmur can have most of its power in
/// its fundamental, so at such pitches it takes more.
const PURE_SHARES: (f32, f32) = (0.8, 0.92);
const LOW_PURE_SHARES: (f32, f32) = (0.97, 0.99);
const LOW_BINS: usize = (285.0 / BIN_HZ) as usize;
/// In a lesson, a frame is a note if they hold this share.
const NOTE_SHARE: f32 = 0.95;

/// The bins at which they peak, give or take one.
pub struct Notes([bool; EXAMPLE_BINS]);

impl Notes {
    /// `None` if no example is a note.
    pub fn of(examples: &Examples, bin_hz: f32) -> Option<Self> {
        let mut bins = [false; EXAMPLE_BINS];
        for spectrum in examples.spectra(bin_hz).filter(is_note) {
            peaks(&spectrum).for_each(|(peak, _)| bins[around(peak, 1)].fill(true));
        }
        bins.contains(&true).then_some(Self(bins))
    }

    /// From 0 to 1: how surely a frame, by its power over the ambience, is these notes and nothing else.
    pub fn purity(&self, power: &Spectrum) -> f32 {
        let found: f32 = peaks(power).take_while(|(peak, _)| self.0[*peak]).map(|(_, power)| power).sum();
        let (least, full) = if argmax(power) < LOW_BINS { LOW_PURE_SHARES } else { PURE_SHARES };
        ramp(found / (sum(power) + f32::MIN_POSITIVE), least, full)
    }
}

pub fn is_note(power: &Spectrum) -> bool {
    peaks(power).take(PEAKS - 1).map(|(_, power)| power).sum::<f32>() > NOTE_SHARE * sum(power)
}

/// Each one's bin and power, the strongest first.
fn peaks(power: &Spectrum) -> impl Iterator<Item = (usize, f32)> {
    let mut power: [f32; EXAMPLE_BINS] = std::array::from_fn(|bin| power[bin]);
    (0..PEAKS).map(move |_| {
        let peak = argmax(&power);
        (peak, power[around(peak, LOBE_BINS)].iter_mut().map(std::mem::take).sum())
    })
}

fn around(bin: usize, reach_bins: usize) -> Range<usize> {
    bin.saturating_sub(reach_bins)..EXAMPLE_BINS.min(bin + reach_bins + 1)
}
