//! Bai's chapter 3: an adaptive hidden Markov model of noise that is heard without speech.

mod model;
mod revise;
pub mod trellis;
mod window;

use self::model::Model;
use self::trellis::MOST_STATES;
use self::window::{LAG_FRAMES, Window};
use crate::dsp::{BINS, argmax};

/// The thesis's θ of 30, on a Z whose spread is calibrated.
const Z_THRESHOLD: f32 = 24.0;
/// Rounds of k-means, under the Itakura-Saito distance.
const K_MEANS_ROUNDS: usize = 2;

/// Learns a fixed number of noise spectra, and how they follow each other, from periodograms without speech.
///
/// The frames are those of a [`Denoiser`](crate::Denoiser): 32 ms, half overlapped, so at 16 kHz they have 257 bins.
/// Only construction allocates, and the work per frame is bounded.
pub struct NoiseHmm {
    model: Model,
    tentative: Model,
    window: Window,
    started: bool,
    z: f32,
}

impl NoiseHmm {
    /// The model starts from this many frames: T₀ of the thesis.
    pub const START_FRAMES: usize = LAG_FRAMES;
    /// The time constant of the thesis's forgetting factor λ.
    #[cfg(feature = "lab")]
    pub const THESIS_MEMORY_FRAMES: f32 = model::THESIS_MEMORY_FRAMES;

    /// A model that has heard nothing. Each state remembers about the last `memory_frames` that it was occupied for.
    ///
    /// # Panics
    /// If `states` is outside 2 to 8, `bins` is zero or over [`BINS`], or the memory is under a frame.
    pub fn new(states: usize, bins: usize, memory_frames: f32) -> Self {
        assert!((2..=MOST_STATES).contains(&states) && (1..=BINS).contains(&bins) && memory_frames >= 1.0);
        let model = || Model::new(states, bins, memory_frames);
        Self { model: model(), tentative: model(), window: Window::new(bins), started: false, z: 0.0 }
    }

    /// Becomes the same as one with as many states and no more bins, without allocating.
    pub(crate) fn copy_from(&mut self, source: &Self) {
        self.model.copy_from(&source.model);
        self.window.copy_from(&source.window);
        (self.started, self.z) = (source.started, source.z);
    }

    pub(crate) fn bins(&self) -> usize {
        self.model.bins
    }

    /// Forgets everything.
    pub fn clear(&mut self) {
        self.window.clear();
        (self.started, self.z) = (false, 0.0);
    }

    /// Takes the next periodogram: section 3.4.7. Returns whether it made a new state.
    ///
    /// # Panics
    /// If `power` has fewer bins than the model.
    pub fn push(&mut self, power: &[f32]) -> bool {
        if !self.started {
            self.window.push(power);
            if self.window.len() == Self::START_FRAMES {
                self.start();
            }
            return false;
        }
        if self.window.len() == LAG_FRAMES {
            self.model.settle_oldest(&self.window);
        }
        self.window.push(power);
        self.model.score_newest(&self.window);
        self.z = self.model.z(&self.window);
        // Two-sided, since a sound that stops may bare a floor that no state has heard.
        let misfit = self.z.abs() > Z_THRESHOLD || self.model.newest_is_strange(&self.window);
        let merge_cost_nats = misfit.then(|| self.tentative.revise(&self.model, &self.window));
        self.model.reestimate(&self.window);

        let gain_nats =
            || self.tentative.recent_log_likelihood(&self.window) - self.model.recent_log_likelihood(&self.window);
        let accepted = merge_cost_nats.is_some_and(|cost_nats| gain_nats() > cost_nats); // (3.22)
        if accepted {
            std::mem::swap(&mut self.model, &mut self.tentative);
        }
        accepted
    }

    /// Starts the model now, from however few frames it has: section 3.4.3. Does nothing to a model that has started.
    pub fn start(&mut self) {
        let frames = self.window.len();
        if self.started || frames == 0 {
            return;
        }
        self.model.spread_over(&self.window);
        for _ in 0..K_MEANS_ROUNDS {
            self.model.score_all(&self.window);
            let labels = self.model.trellis.scores.map(|scores| argmax(&scores[..self.states()]));
            self.model.fit_to(&labels[..frames], &self.window);
        }
        self.model.train_by_viterbi(&self.window);
        self.started = true;
    }

    /// How many states it has.
    pub fn states(&self) -> usize {
        self.model.states.len()
    }

    /// The likeliest state in the last frame.
    #[cfg(feature = "lab")]
    pub fn state(&self) -> usize {
        argmax(&self.model.trellis.posteriors[self.window.len().saturating_sub(1)])
    }

    /// A state's mean power per bin: μ.
    pub fn mean(&self, state: usize) -> &[f32] {
        self.model.mean(state)
    }

    /// The frames that a state's mean rests on: Q of (3.10).
    pub fn occupancy_frames(&self, state: usize) -> f32 {
        self.model.states[state].frames
    }

    /// The probability that one state is followed by another.
    pub fn transition(&self, from: usize, to: usize) -> f32 {
        self.model.transitions[from][to]
    }

    /// How badly the states fit the last half second: (3.18), with the sign turned so that a new sound is positive.
    #[cfg(feature = "lab")]
    pub fn z(&self) -> f32 {
        self.z
    }
}
