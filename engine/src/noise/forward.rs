//! Which state is sounding: the forward recursion of Bai (4.1), over states and event levels.

use super::evidence::{EVENT_LEVELS, Evidence, Proposal};
use crate::math::{argmax, dot, exp, sum};
use crate::room::{AMBIENCE, Matrix, Room, SLOTS};

/// Floors on a state's likelihood against the best, and on its probability, so that no product turns denormal.
const LEAST_LOG_LIKELIHOOD: f32 = -30.0;
const LEAST_PROBABILITY: f32 = 1e-14;

/// What the frames so far say of the present one.
#[derive(Clone, Copy)]
pub struct Belief {
    pub posterior: [f32; SLOTS],
    /// Per event, the expected ratio of its power now to its mean.
    pub levels: [f32; SLOTS],
}

/// The likeliest state, at its likeliest level.
#[derive(Clone, Copy, Default)]
pub struct Verdict {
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
    pub fn ambience() -> Self {
        let mut posterior = [0.0; SLOTS];
        posterior[AMBIENCE] = 1.0;
        Self { posterior, levels: [1.0; SLOTS] }
    }

    /// Also returns the posterior of each transition into the frame.
    pub fn advance(&mut self, room: &Room, frame: &Evidence) -> (Verdict, Matrix) {
        let ambience = room.ambience();
        let mut scores = [[f32::MIN; EVENT_LEVELS.len()]; SLOTS];
        scores[AMBIENCE].fill(frame.log_likelihood(&Proposal::ambience(ambience)));
        let mut best_shapes = [0; SLOTS];
        for (slot, event) in room.events() {
            for (index, shape) in event.shapes().enumerate() {
                let levels = EVENT_LEVELS.map(|level| frame.log_likelihood(&Proposal::event(ambience, &shape, level)));
                if greatest(&levels) > greatest(&scores[slot]) {
                    (scores[slot], best_shapes[slot]) = (levels, index);
                }
            }
        }

        let best = greatest(scores.as_flattened());
        let likelihoods = scores.map(|scores| scores.map(|score| exp((score - best).max(LEAST_LOG_LIKELIHOOD))));
        self.levels = likelihoods.map(|likelihoods| dot(&likelihoods, &EVENT_LEVELS) / sum(&likelihoods));
        let transitions = self.step(room, &likelihoods.map(|likelihoods| sum(&likelihoods)));

        let slot = argmax(&self.posterior);
        let best_level = argmax(&scores[slot]);
        let shape =
            room.state(slot).and_then(|state| state.shapes().nth(best_shapes[slot])).unwrap_or(ambience.shape());
        let (level, presence) = match slot {
            AMBIENCE => (0.0, 0.0),
            _ => (EVENT_LEVELS[best_level], frame.presence(ambience, &shape)),
        };
        let (probability, log_likelihood) = (self.posterior[slot], scores[slot][best_level]);
        let proposal = Proposal::event(ambience, &shape, level);
        (Verdict { slot, probability, level, presence, proposal, log_likelihood }, transitions)
    }

    fn step(&mut self, room: &Room, likelihoods: &[f32; SLOTS]) -> Matrix {
        let mut joint = room.transitions.probabilities(&room.live());
        for (row, before) in joint.iter_mut().zip(self.posterior) {
            for (joint, likelihood) in row.iter_mut().zip(likelihoods) {
                *joint *= (before + LEAST_PROBABILITY) * likelihood;
            }
        }
        let scale = 1.0 / sum(joint.as_flattened());
        joint = joint.map(|row| row.map(|joint| joint * scale));
        self.posterior = std::array::from_fn(|to| joint.iter().map(|row| row[to]).sum());
        joint
    }

    /// Hands the probability of a slot that has been emptied to `heir`.
    pub fn fold(&mut self, slot: usize, heir: usize) {
        self.posterior[heir] += std::mem::take(&mut self.posterior[slot]);
    }

    /// Gives a state that has just arrived even odds.
    pub fn welcome(&mut self, slot: usize) {
        self.posterior = self.posterior.map(|probability| probability / 2.0);
        self.posterior[slot] += 0.5;
        self.levels[slot] = 1.0;
    }
}

fn greatest(scores: &[f32]) -> f32 {
    scores.iter().copied().fold(f32::MIN, f32::max)
}
