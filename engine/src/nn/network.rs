//! The gain network: patches of eight bands pass through stages whose weights they share.

use std::array;
use std::sync::LazyLock;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use safetensors::SafeTensors;

use super::layers::{Memory, PATCHES, Stage, StageMemory, WIDTH, add_product, linears, sigmoid, transposed};
use super::linear::{LANES, Linear, Quantised};
use super::tensors::floats;
use crate::dsp::dot;

/// The bands that it takes and gives, and the features of each.
pub const BANDS: usize = 192;
pub const CHANNELS: usize = 3;
const STAGES: usize = 4;
const PATCH_BANDS: usize = BANDS / PATCHES;
/// What a patch sees: the features of its own bands and of half of each neighbour's.
const WINDOW: usize = 2 * PATCH_BANDS * CHANNELS;
/// Vectors in what a patch emits: per band, a weight for each feature and a bias.
const HEAD_WIDTH: usize = PATCH_BANDS * (CHANNELS + 1) / LANES;
/// A little over one, so that unity gain takes no infinite logit.
const GREATEST_GAIN: f32 = 1.1;

/// Packed once, and shared by every instance.
static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| {
    let tensors = SafeTensors::deserialize(hushmark_assets::GAIN_NET).expect("the built-in weights are valid");
    let mut offsets = Memory::<PATCHES, WIDTH>::default();
    let terms = floats(&tensors, "position").into_iter().zip(floats(&tensors, "embed.bias").into_iter().cycle());
    for (offset, (position, bias)) in offsets.as_flattened_mut().as_flattened_mut().iter_mut().zip(terms) {
        *offset = position + bias;
    }
    let [head] = linears(&tensors, "head");
    let stages = array::from_fn(|index| Stage::load(&tensors, index));
    Weights { embed: transposed(&tensors, "embed.weight"), offsets, stages, head }
});

struct Weights {
    embed: Memory<WINDOW, WIDTH>,
    /// Per patch, the embedding of its position and the bias.
    offsets: Memory<PATCHES, WIDTH>,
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
        let Weights { embed, offsets, stages, head } = self.weights;

        let mut padded = [[0.0; CHANNELS]; BANDS + PATCH_BANDS];
        padded[PATCH_BANDS / 2..][..BANDS].copy_from_slice(features);
        let windows =
            array::from_fn(|patch| array::from_fn(|at| padded.as_flattened()[patch * PATCH_BANDS * CHANNELS + at]));

        let mut x = [[f32x16::splat(simd, 0.0); WIDTH]; PATCHES];
        for (vector, offsets) in x.as_flattened_mut().iter_mut().zip(offsets.as_flattened()) {
            *vector = f32x16::load_array_ref(simd, offsets);
        }
        add_product(simd, &windows, embed, &mut x);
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
