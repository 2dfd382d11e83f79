//! Chooses the frames that a new state starts from (4.3.4), by the ways in which a sound is not speech.
//!
//! A state made to measure fits any half second of speech better than a codebook does, so the thesis's test alone
//! makes states of vowels. Each cue here builds a case, on the scale of the Novelty control, and a mean spectrum.

mod impulse;
mod lasting;

use std::array;

use self::impulse::Impulses;
use self::lasting::Lasting;
use super::Explained;
use super::features::Bands;
use super::safety_net::SafetyNet;
use crate::math::{dot, larger, ramp, sum, vectorised};
use crate::noise::NoiseModel;
use crate::spectrum::{BINS, Spectrum, TINY_POWER};
use crate::speech::{Nominee, Opinion};

/// Only what stands this many times over the ambience is a sound at all.
const DISTINCT_RATIO: f32 = 4.0;
/// Against the talker, the levels between which a sound becomes worth a state.
const AUDIBLE_DB: (f32, f32) = (-26.0, -15.0);
/// The log odds between which a stranger starts to count, and counts fully.
const STRANGER_NATS: (f32, f32) = (1.5, 8.0);
/// What a frame of a stranger adds to its case, the share of that lost if it is voiced, and what any frame takes.
const STRANGER_GAIN: f32 = 0.7;
const VOICED_DISCOUNT: f32 = 0.75;
const STRANGER_LEAK: f32 = 0.022;
/// A stranger that spreads over this many of the bands from 3 kHz up is a sharp "s".
const FIRST_SIBILANT_BAND: usize = 21;
const SIBILANT_BANDS: (f32, f32) = (3.5, 6.0);
/// As its case grows between these, a stranger starts to be removed.
const SUSPICIOUS: (f32, f32) = (0.5, 2.0);
/// What a case keeps of its earlier frames with each new one, and the least weight that is worth adding.
const CASE_MEMORY: f32 = 0.95;
const LEAST_WEIGHT: f32 = 0.05;

/// Two spectra are one sound if their Bhattacharyya overlap is above this, and their powers within this ratio.
const ALIKE_OVERLAP: f32 = 0.85;
const ALIKE_POWER_RATIO: f32 = 20.0;

/// The evidence for one new sound.
struct Case {
    strength: f32,
    total: Spectrum,
    weight: f32,
}

impl Case {
    const fn new() -> Self {
        Self { strength: 0.0, total: [0.0; BINS], weight: 0.0 }
    }

    /// Adds `gain` times `weight` to the strength, and a frame's power to the mean.
    #[inline(always)]
    fn support(&mut self, gain: f32, weight: f32, power: impl Fn(usize) -> f32) {
        if weight > LEAST_WEIGHT {
            let kept = if self.weight > 0.0 { CASE_MEMORY } else { 0.0 };
            for (bin, total) in self.total.iter_mut().enumerate() {
                *total = kept * *total + weight * power(bin) + TINY_POWER;
            }
            (self.strength, self.weight) = (self.strength + gain * weight, kept * self.weight + weight);
        }
    }

    /// A case that has lost all its strength starts afresh.
    fn weaken(&mut self, loss: f32) {
        self.strength -= loss;
        if self.strength <= 0.0 {
            (self.strength, self.weight) = (0.0, 0.0);
        }
    }
}

/// A frame as the cues see it.
struct Sound<'a> {
    frame: &'a Explained<'a>,
    ambience: &'a Spectrum,
    /// Per band, what stands distinctly over the ambience.
    distinct: Bands,
}

impl Sound<'_> {
    #[inline(always)]
    fn excess(&self, bin: usize) -> f32 {
        larger(self.frame.power[bin] - self.ambience[bin], 0.0)
    }

    /// From 0 to 1, as `power` rises between two levels relative to the talker's. Before any speech, all is loud.
    fn loudness(&self, power: f32, (from_db, to_db): (f32, f32)) -> f32 {
        ramp(10.0 * (power / (self.frame.talker.power + TINY_POWER)).log10(), from_db, to_db)
    }
}

