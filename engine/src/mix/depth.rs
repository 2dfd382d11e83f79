//! How far the ambience goes down in each bin: by Reduction and its curve, or by as much of that as Room Tone needs.

use std::array::from_fn;

use crate::dsp::{BANDS, BIN_HZ, BINS, Bands, MEL, Spectrum, TINY_POWER, ramp, rate, sum, vectorised};
use crate::room::AMBIENCE;
use crate::settings::Settings;

/// Up to this Reduction the curve fades in, so that at 0 nothing is removed.
const FULL_CURVE_DB: f32 = 6.0;
/// A band shows the noise's level once this share of it is noise, and fully from the second.
const NOISE_SHARES: (f32, f32) = (0.7, 0.95);
/// The level is a slow mean. It moves at the quick mean's rate while that is between these nepers away or further.
const SLOW_RATE: f32 = rate(0.4);
const QUICK_RATE: f32 = rate(0.07);
const CUT_NEPERS: (f32, f32) = (0.2, 0.7);
/// However much hum is left, the rest of the room tone gets this share of the target.
const LEAST_TARGET_SHARE: f32 = 0.25;

pub struct Depth {
    /// The amplitude gain of the ambience.
    pub gains: Spectrum,
    /// The Reduction and the curve that `deepest` is of.
    made_for: Option<(f32, [f32; Settings::CURVE_HZ.len()])>,
    deepest: Spectrum,
    /// The quick and the slow mean of the noise that those gains would leave. Zero until a band has shown it.
    quick: Bands,
    slow: Bands,
}

impl Depth {
    pub const fn new() -> Self {
        Self { gains: [1.0; BINS], made_for: None, deepest: [1.0; BINS], quick: [0.0; BANDS], slow: [0.0; BANDS] }
    }

    /// Takes the controls, for a frame without Room Tone or before [`level`](Self::level).
    pub fn set(&mut self, controls: &Settings) {
        let &Settings { reduction_db, curve_db, .. } = controls;
        if self.made_for.replace((reduction_db, curve_db)) != Some((reduction_db, curve_db)) {
            let gain = |offset_db: f32| {
                let db = reduction_db + offset_db * ramp(reduction_db, 0.0, FULL_CURVE_DB);
                10f32.powf(-db.max(0.0) / 20.0)
            };
            let is_flat = curve_db == [0.0; _];
            self.deepest = if is_flat {
                [gain(0.0); BINS]
            } else {
                from_fn(|bin| gain(controls.curve_at_db(bin as f32 * BIN_HZ)))
            };
        }
        self.gains = self.deepest;
        if controls.room_tone_dbfs.is_none() {
            (self.quick, self.slow) = ([0.0; BANDS], [0.0; BANDS]);
        }
    }

    /// The amplitude gain of mains hum, which is never part of a room tone that is wanted.
    pub fn hum_gain(&self) -> f32 {
        const HUM_BIN: usize = 3;
        self.deepest[HUM_BIN]
    }

    /// Raises the gains until what they leave has the power `target`. `left` is the frame's power once its events have
    /// gone down to the ambience, and `speech_gain` says where that is noise.
    pub fn level(&mut self, left: &Spectrum, speech_gain: &Spectrum, target: f32, hum_power: f32) {
        let lowered: Spectrum = vectorised!(from_fn(|bin| left[bin] * self.deepest[bin] * self.deepest[bin]));
        let total = MEL.pool(&vectorised!(from_fn(|bin| lowered[bin] + TINY_POWER)));
        let spoken = MEL.pool(&vectorised!(from_fn(|bin| lowered[bin] * speech_gain[bin])));
        let haste = ramp(
            (sum(&self.quick) / (sum(&self.slow) + TINY_POWER) + TINY_POWER).ln().abs(),
            CUT_NEPERS.0,
            CUT_NEPERS.1,
        );
        for band in 0..BANDS {
            let weight = ramp(1.0 - spoken[band] / total[band], NOISE_SHARES.0, NOISE_SHARES.1);
            for (mean, rate) in
                [(&mut self.quick[band], QUICK_RATE), (&mut self.slow[band], SLOW_RATE + haste * QUICK_RATE)]
            {
                *mean += if *mean == 0.0 { weight.floor() } else { weight * rate } * (total[band] - *mean);
            }
        }
        let wanted = (target - hum_power * self.hum_gain().powi(2)).max(LEAST_TARGET_SHARE * target);
        let left = sum(&self.slow);
        let rise = if left > 0.0 { (wanted / left).sqrt().max(1.0) } else { 1.0 };
        vectorised!(self.gains.iter_mut().for_each(|gain| *gain = (*gain * rise).min(1.0)));
    }

    /// Gives back the share of the ambience that the user keeps.
    pub fn keep(&mut self, controls: &Settings) {
        if controls.keep[AMBIENCE] > 0.0 {
            vectorised!(self.gains.iter_mut().for_each(|gain| *gain += controls.keep[AMBIENCE] * (1.0 - *gain)));
        }
    }
}
