//! The logistic distribution, which stands in for the Gaussian of (4.9): its tails forgive, and its integral is cheap.

use crate::dsp::{exp, larger};

/// A logistic distribution's scale over its standard deviation.
pub const SCALE_PER_DEVIATION: f32 = 0.551;
/// No one band is surer than this many scales.
pub const MOST_SCALES: f32 = 9.0;

/// The chance of lying under `z` scales from the centre. The density is `chance * (1 - chance) / scale`.
#[inline(always)]
pub fn chance_below(z: f32) -> f32 {
    1.0 / (1.0 + exp(-z.clamp(-MOST_SCALES, MOST_SCALES)))
}

#[inline(always)]
pub fn density(offset: f32, scale: f32) -> f32 {
    let below = chance_below(offset / scale);
    below * (1.0 - below) / scale
}

/// `-ln chance_below(-depth)` to within 0.2, from three straight lines.
#[inline(always)]
pub fn rough_cost_above(depth: f32) -> f32 {
    larger(larger(depth, 0.0), 0.5 * depth + 0.8)
}
