//! One noise: a state of the hidden Markov model.

use arrayvec::ArrayString;
use serde::{Deserialize, Serialize};

use super::examples::Examples;
use crate::dsp::{
    BANDS, BINS, Bands, CHANCE_VARIANCE, HOP_S, MEL, Spectrum, TINY_POWER, argmax, overlap, power_to_dbfs, resample,
    sum, vectorised,
};

/// What a first spectrum and a first variance weigh against later frames.
pub(crate) const YOUNG_FRAMES: f32 = 2.0;
const YOUNG_VARIANCE_FRAMES: f32 = 10.0;
/// Of log power, over that of steady noise: the first guesses.
const AMBIENCE_VARIANCE: f32 = 0.3;
const EVENT_VARIANCE: f32 = 1.5;
pub(crate) const VARIANCE_RANGE: (f32, f32) = (0.02, 4.0);
pub(crate) const MOST_PARTS: usize = 4;
/// What a new part weighs in the mean.
const PHASE_FRAMES: f32 = 5.0;

/// Tells a state from every other that its room has had, in whichever slot it lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StateId(pub u32);

/// A state's name, short enough to need no heap.
pub type Name = ArrayString<96>;

/// What a sound is recognised by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Profile {
    pub power: Bands,
    /// Of each band's log power.
    pub variance: Bands,
}

/// The ambience, or an event: a sound that comes and goes on top of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct State {
    pub(crate) id: StateId,
    pub(crate) name: Name,
    /// The user chose the name, so it is never described anew.
    pub(crate) renamed: bool,
    pub(crate) locked: bool,
    pub(crate) taught: bool,
    /// Of a taught sound that a speech model takes for a voice.
    pub(crate) examples: Examples,
    /// Its Keep has been raised at some time.
    pub(crate) kept: bool,
    /// Its Keep when the room was saved.
    pub(crate) keep: f32,
    /// Frames since its birth, until it has been named.
    pub(crate) unnamed_frames: Option<u32>,
    /// Mean power per bin, at least [`TINY_POWER`]. An event's is what it adds to the ambience.
    spectrum: Spectrum,
    /// `spectrum`, pooled.
    bands: Bands,
    /// Per bin, the frames that its mean rests on: Q of Bai (4.16), kept per bin because updates are masked.
    pub(crate) seen: Spectrum,
    /// Of each band's log power.
    pub(crate) variance: Bands,
    pub(crate) variance_seen: Bands,
    /// An event's phases, or the sounds merged into it, which its mean does not match. The places that an ambience has had.
    pub(crate) parts: [Option<Profile>; MOST_PARTS],
    /// Frames for which it has sounded, and frames since it last did.
    pub(crate) heard_frames: u32,
    pub(crate) idle_frames: u32,
    /// How often it has started to sound.
    pub(crate) onsets: u32,
}

impl State {
    /// An ambience of which nothing is known yet.
    pub(crate) fn ambience() -> Self {
        let name = Name::from("ambience").expect("it is short");
        let variance = CHANCE_VARIANCE.map(|chance| chance + AMBIENCE_VARIANCE);
        Self { name, variance, ..Self::event(&[0.0; BINS], 0) }
    }

    /// A young event whose first `known_bins` have been heard. It gets an ID and a name on joining a room.
    pub(crate) fn event(spectrum: &Spectrum, known_bins: usize) -> Self {
        let spectrum = spectrum.map(|power| power.max(TINY_POWER));
        let mut seen = [0.0; BINS];
        seen[..known_bins].fill(YOUNG_FRAMES);
        Self {
            id: StateId(0),
            name: Name::new(),
            renamed: false,
            locked: false,
            taught: false,
            examples: Examples::NONE,
            kept: false,
            keep: 0.0,
            unnamed_frames: None,
            bands: MEL.pool(&spectrum),
            spectrum,
            seen,
            variance: CHANCE_VARIANCE.map(|chance| chance + EVENT_VARIANCE),
            variance_seen: [YOUNG_VARIANCE_FRAMES; BANDS],
            parts: [None; MOST_PARTS],
            heard_frames: 0,
            idle_frames: 0,
            onsets: 0,
        }
    }

    pub(super) fn with_id(self, id: StateId) -> Self {
        Self { id, ..self }
    }

    /// The state's lasting identity.
    pub fn id(&self) -> StateId {
        self.id
    }

    /// The user's name for it, or else a description such as "hum 50 Hz" or "knocks 800 Hz". No other state of its
    /// room has it. It is "new sound" for up to 2 s after a birth, and from then on only the user changes it.
    pub fn name(&self) -> Name {
        self.name
    }

    /// Mean power per bin. An event's is what it adds to the ambience.
    pub fn spectrum(&self) -> &Spectrum {
        &self.spectrum
    }

    /// The level of [`spectrum`](Self::spectrum).
    pub fn level_dbfs(&self) -> f32 {
        power_to_dbfs(self.power())
    }

    /// How long it has sounded in all.
    pub fn heard_s(&self) -> f32 {
        self.heard_frames as f32 * HOP_S
    }

    /// How long it sounds for each time, in the mean.
    pub fn stay_s(&self) -> f32 {
        self.heard_s() / self.onsets.max(1) as f32
    }

    /// How much audio has been learned from since it last sounded.
    pub fn idle_s(&self) -> f32 {
        self.idle_frames as f32 * HOP_S
    }

    /// A locked state is never adapted, merged or replaced.
    pub fn is_locked(&self) -> bool {
        self.locked
    }

    /// Whether it came from a lesson.
    pub fn is_taught(&self) -> bool {
        self.taught
    }

