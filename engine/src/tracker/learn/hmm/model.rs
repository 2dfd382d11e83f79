//! The model ζ, and its recursive re-estimation: Bai, sections 3.4.4 and 3.4.5.

use std::array;

use super::trellis::{MOST_STATES, Matrix, PerState, Trellis, viterbi};
use super::window::{LAG_FRAMES, Window};
use crate::dsp::{BINS, IMPOSSIBLE, Spectrum, argmax, dot, ln, sum, vectorised};

/// The thesis's λ, which weighs the window's frames in the two tests, and its time constant.
pub const LAMBDA: f32 = 1.0 - 1.0 / THESIS_MEMORY_FRAMES;
pub const THESIS_MEMORY_FRAMES: f32 = 2.0 * LAG_FRAMES as f32;
/// Neighbouring bins and frames are correlated, so Z spreads this much wider than (3.18) assumes.
const Z_SPREAD: f32 = 1.25;
/// A periodogram's mean distance per bin from its true spectrum is Euler's constant, and its spread is about 1.
const CHANCE_DISTANCE_NATS: f32 = 0.577;
const STRANGE_SPREADS: f32 = 6.0;
/// A mean of few periodograms has nulls, so this many frames of its own running mean are added to it.
const SMOOTHED_FRAMES: f32 = 2.0;
const SMOOTHED_BINS: usize = 5;
/// A state that rests on less than this keeps its mean.
const LEAST_FRAMES: f32 = 0.1;
/// Smaller counts are dropped before they fade into denormals.
const LEAST_COUNT: f32 = 1e-9;

/// What a state has gathered from the frames that have left the window.
#[derive(Clone, Copy)]
pub struct Sums {
    /// U of (3.9).
    pub power: Spectrum,
    /// Q of (3.10), and the sum of its terms' squares.
    pub frames: f32,
    pub squares: f32,
    /// A row of R of (3.11), as whole transition posteriors, so that it serves as the counts c of (3.17) too.
    pub exits: PerState,
}

#[derive(Clone, Copy)]
pub struct Component {
    pub settled: Sums,
    mean: Spectrum,
    inverse: Spectrum,
    /// Σ log μ.
    pub log_sum: f32,
    /// Q, with the window.
    pub frames: f32,
    /// E[O/μ] for a new frame of this state. Over 1, since μ is an estimate.
    expected_ratio: f32,
}

pub struct Model {
    pub states: Box<[Component]>,
    pub transitions: Matrix,
    pub trellis: Trellis,
    /// Per frame of the window and state, Σ (O/μ) over its expectation, less K.
    misfits: [PerState; LAG_FRAMES],
    pub bins: usize,
    memory_frames: f32,
}

impl Sums {
    pub const NONE: Self = Self { power: [0.0; BINS], frames: 0.0, squares: 0.0, exits: [0.0; MOST_STATES] };

    /// (3.4): one pseudo-count, shared among the `states` that may follow.
    pub fn transitions(&self, states: usize) -> PerState {
        let probability = |to: usize| (1.0 / states as f32 + self.exits[to]) / (1.0 + sum(&self.exits));
        array::from_fn(|to| if to < states { probability(to) } else { 0.0 })
    }

    /// (3.16). A state forgets only while it is occupied, or one frame would overwrite it after a long absence.
    fn add(&mut self, power: &[f32], posterior: f32, exits: &PerState, memory_frames: f32) {
        let kept = 1.0 - sum(exits) / memory_frames;
        for (count, exit) in self.exits.iter_mut().zip(exits) {
            *count = if *count < LEAST_COUNT { *exit } else { *count * kept + exit };
        }
        if posterior > 0.0 {
            let kept = 1.0 - posterior / memory_frames;
            vectorised!(for (total, power) in self.power.iter_mut().zip(power) {
                *total = *total * kept + posterior * power;
            });
            self.frames = self.frames * kept + posterior;
            self.squares = self.squares * kept * kept + posterior * posterior;
        }
    }
}

impl Component {
    /// Takes the mean of `frames` periodograms that add up to `total`.
    pub fn set_mean(&mut self, total: &[f32], frames: f32) {
        const REACH: usize = SMOOTHED_BINS / 2;
        let bins = total.len();
        let mut padded = [total[bins - 1]; BINS + 2 * REACH];
        padded[..REACH].fill(total[0]);
        padded[REACH..][..bins].copy_from_slice(total);
        let own = 1.0 / (frames + SMOOTHED_FRAMES);
        let shared = own * SMOOTHED_FRAMES / frames / SMOOTHED_BINS as f32;
        let mut logs = [0.0; BINS];
        vectorised!({
            for bin in 0..bins.min(BINS) {
                let around: f32 = (0..SMOOTHED_BINS).map(|offset| padded[bin + offset]).sum();
                let mean = own * padded[bin + REACH] + shared * around;
                (self.mean[bin], self.inverse[bin], logs[bin]) = (mean, 1.0 / mean, ln(mean));
            }
            self.log_sum = sum(&logs);
        });
    }

    /// (3.2).
    pub fn log_likelihood(&self, power: &[f32]) -> f32 {
        -self.log_sum - self.ratio_sum(power)
    }

    fn ratio_sum(&self, power: &[f32]) -> f32 {
        vectorised!(dot(power, &self.inverse[..power.len()]))
    }
}

