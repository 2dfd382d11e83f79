//! The bands that the engine pools the DFT into, which bounds its cost at any sample rate.

use std::array;
use std::sync::LazyLock;

use crate::dsp::{Triangles, mel_between};

/// The mel bands under 8 kHz, which the shipped model describes.
pub const BANDS: usize = 32;
/// Those, and the upper bands that carry on to 24 kHz.
pub const ALL_BANDS: usize = BANDS + UPPER_CENTRES_BINS.len();
pub type AllBands = [f32; ALL_BANDS];

const LOWEST_CENTRE_BIN: usize = 2;
const UPPER_CENTRES_BINS: [f32; 8] = [256.0, 288.0, 328.0, 376.0, 436.0, 512.0, 620.0, 768.0];

/// The model's bands, then the upper ones.
pub static TRIANGLES: LazyLock<Triangles<ALL_BANDS>> = LazyLock::new(|| {
    Triangles::new(array::from_fn(|band| match band.checked_sub(BANDS) {
        Some(upper) => UPPER_CENTRES_BINS[upper],
        None => mel_between((LOWEST_CENTRE_BIN, UPPER_CENTRES_BINS[0] as usize), band as f32 / BANDS as f32).round(),
    }))
});

/// The variance of each band's log power in perfectly steady noise.
pub static CHANCE_VARIANCE: LazyLock<AllBands> = LazyLock::new(|| TRIANGLES.chance_variances());

#[inline(always)]
pub fn modelled(bands: &AllBands) -> &[f32; BANDS] {
    bands.first_chunk().expect("the model's bands come first")
}
