//! Which state each frame of the window was in: the forward-backward and Viterbi algorithms.

use std::array;

use super::window::LAG_FRAMES;
use super::{MOST_STATES, Matrix, PerState};
use crate::math::{argmax, dot, exp, ln, sum};

/// No state is less likely than this against the best, so that no product turns denormal.
const LEAST_LOG_LIKELIHOOD: f32 = -30.0;
/// Smaller posteriors count as zero.
const LEAST_POSTERIOR: f32 = 1e-4;
/// The score of a state that the model does not have.
pub const IMPOSSIBLE: f32 = f32::MIN;

/// One row for each frame of the window, the oldest first.
#[derive(Clone, Copy)]
pub struct Trellis {
    /// log b of (3.2).
    pub scores: [PerState; LAG_FRAMES],
    /// γ.
    pub posteriors: [PerState; LAG_FRAMES],
    /// The posterior of each transition into the frame.
    pub steps: [Matrix; LAG_FRAMES],
    /// α of the frame before the window.
    pub before: PerState,
    /// α of the oldest frame.
    first: PerState,
}

impl Trellis {
    pub fn new(states: usize) -> Self {
        let before = array::from_fn(|state| if state < states { 1.0 / states as f32 } else { 0.0 });
        Self {
            scores: [[IMPOSSIBLE; MOST_STATES]; LAG_FRAMES],
            posteriors: Default::default(),
            steps: Default::default(),
            before,
            first: before,
        }
    }

    /// Lets go of the oldest frame.
    pub fn shift(&mut self) {
        self.before = self.first;
        self.scores.rotate_left(1);
    }

    /// (3.5) and (3.6), scaled in every frame, with β(T) = 1.
    pub fn smooth(&mut self, transitions: &Matrix, frames: usize) {
        let mut alpha = self.before;
        for (frame, (scores, step)) in self.scores.iter().zip(&mut self.steps).take(frames).enumerate() {
            let likelihoods = relative_likelihoods(scores);
            *step = array::from_fn(|from| array::from_fn(|to| alpha[from] * transitions[from][to]));
            let predicted: PerState = array::from_fn(|to| step.iter().map(|row| row[to]).sum());
            // Now the probability of each last state given this one, through which γ goes back without β.
            let scales = predicted.map(|probability| 1.0 / probability.max(f32::MIN_POSITIVE));
            *step = step.map(|row| array::from_fn(|to| row[to] * scales[to]));
            let scale = 1.0 / dot(&predicted, &likelihoods);
            alpha = array::from_fn(|state| predicted[state] * likelihoods[state] * scale);
            if frame == 0 {
                self.first = alpha;
            }
        }
        let mut gamma = alpha;
        for (posteriors, step) in self.posteriors.iter_mut().zip(&mut self.steps).take(frames).rev() {
            *posteriors = gamma.map(|gamma| if gamma < LEAST_POSTERIOR { 0.0 } else { gamma });
            *step = step.map(|row| array::from_fn(|to| row[to] * posteriors[to]));
            gamma = step.map(|row| sum(&row));
        }
    }

    /// Makes one sequence of states certain.
    pub fn follow(&mut self, path: &[usize]) {
        (self.posteriors, self.steps) = Default::default();
        for (frame, &state) in path.iter().enumerate() {
            self.posteriors[frame][state] = 1.0;
            self.steps[frame][path[frame.saturating_sub(1)]][state] = 1.0;
        }
    }
}

/// The likelihoods over the largest of them.
pub fn relative_likelihoods(scores: &PerState) -> PerState {
    let best = scores[argmax(scores)];
    scores.map(|score| if score == IMPOSSIBLE { 0.0 } else { exp((score - best).max(LEAST_LOG_LIKELIHOOD)) })
}

/// Writes the likeliest sequence of states for as many frames as `path` holds.
pub fn viterbi(transitions: &Matrix, scores: impl Iterator<Item = PerState>, path: &mut [usize]) {
    // On the way forward, each place in `path` holds the best predecessors of all states, as digits.
    const DIGIT_BITS: usize = MOST_STATES.ilog2() as usize;
    let log_transitions = transitions.map(|row| row.map(|probability| ln(probability.max(f32::MIN_POSITIVE))));
    let mut best: PerState = [0.0; MOST_STATES];
    for (predecessors, scores) in path.iter_mut().zip(scores) {
        let leader = best[argmax(&best)];
        *predecessors = 0;
        best = array::from_fn(|to| {
            let arrivals: PerState = array::from_fn(|from| best[from] - leader + log_transitions[from][to]);
            let from = argmax(&arrivals);
            *predecessors |= from << (DIGIT_BITS * to);
            arrivals[from] + scores[to]
        });
    }
    let mut state = argmax(&best);
    for place in path.iter_mut().rev() {
        state = (std::mem::replace(place, state) >> (DIGIT_BITS * state)) % MOST_STATES;
    }
}
