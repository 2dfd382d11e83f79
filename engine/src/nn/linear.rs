//! The one matrix product of the network, in 16-bit integers: twice the multiply-adds of f32 from half the bytes.
//!
//! Rows of weights and of inputs are scaled to a bounded length, so by Cauchy-Schwarz no sum can pass 2¹⁵ · 2¹⁶.
//! The length is what RMS normalisation needs anyway. Widths count vectors of [`LANES`].

use std::array;

use fearless_simd::{f32x16, i16x32, i32x16, prelude::*};

use crate::dsp::ROUNDER;

pub const LANES: usize = 16;
/// Activations: `ROWS` rows of `WIDTH` vectors.
pub type Rows<S, const ROWS: usize, const WIDTH: usize> = [[f32x16<S>; WIDTH]; ROWS];

/// Both leave room for rounding to lengthen a row.
const INPUT_LENGTH: f32 = 65_400.0;
const WEIGHT_LENGTH: f32 = 32_700.0;
/// Six rows of sums, a column of weights and one input fill AVX2's sixteen registers.
const TILE_ROWS: usize = 6;
const RMS_EPSILON: f32 = 1e-5;

/// Rows of activations as integers, each with the factor that restores it.
pub struct Quantised<const ROWS: usize, const WIDTH: usize> {
    values: [[[i16; LANES]; WIDTH]; ROWS],
    scales: [f32; ROWS],
    squared_lengths: [f32; ROWS],
}

impl<const ROWS: usize, const WIDTH: usize> Quantised<ROWS, WIDTH> {
    pub const ZERO: Self =
        Self { values: [[[0; LANES]; WIDTH]; ROWS], scales: [0.0; ROWS], squared_lengths: [0.0; ROWS] };

    #[inline(always)]
    pub fn new<S: Simd>(simd: S, rows: &Rows<S, ROWS, WIDTH>) -> Self {
        let (mut squared_lengths, mut scales, mut factors) = ([0.0; ROWS], [0.0; ROWS], [0.0; ROWS]);
        for ((squared_length, peak), row) in squared_lengths.iter_mut().zip(&mut scales).zip(rows) {
            let (mut squares, mut peaks) = (f32x16::splat(simd, 1e-24), f32x16::splat(simd, 0.0));
            for &vector in row {
                (squares, peaks) = (vector.mul_add(vector, squares), vector.abs().max(peaks));
            }
            (*squared_length, *peak) = (squares.reduce_sum(), peaks.reduce_max());
        }
        for ((scale, factor), squared_length) in scales.iter_mut().zip(&mut factors).zip(&squared_lengths) {
            *scale = (*scale * (1.0 / f32::from(i16::MAX))).max(squared_length.sqrt() * (1.0 / INPUT_LENGTH));
            *factor = 1.0 / *scale;
        }
        let mut values = [[[0; LANES]; WIDTH]; ROWS];
        for ((values, row), &factor) in values.iter_mut().zip(rows).zip(&factors) {
            for (values, vector) in values.iter_mut().zip(row) {
                let (low, high) = vector.mul_add(factor, ROUNDER).bitcast::<i32x16<S>>().split();
                low.narrow(high).store_array(values);
            }
        }
        Self { values, scales, squared_lengths }
    }

    /// The rows, each divided by its root mean square.
    #[inline(always)]
    pub fn normalised<S: Simd>(simd: S, rows: &Rows<S, ROWS, WIDTH>) -> Self {
        let mut quantised = Self::new(simd, rows);
        for (scale, squared_length) in quantised.scales.iter_mut().zip(quantised.squared_lengths) {
            *scale /= (squared_length * (1.0 / (WIDTH * LANES) as f32) + RMS_EPSILON).sqrt();
        }
        quantised
    }
}

/// An affine map from `IN` vectors to `OUT`.
pub struct Linear<const IN: usize, const OUT: usize> {
    columns: Box<[Column<IN>]>,
}

