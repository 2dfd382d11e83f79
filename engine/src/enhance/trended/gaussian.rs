//! Diagonal Gaussians, whose density is most of what a frame costs.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2};

use fearless_simd::{f32x16, i32x16, prelude::*};

use crate::dsp::ln;

pub const LANES: usize = 16;
pub type Vector<S> = f32x16<S>;
const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;

/// A noise state: independent Gaussians over `K` magnitudes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gaussian<const K: usize> {
    /// μ.
    pub mean: [f32; K],
    /// The diagonal of Σ'.
    pub variance: [f32; K],
}

impl<const K: usize> Gaussian<K> {
    /// No noise at all.
    pub const SILENCE: Self = Self { mean: [0.0; K], variance: [0.0; K] };
}

/// The log density of independent Gaussians, but for the constant that 2π makes, summed a vector at a time.
///
/// The whole determinant takes one logarithm. Its exponents are added apart from its mantissas, so that nothing
/// overflows at any level.
pub struct LogDensity<S: Simd> {
    distances: Vector<S>,
    mantissas: Vector<S>,
    exponents: i32x16<S>,
}

impl<S: Simd> LogDensity<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let (distances, mantissas) = (Vector::splat(simd, 0.0), Vector::splat(simd, 1.0));
        Self { distances, mantissas, exponents: i32x16::splat(simd, 0) }
    }

    #[inline(always)]
    pub fn add(&mut self, error: Vector<S>, variance: Vector<S>) {
        self.distances += error * error / variance;
        // Mantissas from √½ to √2 keep the product of up to 250 in range.
        let bits: i32x16<S> = variance.bitcast();
        let exponents = (bits - FRAC_1_SQRT_2.to_bits().cast_signed()) >> MANTISSA_BITS;
        self.mantissas *= (bits - (exponents << MANTISSA_BITS)).bitcast::<Vector<S>>();
        self.exponents += exponents;
    }

    #[inline(always)]
    pub fn total(self) -> f32 {
        let costs = self.distances + self.exponents.to_float::<Vector<S>>() * LN_2;
        -0.5 * (costs.reduce_sum() + ln(self.mantissas.reduce_product()))
    }
}

/// One vector of the powers of Gaussian magnitudes.
#[inline(always)]
pub fn mean_square<S: Simd, const K: usize>(simd: S, mean: &[f32; K], variance: &[f32; K], vector: usize) -> Vector<S> {
    let mean = load(simd, mean, vector, 0.0);
    mean * mean + load(simd, variance, vector, 1.0)
}

/// One vector of `values`, with `padding` past their end.
#[inline(always)]
pub fn load<S: Simd, const K: usize>(simd: S, values: &[f32; K], vector: usize, padding: f32) -> Vector<S> {
    let (whole, rest) = values.as_chunks();
    if let Some(lanes) = whole.get(vector) {
        return Vector::load_array_ref(simd, lanes);
    }
    let mut lanes = [padding; LANES];
    lanes[..rest.len()].copy_from_slice(rest);
    Vector::load_array(simd, lanes)
}
