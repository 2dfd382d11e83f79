//! The tentative model, in which two states are merged to make room for a new one: Bai, section 3.4.6.

use std::array;

use super::model::{LAMBDA, Model, Sums};
use super::trellis::{MOST_STATES, Matrix, PerState};
use super::window::{LAG_FRAMES, Window};
use crate::dsp::{BINS, IMPOSSIBLE, Spectrum, merge_cost_nats, relative_likelihoods, sum, vectorised};

/// Keeps the weights of states that hold no frames defined.
const LEAST_WEIGHT_FRAMES: f32 = 0.01;
/// Smaller shares of an old state's sums are not handed on.
const LEAST_SHARE: f32 = 1e-4;

impl Model {
    /// Becomes a revision of `old`. Returns what that costs the frames before the window: the second term of (3.22).
    pub fn revise(&mut self, old: &Model, window: &Window) -> f32 {
        let [heir, freed] = old.cheapest_merge();
        let (merged, merged_frames) = old.pooled([heir, freed]);
        // The thesis seeds with the newest frame, but Z may pass its threshold after the sound has gone.
        let distances = (0..window.len()).map(|frame| old.distance_nats(frame, window)).enumerate();
        let seed = distances.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(frame, _)| frame);
        self.states.copy_from_slice(&old.states);
        self.states[heir].set_mean(&merged[..self.bins], merged_frames); // (3.19)
        self.states[freed].set_mean(window.frame(seed), 1.0);

        let (shares, cost_nats) = self.shares_of(old);
        self.inherit(old, &shares);
        for (row, state) in self.transitions.iter_mut().zip(&self.states) {
            *row = state.settled.transitions(old.states.len()); // (3.20)
        }
        self.train_by_viterbi(window);
        cost_nats
    }

    /// The pair whose Itakura-Saito distances to their mean, weighted by occupancy, add up to least.
    fn cheapest_merge(&self) -> [usize; 2] {
        let weighed = |state: usize| (self.mean(state), self.weight_frames(state));
        let cost = |[a, b]: [usize; 2]| merge_cost_nats(weighed(a), weighed(b));
        let pairs = (1..self.states.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
        let costs = pairs.map(|pair| (pair, cost(pair)));
        costs.min_by(|a, b| a.1.total_cmp(&b.1)).expect("a model has two states").0
    }

    fn weight_frames(&self, state: usize) -> f32 {
        self.states[state].frames + LEAST_WEIGHT_FRAMES
    }

    /// The summed power of two states' frames, and their number.
    fn pooled(&self, [a, b]: [usize; 2]) -> (Spectrum, f32) {
        let (a_frames, b_frames, mut total) = (self.weight_frames(a), self.weight_frames(b), [0.0; BINS]);
        vectorised!(for (total, (a, b)) in total.iter_mut().zip(self.mean(a).iter().zip(self.mean(b))) {
            *total = a_frames * a + b_frames * b;
        });
        (total, a_frames + b_frames)
    }

    /// φ, worked out in logarithms, and the likelihood that the old frames lose by moving.
    fn shares_of(&self, old: &Model) -> (Matrix, f32) {
        let settled_frames: f32 = old.states.iter().map(|state| state.settled.frames).sum();
        let (mut shares, mut cost_nats) = (Matrix::default(), 0.0);
        for (index, (state, shares)) in old.states.iter().zip(&mut shares).enumerate() {
            let score = |new: usize| self.states.get(new).map_or(IMPOSSIBLE, |new| new.log_likelihood(old.mean(index)));
            let scores: PerState = array::from_fn(score);
            let likelihoods = relative_likelihoods(&scores).1;
            *shares = likelihoods.map(|likelihood| likelihood / sum(&likelihoods));
            let own_score = -state.log_sum - self.bins as f32;
            let moved = shares.iter().zip(scores).filter(|(share, _)| **share > LEAST_SHARE);
            let distance: f32 = moved.map(|(share, score)| share * (own_score - score)).sum();
            cost_nats += state.settled.frames / (settled_frames + 1.0) * distance;
        }
        (shares, cost_nats * LAMBDA.powi(LAG_FRAMES as i32) / (1.0 - LAMBDA))
    }

    /// (3.21).
    fn inherit(&mut self, old: &Model, shares: &Matrix) {
        let hand_on = |values: &PerState| -> PerState {
            array::from_fn(|new| (0..MOST_STATES).map(|old| values[old] * shares[old][new]).sum())
        };
        self.trellis.before = hand_on(&old.trellis.before);
        for (new, state) in self.states.iter_mut().enumerate() {
            let ours = &mut state.settled;
            *ours = Sums::NONE;
            let givers = old.states.iter().zip(shares).map(|(state, shares)| (&state.settled, shares[new]));
            for (theirs, share) in givers.filter(|(_, share)| *share > LEAST_SHARE) {
                vectorised!(
                    ours.power.iter_mut().zip(&theirs.power).for_each(|(ours, theirs)| *ours += share * theirs)
                );
                ours.exits.iter_mut().zip(hand_on(&theirs.exits)).for_each(|(ours, theirs)| *ours += share * theirs);
                ours.frames += share * theirs.frames;
                ours.squares += share * share * theirs.squares;
            }
        }
    }
}
