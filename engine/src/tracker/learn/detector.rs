//! Listens for one taught sound.
//!
//! Speech can look like any sound for a frame or two. So evidence is first summed until the sound is surely there,
//! and only then is each frame judged on its own, which lets the veto open and close between two words.

use super::signature::{ExampleFit, Kind, Likeness, Observation, Signature};
use super::timbre::FIRST_BIN;
use crate::dsp::{BINS, Spectrum, ramp, rate};

/// The most that one frame counts against a sound that has not been heard yet. Certainty is 1.
const DOUBT_STEP: f32 = 0.3;
const ENVELOPE_RANGE_NATS: (f32, f32) = (-20.0, 30.0);
/// Foreign shares of a frame between which it comes to count as clean.
const CLEAN_RANGE_DB: (f32, f32) = (-8.0, -20.0);
/// Likenesses to an example between which a frame comes to prove a held sound by itself.
const PROOF_RANGE: (f32, f32) = (0.97, 0.985);
/// What a rival pitch takes from the evidence, and from the envelope's fit.
const RIVAL_STEP: f32 = 1.0;
const RIVAL_NATS: f32 = 14.0;
/// The veto closes over this much on each side of its thresholds.
const SOFT_DB: f32 = 3.0;
const SOFT_NATS: f32 = 2.0;
/// Under a voice, an example is subtracted once its ripple is this like the frame's, and this many times over.
const SUBTRACTED_RANGE: (f32, f32) = (0.5, 0.65);
const SUBTRACTED_HARMONICS: (f32, f32) = (0.35, 0.5);
const OVERSUBTRACTION: f32 = 2.0;
/// A held sound has stopped when it falls to this share of its power, which follows it at this rate.
const STOPPED_RATIO: f32 = 0.15;
const POWER_RATE: f32 = rate(0.32);
/// Under a voice, it is never taken to be more than this many times that power.
const MOST_RISE_RATIO: f32 = 1.5;

/// How the cues of one kind of sound are weighed. Fitted to cries, sung notes and machines among the training voices.
struct Weights {
    /// A frame's evidence: `bias`, plus these times the envelope's nats, the harmonics and the frame's cleanness.
    bias: f32,
    envelope: f32,
    harmonics: f32,
    clean: f32,
    /// The most that a frame counts against a sound that is there: if a word may cover it, and if it has stopped.
    covered_step: f32,
    stopped_step: f32,
    /// While the sound is there, a frame is vetoed if its envelope passes the first and it is under the second.
    least_nats: f32,
    most_foreign_db: f32,
}

const HIGH_PITCHED: Weights = Weights {
    bias: -0.59,
    envelope: 0.029,
    harmonics: 0.72,
    clean: 0.19,
    covered_step: 0.01,
    stopped_step: 0.03,
    least_nats: 2.0,
    most_foreign_db: -20.0,
};
/// A vowel can match a note for a moment, but not from under another voice, so here a clean frame says less.
const HELD: Weights = Weights {
    bias: -0.43,
    envelope: 0.005,
    harmonics: 0.25,
    clean: -0.24,
    covered_step: 0.04,
    stopped_step: 0.5,
    least_nats: 7.0,
    most_foreign_db: -13.0,
};
const OTHER: Weights = Weights {
    bias: -0.38,
    envelope: 0.041,
    harmonics: 0.0,
    clean: 0.0,
    covered_step: 0.026,
    stopped_step: 0.03,
    least_nats: 0.5,
    most_foreign_db: -23.0,
};

pub struct Detector {
    signature: Signature,
    /// From 0 to 1. The sound is there from when this reaches 1 until it is back at 0.
    evidence: f32,
    present: bool,
    /// Of a held sound, while it is there.
    power: Option<f32>,
}

impl Detector {
    pub fn new(signature: Signature) -> Self {
        Self { signature, evidence: 0.0, present: false, power: None }
    }

    pub fn is_present(&self) -> bool {
        self.present
    }

    /// Takes a frame in which the sound is surely not sounding.
    pub fn miss(&mut self) {
        self.count(-self.weights().stopped_step);
    }

    /// Takes any other frame. If the sound is there, returns how far each bin is that sound, from 0 to 1.
    pub fn judge(&mut self, frame: &Observation) -> Option<Spectrum> {
        let weights = self.weights();
        let Likeness { envelope_nats, foreign_db, harmonics, rival, whole } = self.signature.likeness(frame);
        let step = weights.bias
            + weights.envelope * envelope_nats.clamp(ENVELOPE_RANGE_NATS.0, ENVELOPE_RANGE_NATS.1)
            + weights.harmonics * harmonics
            + weights.clean * ramp(foreign_db, CLEAN_RANGE_DB.0, CLEAN_RANGE_DB.1)
            + ramp(whole, PROOF_RANGE.0, PROOF_RANGE.1)
            - RIVAL_STEP * rival;
        self.count(step.max(-if self.present { weights.covered_step } else { DOUBT_STEP }));
        if !self.present {
            return None;
        }

        let alone = ramp(envelope_nats - RIVAL_NATS * rival - weights.least_nats, -SOFT_NATS, SOFT_NATS)
            * ramp(weights.most_foreign_db - foreign_db, -SOFT_DB, SOFT_DB);
        let ExampleFit { shares, power, likeness } = self.signature.fit(&frame.timbre);
        let level = OVERSUBTRACTION * self.follow_power(power, alone)? / power;
        let trust = ramp(likeness, SUBTRACTED_RANGE.0, SUBTRACTED_RANGE.1)
            * ramp(harmonics - rival, SUBTRACTED_HARMONICS.0, SUBTRACTED_HARMONICS.1);
        let mut vetoed = [alone; BINS];
        for ((vetoed, heard), fitted) in vetoed.iter_mut().zip(frame.timbre.shares).skip(FIRST_BIN).zip(shares) {
            *vetoed = vetoed.max(trust * (level * fitted / (heard + f32::EPSILON)).min(1.0));
        }
        Some(vetoed)
    }

    /// How much of the power that an example fits under is the sound's, or `None` if a held sound has stopped.
    fn follow_power(&mut self, fitted: f32, alone: f32) -> Option<f32> {
        if !matches!(self.signature.kind, Kind::Held) {
            return Some(fitted);
        }
        let known = self.power.get_or_insert(fitted);
        if fitted < STOPPED_RATIO * *known {
            self.miss();
            return None;
        }
        let power = fitted.min(MOST_RISE_RATIO * *known);
        *known += POWER_RATE * (power - *known) + alone * (fitted - power);
        Some(power)
    }

    fn weights(&self) -> &'static Weights {
        match self.signature.kind {
            Kind::HighPitched(_) => &HIGH_PITCHED,
            Kind::Held => &HELD,
            Kind::Other => &OTHER,
        }
    }

    fn count(&mut self, step: f32) {
        self.evidence = (self.evidence + step).clamp(0.0, 1.0);
        self.present = self.evidence == 1.0 || (self.present && self.evidence > 0.0);
        self.power = self.power.filter(|_| self.present);
    }
}
