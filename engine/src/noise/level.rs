//! The level of the speech, against which noises are judged audible.

use crate::math::{dot, sum, vectorised};
use crate::spectrum::{Spectrum, frames};

const MEMORY_FRAMES: f32 = frames(3.2);
const SETTLED_FRAMES: f32 = frames(0.3);
/// Frames further than this under the level, -20 dB, are pauses.
const PAUSE: f32 = 0.01;

/// The mean power of the frames in which speech dominates. Zero until there has been one.
#[derive(Default)]
pub struct SpeechLevel {
    pub power: f32,
    frames: f32,
}

impl SpeechLevel {
    /// Whether it rests on more than the first syllable.
    pub fn is_settled(&self) -> bool {
        self.frames >= SETTLED_FRAMES
    }

    pub fn follow(&mut self, power: &Spectrum, speech_share: &Spectrum) {
        let (speech, total) = vectorised!((dot(power, speech_share), sum(power)));
        if speech > (total - speech).max(PAUSE * self.power) {
            self.frames = (self.frames + 1.0).min(MEMORY_FRAMES);
            self.power += (speech - self.power) / self.frames;
        }
    }
}
