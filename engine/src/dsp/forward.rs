//! The forward and backward steps of a hidden Markov model: Bai (4.1) and (4.2), scaled in every frame.

use std::array::from_fn;

use super::math::{dot, exp, sum};

/// The score of a state that a model does not have.
pub const IMPOSSIBLE: f32 = f32::MIN;
/// No other state is less likely than this against the best, so that no product turns denormal.
const LEAST_LOG_LIKELIHOOD: f32 = -30.0;
const LEAST_PROBABILITY: f32 = 1e-14;

/// Indexed by state, from and to.
pub type Matrix<const N: usize> = [[f32; N]; N];

/// The greatest of some log likelihoods, and each likelihood over that one.
pub fn relative_likelihoods<const N: usize>(scores: &[f32; N]) -> (f32, [f32; N]) {
    let best = scores.iter().copied().fold(IMPOSSIBLE, f32::max);
    (best, scores.map(|score| if score == IMPOSSIBLE { 0.0 } else { exp((score - best).max(LEAST_LOG_LIKELIHOOD)) }))
}

/// Each state's probability in the coming frame, before that is heard.
pub fn predict<const N: usize>(last: &[f32; N], transitions: &Matrix<N>) -> [f32; N] {
    from_fn(|to| transitions.iter().zip(last).map(|(row, last)| (last + LEAST_PROBABILITY) * row[to]).sum())
}

/// One frame's step.
#[derive(Clone, Copy)]
pub struct Step<const N: usize> {
    /// α: each state's probability, given the frames up to this one.
    pub posterior: [f32; N],
    /// The probability of each last state, given this one. Through these, γ goes back in time without β.
    origins: Matrix<N>,
    /// Of this frame given the earlier ones, on the scale of the states' likelihoods.
    pub likelihood: f32,
}

impl<const N: usize> Default for Step<N> {
    fn default() -> Self {
        Self { posterior: [0.0; N], origins: [[0.0; N]; N], likelihood: 0.0 }
    }
}

impl<const N: usize> Step<N> {
    pub fn new(last: &[f32; N], transitions: &Matrix<N>, likelihoods: &[f32; N]) -> Self {
        let predicted = predict(last, transitions);
        let scales = predicted.map(|probability| probability.max(f32::MIN_POSITIVE).recip());
        let origin = |from: usize, to: usize| (last[from] + LEAST_PROBABILITY) * transitions[from][to] * scales[to];
        let likelihood = dot(&predicted, likelihoods).max(f32::MIN_POSITIVE);
        let posterior = from_fn(|state| predicted[state] * likelihoods[state] / likelihood);
        Self { posterior, origins: from_fn(|from| from_fn(|to| origin(from, to))), likelihood }
    }

    /// The probability of each transition into this frame, given those of its states.
    pub fn transitions(&self, posterior: &[f32; N]) -> Matrix<N> {
        let likely = posterior.map(|probability| if probability < LEAST_PROBABILITY { 0.0 } else { probability });
        self.origins.map(|row| from_fn(|to| row[to] * likely[to]))
    }

    /// The backward step: the last frame's probabilities, given this one's.
    pub fn back(&self, posterior: &[f32; N]) -> [f32; N] {
        self.transitions(posterior).map(|row| sum(&row))
    }
}
