//! Finds sounds that are neither speech nor a known noise, and nominates them for a state.
//!
//! The speech model passes whatever the noise states leave over, so the tracker never sees a new sound misfit.
//! But the recursion's own likelihood shows it: under a vague guess, such frames are likelier than as speech.

use super::bands::BANDS;
use super::noises::USUAL;
use super::noisy::NoisyFrame;
use crate::dsp::{NewSound, Spectrum, TINY_POWER, exp, ln, sum, vectorised};
use crate::tracker::Nominee;

/// The vague guess is what is heard, give or take this many times what that exceeds the usual noise by.
const SPREAD: f32 = 2.5;
/// The guess is made after the fact, and pays this for it.
const HINDSIGHT_NATS: f32 = 11.0;
/// And this as well while a known event sounds, so that a rough likeness does not get a second state.
const KNOWN_EVENT_NATS: f32 = 15.0;
/// Magnitudes up to this many times the usual noise's are that noise.
const USUAL_MARGIN: f32 = 1.6;
/// The most that a frame counts for an unknown sound, or against one. Speech has odd frames, but not many in a row.
const MOST_STEP_NATS: f32 = 10.0;
/// An unknown sound is nominated from this much evidence on. Any sooner, and its spectrum still holds speech.
const NOMINEE_NATS: f32 = 120.0;
const MOST_NATS: f32 = 150.0;
/// The mean of a periodogram bin over its geometric mean: e to Euler's constant.
const GEOMETRIC_BIAS: f32 = 1.78;

/// Its mean is of logarithms, which the speech that comes and goes over a sound hardly moves.
pub struct UnknownSound(NewSound);

impl UnknownSound {
    pub const NONE: Self = Self(NewSound::NONE);

    /// Takes a frame, the log likelihood that the recursion gave it, and the posterior of a known event.
    pub fn hear(&mut self, frame: &NoisyFrame<BANDS>, log_likelihood: f32, event: f32, power: &Spectrum) {
        let nats = vague_log_likelihood(frame) - log_likelihood - HINDSIGHT_NATS - event * KNOWN_EVENT_NATS;
        if nats > 0.0 {
            let step = nats.min(MOST_STEP_NATS).min(MOST_NATS - self.0.evidence);
            vectorised!(self.0.support(step, 1.0, |bin| ln(power[bin] + TINY_POWER)));
        } else {
            self.0.weaken(MOST_STEP_NATS.min(-nats));
        }
    }

    pub fn nominee(&self, ambience: &Spectrum) -> Option<Nominee> {
        (self.0.evidence >= NOMINEE_NATS).then(|| {
            let mut spectrum = self.0.mean();
            vectorised!(for (power, ambience) in spectrum.iter_mut().zip(ambience) {
                *power = (GEOMETRIC_BIAS * exp(*power) - ambience).max(0.0);
            });
            Nominee { spectrum, gain_nats: Some(self.0.evidence) }
        })
    }
}

fn vague_log_likelihood(frame: &NoisyFrame<BANDS>) -> f32 {
    let usual = &frame.noises[USUAL];
    vectorised!({
        let mut costs = [0.0; BANDS];
        for (band, cost) in costs.iter_mut().enumerate() {
            let excess = (frame.magnitudes[band] - USUAL_MARGIN * usual.mean[band]).max(0.0);
            let error = frame.magnitudes[band] - usual.mean[band] - excess;
            let variance = usual.variance[band] + (SPREAD * excess) * (SPREAD * excess);
            *cost = error * error / variance + ln(variance);
        }
        -0.5 * frame.scoring.weight * sum(&costs)
    })
}
