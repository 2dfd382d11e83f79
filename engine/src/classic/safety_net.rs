//! The safety-net state (4.3.5): a tracker of the steady noise, which no wrong decision leads astray for long.
//!
//! It averages the bins that look like noise, as Gerkmann and Hendriks do, and minimum statistics pull it up when
//! the room gets louder. It starts from the room's ambience, and becomes that under Freeze or a lock.

use std::array;

use super::Explained;
use super::features::{BANDS, Bands, MEL, spread};
use crate::math::{larger, ln, ramp, smaller, sum, vectorised};
use crate::minimum::Minimum;
use crate::noise::NoiseModel;
use crate::settings::Settings;
use crate::spectrum::{BINS, Spectrum, TINY_POWER, frames};

/// A bin this many times the estimate is as likely as not something else. Leaving those out biases the mean down.
const PRESENT_RATIO: f32 = 5.0;
const BIAS: f32 = 1.15;
/// The minimum is that of 1.1 to 1.4 s, with this weight for each new frame.
const SUBWINDOW_FRAMES: usize = 22;
const SMOOTHING: f32 = 0.15;
/// A frame with under this share of the estimate gets this weight instead, and the tracker starts young again.
const FALLEN_RATIO: f32 = 0.02;
const FALLING_SMOOTHING: f32 = 0.7;
/// Steady noise rests within this ratio of its minimum most of the time, and speech seldom does.
const RESTING_RATIO: f32 = 4.0;
/// The rates at which that share of the time is followed, in a pause and among voiced frames.
const RESTING_RATES: (f32, f32) = (0.07, 0.03);
const RESTING_SHARES: (f32, f32) = (0.55, 0.85);
/// In a resting bin the estimate climbs at this rate to this multiple of the minimum; more slowly in voiced frames.
const CLIMB_RATE: f32 = 0.15;
const MEAN_OVER_MINIMUM: f32 = 1.5;
const VOICED_BRAKE: f32 = 0.9;
/// The estimate stays under this multiple of the smoothed power: the first at a start, and the second once grown.
const CEILINGS: (f32, f32) = (2.0, 5.0);
const GROWN_FRAMES: f32 = 50.0;
const YOUNG_FRAMES: f32 = 30.0;
/// After a cold start these first frames are taken for noise, but nothing is removed until a band is trusted.
const FIRST_FRAMES: f32 = 4.0;
/// Trust comes in this many frames to a band that is unvoiced and near its estimate, and in this many to any.
const STEADY_TRUST_FRAMES: f32 = 16.0;
const ANY_TRUST_FRAMES: f32 = 150.0;
/// Meanwhile the noise model is told that bins up to this multiple of the estimate are noise.
const UNTRUSTED_RATIO: f32 = 3.0;
const STEADY_MISFITS: (f32, f32) = (1.2, 0.6);

pub struct SafetyNet {
    age_frames: f32,
    minimum: Minimum<BINS, 3>,
    resting: Spectrum,
    tracked: Spectrum,
    tracked_bands: Bands,
    /// From 0 to 1. The estimate is what is tracked, times a steep function of this.
    trust: Bands,
    estimate: Spectrum,
    bands: Bands,
}

impl SafetyNet {
    pub const fn new() -> Self {
        Self {
            age_frames: 0.0,
            minimum: Minimum::new(SUBWINDOW_FRAMES, 0.0),
            resting: [0.0; BINS],
            tracked: [TINY_POWER; BINS],
            tracked_bands: [TINY_POWER; BANDS],
            trust: [0.0; BANDS],
            estimate: [TINY_POWER; BINS],
            bands: [TINY_POWER; BANDS],
        }
    }

    pub fn estimate(&self) -> &Spectrum {
        &self.estimate
    }

    pub fn bands(&self) -> &Bands {
        &self.bands
    }

    /// The estimate as if it were trusted already, by bin and by band.
    pub fn best_guess(&self) -> (&Spectrum, &Bands) {
        (&self.tracked, &self.tracked_bands)
    }

    /// Whether the estimate rests on too few frames to judge a state's fit by, after a cold start or a fall.
    pub fn is_young(&self) -> bool {
        self.age_frames < YOUNG_FRAMES
    }

    /// Takes noise that is not yet removed out of the speech's shares, so that the room learns it from the start.
    pub fn discount_untrusted(&self, power: &Spectrum, speech_shares: &mut Spectrum) {
        if self.trust != [1.0; BANDS] && self.age_frames > FIRST_FRAMES {
            vectorised!(for bin in 0..BINS {
                let untrusted = UNTRUSTED_RATIO * (self.tracked[bin] - self.estimate[bin]);
                speech_shares[bin] *= larger(1.0 - untrusted / (power[bin] + TINY_POWER), 0.0);
            });
        }
    }

