//! How much of each noise stays: the ambience is lowered by Reduction, and events go down to that same room tone.

use crate::math::{pow, ramp, vectorised};
use crate::noise::NoiseModel;
use crate::room::{AMBIENCE, SLOTS};
use crate::settings::Settings;
use crate::spectrum::{Spectrum, TINY_POWER, frames};

/// From this Reduction on, events go all the way down to the room tone.
const FULL_DEPTH_DB: f32 = 24.0;
/// A lasting event is probably a new ambience, so over this long it rises from the old room tone to its own.
const DWELL_FRAMES: f32 = frames(1.76);
const DWELL_RECOVERY_FRAMES: f32 = frames(0.48);
/// Bin powers over the ambience's between which a kept sound fades in. Chance alone seldom passes the first.
const KEPT_RATIOS: (f32, f32) = (3.0, 10.0);
/// What is left after a frame of a kept sound's hold, which bridges dips in its posterior and covers its decay.
const KEPT_DECAY: f32 = 0.97;

pub struct Residual {
    /// From 0 to 1: how long events have lasted of late.
    dwell: f32,
    /// From 0 to 1: the Keep amount of the events that are sounding.
    kept: f32,
}

impl Residual {
    pub const fn new() -> Self {
        Self { dwell: 0.0, kept: 0.0 }
    }

    /// Turns the suppressor's gain into the final one.
    pub fn restore(&mut self, power: &Spectrum, noise: &NoiseModel, controls: &Settings, gain: &mut Spectrum) {
        self.follow(noise.posterior(), &controls.keep);
        guard_speech(controls.speech_guard, gain);

        let lowered = 10f32.powf(-controls.reduction_db / 20.0);
        let room_tone = lowered + controls.keep[AMBIENCE] * (1.0 - lowered);
        let depth = 0.5 * ramp(controls.reduction_db, 0.0, FULL_DEPTH_DB) * (1.0 - self.dwell);
        let kept = self.kept;
        let bins = gain.iter_mut().zip(power).zip(noise.ambience().iter().zip(noise.estimate()));
        if controls.reduction_db == 0.0 {
            return gain.fill(1.0);
        }
        vectorised!(for ((gain, power), (ambience, noise)) in bins {
            let floor = room_tone * pow(ambience / noise, depth);
            let floor = floor + (1.0 - floor) * kept * ramp(power / ambience, KEPT_RATIOS.0, KEPT_RATIOS.1);
            *gain += (1.0 - *gain) * floor;
        });
    }

    fn follow(&mut self, posterior: &[f32; SLOTS], keep: &[f32; SLOTS]) {
        let quiet = posterior[AMBIENCE];
        self.dwell = (self.dwell + (1.0 - quiet) / DWELL_FRAMES - quiet / DWELL_RECOVERY_FRAMES).clamp(0.0, 1.0);
        let sounding: f32 = (AMBIENCE + 1..SLOTS).map(|slot| posterior[slot] * keep[slot]).sum();
        self.kept = sounding.max(self.kept * KEPT_DECAY * quiet - TINY_POWER).max(0.0);
    }
}

/// Speech Guard bends the gain by an exponent from 1.5 to 0.5.
fn guard_speech(amount: f32, gain: &mut Spectrum) {
    let exponent = 1.5 - amount;
    if exponent != 1.0 {
        vectorised!(for gain in gain {
            *gain = pow(*gain + TINY_POWER, exponent);
        });
    }
}
