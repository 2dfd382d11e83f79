//! The time update of Bai, section 4.3.3: states follow their sounds wherever speech does not hide them.

use super::evidence::Evidence;
use super::forward::Verdict;
use super::novelty::Fit;
use crate::bands::BANDS;
use crate::math::{exp, vectorised};
use crate::room::{AMBIENCE, Room, State, VARIANCE_RANGE, YOUNG_FRAMES};
use crate::spectrum::{BINS, TINY_POWER};

/// Memories, in multiples of the ambience's.
const EVENT_MEMORY: f32 = 3.0;
const VARIANCE_MEMORY: f32 = 4.0;
const TRANSITION_MEMORY: f32 = 50.0;
/// A bin this many times the ambience is half ignored, and one past the second ratio is clipped to it.
const PRESENT_RATIO: f32 = 3.5;
const MAX_RISE_RATIO: f32 = 10.0;
/// Weights in the ambience's update: of low bins under speech, of high bins that are noise, and of any first bin.
const UNDER_SPEECH_WEIGHT: f32 = 0.3;
const RISE_WEIGHT: f32 = 0.07;
const FIRST_WEIGHT: f32 = 0.01;

/// One frame's lesson for the room.
pub struct Update<'a> {
    /// The bins under Nyquist. Those above keep what was learned at higher rates.
    pub power: &'a [f32],
    pub frame: &'a Evidence,
    pub verdict: &'a Verdict,
    pub fit: &'a Fit,
    pub posterior: &'a [f32],
    pub memory_frames: f32,
}

impl Update<'_> {
    pub fn apply(&self, room: &mut Room) {
        room.transitions.count(&self.verdict.transitions, TRANSITION_MEMORY * self.memory_frames);
        if !room.ambience().locked {
            self.adapt_ambience(room.ambience_mut());
        }
        let ambience = *room.ambience().spectrum();
        if let Some(state) = room.state_mut(self.verdict.slot).filter(|state| !state.locked) {
            if self.verdict.slot != AMBIENCE {
                self.adapt_event(state, &ambience);
            }
            self.adapt_variance(state);
        }
    }

    /// Bins near the ambience count. Far higher ones count a little, and only if they are not speech.
    fn adapt_ambience(&self, ambience: &mut State) {
        let (mut targets, mut weights) = ([0.0; BINS], [0.0; BINS]);
        let (frame, probability, bins) = (self.frame, self.posterior[AMBIENCE], self.power.len().min(BINS));
        vectorised!(for bin in 0..bins {
            let (power, mean, mask) = (self.power[bin] + TINY_POWER, ambience.spectrum()[bin], frame.mask[bin]);
            let near = 1.0 / (1.0 + exp((power / mean - PRESENT_RATIO).min(20.0)));
            let weight = near * (UNDER_SPEECH_WEIGHT + (1.0 - UNDER_SPEECH_WEIGHT) * mask) + RISE_WEIGHT * mask;
            let (known, first) = (ambience.seen[bin] > YOUNG_FRAMES, frame.noise[bin]);
            weights[bin] = probability * if known { weight } else { mask + FIRST_WEIGHT };
            targets[bin] = if known { power.min(MAX_RISE_RATIO * mean) } else { first };
        });
        ambience.average(&targets[..bins], &weights, self.memory_frames);
    }

    fn adapt_event(&self, event: &mut State, ambience: &[f32; BINS]) {
        let (mut targets, mut weights) = ([0.0; BINS], [0.0; BINS]);
        let level = self.verdict.level;
        // Scaling a quiet frame up scales its errors too.
        let weight = self.posterior[self.verdict.slot] * level.min(1.0);
        vectorised!(for bin in 0..BINS {
            targets[bin] = (self.frame.noise[bin] - ambience[bin]) * (1.0 / level);
            weights[bin] = weight * self.frame.mask[bin];
        });
        event.average(&targets[..self.power.len()], &weights, EVENT_MEMORY * self.memory_frames);
    }

    fn adapt_variance(&self, state: &mut State) {
        let Verdict { slot, proposal, .. } = self.verdict;
        for band in 0..BANDS {
            let share = if *slot == AMBIENCE { 1.0 } else { proposal.event_share[band] };
            let weight = self.frame.trust[band] * self.posterior[*slot] * share;
            let seen = (state.variance_seen[band] + weight).min(VARIANCE_MEMORY * self.memory_frames);
            let change = weight / seen * self.fit.surprise[band] * proposal.variance[band];
            state.variance[band] = (state.variance[band] + change).clamp(VARIANCE_RANGE.0, VARIANCE_RANGE.1);
            state.variance_seen[band] = seen;
        }
    }
}