    /// Before each frame: takes the room's ambience, if there is one, at a start or while it is held.
    pub fn consult(&mut self, noise: &NoiseModel, controls: &Settings) {
        let starting = self.age_frames == 0.0 && noise.room().ambience().known_bins() > 0;
        if starting || is_held(noise, controls) {
            (self.tracked, self.trust) = (*noise.ambience(), [1.0; BANDS]);
            self.publish();
        }
        if starting {
            (self.age_frames, self.minimum.smoothed) = (GROWN_FRAMES, self.tracked);
        }
    }

    pub fn follow(&mut self, frame: &Explained, noise: &NoiseModel, controls: &Settings) {
        self.age_frames += 1.0;
        let mut weight = SMOOTHING;
        if self.has_fallen(frame.bands) {
            (weight, self.age_frames) = (FALLING_SMOOTHING, self.age_frames.min(FIRST_FRAMES + 1.0));
        }
        vectorised!(self.minimum.push(|bin| frame.power[bin] + TINY_POWER, weight.max(self.age_frames.recip())));
        if !is_held(noise, controls) {
            let memory_frames = frames(controls.adaptation_s).min(self.age_frames);
            vectorised!(self.track(frame, memory_frames.recip()));
            self.gain_trust(frame);
            self.publish();
        }
    }

    /// Whether the frame is far under the estimate nearly everywhere, as after a cut to a quieter scene.
    fn has_fallen(&self, bands: &Bands) -> bool {
        let fallen = bands.iter().zip(&self.tracked_bands).filter(|(band, tracked)| **band < FALLEN_RATIO * **tracked);
        fallen.count() > BANDS / 2 && sum(bands) < FALLEN_RATIO * sum(&self.tracked_bands)
    }

    #[inline(always)]
    fn track(&mut self, frame: &Explained, rate: f32) {
        let least_absence = f32::from(self.age_frames <= FIRST_FRAMES);
        let ceiling = CEILINGS.0 + (CEILINGS.1 - CEILINGS.0) * (self.age_frames / GROWN_FRAMES).min(1.0).powi(2);
        let climb_rate = CLIMB_RATE * (1.0 - VOICED_BRAKE * frame.features.voicing);
        let resting_rate = RESTING_RATES.0 + frame.talker.voiced.sqrt() * (RESTING_RATES.1 - RESTING_RATES.0);
        let resting_slope = (RESTING_SHARES.1 - RESTING_SHARES.0).recip();
        for bin in 0..BINS {
            let (power, old) = (frame.power[bin] + TINY_POWER, self.tracked[bin]);
            let (smoothed, least) = (self.minimum.smoothed[bin], self.minimum.least(bin));
            let squared = smaller(power / (PRESENT_RATIO * old), 1e4).powi(2) + f32::EPSILON;
            let absence = (1.0 - frame.split.dominance[bin] - frame.split.claim[bin]) / (1.0 + squared * squared);
            let averaged = old + rate * larger(absence, least_absence) * (BIAS * power - old);

            let rests = if smoothed < RESTING_RATIO * least { 1.0 } else { f32::EPSILON };
            self.resting[bin] += resting_rate * (rests - self.resting[bin]);
            let climb = climb_rate * ((self.resting[bin] - RESTING_SHARES.0) * resting_slope).clamp(0.0, 1.0);
            let climbed = averaged + climb * larger(MEAN_OVER_MINIMUM * least - averaged, 0.0);
            self.tracked[bin] = smaller(climbed, ceiling * smoothed);
        }
    }

    fn gain_trust(&mut self, frame: &Explained) {
        self.trust = vectorised!(array::from_fn(|band| {
            let misfit = (frame.features.log_bands[band] - ln(self.tracked_bands[band])).abs();
            let steady = ramp(misfit, STEADY_MISFITS.0, STEADY_MISFITS.1) * (1.0 - frame.features.voicing);
            smaller(self.trust[band] + steady / STEADY_TRUST_FRAMES + 1.0 / ANY_TRUST_FRAMES, 1.0)
        }));
    }

    fn publish(&mut self) {
        self.tracked_bands = MEL.pool(&self.tracked);
        if self.trust == [1.0; BANDS] {
            (self.estimate, self.bands) = (self.tracked, self.tracked_bands);
        } else {
            spread(&self.trust.map(|trust| trust.powi(4)), &mut self.estimate);
            self.estimate.iter_mut().zip(&self.tracked).for_each(|(share, power)| *share = *share * power + TINY_POWER);
            self.bands = MEL.pool(&self.estimate);
        }
    }
}

fn is_held(noise: &NoiseModel, controls: &Settings) -> bool {
    let ambience = noise.room().ambience();
    (controls.freeze || ambience.is_locked()) && ambience.known_bins() > 0
}
