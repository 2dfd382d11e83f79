//! A tentative state from the frames that fit worst, and the likelihood test that it must pass: Bai, section 4.3.4.

use std::cell::LazyCell;

use arrayvec::ArrayVec;

use super::evidence::{ABSENT, Evidence, Proposal};
use super::learn::{Timbre, is_talk};
use super::lifecycle::Lifecycle;
use super::recent::{Fit, RECENT_FRAMES, Recent};
use super::report::{NoiseEstimate, Nominee};
use crate::dsp::{BANDS, BINS, Bands, Spectrum, dot, frames, overlap, ramp, vectorised};
#[cfg(feature = "lab")]
use crate::experiment::{EXPERIMENT, Stage};
use crate::room::{Room, State, is_whistle};

/// A new state averages this many of the worst frames, down to this share of the worst misfit.
const SEED_FRAMES: usize = 10;
const SEED_SHARE: f32 = 0.3;
/// Shrinks the bins that speech hid in nearly every seed.
const SEED_PRIOR_FRAMES: f32 = 0.5;
/// How far under the speech a loud event and the faintest that gets a state may be, and the likelihood that each
/// must gain per unit of Novelty.
const UNDER_SPEECH_DB: (f32, f32) = (3.0, 15.0);
const NATS_PER_NOVELTY: (f32, f32) = (18.0, 120.0);
/// Until the speech level rests on more than a syllable, every sound counts as faint.
const SETTLED_FRAMES: f32 = frames(0.3);
/// In some band, an event adds this many times the ambience.
const LEAST_RISE: f32 = 3.0;
/// The ear makes little of the lowest bands, where a breath on the microphone has its power.
const AUDIBILITY: Bands = {
    let mut weights = [1.0; BANDS];
    (weights[0], weights[1]) = (0.02, 0.25);
    weights
};
/// A remembered state comes back if it gains this share of what one made to measure does.
const RECALL_SHARE: f32 = 0.7;
/// And if their spectra overlap this much, since the frames behind a nominee may gain nothing from either.
const RECALL_OVERLAP: f32 = 0.6;
/// A state that has been going for this long is not just standing in for the start of a new sound. Then a tone after
/// a tone, or whatever overlaps it this much, is one of its phases.
const LEAST_BURST_FRAMES: f32 = frames(0.75);
const PHASE_OVERLAP: f32 = 0.6;
/// A lasting event that is still there at this share of its mean power has not turned into anything.
const BENEATH_LEVEL: f32 = 0.25;
/// The levels of events are 6 dB apart, so one may be this much louder than it was taken to be.
const LASTING_MARGIN: f32 = 2.0;

/// The recent frames, on trial for a state.
pub struct Trial<'a> {
    pub room: &'a Room,
    pub recent: &'a Recent,
    pub noise: &'a NoiseEstimate,
    /// The ambience, with any lasting events.
    pub over: State,
}

type Frames<'a> = ArrayVec<&'a (Evidence, Fit), RECENT_FRAMES>;

