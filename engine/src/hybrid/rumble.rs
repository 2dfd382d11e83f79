//! Takes out loud rumble.
//!
//! The network leaves the faint rumble of a clean recording alone, and cannot tell it from loud rumble before it has
//! heard the voice. The noise model knows the level of the voice, so the choice is made here.

use crate::math::ramp;
use crate::spectrum::{Spectrum, TINY_POWER, frames};

/// Under 47 Hz, where no voice has any power.
const RUMBLE_BINS: usize = 2;
const MEMORY_FRAMES: f32 = frames(1.0);
/// Powers over the voice's, -15 and -9 dB, between which the cut fades in.
const LOUD_RATIOS: (f32, f32) = (0.03, 0.12);
/// The share of the gain taken at 0, 31, 62 and 94 Hz.
const CUT: [f32; 4] = [1.0, 1.0, 0.7, 0.15];

#[derive(Default)]
pub struct Rumble {
    frames_seen: f32,
    power: f32,
}

impl Rumble {
    /// `speech_level` is zero until someone has spoken.
    pub fn cut(&mut self, power: &Spectrum, speech_level: f32, gain: &mut Spectrum) {
        self.frames_seen = (self.frames_seen + 1.0).min(MEMORY_FRAMES);
        self.power += (power[..RUMBLE_BINS].iter().sum::<f32>() + TINY_POWER - self.power) / self.frames_seen;
        let loud = ramp(self.power / (speech_level + TINY_POWER), LOUD_RATIOS.0, LOUD_RATIOS.1);
        for (gain, cut) in gain.iter_mut().zip(CUT) {
            *gain *= 1.0 - loud * cut;
        }
    }
}
