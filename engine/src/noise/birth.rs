//! A tentative state from the frames that fit worst, and the likelihood test that it must pass: Bai, section 4.3.4.

use std::cell::LazyCell;

use arrayvec::ArrayVec;

use super::evidence::{ABSENT, Evidence, Proposal};
use super::level::SpeechLevel;
use super::novelty::{Fit, RECENT_FRAMES, Recent};
use crate::bands::{BANDS, Bands};
use crate::math::{dot, ramp, sum, vectorised};
use crate::room::{Room, State};
use crate::spectrum::BINS;

/// A new state averages this many of the worst frames, down to this share of the worst misfit.
const SEED_FRAMES: usize = 10;
const SEED_SHARE: f32 = 0.3;
/// Shrinks the bins that speech hid in nearly every seed.
const SEED_PRIOR_FRAMES: f32 = 0.5;
/// How far under the speech a loud event and the faintest that gets a state may be, and the likelihood that each
/// must gain per unit of Novelty.
const UNDER_SPEECH_DB: (f32, f32) = (3.0, 15.0);
const NATS_PER_NOVELTY: (f32, f32) = (18.0, 120.0);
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
const RECALL_OVERLAP: f32 = 0.4;

/// The recent frames, on trial for a state.
pub struct Trial<'a> {
    pub room: &'a Room,
    pub recent: &'a Recent,
    pub speech_level: &'a SpeechLevel,
}

type Frames<'a> = ArrayVec<&'a (Evidence, Fit), RECENT_FRAMES>;

impl Trial<'_> {
    /// A state for the unexplained sound, and the likelihood that it gains.
    pub fn tentative_state(&self, live_bins: usize) -> (State, f32) {
        let state = self.seed(live_bins);
        (state, self.gain_nats(&state, &self.recent.iter().collect()))
    }

    /// Whether a tentative state is audible, and gains enough. The fainter it is, the more it must gain.
    pub fn is_worthy(&self, state: &State, gain_nats: f32, novelty: f32) -> bool {
        let ((loud_db, faint_db), (loud_nats, faint_nats)) = (UNDER_SPEECH_DB, NATS_PER_NOVELTY);
        let under_speech_db = 10.0 * (self.speech_level.power / dot(state.bands(), &AUDIBILITY)).log10();
        let faintness = if self.speech_level.is_settled() { ramp(under_speech_db, loud_db, faint_db) } else { 1.0 };
        let stands_out =
            state.bands().iter().zip(self.room.ambience().bands()).any(|(new, old)| *new > LEAST_RISE * old);
        stands_out
            && under_speech_db <= faint_db
            && gain_nats >= novelty * (loud_nats + faintness * (faint_nats - loud_nats))
    }

    /// The index of the remembered state that does nearly as well as `tentative`: Bai, section 3.2.
    pub fn remembered_match(&self, tentative: &State) -> Option<usize> {
        let seeds = LazyCell::new(|| self.seeds());
        let alike =
            self.room.remembered().iter().enumerate().filter(|(_, old)| overlap(old, tentative) >= RECALL_OVERLAP);
        let gains = alike.map(|(index, state)| (index, self.gain_nats(state, &seeds)));
        let (index, nats) = gains.max_by(|a, b| a.1.total_cmp(&b.1))?;
        (nats >= RECALL_SHARE * self.gain_nats(tentative, &seeds)).then_some(index)
    }

    fn seeds(&self) -> Frames<'_> {
        let mut frames: Frames = self.recent.iter().collect();
        frames.sort_unstable_by(|a, b| b.1.misfit.total_cmp(&a.1.misfit));
        frames.truncate(SEED_FRAMES);
        let least_misfit = frames.first().map_or(0.0, |(_, fit)| SEED_SHARE * fit.misfit);
        frames.retain(|(_, fit)| fit.misfit >= least_misfit);
        frames
    }

    /// The masked mean of the seeds, less the ambience. It stands for the median of (4.23).
    fn seed(&self, live_bins: usize) -> State {
        let (mut spectrum, mut weights) = ([0.0; BINS], [SEED_PRIOR_FRAMES; BINS]);
        for (frame, _) in self.seeds() {
            vectorised!(for bin in 0..BINS {
                spectrum[bin] += frame.mask[bin] * frame.noise[bin];
                weights[bin] += frame.mask[bin];
            });
        }
        for ((power, weight), ambience) in spectrum.iter_mut().zip(weights).zip(self.room.ambience().spectrum()) {
            *power = *power / weight - ambience;
        }
        State::event(&spectrum, live_bins)
    }

    /// The first term of (4.25): what the frames gain where `state` explains them better than their own state did.
    fn gain_nats(&self, state: &State, frames: &Frames) -> f32 {
        let proposals = Proposal::levels(self.room.ambience(), state);
        let gain = |(frame, fit): &&(Evidence, Fit)| {
            proposals.iter().map(|noise| frame.log_likelihood(noise) - fit.verdict.log_likelihood).fold(0.0, f32::max)
        };
        // Where none of it is there, a wide variance alone could explain a fall in the ambience.
        let shape = state.shape();
        frames.iter().filter(|(frame, _)| frame.presence(self.room.ambience(), &shape) >= ABSENT).map(gain).sum()
    }
}

/// From 0 to 1: the share of their power that two states, at one level, have in the same bins.
fn overlap(a: &State, b: &State) -> f32 {
    let (a_scale, b_scale) = (a.power().recip(), b.power().recip());
    vectorised!({
        let mut shared = *a.spectrum();
        for (shared, b) in shared.iter_mut().zip(b.spectrum()) {
            *shared = (*shared * a_scale).min(b * b_scale);
        }
        sum(&shared)
    })
}
