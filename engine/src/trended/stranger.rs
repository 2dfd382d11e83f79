//! Finds sounds that are neither speech nor a known noise, and nominates them for a state.
//!
//! The speech model passes whatever the noise states leave over, so the noise model never sees a new sound misfit.
//! But the recursion's own likelihood shows it: under a vague guess, such frames are likelier than as speech.

use super::bands::BANDS;
use super::noises::USUAL;
use super::noisy::NoisyFrame;
use crate::math::{exp, ln, sum, vectorised};
use crate::spectrum::{BINS, Spectrum, TINY_POWER};
use crate::speech::Nominee;

/// The vague guess is what is heard, give or take this many times what that exceeds the usual noise by.
const SPREAD: f32 = 2.5;
/// The guess is made after the fact, and pays this for it.
const HINDSIGHT_NATS: f32 = 11.0;
/// And this as well while a known event sounds, so that a rough likeness does not get a second state.
const KNOWN_EVENT_NATS: f32 = 15.0;
/// Magnitudes up to this many times the usual noise's are that noise.
const USUAL_MARGIN: f32 = 1.6;
/// The most that a frame counts for a stranger, and against one. Speech has odd frames, but not many in a row.
const MOST_FOR_NATS: f32 = 10.0;
const MOST_AGAINST_NATS: f32 = 10.0;
/// A stranger is nominated from this much evidence on. Any sooner, and its spectrum still holds speech.
const NOMINEE_NATS: f32 = 120.0;
const MOST_NATS: f32 = 150.0;
const MEMORY_FRAMES: f32 = 30.0;
/// The mean of a periodogram bin over its geometric mean: e to Euler's constant.
const GEOMETRIC_BIAS: f32 = 1.78;

pub struct Stranger {
    evidence_nats: f32,
    frames: f32,
    /// A mean of logarithms, which the speech that comes and goes over a sound hardly moves.
    log_power: Spectrum,
}

impl Stranger {
    pub const fn new() -> Self {
        Self { evidence_nats: 0.0, frames: 0.0, log_power: [0.0; BINS] }
    }

    /// Takes a frame, the log likelihood that the recursion gave it, and the posterior of a known event.
    pub fn hear(&mut self, frame: &NoisyFrame<BANDS>, log_likelihood: f32, event: f32, power: &Spectrum) {
        let nats = vague_log_likelihood(frame) - log_likelihood - HINDSIGHT_NATS - event * KNOWN_EVENT_NATS;
        self.evidence_nats = (self.evidence_nats + nats.clamp(-MOST_AGAINST_NATS, MOST_FOR_NATS)).clamp(0.0, MOST_NATS);
        if self.evidence_nats == 0.0 {
            self.frames = 0.0;
        } else if nats > 0.0 {
            self.frames = (self.frames + 1.0).min(MEMORY_FRAMES);
            let weight = self.frames.recip();
            vectorised!(for (mean, power) in self.log_power.iter_mut().zip(power) {
                *mean += weight * (ln(power + TINY_POWER) - *mean);
            });
        }
    }

    pub fn nominee(&self, ambience: &Spectrum) -> Option<Nominee> {
        (self.evidence_nats >= NOMINEE_NATS).then(|| {
            let mut spectrum = self.log_power;
            vectorised!(for (power, ambience) in spectrum.iter_mut().zip(ambience) {
                *power = (GEOMETRIC_BIAS * exp(*power) - ambience).max(0.0);
            });
            Nominee { spectrum, gain_nats: self.evidence_nats }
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
