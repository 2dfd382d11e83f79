//! The network's layers. Each adds its result to the patches that it is given.

use std::f32::consts::LOG2_E;

use fearless_simd::{f32x16, prelude::*, u32x16};
use safetensors::SafeTensors;

use super::linear::{LANES, Linear, Quantised, Rows};
use super::tensors::floats;
use crate::dsp::{EXP2_POLYNOMIAL, ROUNDER};

pub const PATCHES: usize = 24;
/// Vectors per patch.
pub const WIDTH: usize = 3;
pub type Patches<S> = Rows<S, PATCHES, WIDTH>;

/// Values per patch that the whole-spectrum layer sees.
const NARROW: usize = 8;
const WHOLE_WIDTH: usize = PATCHES * NARROW / LANES;
const WHOLE_HIDDEN: usize = 8;
/// Lets a finite logit reach a gain of one.
const OVERSHOOT: f32 = 1.1;

/// Rows of vectors, as they are kept between frames.
pub type Memory<const ROWS: usize, const WIDTH: usize> = [[[f32; LANES]; WIDTH]; ROWS];

/// One level of the network: across the whole spectrum, then over time within each patch, then across patches.
pub struct Stage {
    whole: WholeSpectrum,
    time: Recurrence<WIDTH, WIDTH>,
    mix: PatchMix,
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct StageMemory {
    whole: Memory<1, WHOLE_HIDDEN>,
    time: Memory<PATCHES, WIDTH>,
}

impl Stage {
    pub fn load(tensors: &SafeTensors, index: usize) -> Self {
        let (whole, block) = (format!("blocks.{}", 2 * index), format!("blocks.{}", 2 * index + 1));
        Self {
            whole: WholeSpectrum::load(tensors, &whole),
            time: Recurrence::load(tensors, &block),
            mix: PatchMix::load(tensors, &block),
        }
    }

    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, memory: &mut StageMemory, x: &mut Patches<S>) {
        self.whole.run(simd, &mut memory.whole, x);
        self.time.run(simd, &Quantised::normalised(simd, x), &mut memory.time, x);
        self.mix.run(simd, x);
    }
}

/// A gated linear recurrence: the memory moves towards a candidate at a rate that the input sets.
struct Recurrence<const IO: usize, const HIDDEN: usize> {
    rate: Linear<IO, HIDDEN>,
    candidate: Linear<IO, HIDDEN>,
    gate: Linear<IO, HIDDEN>,
    out: Linear<HIDDEN, IO>,
}

impl<const IO: usize, const HIDDEN: usize> Recurrence<IO, HIDDEN> {
    fn load(tensors: &SafeTensors, name: &str) -> Self {
        let [rate, candidate, gate] = linears(tensors, &format!("{name}.time_in"));
        let [out] = linears(tensors, &format!("{name}.time_out"));
        Self { rate, candidate, gate, out }
    }

    #[inline(always)]
    fn run<S: Simd, const ROWS: usize>(
        &self,
        simd: S,
        input: &Quantised<ROWS, IO>,
        memory: &mut Memory<ROWS, HIDDEN>,
        x: &mut Rows<S, ROWS, IO>,
    ) {
        let mut hidden = [[f32x16::splat(simd, 0.0); HIDDEN]; ROWS];
        self.rate.apply(simd, input, |row, at, rate| hidden[row][at] = sigmoid(rate));
        self.candidate.apply(simd, input, |row, at, candidate| {
            let before = f32x16::load_array_ref(simd, &memory[row][at]);
            hidden[row][at] = hidden[row][at].mul_add(candidate - before, before);
            hidden[row][at].store_array(&mut memory[row][at]);
        });
        self.gate.apply(simd, input, |row, at, gate| hidden[row][at] *= gate * sigmoid(gate));
        self.out.apply(simd, &Quantised::new(simd, &hidden), |row, at, change| x[row][at] += change);
    }
}

/// One recurrence over all patches at once: many weights for few multiplications.
struct WholeSpectrum {
    squeeze: Linear<WIDTH, 1>,
    time: Recurrence<WHOLE_WIDTH, WHOLE_HIDDEN>,
    expand: Memory<NARROW, WIDTH>,
}

impl WholeSpectrum {
    fn load(tensors: &SafeTensors, name: &str) -> Self {
        let [squeeze] = linears(tensors, &format!("{name}.squeeze"));
        let expand = transposed(tensors, &format!("{name}.expand.weight"));
        Self { squeeze, time: Recurrence::load(tensors, name), expand }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, memory: &mut Memory<1, WHOLE_HIDDEN>, x: &mut Patches<S>) {
        const PER_VECTOR: usize = LANES / NARROW;
        let mut whole = [[f32x16::splat(simd, 0.0); WHOLE_WIDTH]];
        let mut change = whole;
        self.squeeze.apply(simd, &Quantised::normalised(simd, x), |patch, _, narrow| {
            whole[0][patch / PER_VECTOR].as_chunks_mut::<NARROW>().0[patch % PER_VECTOR]
                .copy_from_slice(&narrow.as_slice()[..NARROW]);
        });
        self.time.run(simd, &Quantised::new(simd, &whole), memory, &mut change);
        let mut narrow = [[0.0; NARROW]; PATCHES];
        for (values, vector) in narrow.as_flattened_mut().as_chunks_mut().0.iter_mut().zip(change[0]) {
            vector.store_array(values);
        }
        add_product(simd, &narrow, &self.expand, x);
    }
}

