//! Overlapping triangular bands.

use std::array;
use std::sync::LazyLock;

use fearless_simd::{Level, dispatch, f32x8, prelude::*};

use super::spectrum::{BIN_HZ, BINS, Spectrum};

/// How many bands [`MEL`] and [`SPEECH`] each have.
pub const BANDS: usize = 32;
/// One value per mel band.
pub type Bands = [f32; BANDS];

const MEL_KNEE_BINS: f32 = 700.0 / BIN_HZ;
const LANES: usize = 8;
/// The centres of the first and the last of the [`SPEECH`] bands.
pub const SPEECH_BINS: (usize, usize) = (2, 240);

/// Mel bands from 0 Hz to 24 kHz, on which noises are told apart. Stored rooms depend on them.
pub static MEL: LazyLock<Triangles<BANDS>> = LazyLock::new(|| Triangles::mel((0, BINS - 1)));
/// Mel bands from 62 Hz to 7.5 kHz, where speech says most about itself: Bai (4.5).
pub static SPEECH: LazyLock<Triangles<BANDS>> = LazyLock::new(|| Triangles::mel(SPEECH_BINS));

/// The bin that lies a `share` of the way from one to another on the mel scale (4.4).
pub fn mel_between((first, last): (usize, usize), share: f32) -> f32 {
    let [low, high] = [first, last].map(|bin| bin as f32 + MEL_KNEE_BINS);
    first as f32 + low * ((high / low).powf(share) - 1.0)
}

/// The variance of each of the [`MEL`] bands' log power in perfectly steady noise.
pub static CHANCE_VARIANCE: LazyLock<Bands> = LazyLock::new(|| MEL.chance_variances());

/// Bands that each peak at their own centre and end at their neighbours', so that a bin's weights sum to one.
pub struct Triangles<const N: usize> {
    pub centres_bins: [f32; N],
    /// The sum of each band's weights.
    pub widths_bins: [f32; N],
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
}

impl<const N: usize> Triangles<N> {
    /// Takes rising centres, the first and the last of them whole bins.
    pub fn new(centres_bins: [f32; N]) -> Self {
        let bands: [Triangle; N] = array::from_fn(|band| {
            let centre = centres_bins[band];
            let below = band.checked_sub(1).map_or(centre - 1.0, |below| centres_bins[below]);
            Triangle::new(below, centre, centres_bins.get(band + 1).map_or(centre + 1.0, |above| *above))
        });
        Self { centres_bins, widths_bins: bands.each_ref().map(|band| band.weights.as_flattened().iter().sum()), bands }
    }

    fn mel(ends: (usize, usize)) -> Self {
        Self::new(array::from_fn(|band| mel_between(ends, band as f32 / (N - 1) as f32)))
    }

    /// The variance of each band's log power in perfectly steady noise.
    pub fn chance_variances(&self) -> [f32; N] {
        // The sine window correlates neighbouring bins.
        const BINS_PER_DEGREE_OF_FREEDOM: f32 = 1.5;
        array::from_fn(|band| {
            let squares: f32 = self.bands[band].weights.as_flattened().iter().map(|weight| weight * weight).sum();
            (BINS_PER_DEGREE_OF_FREEDOM * squares / self.widths_bins[band].powi(2)).ln_1p()
        })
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

    /// Interpolates between the bands' centres. Bins beyond the end bands take their values.
    pub fn spread(&self, values: &[f32; N], bins: &mut Spectrum) {
        bins.fill(0.0);
        dispatch!(Level::new(), simd => {
            for (&value, band) in values.iter().zip(&self.bands) {
                for (weights, bins) in band.weights.iter().zip(bins[band.first_bin..].as_chunks_mut().0) {
                    (f32x8::load_array_ref(simd, weights) * value + f32x8::load_array_ref(simd, bins)).store_array(bins);
                }
            }
        });
        bins[..self.centres_bins[0] as usize].fill(values[0]);
        bins[self.centres_bins[N - 1].round() as usize..].fill(values[N - 1]);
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
