//! Following a frozen model while someone speaks: Bai, section 3.5.

use std::array;
use std::iter::successors;

use hushmark_engine::Spectrum;
use hushmark_engine::lab::{IMPOSSIBLE, NoiseHmm, ln, viterbi};

const BIN_HZ: f32 = 31.25;
/// The long-term speech spectrum of ITU-T P.50 in decibels, as a cubic in log₁₀ of the frequency, highest power first.
const LTASS_DB: [f32; 4] = [16.7124, -157.745, 465.439, -376.44];
const LTASS_RANGE_HZ: (f32, f32) = (BIN_HZ, 8_000.0);
/// The speech levels tried go down from four times the frame's power, 3 dB at a time.
const TOP_LEVEL: f32 = 4.0;
const LEVEL_STEP: f32 = 0.5;
const LEVELS: usize = 20;

/// The likeliest state for each of some periodograms that may hold speech too.
pub fn decode(hmm: &NoiseHmm, frames: &[Vec<f32>]) -> Vec<usize> {
    let (speech, mut path, states) = (speech_spectrum(), vec![0; frames.len()], hmm.states());
    let scores = frames.iter().map(|power| {
        let top = TOP_LEVEL * power.iter().sum::<f32>();
        let levels = successors(Some(top), |level| Some(level * LEVEL_STEP)).take(LEVELS);
        array::from_fn(|state| {
            let scores = levels.clone().map(|level| log_likelihood(power, hmm.mean(state), &speech, level));
            if state < states { scores.fold(IMPOSSIBLE, f32::max) } else { IMPOSSIBLE }
        })
    });
    let transition = |from: usize, to: usize| if from < states { hmm.transition(from, to) } else { 0.0 };
    viterbi(&array::from_fn(|from| array::from_fn(|to| transition(from, to))), scores, &mut path);
    path
}

/// Of unit power.
pub fn speech_spectrum() -> Spectrum {
    let spectrum: Spectrum = array::from_fn(|bin| {
        let decades = (bin as f32 * BIN_HZ).clamp(LTASS_RANGE_HZ.0, LTASS_RANGE_HZ.1).log10();
        10f32.powf(LTASS_DB.iter().fold(0.0, |db, term| db * decades + term) / 10.0)
    });
    let total = spectrum.iter().sum::<f32>();
    spectrum.map(|power| power / total)
}

/// (3.2), for the mean μ + γμ̄.
fn log_likelihood(power: &[f32], noise: &[f32], speech: &Spectrum, level: f32) -> f32 {
    let means = noise.iter().zip(speech).map(|(noise, speech)| noise + level * speech);
    -power.iter().zip(means).map(|(power, mean)| ln(mean) + power / mean).sum::<f32>()
}
