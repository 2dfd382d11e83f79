//! De-reverb's network: a second branch from the middle of the gain network, which also hears how the first ended.

use std::array;
use std::sync::LazyLock;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use safetensors::SafeTensors;

use super::features::BANDS;
use super::layers::{Memory, PATCHES, Stage, StageMemory, WIDTH, linears, loaded, offsets, squash};
use super::linear::{LANES, Linear, Quantised};
use super::network::{Findings, PATCH_BANDS};
use super::tensors::floats;

/// The values per band that it is told, beside the gain network's patches.
pub const CUES: usize = 8;
const STAGES: usize = 2;
/// Vectors in a patch's cues, and in the weights that it emits for them.
const CUE_WIDTH: usize = PATCH_BANDS * CUES / LANES;
/// The factor that training put on the embedding's inputs.
const INPUT_GAIN: f32 = 4.0;

/// Packed once, and shared by every instance.
static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| {
    let tensors = SafeTensors::deserialize(hushmark_assets::DEREVERB_NET).expect("the built-in weights are valid");
    let embed: Vec<f32> = floats(&tensors, "embed.weight").iter().map(|weight| INPUT_GAIN * weight).collect();
    let (of_patches, of_cues): (Vec<_>, Vec<_>) =
        embed.chunks((WIDTH + CUE_WIDTH) * LANES).map(|row| row.split_at(WIDTH * LANES)).unzip();
    let [head] = linears(&tensors, "head");
    Weights {
        embed_patches: Linear::new(&of_patches.concat(), &[]),
        embed_cues: Linear::new(&of_cues.concat(), &[]),
        offsets: offsets(&tensors),
        stages: array::from_fn(|index| Stage::load(&tensors, index)),
        head,
    }
});

struct Weights {
    embed_patches: Linear<WIDTH, WIDTH>,
    embed_cues: Linear<CUE_WIDTH, WIDTH>,
    offsets: Memory<PATCHES, WIDTH>,
    stages: [Stage; STAGES],
    head: Linear<WIDTH, CUE_WIDTH>,
}

pub struct Branch {
    simd: Level,
    weights: &'static Weights,
    memory: [StageMemory; STAGES],
}

impl Branch {
    pub fn new(simd: Level) -> Self {
        Self { simd, weights: &WEIGHTS, memory: Default::default() }
    }

    pub fn reset(&mut self) {
        self.memory = Default::default();
    }

    /// One frame's dry share per band.
    pub fn run(&mut self, findings: &Findings, cues: &[[f32; CUES]; BANDS]) -> [f32; BANDS] {
        dispatch!(self.simd, simd => self.run_on(simd, findings, cues))
    }

    #[inline(always)]
    fn run_on<S: Simd>(&mut self, simd: S, findings: &Findings, cues: &[[f32; CUES]; BANDS]) -> [f32; BANDS] {
        let Weights { embed_patches, embed_cues, offsets, stages, head } = self.weights;
        let mut x = loaded(simd, offsets.as_flattened());
        let cues = loaded::<S, CUE_WIDTH>(simd, cues.as_flattened().as_chunks().0);
        embed_patches.apply(simd, &findings.last, |patch, at, vector| {
            x[patch][at] += vector + f32x16::load_array_ref(simd, &findings.halfway[patch][at]);
        });
        embed_cues.apply(simd, &Quantised::new(simd, &cues), |patch, at, vector| x[patch][at] += vector);
        for (stage, memory) in stages.iter().zip(&mut self.memory) {
            stage.run(simd, memory, &mut x);
        }

        let mut terms = Memory::<PATCHES, CUE_WIDTH>::default();
        head.apply(simd, &Quantised::normalised(simd, &x), |patch, at, weights| {
            (weights * cues[patch][at]).store_array(&mut terms[patch][at]);
        });
        let terms = terms.as_flattened().as_flattened().as_chunks::<CUES>().0;
        let mut shares = array::from_fn(|band| terms[band].iter().sum());
        squash(simd, &mut shares);
        shares
    }
}
