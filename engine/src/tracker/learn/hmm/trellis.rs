//! Which state each frame of the window was in: the forward-backward and Viterbi algorithms.

use std::array;

use super::window::LAG_FRAMES;
use crate::dsp::forward::{self, IMPOSSIBLE, Step, relative_likelihoods};
use crate::dsp::{argmax, ln};

/// The most states that a model may have.
pub const MOST_STATES: usize = 8;
/// One value per state. Those past the model's last state are zero.
pub type PerState = [f32; MOST_STATES];
pub type Matrix = forward::Matrix<MOST_STATES>;
/// Smaller posteriors count as zero.
const LEAST_POSTERIOR: f32 = 1e-4;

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
        let (mut alpha, mut steps) = (self.before, [Step::default(); LAG_FRAMES]);
        for (step, scores) in steps.iter_mut().zip(&self.scores).take(frames) {
            *step = Step::new(&alpha, transitions, &relative_likelihoods(scores).1);
            alpha = step.posterior;
        }
        self.first = steps[0].posterior;
        let mut gamma = alpha;
        for frame in (0..frames).rev() {
            self.posteriors[frame] = gamma.map(|gamma| if gamma < LEAST_POSTERIOR { 0.0 } else { gamma });
            self.steps[frame] = steps[frame].transitions(&self.posteriors[frame]);
            gamma = steps[frame].back(&self.posteriors[frame]);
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
