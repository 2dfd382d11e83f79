//! Keeps the room tone even in pauses.
//!
//! There the network lets much of the noise near 200 Hz through, which would be heard as a hum. A voice at that pitch
//! has harmonics too, so those bins stay open only while some of the harmonics' bins are.

use std::ops::Range;

use crate::math::ramp;
use crate::spectrum::{Spectrum, frames};

/// 125 to 220 Hz.
const HUM_BINS: Range<usize> = 4..8;
/// 250 to 750 Hz.
const HARMONIC_BINS: Range<usize> = 8..25;
/// The highest gains among the harmonics between which a frame comes to count as voiced.
const VOICED_GAINS: (f32, f32) = (0.25, 0.6);
const RELEASE_FRAMES: f32 = frames(0.15);

#[derive(Default)]
pub struct Pause {
    /// From 0 to 1: how surely a voice has just sounded.
    voiced: f32,
}

impl Pause {
    pub fn even_out(&mut self, gain: &mut Spectrum) {
        let highest = gain[HARMONIC_BINS].iter().copied().fold(0.0, f32::max);
        self.voiced = ramp(highest, VOICED_GAINS.0, VOICED_GAINS.1).max(self.voiced - 1.0 / RELEASE_FRAMES);
        for gain in &mut gain[HUM_BINS] {
            *gain *= self.voiced;
        }
    }
}
