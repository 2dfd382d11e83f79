//! The gain network: patches of eight bands pass through stages whose weights they share.

use std::array;
use std::sync::LazyLock;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use safetensors::SafeTensors;

use super::features::{BANDS, CHANNELS};
use super::layers::{PATCHES, Stage, StageMemory, WIDTH, floats, linears, sigmoid};
use super::linear::{LANES, Linear, Quantised};
use crate::math::dot;

const STAGES: usize = 4;
const PATCH_BANDS: usize = BANDS / PATCHES;
/// Vectors in what a patch sees: its own bands and half of each neighbour's.
const WINDOW_WIDTH: usize = 2 * PATCH_BANDS * CHANNELS / LANES;
/// Vectors in what a patch emits: per band, a weight for each feature and a bias.
const HEAD_WIDTH: usize = PATCH_BANDS * (CHANNELS + 1) / LANES;
/// A little over one, so that unity gain takes no infinite logit.
const GREATEST_GAIN: f32 = 1.1;

/// Packed once, and shared by every instance.
static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| {
    let tensors = SafeTensors::deserialize(hushmark_assets::GAIN_NET).expect("the built-in weights are valid");
    let ([embed], [head]) = (linears(&tensors, "embed"), linears(&tensors, "head"));
    let stages = array::from_fn(|index| Stage::load(&tensors, index));
    Weights { embed, position: floats(&tensors, "position"), stages, head }
});

struct Weights {
    embed: Linear<WINDOW_WIDTH, WIDTH>,
    position: Vec<f32>,
    stages: [Stage; STAGES],
    head: Linear<WIDTH, HEAD_WIDTH>,
}

pub struct Network {
    simd: Level,
    weights: &'static Weights,
    memory: [StageMemory; STAGES],
}

impl Network {
    pub fn new(simd: Level) -> Self {
        Self { simd, weights: &WEIGHTS, memory: Default::default() }
    }

    pub fn reset(&mut self) {
        self.memory = Default::default();
    }

    /// One frame's gain per band.
    pub fn run(&mut self, features: &[[f32; CHANNELS]; BANDS]) -> [f32; BANDS] {
        dispatch!(self.simd, simd => self.run_on(simd, features))
    }

    #[inline(always)]
    fn run_on<S: Simd>(&mut self, simd: S, features: &[[f32; CHANNELS]; BANDS]) -> [f32; BANDS] {
        let Weights { embed, position, stages, head } = self.weights;
        let zero = f32x16::splat(simd, 0.0);

        let mut padded = [[0.0; CHANNELS]; BANDS + PATCH_BANDS];
        padded[PATCH_BANDS / 2..][..BANDS].copy_from_slice(features);
        let mut windows = [[zero; WINDOW_WIDTH]; PATCHES];
        for (patch, window) in windows.iter_mut().enumerate() {
            for (vector, values) in window.iter_mut().zip(padded[patch * PATCH_BANDS..].as_flattened().as_chunks().0) {
                *vector = f32x16::load_array_ref(simd, values);
            }
        }

        let mut x = [[zero; WIDTH]; PATCHES];
        embed.apply(simd, &Quantised::new(simd, &windows), |patch, at, vector| {
            x[patch][at] = vector + f32x16::load_array_ref(simd, &position.as_chunks().0[patch * WIDTH + at]);
        });
        for (stage, memory) in stages.iter().zip(&mut self.memory) {
            stage.run(simd, memory, &mut x);
        }

        let mut readouts = [[[0.0; LANES]; HEAD_WIDTH]; PATCHES];
        head.apply(simd, &Quantised::normalised(simd, &x), |patch, at, vector| {
            vector.store_array(&mut readouts[patch][at])
        });
        let readouts = readouts.as_flattened().as_flattened().as_chunks::<{ CHANNELS + 1 }>().0;
        let mut gains = [0.0; BANDS];
        for ((logit, [weights @ .., bias]), features) in gains.iter_mut().zip(readouts).zip(features) {
            *logit = bias + dot(weights, features);
        }
        for vector in gains.as_chunks_mut().0 {
            (sigmoid(f32x16::load_array_ref(simd, vector)) * GREATEST_GAIN).store_array(vector);
        }
        gains
    }
}
