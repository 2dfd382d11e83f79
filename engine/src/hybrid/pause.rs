//! Keeps the room tone even in pauses.
//!
//! There the network lets much of the noise near 200 Hz through, which would be heard as a hum. A voice at that pitch
//! has harmonics too, so those bins stay open only while the harmonics' bins are.

use std::ops::Range;

use crate::math::{ramp, sum};
use crate::spectrum::{Spectrum, frames};

/// 125 to 220 Hz.
const HUM_BINS: Range<usize> = 4..8;
/// 250 Hz to 1 kHz.
const HARMONIC_BINS: Range<usize> = 8..33;
/// The harmonics' mean gains between which a frame comes to count as voiced.
const VOICED_GAINS: (f32, f32) = (0.06, 0.15);
const RELEASE_FRAMES: f32 = frames(0.1);

/// The mean gain where a voice has its strongest harmonics. Weighting it by power would let one loud tone hide them.
pub fn harmonic_gain(gain: &Spectrum) -> f32 {
    sum(&gain[HARMONIC_BINS]) / HARMONIC_BINS.len() as f32
}

#[derive(Default)]
pub struct Pause {
    /// From 0 to 1: how surely a voice has just sounded.
    voiced: f32,
}

impl Pause {
    pub fn even_out(&mut self, gain: &mut Spectrum) {
        self.voiced = ramp(harmonic_gain(gain), VOICED_GAINS.0, VOICED_GAINS.1).max(self.voiced - 1.0 / RELEASE_FRAMES);
        for gain in &mut gain[HUM_BINS] {
            *gain *= self.voiced;
        }
    }
}
