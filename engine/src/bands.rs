//! Overlapping triangular bands, and the mel bands on which noises are told apart.

use std::array;
use std::sync::LazyLock;

use fearless_simd::{Level, dispatch, f32x8, prelude::*};

use crate::spectrum::{BIN_HZ, BINS, Spectrum};

pub const BANDS: usize = 32;
/// One value per mel band.
pub type Bands = [f32; BANDS];

const MEL_KNEE_HZ: f32 = 700.0;
const LANES: usize = 8;

/// Mel bands from 0 Hz to 24 kHz.
pub static MEL: LazyLock<Triangles<BANDS>> = LazyLock::new(|| {
    let top = ((BINS - 1) as f32 * BIN_HZ / MEL_KNEE_HZ).ln_1p();
    Triangles::new(array::from_fn(|band| MEL_KNEE_HZ * (top * band as f32 / (BANDS - 1) as f32).exp_m1() / BIN_HZ))
});

/// The variance of each mel band's log power in perfectly steady noise.
pub static CHANCE_VARIANCE: LazyLock<Bands> = LazyLock::new(|| {
    // The sine window correlates neighbouring bins.
    const BINS_PER_DEGREE_OF_FREEDOM: f32 = 1.5;
    MEL.bands.each_ref().map(|band| {
        let squares: f32 = band.weights.as_flattened().iter().map(|weight| weight * weight).sum();
        (BINS_PER_DEGREE_OF_FREEDOM * squares / band.width_bins().powi(2)).ln_1p()
    })
});

/// Bands that each peak at their own centre and end at their neighbours', so that a bin's weights sum to one.
pub struct Triangles<const N: usize> {
    centres_bins: [f32; N],
    bands: [Triangle; N],
}

struct Triangle {
    first_bin: usize,
    /// Padded with zeros to whole vectors.
    weights: Vec<[f32; LANES]>,
}

impl Triangle {
    fn new(below: f32, centre: f32, above: f32) -> Self {
        let weight = |bin: usize| match bin as f32 - centre {
            offset if offset < 0.0 => (1.0 + offset / (centre - below)).max(0.0),
            offset => (1.0 - offset / (above - centre)).max(0.0),
        };
        let (start, end) = ((below + 1.0) as usize, (above.ceil() as usize).min(BINS));
        let vectors = (end - start).div_ceil(LANES);
        let first_bin = start.min(BINS - vectors * LANES);
        let weights = (0..vectors).map(|vector| array::from_fn(|lane| weight(first_bin + vector * LANES + lane)));
        Self { first_bin, weights: weights.collect() }
    }

    fn width_bins(&self) -> f32 {
        self.weights.as_flattened().iter().sum()
    }
}

impl<const N: usize> Triangles<N> {
    /// Takes rising centres, the first of them a whole bin and the last the top bin.
    pub fn new(centres_bins: [f32; N]) -> Self {
        let bands = array::from_fn(|band| {
            let centre = centres_bins[band];
            let below = band.checked_sub(1).map_or(centre - 1.0, |below| centres_bins[below]);
            Triangle::new(below, centre, centres_bins.get(band + 1).map_or(centre + 1.0, |above| *above))
        });
        Self { centres_bins, bands }
    }

    pub fn centres_bins(&self) -> &[f32; N] {
        &self.centres_bins
    }

    /// The sum of each band's weights.
    pub fn widths_bins(&self) -> [f32; N] {
        self.bands.each_ref().map(Triangle::width_bins)
    }

    /// The weighted sum of the bins in each band.
    pub fn pool(&self, bins: &Spectrum) -> [f32; N] {
        dispatch!(Level::new(), simd => {
            let mut sums = [0.0; N];
            for (sum, band) in sums.iter_mut().zip(&self.bands) {
                let mut lanes = f32x8::splat(simd, 0.0);
                for (weights, bins) in band.weights.iter().zip(bins[band.first_bin..].as_chunks().0) {
                    lanes += f32x8::load_array_ref(simd, weights) * f32x8::load_array_ref(simd, bins);
                }
                *sum = lanes.reduce_sum();
            }
            sums
        })
    }

    /// Interpolates between the bands' centres. Bins under the first centre become zero.
    pub fn spread(&self, values: &[f32; N], bins: &mut Spectrum) {
        bins.fill(0.0);
        dispatch!(Level::new(), simd => {
            for (&value, band) in values.iter().zip(&self.bands) {
                for (weights, bins) in band.weights.iter().zip(bins[band.first_bin..].as_chunks_mut().0) {
                    (f32x8::load_array_ref(simd, weights) * value + f32x8::load_array_ref(simd, bins)).store_array(bins);
                }
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mel_bands_share_out_each_bin_exactly_once() {
        let mut bins = [0.0; BINS];
        MEL.spread(&[1.0; BANDS], &mut bins);
        assert!(bins.iter().all(|weight| (weight - 1.0).abs() < 1e-3));
        assert!((MEL.pool(&[1.0; BINS]).iter().sum::<f32>() - BINS as f32).abs() < 1e-2);
    }
}
