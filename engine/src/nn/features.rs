//! The network's bands, and what it sees of each. None of it depends on the input level.

use std::array;
use std::f32::consts::LOG10_E;
use std::sync::LazyLock;

use crate::dsp::{BINS, DB_PER_NEPER, HOP_S, Level, Spectrum, Triangles, exp, frames, ln, sum, vectorised};

/// The bands that the networks take and give, and the features of each.
pub const BANDS: usize = 192;
pub const CHANNELS: usize = 3;

/// Single bins up to 4 kHz, then log-spaced bands.
const FINE_BANDS: usize = 128;
const COARSE_BANDS: usize = BANDS - FINE_BANDS;

/// Rumble under this band does not count towards the level.
const FIRST_LEVEL_BAND: usize = 3;
const LEVEL_MEMORY_S: f32 = 2.0;
const BAND_MEAN_FRAMES: f32 = frames(1.0);
/// The level is never more than 25 dB over a quick envelope, so that a blast does not hide the quiet voice after it.
const LEVEL_OVER_ENVELOPE: f32 = 316.227_77;
const ENVELOPE_RELEASE_DB_PER_S: f32 = 180.0;
/// Slow enough to remember a talker through minutes of pause.
const PEAK_RELEASE_DB_PER_S: f32 = 0.05;
/// The level counts as no further under its peak than this.
const DEEPEST_PAUSE: f32 = 1e-3;
const LEAST_LEVEL: f32 = 1e-26;
const LEAST_RELATIVE_POWER: f32 = 1e-8;
const LOUDNESS_EXPONENT: f32 = 0.15;

static COARSE: LazyLock<Triangles<COARSE_BANDS>> = LazyLock::new(|| {
    let span = (BINS - 1) as f32 / FINE_BANDS as f32;
    Triangles::new(array::from_fn(|band| FINE_BANDS as f32 * span.powf(band as f32 / (COARSE_BANDS - 1) as f32)))
});

pub struct Features {
    envelope: f32,
    level: Level,
    peak_level: f32,
    mean_bels: [f32; BANDS],
}

impl Features {
    pub fn new() -> Self {
        LazyLock::force(&COARSE);
        Self { envelope: 0.0, level: Level::default(), peak_level: 0.0, mean_bels: [0.0; BANDS] }
    }

    /// Per band: log power against the running level, loudness against that level's peak, and the rise over the
    /// band's own running mean. Only the second tells a murmur in a long pause from a talker.
    pub fn extract(&mut self, bands: &[f32; BANDS]) -> [[f32; CHANNELS]; BANDS] {
        let released = |peak: f32, db_per_s: f32| peak * (-db_per_s * HOP_S / DB_PER_NEPER).exp();
        let frame_level = sum(&bands[FIRST_LEVEL_BAND..]) / (BANDS - FIRST_LEVEL_BAND) as f32 + LEAST_LEVEL;
        self.envelope = frame_level.max(released(self.envelope, ENVELOPE_RELEASE_DB_PER_S));
        self.level.follow(frame_level, 1.0, LEVEL_MEMORY_S);
        self.level.mean = self.level.mean.min(LEVEL_OVER_ENVELOPE * self.envelope);
        self.peak_level = self.level.mean.max(released(self.peak_level, PEAK_RELEASE_DB_PER_S));
        let pause_nepers = ln((self.level.mean / self.peak_level).max(DEEPEST_PAUSE));
        let (scale, rate) = (1.0 / self.level.mean, 1.0 / self.level.frames.min(BAND_MEAN_FRAMES));

        let mut features = [[0.0; CHANNELS]; BANDS];
        vectorised!(for ((features, power), mean_bels) in features.iter_mut().zip(bands).zip(&mut self.mean_bels) {
            let nepers = ln(power * scale + LEAST_RELATIVE_POWER);
            let bels = nepers * LOG10_E;
            *mean_bels += rate * (bels - *mean_bels);
            *features = [bels / 2.0 + 1.0, exp(LOUDNESS_EXPONENT * (nepers + pause_nepers)), bels - *mean_bels];
        });
        features
    }
}

/// The mean power in each band.
pub fn pool(power: &Spectrum) -> [f32; BANDS] {
    let mut bands = [0.0; BANDS];
    bands[..FINE_BANDS].copy_from_slice(&power[..FINE_BANDS]);
    for ((band, pooled), width) in bands[FINE_BANDS..].iter_mut().zip(COARSE.pool(power)).zip(COARSE.widths_bins) {
        *band = pooled / width;
    }
    bands
}

/// From a value per band to one per bin.
pub fn spread(bands: &[f32; BANDS], bins: &mut Spectrum) {
    COARSE.spread(bands.last_chunk().expect("the coarse bands are the last"), bins);
    bins[..FINE_BANDS].copy_from_slice(&bands[..FINE_BANDS]);
}
