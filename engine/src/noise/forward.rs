//! Which state is sounding: the forward recursion of Bai (4.1), over states and event levels.

use super::evidence::{EVENT_LEVELS, Evidence, Proposal};
use crate::math::{argmax, dot, exp, sum};
use crate::room::{AMBIENCE, Matrix, Room, SLOTS};
use crate::speech::SpeechModel;

/// No state is ever less likely than this, against the best, so that no probability turns denormal.
const LEAST_LOG_LIKELIHOOD: f32 = -30.0;

/// What the frames so far say of the present one.
#[derive(Clone, Copy)]
pub struct Belief {
    pub posterior: [f32; SLOTS],
    /// Per event, the expected ratio of its power now to its mean.
    pub levels: [f32; SLOTS],
}

/// The likeliest state, at its likeliest level.
pub struct Verdict {
    pub slot: usize,
    pub level: f32,
    pub proposal: Proposal,
    pub log_likelihood: f32,
    /// The posterior of each transition into this frame.
    pub transitions: Matrix,
}

impl Belief {
    pub fn ambience() -> Self {
        let mut posterior = [0.0; SLOTS];
        posterior[AMBIENCE] = 1.0;
        Self { posterior, levels: [1.0; SLOTS] }
    }

    pub fn advance(&mut self, room: &Room, frame: &Evidence, speech: &dyn SpeechModel) -> Verdict {
        let ambience = room.ambience();
        let mut scores = [[f32::MIN; EVENT_LEVELS.len()]; SLOTS];
        scores[AMBIENCE].fill(speech.score(frame, &Proposal::ambience(ambience)));
        for (slot, event) in room.events() {
            scores[slot] = EVENT_LEVELS.map(|level| speech.score(frame, &Proposal::event(ambience, event, level)));
        }

        let best = scores.as_flattened().iter().copied().fold(f32::MIN, f32::max);
        let likelihoods = scores.map(|scores| scores.map(|score| exp((score - best).max(LEAST_LOG_LIKELIHOOD))));
        self.levels = likelihoods.map(|likelihoods| dot(&likelihoods, &EVENT_LEVELS) / sum(&likelihoods));
        let transitions = self.step(room, &likelihoods.map(|likelihoods| sum(&likelihoods)));

        let slot = argmax(&self.posterior);
        let best_level = argmax(&scores[slot]);
        let (level, event) = match room.state(slot) {
            Some(event) if slot != AMBIENCE => (EVENT_LEVELS[best_level], event),
            _ => (0.0, ambience),
        };
        let proposal = Proposal::event(ambience, event, level);
        Verdict { slot, level, proposal, log_likelihood: scores[slot][best_level], transitions }
    }

    fn step(&mut self, room: &Room, likelihoods: &[f32; SLOTS]) -> Matrix {
        let mut joint = room.transitions.probabilities(&room.live());
        for (row, before) in joint.iter_mut().zip(self.posterior) {
            for (joint, likelihood) in row.iter_mut().zip(likelihoods) {
                *joint *= (before + f32::EPSILON * f32::EPSILON) * likelihood;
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
