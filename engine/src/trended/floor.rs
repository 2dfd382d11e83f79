//! The floor of the last second, which tells when the room has become louder or quieter than its ambience.

use super::bands::{ALL_BANDS, AllBands, CHANCE_VARIANCE};
use crate::spectrum::TINY_POWER;

/// The minimum is kept in parts, so that old frames drop out without being stored.
const PARTS: usize = 6;
const PART_FRAMES: usize = 10;
/// The share of the smoothed power that each frame replaces.
const SMOOTHING: f32 = 0.5;
/// The least of so many smoothed frames lies this many of one frame's deviations under the mean.
const BIAS_DEVIATIONS: f32 = 1.45;

pub struct Floor {
    smoothed: AllBands,
    minima: [AllBands; PARTS],
    bias: AllBands,
    frames: usize,
}

impl Floor {
    pub fn new() -> Self {
        let bias = CHANCE_VARIANCE.map(|variance| (BIAS_DEVIATIONS * variance.sqrt()).exp());
        Self { smoothed: [0.0; ALL_BANDS], minima: [[f32::MAX; ALL_BANDS]; PARTS], bias, frames: 0 }
    }

    /// Takes a frame's band powers, and returns the mean power of a steady noise with the same minimum.
    #[inline(always)]
    pub fn follow(&mut self, powers: &AllBands) -> AllBands {
        // The first frame is half empty, so the second starts afresh.
        if self.frames <= 1 {
            (self.smoothed, self.minima[0]) = (*powers, [f32::MAX; ALL_BANDS]);
        }
        let part = &mut self.minima[self.frames / PART_FRAMES % PARTS];
        if self.frames.is_multiple_of(PART_FRAMES) {
            part.fill(f32::MAX);
        }
        self.frames += 1;
        for band in 0..ALL_BANDS {
            self.smoothed[band] += SMOOTHING * (powers[band] + TINY_POWER - self.smoothed[band]);
            part[band] = part[band].min(self.smoothed[band]);
        }
        let mut floor = self.smoothed;
        for band in 0..ALL_BANDS {
            floor[band] = self.bias[band] * self.minima.iter().fold(floor[band], |least, part| least.min(part[band]));
        }
        floor
    }
}
