//! Branch-free arithmetic that the compiler can vectorise, unlike its counterparts in `std`.
//!
//! Nothing here fuses or reorders operations, so results are the same to the bit on every instruction set.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

const LANES: usize = 8;
const MANTISSA_BITS: u32 = 23;

/// Adding this to a float under 2²² leaves the nearest integer in the sum's low bits.
pub const ROUNDER: f32 = 12_582_912.0;

/// 2ˣ for |x| ≤ 0.5, highest power first, with a relative error under 3e-6.
pub const EXP2_POLYNOMIAL: [f32; 5] = [9.570_102e-3, 5.591_786e-2, 0.240_247_45, 0.693_121_8, 0.999_999_3];

/// Compiles a block of plain loops for AVX2 as well, and takes that version where the CPU has it.
///
/// Only what is inlined into the block gains. Wider vectors do not pay on loops this short.
macro_rules! vectorised {
    ($work:expr) => {
        $crate::dsp::math::on_wide_vectors(
            #[inline(always)]
            || $work,
        )
    };
}
pub(crate) use vectorised;

#[inline(always)]
pub fn on_wide_vectors<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = fearless_simd::Level::new().as_avx2() {
        return fearless_simd::Simd::vectorize(avx2, work);
    }
    work()
}

/// The natural logarithm of a positive, normal number, with an error under 1e-5.
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    let exponent = x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()).cast_signed() >> MANTISSA_BITS;
    let mantissa = f32::from_bits(x.to_bits().wrapping_sub((exponent << MANTISSA_BITS).cast_unsigned()));
    // ln m = 2 artanh((m - 1) / (m + 1)), whose series is short for m between √½ and √2.
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let square = s * s;
    s * (2.0 + square * (2.0 / 3.0 + square * (2.0 / 5.0))) + exponent as f32 * LN_2
}

/// eˣ with a relative error under 2e-5. Saturates at x = ±80, so the result is always a normal number.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    let octaves = x.clamp(-80.0, 80.0) * LOG2_E;
    let rounded = octaves + ROUNDER;
    let fraction = octaves - (rounded - ROUNDER);
    let [a, b, c, d, e] = EXP2_POLYNOMIAL;
    let mantissa = (((a * fraction + b) * fraction + c) * fraction + d) * fraction + e;
    f32::from_bits(mantissa.to_bits().wrapping_add(rounded.to_bits() << MANTISSA_BITS))
}

/// `base` to the power `exponent`, for a positive, normal base.
#[inline(always)]
pub fn pow(base: f32, exponent: f32) -> f32 {
    exp(exponent * ln(base))
}

/// 0 at `from`, 1 at `to`, a straight line between and flat outside.
#[inline(always)]
pub fn ramp(x: f32, from: f32, to: f32) -> f32 {
    ((x - from) / (to - from)).clamp(0.0, 1.0)
}

/// `f32::max` without its care for NaN, which costs two more instructions.
#[inline(always)]
pub fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// Lowers each value to its counterpart in `most`, where it is over that.
#[inline(always)]
pub fn limit(values: &mut [f32], most: &[f32]) {
    values.iter_mut().zip(most).for_each(|(value, most)| *value = smaller(*value, *most));
}

/// The sum of the products of two slices of one length.
#[inline(always)]
pub fn dot(left: &[f32], right: &[f32]) -> f32 {
    sum_pairs(left, right, |a, b| a * b)
}

#[inline(always)]
pub fn sum(values: &[f32]) -> f32 {
    sum_pairs(values, values, |value, _| value)
}

/// One running sum per lane, since the compiler may not reorder a single one.
#[inline(always)]
pub fn sum_pairs(left: &[f32], right: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let (left, left_rest) = left.as_chunks::<LANES>();
    let (right, right_rest) = right.as_chunks::<LANES>();
    let mut lanes = [0.0; LANES];
    for (left, right) in left.iter().zip(right) {
        for lane in 0..LANES {
            lanes[lane] += term(left[lane], right[lane]);
        }
    }
    let rest: f32 = left_rest.iter().zip(right_rest).map(|(&a, &b)| term(a, b)).sum();
    lanes.iter().sum::<f32>() + rest
}

/// The index of the largest value; the first, if several share it.
pub fn argmax(values: &[f32]) -> usize {
    (0..values.len()).fold(0, |best, index| if values[index] > values[best] { index } else { best })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ln_and_exp_hold_their_stated_errors() {
        for step in -7_900..7_900 {
            let x = step as f32 * 0.010_1;
            let exact = f64::from(x).exp();
            assert!((f64::from(exp(x)) / exact - 1.0).abs() < 2e-5, "exp({x})");
            assert!((f64::from(ln(exact as f32)) - f64::from(x)).abs() < 1e-5, "ln({exact})");
        }
        assert!(exp(f32::NEG_INFINITY).is_normal() && exp(f32::INFINITY).is_normal());
    }

    #[test]
    fn sums_take_in_the_last_partial_vector() {
        let values: Vec<f32> = (1..=19u8).map(f32::from).collect();
        assert_eq!((sum(&values), dot(&values, &values)), (190.0, 2470.0));
    }
}
