//! The network's bands, and what it sees of each. None of it depends on the input level.

use std::array;
use std::f32::consts::LOG10_E;
use std::sync::LazyLock;

use crate::bands::Triangles;
use crate::math::{exp, ln, sum, vectorised};
use crate::spectrum::{BINS, HOP_S, Spectrum, frames};

/// Single bins up to 4 kHz, then log-spaced bands.
pub const BANDS: usize = FINE_BANDS + COARSE_BANDS;
pub const CHANNELS: usize = 3;
const FINE_BANDS: usize = 128;
const COARSE_BANDS: usize = 64;

/// Rumble under this band does not count towards the level.
const FIRST_LEVEL_BAND: usize = 3;
const LEVEL_FRAMES: f32 = frames(2.0);
const BAND_MEAN_FRAMES: f32 = frames(1.0);
/// Slow enough to remember a talker through minutes of pause.
const PEAK_RELEASE_DB_PER_S: f32 = 0.05;
const PEAK_RELEASE: f32 = 1.0 - PEAK_RELEASE_DB_PER_S * HOP_S / (10.0 * LOG10_E);
/// The level counts as no further under its peak than this, so that one bang cannot deafen the network.
const DEEPEST_PAUSE: f32 = 1e-3;
const LEAST_LEVEL: f32 = 1e-26;
const LEAST_RELATIVE_POWER: f32 = 1e-8;
const LOUDNESS_EXPONENT: f32 = 0.15;

static COARSE: LazyLock<Triangles<COARSE_BANDS>> = LazyLock::new(|| {
    let span = (BINS - 1) as f32 / FINE_BANDS as f32;
    Triangles::new(array::from_fn(|band| FINE_BANDS as f32 * span.powf(band as f32 / (COARSE_BANDS - 1) as f32)))
});

pub struct Features {
    coarse_widths_bins: [f32; COARSE_BANDS],
    frames_seen: f32,
    level: f32,
    peak_level: f32,
    mean_bels: [f32; BANDS],
}

impl Features {
    pub fn new() -> Self {
        Self {
            coarse_widths_bins: COARSE.widths_bins(),
            frames_seen: 0.0,
            level: 0.0,
            peak_level: 0.0,
            mean_bels: [0.0; BANDS],
        }
    }

    pub fn reset(&mut self) {
        (self.frames_seen, self.level, self.peak_level, self.mean_bels) = (0.0, 0.0, 0.0, [0.0; BANDS]);
    }

    /// Per band: log power against the running level, loudness against that level's peak, and the rise over the
    /// band's own running mean. Only the second tells a murmur in a long pause from a talker.
    pub fn extract(&mut self, power: &Spectrum) -> [[f32; CHANNELS]; BANDS] {
        let mut bands = [0.0; BANDS];
        bands[..FINE_BANDS].copy_from_slice(&power[..FINE_BANDS]);
        for ((band, pooled), width) in
            bands[FINE_BANDS..].iter_mut().zip(COARSE.pool(power)).zip(self.coarse_widths_bins)
        {
            *band = pooled / width;
        }

        // Both means are plain ones at first, and turn into one-pole averages.
        self.frames_seen = (self.frames_seen + 1.0).min(LEVEL_FRAMES);
        let frame_level = sum(&bands[FIRST_LEVEL_BAND..]) / (BANDS - FIRST_LEVEL_BAND) as f32;
        self.level += (frame_level + LEAST_LEVEL - self.level) / self.frames_seen;
        self.peak_level = self.level.max(self.peak_level * PEAK_RELEASE);
        let pause_nepers = ln((self.level / self.peak_level).max(DEEPEST_PAUSE));
        let (scale, rate) = (1.0 / self.level, 1.0 / self.frames_seen.min(BAND_MEAN_FRAMES));

        let mut features = [[0.0; CHANNELS]; BANDS];
        vectorised!(for ((features, power), mean_bels) in features.iter_mut().zip(&bands).zip(&mut self.mean_bels) {
            let nepers = ln(power * scale + LEAST_RELATIVE_POWER);
            let bels = nepers * LOG10_E;
            *mean_bels += rate * (bels - *mean_bels);
            *features = [bels / 2.0 + 1.0, exp(LOUDNESS_EXPONENT * (nepers + pause_nepers)), bels - *mean_bels];
        });
        features
    }
}

/// From a value per band to one per bin.
pub fn spread(bands: &[f32; BANDS], bins: &mut Spectrum) {
    COARSE.spread(bands.last_chunk().expect("the coarse bands are the last"), bins);
    bins[..FINE_BANDS].copy_from_slice(&bands[..FINE_BANDS]);
}
