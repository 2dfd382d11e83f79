//! What trainers and the papers' experiments must compute exactly as the engines do. It may change in any release.

pub use crate::dsp::bands::{BANDS, Bands};
pub use crate::dsp::forward::IMPOSSIBLE;
pub use crate::dsp::math::{argmax, ln};
pub use crate::dsp::voicing::voicing;
pub use crate::enhance::classic::codebook::CODEWORDS;
pub use crate::enhance::classic::features::band_powers;
pub use crate::enhance::classic::suppressor::log_mmse_gain;
pub use crate::experiment::{EXPERIMENT, Stage};
pub use crate::tracker::learn::hmm::NoiseHmm;
pub use crate::tracker::learn::hmm::trellis::{MOST_STATES, viterbi};

/// The trended HMM and its recursion, for any number of magnitudes and noise states.
pub mod trended {
    pub use crate::enhance::trended::bands::{BANDS, TRIANGLES};
    pub use crate::enhance::trended::gaussian::Gaussian;
    pub use crate::enhance::trended::model::{Component, Draw, MAX_ORDER, Topology, TrendedHmm};
    pub use crate::enhance::trended::noisy::{Addition, NoisyFrame, Scoring, Stay};
    pub use crate::enhance::trended::shipped;
    pub use crate::enhance::trended::trellis::{Hypothesis, Mass, Pruning, Trellis};
}

impl crate::Denoiser {
    /// Holds the room to so many states, the ambience among them.
    pub fn limit_states(&mut self, states: usize) {
        self.scene.slots.usable = states.min(crate::SLOTS);
    }
}
