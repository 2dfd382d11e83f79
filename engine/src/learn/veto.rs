//! Overrules the speech model where what it passes is a taught sound.
//!
//! Speech can look like any sound for a frame or two. So evidence is first summed until the sound is surely there,
//! and only then is each frame judged on its own, which lets the veto open and close between two words.

use super::envelope::Envelope;
use super::glimpse::{FINE_BINS, FIRST_BIN, Glimpse, SHAPE_BANDS, over_floor};
use super::signature::{Kind, Likeness, Signature, Suspect};
use crate::math::{ramp, sum, vectorised};
use crate::noise::NoiseModel;
use crate::room::{EXAMPLE_BINS, Examples, SLOTS};
use crate::spectrum::{BINS, Spectrum};

/// A frame that adds less than this share to the ambience is a pause.
const PAUSE_RATIO: f32 = 0.5;
/// What each such frame takes from the evidence, of which 1 is certainty.
const PAUSE_STEP: f32 = 0.03;
/// The most that one frame counts against a sound that has not been heard yet.
const DOUBT_STEP: f32 = 0.3;
const ENVELOPE_RANGE_NATS: (f32, f32) = (-20.0, 30.0);
/// Foreign shares of a frame between which it comes to count as the sound alone.
const CLEAN_RANGE_DB: (f32, f32) = (-8.0, -20.0);
/// Likenesses to an example between which a frame comes to prove a held sound by itself.
const PROOF_RANGE: (f32, f32) = (0.975, 0.99);
/// The veto closes over this much on each side of its thresholds.
const SOFT_DB: f32 = 3.0;
const SOFT_NATS: f32 = 2.0;
/// Under a voice, an example is subtracted once its ripple is this like the frame's, and this many times over.
const SUBTRACTED_RANGE: (f32, f32) = (0.5, 0.65);
const OVERSUBTRACTION: f32 = 2.0;
const LEVEL_FIT_ROUNDS: usize = 4;

/// How the cues of one kind of sound are weighed. Fitted to cries, sung notes and machines among twelve voices.
struct Weights {
    /// A frame's evidence: `bias`, plus these times the envelope's nats, the harmonics and the frame's cleanness.
    bias: f32,
    envelope: f32,
    harmonics: f32,
    clean: f32,
    /// The most that one frame counts against a sound that is there, since a word may be covering it.
    covered_step: f32,
    /// While the sound is there, a frame is vetoed if its envelope passes the first and it is under the second.
    least_nats: f32,
    most_foreign_db: f32,
}

const HIGH_PITCHED: Weights = Weights {
    bias: -0.55,
    envelope: 0.035,
    harmonics: 0.62,
    clean: 0.22,
    covered_step: 0.012,
    least_nats: 1.8,
    most_foreign_db: -18.0,
};
/// A vowel can match a note for a moment, but not from under another voice, so here a clean frame says less.
const HELD: Weights = Weights {
    bias: -0.36,
    envelope: 0.012,
    harmonics: 0.3,
    clean: -0.2,
    covered_step: 0.03,
    least_nats: 8.0,
    most_foreign_db: -13.0,
};
const OTHER: Weights = Weights {
    bias: -0.31,
    envelope: 0.044,
    harmonics: 0.0,
    clean: 0.0,
    covered_step: 0.035,
    least_nats: 3.0,
    most_foreign_db: -20.0,
};

/// Listens for the sound in one slot.
struct Watch {
    examples: Examples,
    signature: Option<Signature>,
    /// From 0 to 1. The sound is there from when this reaches 1 until it is back at 0.
    evidence: f32,
    present: bool,
}

pub struct Veto {
    watches: Box<[Watch]>,
    speech: Envelope,
    live_bands: usize,
    /// Per bin, what is left of the last frame's gain. Only valid while a sound is present.
    left: Spectrum,
}

impl Veto {
    pub fn new(live_bands: usize) -> Self {
        let watch = |_| Watch { examples: Examples::NONE, signature: None, evidence: 0.0, present: false };
        let live_bands = (live_bands - 1).min(SHAPE_BANDS);
        Self { watches: (0..SLOTS).map(watch).collect(), speech: Envelope::speech(), live_bands, left: [1.0; BINS] }
    }

    pub fn reset(&mut self) {
        self.watches.iter_mut().for_each(|watch| (watch.evidence, watch.present) = (0.0, false));
    }

    pub fn hears_a_sound(&self) -> bool {
        self.watches.iter().any(|watch| watch.present)
    }

    /// Catches up with the room's examples. Only one signature is made per call, which bounds a frame's work.
    pub fn follow(&mut self, noise: &NoiseModel) {
        let mut made = false;
        for (slot, watch) in self.watches.iter_mut().enumerate() {
            match noise.room().state(slot).map(|state| &state.examples).filter(|new| !new.frames().is_empty()) {
                Some(examples) if watch.signature.is_some() && *examples == watch.examples => continue,
                Some(examples) if !std::mem::replace(&mut made, true) => {
                    (watch.examples, watch.signature) = (*examples, Signature::new(examples, noise.room().bin_hz()));
                }
                _ => watch.signature = None,
            }
            (watch.evidence, watch.present) = (0.0, false);
        }
    }

