//! Following a frozen model while someone speaks: Bai, section 3.5.

use std::array;
use std::iter::successors;

use super::NoiseHmm;
use super::trellis::{IMPOSSIBLE, viterbi};
use crate::math::{ln, sum, vectorised};
use crate::spectrum::{BIN_HZ, BINS, Spectrum};

/// The long-term speech spectrum of ITU-T P.50 in decibels, as a cubic in log₁₀ of the frequency, highest power first.
const LTASS_DB: [f32; 4] = [16.7124, -157.745, 465.439, -376.44];
const LTASS_RANGE_HZ: (f32, f32) = (BIN_HZ, 8_000.0);
/// The speech levels tried go down from four times the frame's power, 3 dB at a time.
const TOP_LEVEL: f32 = 4.0;
const LEVEL_STEP: f32 = 0.5;
const LEVELS: usize = 20;

impl NoiseHmm {
    /// Writes the likeliest state for each of some periodograms that may hold speech too. The model does not change.
    ///
    /// # Panics
    /// If `states` and `frames` differ in length, or a frame has fewer bins than the model.
    pub fn decode_under_speech(&self, frames: &[impl AsRef<[f32]>], states: &mut [usize]) {
        assert_eq!(frames.len(), states.len(), "each frame needs a place for its state");
        let speech = speech_spectrum();
        let scores = frames.iter().map(|frame| {
            let power = &frame.as_ref()[..self.model.bins];
            let levels = successors(Some(TOP_LEVEL * sum(power)), |level| Some(level * LEVEL_STEP)).take(LEVELS);
            array::from_fn(|state| {
                let scores = levels.clone().map(|level| log_likelihood(power, self.mean(state), &speech, level));
                if state < self.states() { scores.fold(IMPOSSIBLE, f32::max) } else { IMPOSSIBLE }
            })
        });
        viterbi(&self.model.transitions, scores, states);
    }
}

/// Of unit power.
pub fn speech_spectrum() -> Spectrum {
    let spectrum: Spectrum = array::from_fn(|bin| {
        let decades = (bin as f32 * BIN_HZ).clamp(LTASS_RANGE_HZ.0, LTASS_RANGE_HZ.1).log10();
        10f32.powf(LTASS_DB.iter().fold(0.0, |db, term| db * decades + term) / 10.0)
    });
    let total = sum(&spectrum);
    spectrum.map(|power| power / total)
}

/// (3.2), for the mean μ + γμ̄.
fn log_likelihood(power: &[f32], noise: &[f32], speech: &Spectrum, level: f32) -> f32 {
    let mut costs = [0.0; BINS];
    vectorised!({
        for ((cost, power), (noise, speech)) in costs.iter_mut().zip(power).zip(noise.iter().zip(speech)) {
            let mean = noise + level * speech;
            *cost = ln(mean) + power / mean;
        }
        -sum(&costs[..power.len()])
    })
}
