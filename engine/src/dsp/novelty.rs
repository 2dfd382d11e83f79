//! Gathers the evidence for a new sound, and its spectrum.

use super::spectrum::{BINS, Spectrum, TINY_POWER, decay};

const MEMORY: f32 = decay(0.32);
/// Frames of less weight are not worth adding.
const LEAST_WEIGHT: f32 = 0.05;

pub struct NewSound {
    /// A cumulative sum that never falls under zero.
    pub evidence: f32,
    total: Spectrum,
    weight: f32,
}

impl NewSound {
    pub const NONE: Self = Self { evidence: 0.0, total: [0.0; BINS], weight: 0.0 };

    /// Adds `gain` times `weight` to the evidence, and a frame's values to the mean.
    #[inline(always)]
    pub fn support(&mut self, gain: f32, weight: f32, value: impl Fn(usize) -> f32) {
        if weight > LEAST_WEIGHT {
            let kept = if self.weight > 0.0 { MEMORY } else { 0.0 };
            for (bin, total) in self.total.iter_mut().enumerate() {
                *total = kept * *total + weight * value(bin) + TINY_POWER;
            }
            (self.evidence, self.weight) = (self.evidence + gain * weight, kept * self.weight + weight);
        }
    }

    /// A sound that has lost all its evidence starts afresh.
    pub fn weaken(&mut self, loss: f32) {
        self.evidence -= loss;
        if self.evidence <= 0.0 {
            (self.evidence, self.weight) = (0.0, 0.0);
        }
    }

    /// Of the frames that have supported it lately.
    pub fn mean(&self) -> Spectrum {
        self.total.map(|total| total / self.weight)
    }
}
