//! How near an estimate comes to the truth.

/// Keeps ratios finite in digital silence.
const LEAST_POWER: f64 = 1e-20;
const SEGMENT_S: f32 = 0.032;
/// A segment counts when it is within 30 dB of the loud ones, which stand at this percentile.
const LOUD_PERCENTILE: usize = 95;
const ACTIVE_POWER_RATIO: f64 = 1e-3;

/// Mean COSH distance between two spectrograms: the Itakura-Saito distance made symmetric.
pub fn cosh_distance(truth: &[impl AsRef<[f32]>], estimate: &[impl AsRef<[f32]>]) -> f32 {
    let pairs = truth.iter().zip(estimate).flat_map(|(truth, estimate)| truth.as_ref().iter().zip(estimate.as_ref()));
    mean(pairs.map(|(&truth, &estimate)| {
        let ratio = f64::from(truth).max(LEAST_POWER) / f64::from(estimate).max(LEAST_POWER);
        0.5 * (ratio + ratio.recip()) - 1.0
    }))
}

/// Mean SNR over the 32 ms segments in which speech is active, not clamped.
pub fn segmental_snr_db(clean: &[f32], output: &[f32], rate_hz: u32) -> f32 {
    let length = (SEGMENT_S * rate_hz as f32).round() as usize;
    let energies = |samples: &[f32]| -> Vec<f64> {
        samples.chunks_exact(length).map(|segment| segment.iter().map(|&x| f64::from(x).powi(2)).sum()).collect()
    };
    let error: Vec<f32> = clean.iter().zip(output).map(|(clean, output)| output - clean).collect();
    let speech = energies(clean);
    let mut sorted = speech.clone();
    sorted.sort_by(f64::total_cmp);
    let least = sorted.get(sorted.len() * LOUD_PERCENTILE / 100).unwrap_or(&0.0) * ACTIVE_POWER_RATIO;
    let active = speech.iter().zip(energies(&error)).filter(|(speech, _)| **speech > least);
    mean(active.map(|(speech, error)| 10.0 * (speech / error.max(LEAST_POWER)).log10()))
}

/// The mean of some values; NaN of none.
pub fn mean(values: impl IntoIterator<Item = impl Into<f64>>) -> f32 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value.into(), count + 1.0));
    (sum / count) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cosh_is_symmetric_and_zero_for_a_match() {
        assert_eq!(cosh_distance(&[[1.0, 4.0]], &[[4.0, 1.0]]), 1.125);
        assert_eq!(cosh_distance(&[[3.0]], &[[3.0]]), 0.0);
    }

    #[test]
    fn segmental_snr_leaves_out_pauses() {
        let clean: Vec<f32> = (0..4096).map(|n| if n < 2048 { 1.0 } else { 0.0 }).collect();
        let output: Vec<f32> = clean.iter().map(|sample| sample + 0.1).collect();
        assert!((segmental_snr_db(&clean, &output, 8000) - 20.0).abs() < 1e-3);
    }
}