impl Model {
    pub fn new(states: usize, bins: usize, memory_frames: f32) -> Self {
        let (mean, inverse) = ([0.0; BINS], [0.0; BINS]);
        let state = Component { settled: Sums::NONE, mean, inverse, log_sum: 0.0, frames: 0.0, expected_ratio: 1.0 };
        let (transitions, misfits) = Default::default();
        Self {
            states: vec![state; states].into(),
            transitions,
            trellis: Trellis::new(states),
            misfits,
            bins,
            memory_frames,
        }
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.states.copy_from_slice(&source.states);
        (self.transitions, self.trellis, self.misfits) = (source.transitions, source.trellis, source.misfits);
        (self.bins, self.memory_frames) = (source.bins, source.memory_frames);
    }

    /// Forgets all, and starts each state on the frame that is farthest from the states before it.
    pub fn spread_over(&mut self, window: &Window) {
        self.trellis = Trellis::new(self.states.len());
        let distances = &mut [f32::MAX; LAG_FRAMES][..window.len()];
        for state in &mut self.states {
            state.settled = Sums::NONE;
            state.set_mean(window.frame(argmax(distances)), 1.0);
            for (frame, distance) in distances.iter_mut().enumerate() {
                *distance = distance.min(window.distance_nats(frame, state.log_likelihood(window.frame(frame))));
            }
        }
    }

    pub fn mean(&self, state: usize) -> &[f32] {
        &self.states[state].mean[..self.bins]
    }

    /// (3.13): the oldest frame's posteriors will not change any more.
    pub fn settle_oldest(&mut self, window: &Window) {
        let Trellis { posteriors, steps, .. } = &self.trellis;
        for (index, state) in self.states.iter_mut().enumerate() {
            state.settled.add(window.frame(0), posteriors[0][index], &steps[0][index], self.memory_frames);
        }
        self.trellis.shift();
        self.misfits.rotate_left(1);
    }

    /// Scores the frame that has just come, and revises the posteriors of all.
    pub fn score_newest(&mut self, window: &Window) {
        self.score(window.len() - 1, window);
        self.trellis.smooth(&self.transitions, window.len());
    }

    pub fn score_all(&mut self, window: &Window) {
        (0..window.len()).for_each(|frame| self.score(frame, window));
    }

    fn score(&mut self, frame: usize, window: &Window) {
        self.trellis.scores[frame] = [IMPOSSIBLE; MOST_STATES];
        for (index, state) in self.states.iter().enumerate() {
            let ratio_sum = state.ratio_sum(window.frame(frame));
            self.trellis.scores[frame][index] = -state.log_sum - ratio_sum;
            self.misfits[frame][index] = ratio_sum / state.expected_ratio - self.bins as f32;
        }
    }

    /// (3.14) and (3.15).
    pub fn reestimate(&mut self, window: &Window) {
        let states = self.states.len();
        for (index, state) in self.states.iter_mut().enumerate() {
            let mut sums = state.settled;
            for ((power, posteriors), steps) in window.iter().zip(&self.trellis.posteriors).zip(&self.trellis.steps) {
                sums.add(power, posteriors[index], &steps[index], self.memory_frames);
            }
            state.frames = sums.frames;
            if sums.frames > LEAST_FRAMES {
                state.set_mean(&sums.power[..self.bins], sums.frames);
                state.expected_ratio = 1.0 + sums.squares / (sums.frames + SMOOTHED_FRAMES).powi(2);
            }
            self.transitions[index] = sums.transitions(states);
        }
    }

    /// Re-estimates the model as if the window's states were known.
    pub fn fit_to(&mut self, path: &[usize], window: &Window) {
        self.trellis.follow(path);
        self.reestimate(window);
    }

    /// One round of Viterbi training on the window, then one of Baum-Welch.
    pub fn train_by_viterbi(&mut self, window: &Window) {
        let path = &mut [0; LAG_FRAMES][..window.len()];
        self.score_all(window);
        viterbi(&self.transitions, self.trellis.scores.into_iter(), path);
        self.fit_to(path, window);
        self.score_all(window);
        self.trellis.smooth(&self.transitions, window.len());
        self.reestimate(window);
    }

    /// How far a frame is from its likeliest state.
    pub fn distance_nats(&self, frame: usize, window: &Window) -> f32 {
        window.distance_nats(frame, self.trellis.scores[frame][argmax(&self.trellis.posteriors[frame])])
    }

    /// Z sums over bins, so it misses a sound that is louder in some and quieter in others. This test does not.
    pub fn newest_is_strange(&self, window: &Window) -> bool {
        let bins = self.bins as f32;
        self.distance_nats(window.len() - 1, window) > CHANCE_DISTANCE_NATS * bins + STRANGE_SPREADS * bins.sqrt()
    }

    /// (3.18). Each frame counts as it was scored on arrival, before any mean had learned from it.
    pub fn z(&self, window: &Window) -> f32 {
        let add = |(total, squares): (f32, f32), misfit| (LAMBDA * total + misfit, LAMBDA * LAMBDA * squares + 1.0);
        let frames = self.misfits.iter().zip(&self.trellis.posteriors).take(window.len());
        let (total, squares) = frames.map(|(misfits, posteriors)| misfits[argmax(posteriors)]).fold((0.0, 0.0), add);
        total / (self.bins as f32 * squares).sqrt() / Z_SPREAD
    }

    /// One model's part in the first term of (3.22).
    pub fn recent_log_likelihood(&self, window: &Window) -> f32 {
        window.iter().zip(&self.trellis.posteriors).fold(0.0, |total, (power, posteriors)| {
            let occupied = self.states.iter().zip(posteriors).filter(|(_, posterior)| **posterior > 0.0);
            LAMBDA * total + occupied.map(|(state, posterior)| posterior * state.log_likelihood(power)).sum::<f32>()
        })
    }
}
