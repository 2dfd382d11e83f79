//! Active speech level by method B of ITU-T P.56.

use std::path::Path;

use anyhow::{Context, Result};

use crate::audio;

const ENVELOPE_S: f32 = 0.03;
const HANGOVER_S: f32 = 0.2;
const MARGIN_DB: f64 = 15.9;
/// Thresholds, an octave apart from the peak downwards.
const THRESHOLDS: usize = 16;
const THRESHOLD_STEP_DB: f64 = 6.0206;

/// The mean square of `samples` over the time that speech is active, or `None` if it never is.
pub fn active_power(samples: &[f32], rate_hz: u32) -> Option<f32> {
    let peak = samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak));
    let energy: f64 = samples.iter().map(|&sample| f64::from(sample).powi(2)).sum();
    let levels_db = active_samples(samples, rate_hz, peak).map(|count| 10.0 * (energy / count as f64).log10());
    let threshold_db = |index: usize| 20.0 * f64::from(peak).log10() - THRESHOLD_STEP_DB * index as f64;
    let excess_db = |index: usize| levels_db[index] - threshold_db(index) - MARGIN_DB;

    // The level is read where it stands exactly the margin above its threshold.
    let above = (0..THRESHOLDS - 1).rev().find(|&index| excess_db(index) <= 0.0)?;
    let share = excess_db(above) / (excess_db(above) - excess_db(above + 1));
    let level_db = levels_db[above] + share * (levels_db[above + 1] - levels_db[above]);
    level_db.is_finite().then(|| 10f64.powf(level_db / 10.0) as f32)
}

/// For each threshold, how many samples lie above it or within the hangover after that.
fn active_samples(samples: &[f32], rate_hz: u32, peak: f32) -> [usize; THRESHOLDS] {
    let step = 1.0 - (-1.0 / (ENVELOPE_S * rate_hz as f32)).exp();
    let hangover = (HANGOVER_S * rate_hz as f32) as u32;
    let thresholds: [f32; THRESHOLDS] = std::array::from_fn(|index| peak / (1 << index) as f32);
    let (mut rectified, mut envelope) = (0.0, 0.0);
    let (mut left, mut counts) = ([0u32; THRESHOLDS], [0; THRESHOLDS]);
    for sample in samples {
        rectified += step * (sample.abs() - rectified);
        envelope += step * (rectified - envelope);
        for index in 0..THRESHOLDS {
            left[index] = if envelope > thresholds[index] { hangover } else { left[index].saturating_sub(1) };
            counts[index] += usize::from(left[index] > 0);
        }
    }
    counts
}

/// Prints a recording's active level in dB relative to a full-scale square wave.
pub fn print(recording: &Path) -> Result<()> {
    const RATE_HZ: u32 = 48_000;
    let power = active_power(&audio::read(recording, RATE_HZ)?, RATE_HZ);
    let power = power.with_context(|| format!("{} holds no speech", recording.display()))?;
    println!("{:.1} dB", 10.0 * power.log10());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_do_not_lower_the_level() {
        let mut samples: Vec<f32> = (0..40_000).map(|n| 0.1 * (n as f32 * 0.3).sin()).collect();
        samples.resize(160_000, 0.0);
        let error_db = 10.0 * (active_power(&samples, 8000).unwrap() / 0.005).log10();
        assert!(error_db.abs() < 0.3, "{error_db}");
    }

    #[test]
    fn silence_has_no_level() {
        assert_eq!(active_power(&[0.0; 8000], 8000), None);
    }
}
