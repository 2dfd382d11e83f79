//! The model that the engine ships: the magnitudes it is made of, how it is scored, and its file.

use std::sync::LazyLock;

use safetensors::SafeTensors;

use super::bands::BANDS;
use super::model::{Component, Draw, Topology, TrendedHmm};
use super::noisy::{Addition, Scoring};
use super::trellis::Pruning;
use crate::nn::tensors::floats;

/// The share of a band's log density that counts, since bands and frames overlap.
const WEIGHT: f32 = 0.45;
const LEVEL_SPREAD: f32 = 0.45;

/// How the shipped model is held against frames, in training and in use.
pub const SCORING: Scoring = Scoring { addition: Addition::Powers, level_spread: Some(LEVEL_SPREAD), weight: WEIGHT };
/// The engine's pruning.
pub const PRUNING: Pruning = Pruning { beam: 1e-3, survivors: 32 };
/// The frames that the shipped model's trends span.
pub const TREND_FRAMES: usize = 8;

/// The shipped model, for speech with an active level of one. All instances share it.
pub static MODEL: LazyLock<TrendedHmm<BANDS>> = LazyLock::new(|| decode(hushmark_assets::TRENDED_HMM));

/// Reads a safetensors file, as `hushmark-lab train-trended` writes it.
pub fn decode(file: &[u8]) -> TrendedHmm<BANDS> {
    let tensors = SafeTensors::deserialize(file).expect("the built-in model is valid");
    let tensor = |name| floats(&tensors, name);
    let (transitions, weights, coefficients) = (tensor("transitions"), tensor("weights"), tensor("coefficients"));
    let (states, terms) = (transitions.len().isqrt(), coefficients.len() / weights.len() / BANDS);
    let topology = Topology {
        states,
        components_per_state: weights.len() / states,
        order: terms - 1,
        trend_frames: TREND_FRAMES,
        draw: Draw::PerStay,
    };
    let variances = tensor("variances");
    let parts = weights.iter().zip(coefficients.as_chunks().0.chunks(terms)).zip(variances.as_chunks().0);
    let components =
        parts.map(|((&weight, terms), &variance)| Component { weight, coefficients: terms.to_vec(), variance });
    TrendedHmm::new(topology, transitions, components.collect())
}