impl Trial<'_> {
    /// A state for the nominee, or else for what Z finds unexplained; and the likelihood that it gains.
    pub fn tentative_state(&self, nominee: Option<&Nominee>) -> (State, Option<f32>) {
        let seed = nominee.map_or_else(|| self.seed(), |nominee| nominee.spectrum);
        #[cfg(feature = "lab")]
        let seed = self.shown_to_experiment(seed);
        let state = State::event(&seed, self.noise.live_bins);
        let own_gain = || Some(self.gains_nats(&state, self.recent.iter()).sum());
        (state, nominee.map_or_else(own_gain, |nominee| nominee.gain_nats))
    }

    #[cfg(feature = "lab")]
    fn shown_to_experiment(&self, mut seed: Spectrum) -> Spectrum {
        let (frames, ambience) = (self.recent.iter().map(|(frame, _)| &frame.noise), self.over.spectrum());
        let gains =
            &|seed: &_| self.gains_nats(&State::event(seed, self.noise.live_bins), self.recent.iter()).collect();
        EXPERIMENT.get().inspect(|run| run(Stage::Seed { frames: frames.collect(), gains, ambience, seed: &mut seed }));
        seed
    }

    /// Whether a tentative state is audible, gains enough, and is no voice. The fainter it is, the more it must gain.
    pub fn is_worthy(&self, state: &State, gain_nats: Option<f32>) -> bool {
        let ((loud_db, faint_db), (loud_nats, faint_nats)) = (UNDER_SPEECH_DB, NATS_PER_NOVELTY);
        let NoiseEstimate { speech_level, novelty, .. } = self.noise;
        let under_speech_db = 10.0 * (speech_level.mean / dot(state.bands(), &AUDIBILITY)).log10();
        let faintness =
            if speech_level.frames < SETTLED_FRAMES { 1.0 } else { ramp(under_speech_db, loud_db, faint_db) };
        state.bands().iter().zip(self.over.bands()).any(|(new, old)| *new > LEAST_RISE * old)
            && under_speech_db <= faint_db
            && gain_nats.is_none_or(|nats| nats >= novelty * (loud_nats + faintness * (faint_nats - loud_nats)))
            && !self.is_misheard_talk()
    }

    /// A voice that the speech model has missed must not get a state, which would take it down further still.
    fn is_misheard_talk(&self) -> bool {
        let pitch = |(frame, _): &&(Evidence, Fit)| {
            let ambience = self.over.spectrum();
            let excess: Spectrum =
                std::array::from_fn(|bin| frame.mask[bin] * (frame.noise[bin] - ambience[bin]).max(0.0));
            Timbre::new(&excess).pitch()
        };
        is_talk(self.seeds().iter().map(pitch))
    }

    /// The slot of a sound that has just turned into `tentative`, as a siren does, or a knock into its decay.
    pub fn sound_that_goes_on(&self, tentative: &State, lifecycle: &Lifecycle) -> Option<usize> {
        let seeds = self.seeds();
        let is_beneath = |slot: usize| {
            let sounds = |fit: &Fit| {
                (if fit.likeliest.slot == slot { fit.likeliest.presence } else { fit.likeliest.beside[slot] })
                    >= BENEATH_LEVEL
            };
            self.noise.lasting[slot] && 2 * seeds.iter().filter(|(_, fit)| sounds(fit)).count() > seeds.len()
        };
        let (slot, last) =
            self.room.events().filter(|(slot, _)| !is_beneath(*slot)).min_by_key(|(_, it)| it.idle_frames)?;
        let burst_frames = lifecycle.bursts_frames[slot];
        let is_phase =
            || (is_whistle(last) && is_whistle(tentative)) || overlap(last.bands(), tentative.bands()) > PHASE_OVERLAP;
        let is_alike = lifecycle.newborn_slot() == Some(slot) || (burst_frames > LEAST_BURST_FRAMES && is_phase());
        (is_alike && burst_frames > 0.0 && !last.locked).then_some(slot)
    }

    /// The index of the remembered state that does nearly as well as `tentative`: Bai, section 3.2.
    pub fn remembered_match(&self, tentative: &State) -> Option<usize> {
        let seeds = LazyCell::new(|| self.seeds());
        let gain_nats = |state| self.gains_nats(state, seeds.iter().copied()).sum::<f32>();
        let alike = self
            .room
            .remembered()
            .iter()
            .enumerate()
            .filter(|(_, old)| overlap(old.spectrum(), tentative.spectrum()) >= RECALL_OVERLAP);
        let gains = alike.map(|(index, state)| (index, gain_nats(state)));
        let (index, nats) = gains.max_by(|a, b| a.1.total_cmp(&b.1))?;
        (nats >= RECALL_SHARE * gain_nats(tentative)).then_some(index)
    }

    fn seeds(&self) -> Frames<'_> {
        let mut frames: Frames = self.recent.iter().collect();
        frames.sort_unstable_by(|a, b| b.1.misfit.total_cmp(&a.1.misfit));
        frames.truncate(SEED_FRAMES);
        let least_misfit = frames.first().map_or(0.0, |(_, fit)| SEED_SHARE * fit.misfit);
        frames.retain(|(_, fit)| fit.misfit >= least_misfit);
        frames
    }

    /// The masked mean of the seeds, less the ambience and the events that lay under them. It stands for the median of (4.23).
    fn seed(&self) -> Spectrum {
        let (mut spectrum, mut weights) = ([0.0; BINS], [SEED_PRIOR_FRAMES; BINS]);
        for (frame, fit) in self.seeds() {
            let mut lasting = [0.0; BINS];
            self.room.add_events(&fit.likeliest.lasting, &mut lasting);
            vectorised!(for bin in 0..BINS {
                spectrum[bin] += frame.mask[bin] * (frame.noise[bin] - LASTING_MARGIN * lasting[bin]);
                weights[bin] += frame.mask[bin];
            });
        }
        for ((power, weight), ambience) in spectrum.iter_mut().zip(weights).zip(self.noise.ambience.spectrum()) {
            *power = *power / weight - ambience;
        }
        spectrum
    }

    /// The first term of (4.25): what each frame gains, if `state` explains it better than its own state did.
    fn gains_nats<'a>(
        &self,
        state: &State,
        frames: impl Iterator<Item = &'a (Evidence, Fit)>,
    ) -> impl Iterator<Item = f32> {
        let (ambience, profile) = (Proposal::ambience(&self.noise.ambience.profile()), state.profile());
        let alone = ambience.with_levels(&profile);
        frames.map(move |(frame, fit)| {
            let lasting = self.room.events().filter(|(slot, _)| fit.likeliest.lasting[*slot] > 0.0);
            let over =
                lasting.fold(ambience, |over, (slot, event)| over.with(&event.profile(), fit.likeliest.lasting[slot]));
            let proposals = if over.power == ambience.power { alone } else { over.with_levels(&profile) };
            // Where none of it is there, a wide variance alone could explain a fall in the ambience.
            let present = if frame.presence(&over.power, &profile) >= ABSENT { &proposals[..] } else { &[] };
            present.iter().map(|noise| frame.log_likelihood(noise) - fit.likeliest.log_likelihood).fold(0.0, f32::max)
        })
    }
}
