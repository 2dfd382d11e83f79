//! Which state is sounding: the forward recursion of Bai (4.1), over states and event levels.

use std::array::from_fn;

use super::evidence::{EVENT_LEVELS, Evidence, Proposal};
use super::report::NoiseEstimate;
use crate::dsp::{IMPOSSIBLE, Step, argmax, dot, ln, relative_likelihoods, sum};
use crate::room::{AMBIENCE, Room, SLOTS, State, StateId};

/// What the frames so far say of the present one.
#[derive(Default)]
pub struct Belief {
    posterior: [f32; SLOTS],
    /// The states that those probabilities are of. An edit, or another channel's tracker, may replace one.
    ids: [Option<StateId>; SLOTS],
}

/// The likeliest state, at its likeliest level.
#[derive(Clone, Copy, Default)]
pub struct Likeliest {
    pub slot: usize,
    pub probability: f32,
    /// For an event, one of [`EVENT_LEVELS`].
    pub level: f32,
    /// For an event, its [`Evidence::presence`].
    pub presence: f32,
    pub proposal: Proposal,
    pub log_likelihood: f32,
}

impl Belief {
    pub fn new(room: &Room) -> Self {
        let mut belief = Self::default();
        belief.follow_slots(room);
        belief
    }

    /// Takes a frame, and writes the result into `noise`.
    pub fn advance(&mut self, room: &Room, noise: &mut NoiseEstimate, frame: &Evidence) -> (Likeliest, Step<SLOTS>) {
        let ambience = &noise.ambience;
        let mut scores = [[IMPOSSIBLE; EVENT_LEVELS.len()]; SLOTS];
        let (mut profiles, mut totals) = ([ambience.profile(); SLOTS], [IMPOSSIBLE; SLOTS]);
        scores[AMBIENCE].fill(frame.log_likelihood(&Proposal::ambience(ambience)));
        totals[AMBIENCE] = scores[AMBIENCE][0];
        for (slot, event) in room.events() {
            for profile in event.profiles() {
                let levels = Proposal::levels(ambience, &profile).map(|proposal| frame.log_likelihood(&proposal));
                let (best, likelihoods) = relative_likelihoods(&levels);
                let total = best + ln(sum(&likelihoods) / EVENT_LEVELS.len() as f32);
                if total > totals[slot] {
                    (scores[slot], profiles[slot], totals[slot]) = (levels, profile, total);
                    noise.levels[slot] = dot(&likelihoods, &EVENT_LEVELS) / sum(&likelihoods);
                }
            }
        }
        let transitions = room.transitions.probabilities(&room.live());
        let step = Step::new(&self.posterior, &transitions, &relative_likelihoods(&totals).1);

        let slot = argmax(&step.posterior);
        let (best_level, profile) = (argmax(&scores[slot]), &profiles[slot]);
        let (level, presence) = match slot {
            AMBIENCE => (0.0, 0.0),
            _ => (EVENT_LEVELS[best_level], frame.presence(ambience, profile)),
        };
        let (probability, log_likelihood) = (step.posterior[slot], scores[slot][best_level]);
        let proposal = Proposal::event(ambience, profile, level);
        (self.posterior, noise.posterior, noise.presence) = (step.posterior, step.posterior, presence);
        (Likeliest { slot, probability, level, presence, proposal, log_likelihood }, step)
    }

    /// Gives a state that has just arrived even odds.
    pub fn welcome(&mut self, slot: usize, room: &Room) {
        self.follow_slots(room);
        self.posterior = self.posterior.map(|probability| probability / 2.0);
        self.posterior[slot] += 0.5;
    }

    /// Hands the ambience the probability of each state that has gone. Says whether any has come or gone.
    pub fn follow_slots(&mut self, room: &Room) -> bool {
        let ids = from_fn(|slot| room.state(slot).map(State::id));
        self.posterior = from_fn(|slot| if ids[slot] == self.ids[slot] { self.posterior[slot] } else { 0.0 });
        self.posterior[AMBIENCE] += (1.0 - sum(&self.posterior)).max(0.0);
        std::mem::replace(&mut self.ids, ids) != ids
    }
}
