//! The time update of Bai, section 4.3.3: states follow their sounds wherever speech does not hide them.

use super::evidence::{ABSENT, Evidence};
use super::forward::Verdict;
use super::novelty::Fit;
use crate::bands::BANDS;
use crate::math::{exp, vectorised};
use crate::room::{AMBIENCE, Room, State, VARIANCE_RANGE, YOUNG_FRAMES};
use crate::spectrum::{BINS, Spectrum, TINY_POWER};

/// Memories, in multiples of the ambience's.
const EVENT_MEMORY: f32 = 3.0;
const VARIANCE_MEMORY: f32 = 4.0;
pub const TRANSITION_MEMORY: f32 = 50.0;
/// The exponent to which a frame's level is undone. At 1, nothing would stop an event's mean from drifting.
const LEVELLING: f32 = 0.75;
/// A bin this many times the ambience is half ignored, and one past the second ratio is clipped to it.
const PRESENT_RATIO: f32 = 3.5;
const MAX_RISE_RATIO: f32 = 10.0;
/// Weights in the ambience's update: of low bins under speech, of high bins that are noise, and of any first bin.
const UNDER_SPEECH_WEIGHT: f32 = 0.3;
const RISE_WEIGHT: f32 = 0.07;
const FIRST_WEIGHT: f32 = 0.01;

/// What one frame teaches the states.
pub struct Update<'a> {
    pub frame: &'a Evidence,
    pub fit: &'a Fit,
    /// The bins under Nyquist. Those above keep what was learned at higher rates.
    pub live_bins: usize,
    /// The ambience's.
    pub memory_frames: f32,
}

impl Update<'_> {
    /// Bins near the ambience count. Far higher ones count a little, and only if they are not speech.
    pub fn adapt_ambience(&self, power: &Spectrum, probability: f32, ambience: &mut State) {
        if ambience.locked {
            return;
        }
        // When the ambience falls, a broad event may fit best although none of it is there.
        let Verdict { slot, presence, .. } = self.fit.verdict;
        let probability = if slot != AMBIENCE && presence < ABSENT { 1.0 } else { probability };
        let (mut targets, mut weights) = ([0.0; BINS], [0.0; BINS]);
        vectorised!(for bin in 0..BINS {
            let (power, mean, mask) = (power[bin] + TINY_POWER, ambience.spectrum()[bin], self.frame.mask[bin]);
            let near = 1.0 / (1.0 + exp((power / mean - PRESENT_RATIO).min(20.0)));
            let weight = near * (UNDER_SPEECH_WEIGHT + (1.0 - UNDER_SPEECH_WEIGHT) * mask) + RISE_WEIGHT * mask;
            let (known, first) = (ambience.seen[bin] > YOUNG_FRAMES, self.frame.noise[bin]);
            weights[bin] = probability * if known { weight } else { mask + FIRST_WEIGHT };
            targets[bin] = if known { power.min(MAX_RISE_RATIO * mean) } else { first };
        });
        ambience.average(&targets[..self.live_bins], &weights, self.memory_frames);
    }

    /// Adapts the variance of the state that explained the frame best, and its spectrum if it is an event.
    pub fn adapt_likeliest(&self, room: &mut Room) {
        let slot = self.fit.verdict.slot;
        let ambience = *room.ambience().spectrum();
        if let Some(state) = room.state_mut(slot).filter(|state| !state.locked) {
            if self.fit.verdict.presence >= ABSENT {
                self.adapt_event(&ambience, state);
            }
            self.adapt_variance(state);
        }
    }

    fn adapt_event(&self, ambience: &Spectrum, event: &mut State) {
        let Verdict { level, probability, .. } = self.fit.verdict;
        // Scaling a quiet frame up scales its errors too, so it weighs less.
        let (scale, weight) = (level.powf(-LEVELLING), probability * level.min(1.0));
        let (mut targets, mut weights) = ([0.0; BINS], [0.0; BINS]);
        vectorised!(for bin in 0..BINS {
            targets[bin] = scale * (self.frame.noise[bin] - ambience[bin]);
            weights[bin] = weight * self.frame.mask[bin];
        });
        event.average(&targets[..self.live_bins], &weights, EVENT_MEMORY * self.memory_frames);
    }

    fn adapt_variance(&self, state: &mut State) {
        let Verdict { slot, probability, proposal, .. } = &self.fit.verdict;
        for band in 0..BANDS {
            let share = if *slot == AMBIENCE { 1.0 } else { proposal.event_share[band] };
            let weight = self.frame.trust[band] * probability * share;
            let seen = (state.variance_seen[band] + weight).min(VARIANCE_MEMORY * self.memory_frames);
            let change = weight / seen * self.fit.surprise[band] * proposal.variance[band];
            state.variance[band] = (state.variance[band] + change).clamp(VARIANCE_RANGE.0, VARIANCE_RANGE.1);
            state.variance_seen[band] = seen;
        }
    }
}