/// The weights of one vector of outputs, in the order they are read.
#[repr(C, align(64))]
struct Column<const IN: usize> {
    /// Per pair of inputs, each output's pair of weights.
    weights: [[[i16; 2 * LANES]; LANES / 2]; IN],
    scales: [f32; LANES],
    biases: [f32; LANES],
}

impl<const IN: usize, const OUT: usize> Linear<IN, OUT> {
    /// Takes a row of weights and a bias per output. Outputs past the end of either get zeros.
    pub fn new(weights: &[f32], biases: &[f32]) -> Self {
        let column = |first: usize| {
            let rows: [&[f32]; LANES] =
                array::from_fn(|lane| weights.chunks(IN * LANES).nth(first + lane).unwrap_or(&[]));
            let scales = rows.map(weight_scale);
            let integer = |lane: usize, input: usize| {
                rows[lane].get(input).map_or(0, |weight| (weight / scales[lane]).round_ties_even() as i16)
            };
            Column {
                weights: array::from_fn(|vector| {
                    array::from_fn(|pair| array::from_fn(|at| integer(at / 2, vector * LANES + 2 * pair + at % 2)))
                }),
                scales,
                biases: array::from_fn(|lane| biases.get(first + lane).copied().unwrap_or(0.0)),
            }
        };
        Self { columns: (0..OUT).map(|index| column(index * LANES)).collect() }
    }

    /// Hands `emit` each vector of the result with its row and column, so that what follows needs no second pass.
    #[inline(always)]
    pub fn apply<S: Simd, const ROWS: usize>(
        &self,
        simd: S,
        input: &Quantised<ROWS, IN>,
        mut emit: impl FnMut(usize, usize, f32x16<S>),
    ) {
        let tile_rows = const { if ROWS.is_multiple_of(TILE_ROWS) { TILE_ROWS } else { 1 } };
        for (index, column) in self.columns[..OUT].iter().enumerate() {
            for (tile, rows) in input.values.chunks_exact(tile_rows).enumerate() {
                let mut sums = [i32x16::splat(simd, 0); TILE_ROWS];
                for (pair, weights) in column.weights.as_flattened().iter().enumerate() {
                    let weights = i16x32::load_array_ref(simd, weights);
                    for (sum, row) in sums.iter_mut().zip(rows) {
                        let inputs: i32 = bytemuck::cast(row.as_flattened().as_chunks::<2>().0[pair]);
                        *sum += weights.pairwise_dot_product(i32x16::splat(simd, inputs).bitcast::<i16x32<S>>());
                    }
                }
                let scales = f32x16::load_array_ref(simd, &column.scales);
                let biases = f32x16::load_array_ref(simd, &column.biases);
                for (offset, sum) in sums[..tile_rows].iter().enumerate() {
                    let row = tile * tile_rows + offset;
                    emit(row, index, sum.to_float::<f32x16<S>>().mul_add(scales * input.scales[row], biases));
                }
            }
        }
    }
}

/// The least power of two at which a row fits [`WEIGHT_LENGTH`]. Exported weights are whole multiples of it.
fn weight_scale(row: &[f32]) -> f32 {
    let length = row.iter().map(|weight| weight * weight).sum::<f32>().sqrt();
    (length.max(1e-12) / WEIGHT_LENGTH).log2().ceil().exp2()
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn an_input_parallel_to_the_weights_does_not_overflow() {
        let linear = Linear::<12, 1>::new(&[-2.3; 12 * LANES], &[0.5]);
        let mut outputs = [0.0; LANES];
        dispatch!(Level::new(), simd => {
            let input = Quantised::new(simd, &[[f32x16::splat(simd, 1e4); 12]]);
            linear.apply(simd, &input, |_, _, vector| outputs = vector.to_array());
        });
        assert!((outputs[0] / (-2.3e4 * 192.0) - 1.0).abs() < 1e-3, "{}", outputs[0]);
        assert_eq!(outputs[1], 0.0);
    }
}