    /// A state that is locked, taught or has had its Keep raised holds its slot until it is forgotten.
    pub fn is_pinned(&self) -> bool {
        self.locked || self.taught || self.kept
    }

    pub(crate) fn bands(&self) -> &Bands {
        &self.bands
    }

    pub(crate) fn profile(&self) -> Profile {
        Profile { power: self.bands, variance: self.variance }
    }

    /// Its own profile, then those of its parts.
    pub(crate) fn profiles(&self) -> impl Iterator<Item = Profile> {
        std::iter::once(self.profile()).chain(self.parts.iter().flatten().copied())
    }

    /// What it was merged from, or else its own profile.
    pub(super) fn sounds(&self) -> impl Iterator<Item = Profile> {
        self.profiles().skip(self.parts[0].is_some().into())
    }

    pub(crate) fn power(&self) -> f32 {
        sum(&self.bands)
    }

    /// How many bins, from 0 Hz up, it has been heard in: fewer than all at low sample rates.
    pub(crate) fn known_bins(&self) -> usize {
        self.seen.iter().rposition(|&seen| seen > 0.0).map_or(0, |bin| bin + 1)
    }

    /// Its spectrum in the bins that it has been heard in. The others are unknown, not silent.
    pub(crate) fn known(&self) -> &[f32] {
        &self.spectrum[..self.known_bins()]
    }

    /// Takes on all that `other` has learned of its sound, and keeps its own name, marks and counts.
    pub(crate) fn learn_from(&mut self, other: &Self) {
        (self.spectrum, self.bands, self.seen) = (other.spectrum, other.bands, other.seen);
        (self.variance, self.variance_seen) = (other.variance, other.variance_seen);
    }

    /// Changes the spectrum, and with it what is derived from it.
    pub(crate) fn reshape(&mut self, change: impl FnOnce(&mut Spectrum)) {
        change(&mut self.spectrum);
        self.bands = MEL.pool(&self.spectrum);
    }

    /// The masked recursive update of Bai (4.15) to (4.18): a plain mean at first, then one with a fading memory.
    ///
    /// A bin forgets only as fast as it learns, so a state that has long been quiet is not overwritten by one frame.
    pub(crate) fn average(&mut self, targets: &[f32], weights: &[f32], memory_frames: f32) {
        let bins = self.spectrum.iter_mut().zip(&mut self.seen).zip(targets.iter().zip(weights));
        vectorised!(for ((mean, seen), (target, weight)) in bins {
            *seen = (*seen + weight).min(memory_frames);
            *mean = (*mean + weight / seen.max(1e-9) * (target - *mean)).max(TINY_POWER);
        });
        self.bands = MEL.pool(&self.spectrum);
    }

    /// Becomes the mean of the two states, weighted by occupancy: Bai (3.19).
    pub(crate) fn absorb(&mut self, other: &Self, other_share: f32) {
        let blend = |ours: &mut [f32], theirs: &[f32]| {
            for (ours, theirs) in ours.iter_mut().zip(theirs) {
                *ours = (1.0 - other_share) * *ours + other_share * theirs;
            }
        };
        self.reshape(|spectrum| blend(spectrum, &other.spectrum));
        blend(&mut self.seen, &other.seen);
        blend(&mut self.variance, &other.variance);
        self.heard_frames = self.heard_frames.saturating_add(other.heard_frames);
        self.onsets = self.onsets.saturating_add(other.onsets);
        self.idle_frames = self.idle_frames.min(other.idle_frames);
        (self.taught, self.kept, self.keep) =
            (self.taught | other.taught, self.kept | other.kept, self.keep.max(other.keep));
        self.examples = self.examples.mixed_with(&other.examples);
        if other.renamed && !self.renamed {
            (self.name, self.renamed) = (other.name, true);
        }
    }

    /// Takes in another phase of its sound. With no part free, the likest one widens to cover it.
    pub(crate) fn add_part(&mut self, phase: &Self) {
        self.parts[0].get_or_insert(Profile { power: self.bands, variance: self.variance });
        let likeness = |part: &Option<Profile>| part.map_or(f32::MAX, |part| overlap(&part.power, &phase.bands));
        let part = self.parts[argmax(&self.parts.each_ref().map(likeness))].get_or_insert(phase.profile());
        part.power = std::array::from_fn(|band| (part.power[band] + phase.bands[band]) / 2.0);
        let share = PHASE_FRAMES / (PHASE_FRAMES + self.heard_frames as f32);
        self.reshape(|bins| {
            bins.iter_mut().zip(&phase.spectrum).for_each(|(ours, new)| *ours += share * (new - *ours))
        });
    }

    /// Takes the mean that a lesson of so many frames has heard, from 0 Hz up.
    pub(crate) fn learn_from_lesson(&mut self, heard: &[f32], frames: f32) {
        self.reshape(|bins| bins.iter_mut().zip(heard).for_each(|(ours, heard)| *ours = heard.max(TINY_POWER)));
        self.seen[..heard.len()].fill(frames);
        self.heard_frames = self.heard_frames.saturating_add(frames as u32);
    }

    /// Takes in a state that a lesson has made of the same sound. A locked state gains only its examples.
    pub(crate) fn take_lesson(&mut self, taught: &Self) {
        if self.locked {
            (self.taught, self.examples) = (true, self.examples.mixed_with(&taught.examples));
        } else {
            self.absorb(taught, 0.5);
            self.parts = if self.parts[0].is_some() { self.parts } else { taught.parts };
        }
    }

    /// Resamples the spectrum for bins that are `ratio` times as far apart.
    pub(crate) fn retune(&mut self, ratio: f32) {
        let known_bins = self.known_bins();
        self.reshape(|spectrum| resample(&mut spectrum[..known_bins], ratio));
    }
}
