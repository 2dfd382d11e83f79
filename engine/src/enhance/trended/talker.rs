//! What the paper takes for granted: how loud the talker is, and which bands the recording has.

use super::bands::BANDS;
use super::gaussian::Gaussian;
use super::trellis::Hypothesis;
use crate::dsp::{Level, decay, exp, ln, ramp, sum};

/// Until it has heard speech, the engine expects it at this many times the amplitude of the first frame.
const FIRST_LEVEL: f32 = 2.5;
const MEMORY_S: f32 = 1.3;
/// A frame moves the level fully once its speech has this share of the level's power.
const ACTIVE_SHARE: f32 = 0.3;
/// A band whose peak is this far under the loudest, -50 dB, is absent: a telephone's missing highs say nothing about
/// what is spoken.
const ABSENT_SHARE: f32 = 1e-5;
const PEAK_DECAY: f32 = decay(10.7);

#[derive(Default)]
pub struct Talker {
    /// The factor on the model's magnitudes.
    pub level: f32,
    /// The same, in nepers.
    log_level: Level,
    peaks: [f32; BANDS],
    absent_power: f32,
}

impl Talker {
    /// Takes in a frame's band powers.
    pub fn hear(&mut self, powers: &[f32; BANDS]) {
        if self.level == 0.0 {
            self.level = FIRST_LEVEL * sum(powers).sqrt();
            self.log_level = Level { mean: ln(self.level), frames: 1.0 };
        }
        for (peak, power) in self.peaks.iter_mut().zip(powers) {
            *peak = power.max(PEAK_DECAY * *peak);
        }
        self.absent_power = ABSENT_SHARE * self.peaks.iter().copied().fold(0.0, f32::max);
    }

    /// Makes a noise so vague in the absent bands that all speech fits them alike.
    pub fn hide_absent_bands(&self, mut noise: Gaussian<BANDS>) -> Gaussian<BANDS> {
        for (variance, &peak) in noise.variance.iter_mut().zip(&self.peaks) {
            *variance += if peak < self.absent_power { self.level * self.level } else { 0.0 };
        }
        noise
    }

    /// Moves the level towards that of the likely stays, as far as the frame is speech.
    pub fn follow<const N: usize>(&mut self, stays: &[Hypothesis<f32, N>], speech_power: f32, speech_share: f32) {
        let heard = stays.iter().map(|likely| likely.probability() * ln(likely.stay.level)).sum();
        let weight = speech_share * ramp(speech_power / self.level.powi(2), 0.0, ACTIVE_SHARE);
        self.log_level.follow(heard, weight, MEMORY_S);
        self.level = exp(self.log_level.mean);
    }
}
