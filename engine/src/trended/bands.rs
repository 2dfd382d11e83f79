//! The bands that the engine pools the DFT into, which bounds its cost at any sample rate.

use std::array;
use std::sync::LazyLock;

use crate::bands::Triangles;
use crate::spectrum::{BIN_HZ, Spectrum};

/// The mel bands under 8 kHz, which the shipped model describes.
pub const BANDS: usize = 32;
/// Those, and the upper bands that carry on to 24 kHz.
pub const ALL_BANDS: usize = BANDS + UPPER_CENTRES_BINS.len();
pub type AllBands = [f32; ALL_BANDS];

const LOWEST_CENTRE_BIN: usize = 2;
const UPPER_CENTRES_BINS: [f32; 8] = [256.0, 288.0, 328.0, 376.0, 436.0, 512.0, 620.0, 768.0];
const MEL_KNEE_BINS: f32 = 700.0 / BIN_HZ;
/// Of a band's log power in steady noise, times its width in bins.
const CHANCE_VARIANCE_BINS: f32 = 1.1;

static TRIANGLES: LazyLock<Triangles<ALL_BANDS>> = LazyLock::new(|| {
    let [low, high] = [LOWEST_CENTRE_BIN as f32, UPPER_CENTRES_BINS[0]].map(|bin| (bin / MEL_KNEE_BINS).ln_1p());
    Triangles::new(array::from_fn(|band| match band.checked_sub(BANDS) {
        Some(upper) => UPPER_CENTRES_BINS[upper],
        None => (MEL_KNEE_BINS * (low + (high - low) * band as f32 / BANDS as f32).exp_m1()).round(),
    }))
});

pub static WIDTHS_BINS: LazyLock<AllBands> = LazyLock::new(|| TRIANGLES.widths_bins());

/// The variance of each band's log power in perfectly steady noise.
pub static CHANCE_VARIANCE: LazyLock<AllBands> =
    LazyLock::new(|| WIDTHS_BINS.map(|width| (CHANCE_VARIANCE_BINS / width).ln_1p()));

/// The power in each band of the model. Its root is the magnitude that the model describes.
pub fn band_powers(power: &Spectrum) -> [f32; BANDS] {
    *modelled(&pool(power))
}

#[inline(always)]
pub fn modelled(bands: &AllBands) -> &[f32; BANDS] {
    bands.first_chunk().expect("the model's bands come first")
}

pub fn pool(power: &Spectrum) -> AllBands {
    TRIANGLES.pool(power)
}

/// Interpolates a value for each bin.
pub fn spread(values: &AllBands, bins: &mut Spectrum) {
    TRIANGLES.spread(values, bins);
    bins[..LOWEST_CENTRE_BIN].fill(values[0]);
}
