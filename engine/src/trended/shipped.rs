//! The model that the engine ships: the magnitudes it is made of, how it is scored, and its file.

use std::sync::LazyLock;

use safetensors::SafeTensors;

pub use super::bands::{BANDS, band_powers};
use super::model::{Component, Draw, Shape, TrendedHmm};
use super::noisy::{Addition, Scoring};
use super::trellis::Pruning;
use crate::tensors::{floats, tensor_file};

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

/// The safetensors file of a model whose trends span [`TREND_FRAMES`].
pub fn encode(model: &TrendedHmm<BANDS>) -> Vec<u8> {
    let Shape { states, components_per_state, order, .. } = *model.shape();
    let components = || model.components().iter();
    let tensors: [(_, _, Vec<f32>); 4] = [
        (
            "transitions",
            vec![states, states],
            (0..states).flat_map(|from| model.transitions_from(from)).copied().collect(),
        ),
        ("weights", vec![states, components_per_state], components().map(|component| component.weight).collect()),
        (
            "coefficients",
            vec![states, components_per_state, order + 1, BANDS],
            components().flat_map(|component| component.coefficients.concat()).collect(),
        ),
        (
            "variances",
            vec![states, components_per_state, BANDS],
            components().flat_map(|component| component.variance).collect(),
        ),
    ];
    tensor_file(tensors.iter().map(|(name, shape, values)| (*name, shape.clone(), &values[..])))
}

fn decode(file: &[u8]) -> TrendedHmm<BANDS> {
    let tensors = SafeTensors::deserialize(file).expect("the built-in model is valid");
    let tensor = |name| floats(&tensors, name);
    let (transitions, weights, coefficients) = (tensor("transitions"), tensor("weights"), tensor("coefficients"));
    let (states, terms) = (transitions.len().isqrt(), coefficients.len() / weights.len() / BANDS);
    let shape = Shape {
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
    TrendedHmm::new(shape, transitions, components.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_model_is_trended_and_survives_its_file() {
        assert!(MODEL.shape().order >= 1);
        assert_eq!(decode(&encode(&MODEL)), *MODEL);
    }
}