/// A gated, learned sum over patches.
struct PatchMix {
    gate: Linear<WIDTH, WIDTH>,
    values: Linear<WIDTH, WIDTH>,
    mix: [[f32; PATCHES]; PATCHES],
    out: Linear<WIDTH, WIDTH>,
}

impl PatchMix {
    fn load(tensors: &SafeTensors, name: &str) -> Self {
        let [gate, values] = linears(tensors, &format!("{name}.mix_in"));
        let [out] = linears(tensors, &format!("{name}.mix_out"));
        let mut mix = [[0.0; PATCHES]; PATCHES];
        mix.as_flattened_mut().copy_from_slice(&floats(tensors, &format!("{name}.mix")));
        Self { gate, values, mix, out }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, x: &mut Patches<S>) {
        let input = Quantised::normalised(simd, x);
        let mut values = Memory::<PATCHES, WIDTH>::default();
        self.values.apply(simd, &input, |patch, at, value| value.store_array(&mut values[patch][at]));
        let mut mixed = [[f32x16::splat(simd, 1.0); WIDTH]; PATCHES];
        add_product(simd, &self.mix, &values, &mut mixed);
        self.gate.apply(simd, &input, |patch, at, gate| mixed[patch][at] *= gate * sigmoid(gate));
        self.out.apply(simd, &Quantised::new(simd, &mixed), |patch, at, change| x[patch][at] += change);
    }
}

/// A product in f32, for the layers too small or too sensitive to quantise. Two patches at a time share each load of `right`.
#[inline(always)]
pub fn add_product<S: Simd, const N: usize>(
    simd: S,
    left: &[[f32; N]; PATCHES],
    right: &Memory<N, WIDTH>,
    x: &mut Patches<S>,
) {
    for (pair, [upper, lower]) in x.as_chunks_mut::<2>().0.iter_mut().zip(left.as_chunks().0) {
        let mut sums = *pair;
        for ((&upper, &lower), row) in upper.iter().zip(lower).zip(right) {
            for (at, vector) in row.iter().enumerate() {
                let vector = f32x16::load_array_ref(simd, vector);
                sums[0][at] = vector.mul_add(upper, sums[0][at]);
                sums[1][at] = vector.mul_add(lower, sums[1][at]);
            }
        }
        *pair = sums;
    }
}

/// The logistic function, with an error under 1e-6. It stops short of zero, so that no product turns denormal.
#[inline(always)]
fn sigmoid<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let octaves = (x * -LOG2_E).clamp(-30.0, 30.0);
    let rounded = octaves + ROUNDER;
    let fraction = octaves - (rounded - ROUNDER);
    let [a, b, c, d, e] = EXP2_POLYNOMIAL;
    let mantissa = fraction.mul_add(a, b).mul_add(fraction, c).mul_add(fraction, d).mul_add(fraction, e);
    let power = mantissa.bitcast::<u32x16<S>>() + (rounded.bitcast::<u32x16<S>>() << (f32::MANTISSA_DIGITS - 1));
    1.0 / (power.bitcast::<f32x16<S>>() + 1.0)
}

/// Turns logits into gains.
#[inline(always)]
pub fn squash<S: Simd>(simd: S, values: &mut [f32]) {
    for vector in values.as_chunks_mut().0 {
        (sigmoid(f32x16::load_array_ref(simd, vector)) * OVERSHOOT).min(1.0).store_array(vector);
    }
}

/// Rows that were kept, as vectors.
#[inline(always)]
pub fn loaded<S: Simd, const N: usize>(simd: S, rows: &[[f32; LANES]]) -> Rows<S, PATCHES, N> {
    let mut vectors = [[f32x16::splat(simd, 0.0); N]; PATCHES];
    for (vector, values) in vectors.as_flattened_mut().iter_mut().zip(rows) {
        *vector = f32x16::load_array_ref(simd, values);
    }
    vectors
}

/// Stored weights with `N` inputs, as the right side of [`add_product`].
pub fn transposed<const N: usize>(tensors: &SafeTensors, name: &str) -> Memory<N, WIDTH> {
    let mut rows = [[[0.0; LANES]; WIDTH]; N];
    for (index, weight) in floats(tensors, name).into_iter().enumerate() {
        rows[index % N].as_flattened_mut()[index / N] = weight;
    }
    rows
}

/// Per patch, the embedding of its position and the embedding layer's bias.
pub fn offsets(tensors: &SafeTensors) -> Memory<PATCHES, WIDTH> {
    let mut offsets = Memory::<PATCHES, WIDTH>::default();
    let terms = floats(tensors, "position").into_iter().zip(floats(tensors, "embed.bias").into_iter().cycle());
    for (offset, (position, bias)) in offsets.as_flattened_mut().as_flattened_mut().iter_mut().zip(terms) {
        *offset = position + bias;
    }
    offsets
}

/// A stored layer, cut into `N` by its outputs.
pub fn linears<const IN: usize, const OUT: usize, const N: usize>(
    tensors: &SafeTensors,
    name: &str,
) -> [Linear<IN, OUT>; N] {
    let weights = floats(tensors, &format!("{name}.weight"));
    let bias = format!("{name}.bias");
    let biases = if tensors.tensor(&bias).is_ok() { floats(tensors, &bias) } else { Vec::new() };
    let part = |values: &[f32], index: usize| values[index * values.len() / N..][..values.len() / N].to_vec();
    std::array::from_fn(|index| Linear::new(&part(&weights, index), &part(&biases, index)))
}
