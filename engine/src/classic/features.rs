//! What the codebook describes of a frame: its log mel spectrum (4.7) and how voiced it is.

use std::array;
use std::f32::consts::TAU;
use std::sync::LazyLock;

use crate::bands::Triangles;
use crate::math::{dot, larger, ln, ramp, sum, vectorised};
use crate::spectrum::{BIN_HZ, Spectrum, TINY_POWER};

/// Mel bands from 62 Hz to 7.5 kHz, where speech says most about itself.
pub const BANDS: usize = 32;
/// One value per band.
pub type Bands = [f32; BANDS];

const FIRST_BIN: usize = 2;
pub(super) const LAST_BIN: usize = 240;
const MEL_KNEE_BINS: f32 = 700.0 / BIN_HZ;
/// A band 70 dB under the frame holds only what a codec or a filter left there.
const LEAST_BAND_SHARE: f32 = 1e-7;

/// Harmonics are sought from 62 Hz to 2 kHz, at pitch periods from 2 to 14 ms.
const COMB_BINS: usize = 64;
pub(super) const VOICING_BANDS: usize = 17;
const PERIODS: usize = 96;
const SHORTEST_PERIOD_S: f32 = 0.002;
const PERIOD_STEP_S: f32 = 0.000_125;
/// The spectrum's envelope, which says nothing of harmonics, is the mean over this many bins to each side.
const ENVELOPE_BINS: usize = 6;
/// The comb correlations of noise and of plainly voiced speech.
const VOICED_CORRELATIONS: (f32, f32) = (0.35, 0.6);

/// The triangular filters of (4.5).
pub(super) static MEL: LazyLock<Triangles<BANDS>> = LazyLock::new(|| {
    let (first, last) = (MEL_KNEE_BINS + FIRST_BIN as f32, MEL_KNEE_BINS + LAST_BIN as f32);
    let centre = |band: usize| first * (last / first).powf(band as f32 / (BANDS - 1) as f32) - MEL_KNEE_BINS;
    Triangles::new(array::from_fn(|band| if band == 0 { FIRST_BIN as f32 } else { centre(band) }))
});

pub(super) static WIDTHS_BINS: LazyLock<Bands> = LazyLock::new(|| MEL.widths_bins());

/// For each bin, a unit-length comb's weight at each period.
static COMBS: LazyLock<[[f32; PERIODS]; COMB_BINS]> = LazyLock::new(|| {
    let height = (2.0 / COMB_BINS as f32).sqrt();
    array::from_fn(|bin| {
        let hz = (FIRST_BIN + bin) as f32 * BIN_HZ;
        array::from_fn(|period| height * (TAU * hz * (SHORTEST_PERIOD_S + period as f32 * PERIOD_STEP_S)).cos())
    })
});

/// Builds the tables, which allocates.
pub(super) fn prepare() {
    LazyLock::force(&WIDTHS_BINS);
    LazyLock::force(&COMBS);
}

/// One frame as the codebook sees it.
#[derive(Clone, Copy)]
pub struct Features {
    /// The natural logarithm of each band's power.
    pub log_bands: Bands,
    /// From 0 for noise or a whisper to 1 for a clear row of harmonics.
    pub voicing: f32,
}

impl Features {
    /// Describes a frame, seeking harmonics only in what stands above the sum of `noises`.
    pub fn new<const N: usize>(power: &Spectrum, noises: [&Spectrum; N]) -> Self {
        let bands = MEL.pool(power);
        let least = LEAST_BAND_SHARE * sum(&bands) + TINY_POWER;
        vectorised!(Self { log_bands: bands.map(|band| ln(band + least)), voicing: voicing(power, noises) })
    }
}

#[inline(always)]
fn voicing<const N: usize>(power: &Spectrum, noises: [&Spectrum; N]) -> f32 {
    let mut compressed = [0.0; COMB_BINS + 2 * ENVELOPE_BINS];
    for (compressed, bin) in compressed[ENVELOPE_BINS..].iter_mut().zip(FIRST_BIN..) {
        *compressed = larger(noises.iter().fold(power[bin], |left, noise| left - noise[bin]), 0.0).sqrt().sqrt();
    }
    let mut ripple = [0.0; COMB_BINS];
    ripple.copy_from_slice(&compressed[ENVELOPE_BINS..][..COMB_BINS]);
    for offset in 0..=2 * ENVELOPE_BINS {
        for (ripple, neighbour) in ripple.iter_mut().zip(&compressed[offset..]) {
            *ripple -= neighbour * (1.0 / (2 * ENVELOPE_BINS + 1) as f32);
        }
    }
    let mut correlations = [0.0; PERIODS];
    for (ripple, weights) in ripple.iter().zip(COMBS.iter()) {
        for (correlation, weight) in correlations.iter_mut().zip(weights) {
            *correlation += ripple * weight;
        }
    }
    let best = correlations.into_iter().fold(0.0, larger) / (dot(&ripple, &ripple) + TINY_POWER).sqrt();
    ramp(best, VOICED_CORRELATIONS.0, VOICED_CORRELATIONS.1)
}

/// Interpolates band values to bins. Bins beyond the end bands take theirs.
#[inline(always)]
pub(super) fn spread(values: &Bands, bins: &mut Spectrum) {
    MEL.spread(values, bins);
    bins[..FIRST_BIN].fill(values[0]);
    bins[LAST_BIN..].fill(values[BANDS - 1]);
}
