//! How plainly a frame holds a row of harmonics.

use std::array::from_fn;
use std::f32::consts::TAU;
use std::sync::LazyLock;

use super::math::{dot, larger, ramp, vectorised};
use super::spectrum::{BIN_HZ, Spectrum, TINY_POWER};

/// Harmonics are sought from 62 Hz to 2 kHz, at pitch periods from 2 to 14 ms.
const FIRST_BIN: usize = 2;
const COMB_BINS: usize = 64;
const PERIODS: usize = 96;
const SHORTEST_PERIOD_S: f32 = 0.002;
const PERIOD_STEP_S: f32 = 0.000_125;
/// The spectrum's envelope, which says nothing of harmonics, is the mean over this many bins to each side.
const ENVELOPE_BINS: usize = 6;
/// The comb correlations of noise and of plainly voiced speech.
const VOICED_CORRELATIONS: (f32, f32) = (0.35, 0.6);

/// For each bin, a unit-length comb's weight at each period.
pub static COMBS: LazyLock<[[f32; PERIODS]; COMB_BINS]> = LazyLock::new(|| {
    let height = (2.0 / COMB_BINS as f32).sqrt();
    from_fn(|bin| {
        let hz = (FIRST_BIN + bin) as f32 * BIN_HZ;
        from_fn(|period| height * (TAU * hz * (SHORTEST_PERIOD_S + period as f32 * PERIOD_STEP_S)).cos())
    })
});

/// From 0 for noise or a whisper to 1 for a clear vowel, in what stands above the sum of `noises`.
pub fn voicing<const N: usize>(power: &Spectrum, noises: [&Spectrum; N]) -> f32 {
    vectorised!({
        let mut compressed = [0.0; COMB_BINS + 2 * ENVELOPE_BINS];
        for (compressed, bin) in compressed[ENVELOPE_BINS..].iter_mut().zip(FIRST_BIN..) {
            *compressed = larger(noises.iter().fold(power[bin], |left, noise| left - noise[bin]), 0.0).sqrt().sqrt();
        }
        let ripple = ripple::<COMB_BINS>(&compressed);
        let mut correlations = [0.0; PERIODS];
        for (ripple, weights) in ripple.iter().zip(COMBS.iter()) {
            correlations.iter_mut().zip(weights).for_each(|(correlation, weight)| *correlation += ripple * weight);
        }
        let best = correlations.into_iter().fold(0.0, larger) / (dot(&ripple, &ripple) + TINY_POWER).sqrt();
        ramp(best, VOICED_CORRELATIONS.0, VOICED_CORRELATIONS.1)
    })
}

/// The middle `N` values, each less the mean around it. The mean reaches as far as the values left at each end.
#[inline(always)]
pub fn ripple<const N: usize>(padded: &[f32]) -> [f32; N] {
    let width = padded.len() - N + 1;
    let mut ripple: [f32; N] = from_fn(|index| padded[index + width / 2]);
    for neighbours in padded.windows(N) {
        ripple.iter_mut().zip(neighbours).for_each(|(ripple, near)| *ripple -= near * (1.0 / width as f32));
    }
    ripple
}