pub struct Novelty {
    /// Bands that no codeword explains.
    stranger: Case,
    pub impulses: Impulses,
    lasting: Lasting,
    /// Changes when a state comes or goes.
    id_sum: u32,
}

impl Novelty {
    pub const fn new() -> Self {
        Self { stranger: Case::new(), impulses: Impulses::new(), lasting: Lasting::new(), id_sum: 0 }
    }

    /// From 0 to 1, how far the stranger is believed in.
    pub fn suspicion(&self) -> f32 {
        ramp(self.stranger.strength, SUSPICIOUS.0, SUSPICIOUS.1)
    }

    /// Takes a frame, and nominates any sound whose case has passed Novelty.
    pub fn hear(
        &mut self,
        frame: &Explained,
        steady: &SafetyNet,
        noise: &NoiseModel,
        novelty: f32,
        opinion: &mut Opinion,
    ) {
        let id_sum = noise.room().events().fold(0u32, |sum, (_, state)| sum.wrapping_add(state.id().0));
        if std::mem::replace(&mut self.id_sum, id_sum) != id_sum {
            self.cases().into_iter().for_each(|case| case.weaken(f32::MAX));
        }

        let (ambience, ambience_bands) = steady.best_guess();
        let distinct = array::from_fn(|band| larger(frame.bands[band] - DISTINCT_RATIO * ambience_bands[band], 0.0));
        let sound = Sound { frame, ambience, distinct };
        vectorised!({
            self.hear_stranger(&sound);
            self.impulses.hear(&sound);
            self.lasting.hear(&sound);
        });

        // A case waits at the threshold while the noise model rests or is frozen, and soon lapses.
        let Some(case) = self.cases().into_iter().find(|case| case.strength > novelty) else { return };
        case.strength = case.strength.min(novelty + 1.0);
        let spectrum = case.total.map(|total| total / case.weight);
        if noise.room().events().any(|(_, state)| vectorised!(are_alike(state.spectrum(), &spectrum))) {
            return case.weaken(f32::MAX);
        }
        // The case stands in for the likelihood test.
        opinion.nominee = Some(Nominee { spectrum, gain_nats: f32::INFINITY });
    }

    #[inline(always)]
    fn hear_stranger(&mut self, sound: &Sound) {
        let frame = sound.frame;
        let stranger = frame.backdrops.stranger();
        let log_odds = (stranger / (1.0 - stranger).max(f32::EPSILON)).ln();
        let weight = ramp(log_odds, STRANGER_NATS.0, STRANGER_NATS.1)
            * sound.loudness(dot(&sound.distinct, &frame.posterior.claim), AUDIBLE_DB);
        let gain = STRANGER_GAIN * frame.talker.familiarity() * (1.0 - VOICED_DISCOUNT * frame.features.voicing);
        let sibilance = ramp(sum(&frame.posterior.claim[FIRST_SIBILANT_BAND..]), SIBILANT_BANDS.0, SIBILANT_BANDS.1);
        self.stranger.weaken(STRANGER_LEAK);
        self.stranger.support(gain, weight * (1.0 - sibilance), |bin| frame.split.claim[bin] * sound.excess(bin));
    }

    fn cases(&mut self) -> [&mut Case; 4] {
        [&mut self.stranger, &mut self.impulses.case, &mut self.lasting.case, &mut self.lasting.tone_case]
    }
}

/// A state that only missed some frames of its own sound needs no twin.
#[inline(always)]
fn are_alike(known: &Spectrum, new: &Spectrum) -> bool {
    let [known_root, new_root] = [known, new].map(|spectrum| sum(spectrum).sqrt());
    let overlap = dot(&known.map(f32::sqrt), &new.map(f32::sqrt)) / (known_root * new_root);
    overlap > ALIKE_OVERLAP && (known_root / new_root).max(new_root / known_root).powi(2) < ALIKE_POWER_RATIO
}
