//! Chooses the frames that a new state starts from (4.3.4), by the ways in which a sound is not speech.
//!
//! A state made to measure fits any half second of speech better than a codebook does, so the thesis's test alone
//! makes states of vowels. Each cue here gathers evidence, on the scale of the Novelty control.

mod impulse;
mod lasting;
mod sound;

use self::impulse::Impulses;
use self::lasting::Lasting;
use self::sound::Sound;
use super::inference::Inference;
use crate::dsp::{NewSound, dot, overlap, ramp, rate, sum, vectorised};
use crate::room::{Room, State};
use crate::tracker::Nominee;

/// Against the talker, the levels between which a sound becomes worth a state.
const AUDIBLE_DB: (f32, f32) = (-26.0, -15.0);
/// The log odds between which an unknown sound starts to count, and counts fully.
const UNKNOWN_NATS: (f32, f32) = (1.5, 8.0);
/// What a frame of an unknown sound adds to its evidence, the share of that lost if it is voiced, and what any frame takes.
const UNKNOWN_GAIN: f32 = 0.7;
const VOICED_DISCOUNT: f32 = 0.75;
const UNKNOWN_LEAK: f32 = rate(0.73);
/// An unknown sound that spreads over this many of the bands from 3 kHz up is a sharp "s".
const FIRST_SIBILANT_BAND: usize = 21;
const SIBILANT_BANDS: (f32, f32) = (3.5, 6.0);
/// As its evidence grows between these, an unknown sound starts to be removed.
const BELIEVED_EVIDENCE: (f32, f32) = (0.5, 2.0);

/// Two spectra are one sound if their overlap is above this, and their powers within this ratio.
const ALIKE_OVERLAP: f32 = 0.85;
const ALIKE_POWER_RATIO: f32 = 20.0;

pub struct Cues {
    /// Bands that no codeword explains.
    unknown: NewSound,
    pub impulses: Impulses,
    lasting: Lasting,
    /// Changes when a state comes or goes.
    id_sum: u32,
}

impl Cues {
    pub const fn new() -> Self {
        Self { unknown: NewSound::NONE, impulses: Impulses::new(), lasting: Lasting::new(), id_sum: 0 }
    }

    /// From 0 to 1.
    pub fn belief_in_unknown(&self) -> f32 {
        ramp(self.unknown.evidence, BELIEVED_EVIDENCE.0, BELIEVED_EVIDENCE.1)
    }

    /// Takes a frame, and nominates any sound whose evidence has passed Novelty. `familiarity` is with the talker.
    pub fn hear(&mut self, frame: &Inference, familiarity: f32, room: &Room) -> Option<Nominee> {
        let id_sum = room.events().fold(0u32, |sum, (_, state)| sum.wrapping_add(state.id().0));
        if std::mem::replace(&mut self.id_sum, id_sum) != id_sum {
            self.all().into_iter().for_each(|sound| sound.weaken(f32::MAX));
        }
        let sound = Sound::new(frame);
        vectorised!({
            self.hear_unknown(&sound, familiarity);
            self.impulses.hear(&sound);
            self.lasting.hear(&sound);
        });

        // A sound waits just over the threshold while the tracker rests or is frozen, and soon lapses.
        let found = self.all().into_iter().find(|sound| sound.evidence > frame.noise.novelty)?;
        found.evidence = found.evidence.min(frame.noise.novelty + 1.0);
        let spectrum = found.mean();
        // A state that only missed some frames of its own sound needs no twin.
        let is_alike = |known: &State| {
            let ratio = known.power() / sum(&spectrum);
            overlap(known.spectrum(), &spectrum) > ALIKE_OVERLAP && ratio.max(ratio.recip()) < ALIKE_POWER_RATIO
        };
        if room.events().any(|(_, known)| is_alike(known)) {
            found.weaken(f32::MAX);
            return None;
        }
        Some(Nominee { spectrum, gain_nats: None })
    }

    #[inline(always)]
    fn hear_unknown(&mut self, sound: &Sound, familiarity: f32) {
        let frame = sound.frame;
        let unknown = frame.noises.unknown();
        let log_odds = (unknown / (1.0 - unknown).max(f32::EPSILON)).ln();
        let weight = ramp(log_odds, UNKNOWN_NATS.0, UNKNOWN_NATS.1)
            * sound.loudness(dot(&sound.distinct, &frame.posterior.claim), AUDIBLE_DB);
        let gain = UNKNOWN_GAIN * familiarity * (1.0 - VOICED_DISCOUNT * frame.noise.voicing);
        let sibilance = ramp(sum(&frame.posterior.claim[FIRST_SIBILANT_BAND..]), SIBILANT_BANDS.0, SIBILANT_BANDS.1);
        self.unknown.weaken(UNKNOWN_LEAK);
        self.unknown.support(gain, weight * (1.0 - sibilance), |bin| frame.claim[bin] * sound.excess(bin));
    }

    fn all(&mut self) -> [&mut NewSound; 4] {
        [&mut self.unknown, &mut self.impulses.found, &mut self.lasting.undipping, &mut self.lasting.tone]
    }
}
