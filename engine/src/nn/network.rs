//! The gain network: patches of eight bands pass through stages whose weights they share.

use std::array;
use std::sync::LazyLock;

use fearless_simd::{Level, dispatch, prelude::*};
use safetensors::SafeTensors;

use super::features::{BANDS, CHANNELS, Features, pool};
use super::layers::{
    Memory, PATCHES, Stage, StageMemory, WIDTH, add_product, linears, loaded, offsets, squash, transposed,
};
use super::linear::{LANES, Linear, Quantised};
use crate::dsp::{Spectrum, dot};

const STAGES: usize = 4;
pub(super) const PATCH_BANDS: usize = BANDS / PATCHES;
/// What a patch sees: the features of its own bands and of half of each neighbour's.
const WINDOW: usize = 2 * PATCH_BANDS * CHANNELS;
/// Vectors in what a patch emits: per band, a weight for each feature and a bias.
const HEAD_WIDTH: usize = PATCH_BANDS * (CHANNELS + 1) / LANES;

/// Packed once, and shared by every instance.
static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| {
    let tensors = SafeTensors::deserialize(hushmark_assets::GAIN_NET).expect("the built-in weights are valid");
    let [head] = linears(&tensors, "head");
    let stages = array::from_fn(|index| Stage::load(&tensors, index));
    Weights { embed: transposed(&tensors, "embed.weight"), offsets: offsets(&tensors), stages, head }
});

struct Weights {
    embed: Memory<WINDOW, WIDTH>,
    offsets: Memory<PATCHES, WIDTH>,
    stages: [Stage; STAGES],
    head: Linear<WIDTH, HEAD_WIDTH>,
}

/// All that the network made of a frame.
pub struct Findings {
    pub power: [f32; BANDS],
    pub features: [[f32; CHANNELS]; BANDS],
    /// From 0 to 1: what leaves the voice, and its reverberation with it.
    pub gain: [f32; BANDS],
    /// The patches after half of the stages, and normalised after all of them.
    pub(super) halfway: Memory<PATCHES, WIDTH>,
    pub(super) last: Quantised<PATCHES, WIDTH>,
}

pub struct Network {
    /// Those of the last frame.
    pub findings: Findings,
    simd: Level,
    weights: &'static Weights,
    features: Features,
    memory: [StageMemory; STAGES],
}

impl Network {
    pub fn new(simd: Level) -> Self {
        let findings = Findings {
            power: [0.0; BANDS],
            features: [[0.0; CHANNELS]; BANDS],
            gain: [0.0; BANDS],
            halfway: Default::default(),
            last: Quantised::ZERO,
        };
        Self { findings, simd, weights: &WEIGHTS, features: Features::new(), memory: Default::default() }
    }

    pub fn reset(&mut self) {
        (self.features, self.memory) = (Features::new(), Default::default());
    }

    pub fn run(&mut self, power: &Spectrum) -> &Findings {
        self.findings.power = pool(power);
        self.findings.features = self.features.extract(&self.findings.power);
        dispatch!(self.simd, simd => self.run_on(simd));
        &self.findings
    }

    #[inline(always)]
    fn run_on<S: Simd>(&mut self, simd: S) {
        let Weights { embed, offsets, stages, head } = self.weights;
        let Findings { features, gain, halfway, last, .. } = &mut self.findings;

        let mut padded = [[0.0; CHANNELS]; BANDS + PATCH_BANDS];
        padded[PATCH_BANDS / 2..][..BANDS].copy_from_slice(features);
        let windows =
            array::from_fn(|patch| array::from_fn(|at| padded.as_flattened()[patch * PATCH_BANDS * CHANNELS + at]));

        let mut x = loaded(simd, offsets.as_flattened());
        add_product(simd, &windows, embed, &mut x);
        for (index, (stage, memory)) in stages.iter().zip(&mut self.memory).enumerate() {
            if index == STAGES / 2 {
                for (vector, values) in x.as_flattened().iter().zip(halfway.as_flattened_mut()) {
                    vector.store_array(values);
                }
            }
            stage.run(simd, memory, &mut x);
        }

        *last = Quantised::normalised(simd, &x);
        let mut readouts = [[[0.0; LANES]; HEAD_WIDTH]; PATCHES];
        head.apply(simd, last, |patch, at, vector| vector.store_array(&mut readouts[patch][at]));
        let readouts = readouts.as_flattened().as_flattened().as_chunks::<{ CHANNELS + 1 }>().0;
        for ((logit, [weights @ .., bias]), features) in gain.iter_mut().zip(readouts).zip(features) {
            *logit = bias + dot(weights, features);
        }
        squash(simd, gain);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nn::features::spread;
    use crate::nn::vector::assert_matches_python;

    #[test]
    fn gains_match_the_python_network_on_every_instruction_set() {
        assert_matches_python("gain", Network::new, |network, power, gain| spread(&network.run(power).gain, gain));
    }
}
