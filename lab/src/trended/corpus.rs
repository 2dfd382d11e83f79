//! Short excerpts of speech, evenly drawn from a folder of any size.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::{audio, level};

/// The paper's rate. The shipped model also ends at 8 kHz, as most speech corpora do.
pub const RATE_HZ: u32 = 16_000;
/// About a sentence.
pub const EXCERPT_S: f32 = 3.0;
/// What is left of a recording counts as an excerpt if it is this long.
pub const SHORTEST_EXCERPT_S: f32 = 1.1;

pub fn samples_in(seconds: f32) -> usize {
    (seconds * RATE_HZ as f32).round() as usize
}

/// At most `count` excerpts, each scaled to an active level of one.
pub fn excerpts(folder: &Path, count: usize) -> Result<Vec<Vec<f32>>> {
    let (mut kept, mut seen, mut stride) = (Vec::new(), 0usize, 1);
    for path in audio::recordings(folder)? {
        let samples = audio::read(&path, RATE_HZ)?;
        ensure!(samples.iter().all(|sample| sample.is_finite()), "{} holds NaN or infinity", path.display());
        for excerpt in samples.chunks(samples_in(EXCERPT_S)).filter(|rest| rest.len() >= samples_in(SHORTEST_EXCERPT_S))
        {
            if seen.is_multiple_of(stride) {
                kept.extend(at_unit_level(excerpt));
            }
            seen += 1;
            // Thinning as we go keeps memory in proportion to `count`, not to the folder.
            if kept.len() > 2 * count {
                kept = kept.into_iter().step_by(2).collect();
                stride *= 2;
            }
        }
    }
    ensure!(!kept.is_empty(), "no recording in {} holds {SHORTEST_EXCERPT_S} s of speech", folder.display());
    let (available, count) = (kept.len(), count.min(kept.len()));
    Ok((0..count).map(|index| std::mem::take(&mut kept[index * available / count])).collect())
}

fn at_unit_level(samples: &[f32]) -> Option<Vec<f32>> {
    let level = level::active_power(samples, RATE_HZ)?.sqrt();
    Some(samples.iter().map(|sample| sample / level).collect())
}
