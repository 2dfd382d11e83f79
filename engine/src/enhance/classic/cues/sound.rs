//! A frame as the cues see it.

use crate::dsp::{Bands, Spectrum, TINY_POWER, larger, ramp};
use crate::enhance::classic::inference::Inference;

/// Only what stands this many times over a known noise is a sound of its own.
pub const DISTINCT_RATIO: f32 = 4.0;

pub struct Sound<'a> {
    pub frame: &'a Inference<'a>,
    pub ambience: &'a Spectrum,
    /// Per band, what stands distinctly over the ambience.
    pub distinct: Bands,
}

impl<'a> Sound<'a> {
    pub fn new(frame: &'a Inference) -> Self {
        let floor = &frame.noise.floor.best_guess;
        let distinct = std::array::from_fn(|band| larger(frame.bands[band] - DISTINCT_RATIO * floor.bands[band], 0.0));
        Self { frame, ambience: &floor.bins, distinct }
    }

    #[inline(always)]
    pub fn excess(&self, bin: usize) -> f32 {
        larger(self.frame.power[bin] - self.ambience[bin], 0.0)
    }

    /// From 0 to 1, as `power` rises between two levels relative to the talker's. Before any speech, all is loud.
    pub fn loudness(&self, power: f32, (from_db, to_db): (f32, f32)) -> f32 {
        ramp(10.0 * (power / (self.frame.noise.speech_level.mean + TINY_POWER)).log10(), from_db, to_db)
    }
}