    /// Takes the taught sounds out of `speech`, the share of each bin that the speech model passes.
    pub fn judge(&mut self, power: &Spectrum, noise: &NoiseModel, keep: &[f32; SLOTS], speech: &mut Spectrum) {
        if self.watches.iter().all(|watch| watch.signature.is_none()) {
            return;
        }
        self.left.fill(1.0);
        let glimpse = Glimpse::new(&over_floor(power, noise.ambience()));
        if glimpse.power <= PAUSE_RATIO * sum(&noise.ambience()[FIRST_BIN..EXAMPLE_BINS]) {
            return self.pause();
        }
        let passed = std::array::from_fn(|bin| if bin < FIRST_BIN { 0.0 } else { power[bin] * speech[bin] });
        let speech_nats = self.speech.log_density(&glimpse.shape[..self.live_bands]);
        let frame = Suspect { glimpse, passed, bands: self.live_bands, speech_nats };
        for (watch, keep) in self.watches.iter_mut().zip(keep) {
            if let Some(vetoed) = watch.judge(&frame) {
                vectorised!(for ((speech, left), vetoed) in speech.iter_mut().zip(&mut self.left).zip(vetoed) {
                    // A kept sound is still noise to the noise model, so that its state sounds.
                    *speech *= 1.0 - vetoed;
                    *left *= 1.0 - (1.0 - keep) * vetoed;
                });
            }
        }
    }

    /// Takes a frame that holds no more than the ambience.
    pub fn pause(&mut self) {
        self.watches.iter_mut().for_each(|watch| watch.count(-PAUSE_STEP));
    }

    /// Lowers the suppressor's gain for the frame just judged.
    pub fn suppress(&self, gain: &mut Spectrum) {
        if self.hears_a_sound() {
            vectorised!(gain.iter_mut().zip(&self.left).for_each(|(gain, left)| *gain *= left));
        }
    }
}

impl Watch {
    /// Per bin, how far the frame is this sound, if that is there at all.
    fn judge(&mut self, frame: &Suspect) -> Option<Spectrum> {
        let signature = self.signature.as_ref()?;
        let weights = match signature.kind {
            Kind::Held => &HELD,
            Kind::HighPitched(_) => &HIGH_PITCHED,
            Kind::Other => &OTHER,
        };
        let Likeness { envelope_nats, foreign_db, harmonics, whole } = signature.likeness(frame);
        let step = weights.bias
            + weights.envelope * envelope_nats.clamp(ENVELOPE_RANGE_NATS.0, ENVELOPE_RANGE_NATS.1)
            + weights.harmonics * harmonics
            + weights.clean * ramp(foreign_db, CLEAN_RANGE_DB.0, CLEAN_RANGE_DB.1)
            + ramp(whole, PROOF_RANGE.0, PROOF_RANGE.1);
        self.count(step.max(-if self.present { weights.covered_step } else { DOUBT_STEP }));

        let signature = self.signature.as_ref().filter(|_| self.present)?;
        let alone = ramp(envelope_nats - weights.least_nats, -SOFT_NATS, SOFT_NATS)
            * ramp(weights.most_foreign_db - foreign_db, -SOFT_DB, SOFT_DB);
        let mut vetoed = [alone; BINS];
        let (template, likeness) = signature.nearest_example(&frame.glimpse);
        let shares = &frame.glimpse.shares[FIRST_BIN..][..FINE_BINS];
        let trust = ramp(likeness, SUBTRACTED_RANGE.0, SUBTRACTED_RANGE.1);
        let level = OVERSUBTRACTION * level_under(shares, &template);
        for ((vetoed, share), template) in vetoed[FIRST_BIN..].iter_mut().zip(shares).zip(template) {
            *vetoed = vetoed.max(trust * (level * template / (share + f32::EPSILON)).min(1.0));
        }
        Some(vetoed)
    }

    fn count(&mut self, step: f32) {
        self.evidence = (self.evidence + step).clamp(0.0, 1.0);
        self.present = self.evidence == 1.0 || (self.present && self.evidence > 0.0);
    }
}

/// The level at which a template fits under a frame. Bins in which a voice rises over it count as if it did not.
fn level_under(shares: &[f32], template: &[f32]) -> f32 {
    let total = sum(template);
    (0..LEVEL_FIT_ROUNDS).fold(1.0 / total, |level, _| {
        let under = shares.iter().zip(template).map(|(share, template)| share.min(OVERSUBTRACTION * level * template));
        under.sum::<f32>() / total
    })
}
