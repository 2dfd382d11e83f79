//! What the De-reverb network is told of each band. None of it depends on the input level.

use std::f32::consts::LOG10_E;

use crate::dsp::{HOP_S, larger, ln, rate, smaller, sum, vectorised};
use crate::nn::branch::CUES;
use crate::nn::features::BANDS;
use crate::nn::network::Findings;

const TAIL_RATES: [f32; 3] = [rate(HOP_S), rate(0.06), rate(0.25)];
/// A band counts as no weaker than this share of the frame's mean power.
const EMPTY_BAND: f32 = 1e-7;
const LEAST_POWER: f32 = 1e-26;
const WIDEST_BELS: f32 = 3.0;

type Powers = [f32; BANDS];

pub struct Cues {
    last_power: Powers,
    last_voice: Powers,
    /// Fading means of the voice's power. They leave out the last frame, which shares half of its samples with this one.
    tails: [Powers; TAIL_RATES.len()],
}

impl Cues {
    pub const fn new() -> Self {
        Self { last_power: [0.0; BANDS], last_voice: [0.0; BANDS], tails: [[0.0; BANDS]; TAIL_RATES.len()] }
    }

    /// Per band: the gain, two of the features, the rise over the last frame and over each tail, and a one.
    pub fn extract(&mut self, findings: &Findings) -> [[f32; CUES]; BANDS] {
        let Findings { power, features, gain, .. } = findings;
        let empty = sum(power) * (EMPTY_BAND / BANDS as f32) + LEAST_POWER;
        let mut rises = [[0.0; BANDS]; 1 + TAIL_RATES.len()];
        vectorised!({
            for (rises, past) in rises.iter_mut().zip([&self.last_power].into_iter().chain(&self.tails)) {
                for ((rise, power), past) in rises.iter_mut().zip(power).zip(past) {
                    *rise = smaller(larger(ln((power + empty) / (past + empty)) * LOG10_E, -WIDEST_BELS), WIDEST_BELS);
                }
            }
            for (tails, rate) in self.tails.iter_mut().zip(TAIL_RATES) {
                tails
                    .iter_mut()
                    .zip(&self.last_voice)
                    .for_each(|(tail, voice)| *tail = *tail * (1.0 - rate) + voice * rate);
            }
            for ((voice, power), gain) in self.last_voice.iter_mut().zip(power).zip(gain) {
                *voice = gain * gain * power + empty;
            }
        });
        self.last_power = *power;
        std::array::from_fn(|band| {
            let [level, _, over_mean] = features[band];
            [gain[band], level, over_mean, rises[0][band], rises[1][band], rises[2][band], rises[3][band], 1.0]
        })
    }
}
