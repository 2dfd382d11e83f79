//! The estimators that the thesis compares itself with. Each turns periodograms at a 16 ms hop into noise spectra.

mod minimum_statistics;

use hushmark_engine::lab::log_mmse_gain;
pub use minimum_statistics::minimum_statistics;

use crate::stft::Spectrogram;

/// Keeps ratios finite in digital silence.
const LEAST_POWER: f32 = 1e-18;

/// Recursive averaging (section 3.6) with the thesis's time constant of 60 frames, a plain mean until then.
pub fn recursive_average(powers: &[Vec<f32>]) -> Spectrogram {
    const MEMORY_FRAMES: usize = 60;
    each_bin(powers, |bin| {
        let mut mean = 0.0;
        let averages = bin.iter().enumerate().map(|(frame, power)| {
            mean += (power - mean) / MEMORY_FRAMES.min(frame + 1) as f32;
            mean
        });
        averages.collect()
    })
}

/// The unbiased MMSE estimator of Gerkmann and Hendriks (2012), "UM" in the thesis.
pub fn gerkmann_hendriks(powers: &[Vec<f32>]) -> Spectrogram {
    const START_FRAMES: usize = 5;
    const SPEECH_SNR: f32 = 31.62;
    const PRESENCE_SMOOTHING: f32 = 0.9;
    const STUCK_PRESENCE: f32 = 0.99;
    const NOISE_SMOOTHING: f32 = 0.8;
    each_bin(powers, |bin| {
        let mut noise = crate::measures::mean(bin.iter().copied().take(START_FRAMES));
        let mut lasting_presence = 0.5;
        let estimates = bin.iter().map(|power| {
            let absence_odds = (1.0 + SPEECH_SNR) * (-power / noise * SPEECH_SNR / (1.0 + SPEECH_SNR)).exp();
            let mut presence = 1.0 / (1.0 + absence_odds);
            lasting_presence = presence + PRESENCE_SMOOTHING * (lasting_presence - presence);
            if lasting_presence > STUCK_PRESENCE {
                presence = presence.min(STUCK_PRESENCE);
            }
            noise += (1.0 - NOISE_SMOOTHING) * (1.0 - presence) * (power - noise);
            noise
        });
        estimates.collect()
    })
}

/// Gains of the log-MMSE suppressor (2.4) with decision-directed SNR, for any noise estimate.
pub fn log_mmse(powers: &[Vec<f32>], noise: &[Vec<f32>]) -> Spectrogram {
    const DECISION_WEIGHT: f32 = 0.96;
    const LEAST_PRIOR_SNR: f32 = 0.003;
    let mut last_snr = vec![1.0; powers.first().map_or(0, Vec::len)];
    let frames = powers.iter().zip(noise).map(|(power, noise)| {
        let bins = power.iter().zip(noise).zip(&mut last_snr).map(|((power, noise), last_snr)| {
            let snr = power / noise.max(LEAST_POWER);
            let prior_snr = DECISION_WEIGHT * *last_snr + (1.0 - DECISION_WEIGHT) * (snr - 1.0).max(0.0);
            let gain = log_mmse_gain(prior_snr.max(LEAST_PRIOR_SNR), snr);
            *last_snr = gain * gain * snr;
            gain
        });
        bins.collect()
    });
    frames.collect()
}

/// Runs `track` along time in each bin.
fn each_bin(powers: &[Vec<f32>], track: impl Fn(&[f32]) -> Vec<f32>) -> Spectrogram {
    let mut estimates = powers.to_vec();
    for bin in 0..powers.first().map_or(0, Vec::len) {
        let history: Vec<f32> = powers.iter().map(|frame| frame[bin].max(LEAST_POWER)).collect();
        estimates.iter_mut().zip(track(&history)).for_each(|(frame, estimate)| frame[bin] = estimate);
    }
    estimates
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measures::mean;

    type Estimator = fn(&[Vec<f32>]) -> Spectrogram;

    /// The mean estimate in dB of unit noise, under a 20 dB louder sound in the frames that `loud` picks.
    fn estimate_db(estimator: Estimator, loud: impl Fn(usize) -> bool) -> f32 {
        let mut random = fastrand::Rng::with_seed(3);
        let mut frame = |level: f32| (0..64).map(|_| -level * (1.0 - random.f32()).ln()).collect();
        let powers: Spectrogram = (0..600).map(|index| frame(if loud(index) { 100.0 } else { 1.0 })).collect();
        10.0 * mean(estimator(&powers)[300..].iter().flatten().copied()).log10()
    }

    #[test]
    fn every_estimator_finds_steady_noise() {
        for estimator in [recursive_average, gerkmann_hendriks, minimum_statistics] {
            let error_db = estimate_db(estimator, |_| false);
            assert!(error_db.abs() < 1.5, "{error_db}");
        }
    }

    #[test]
    fn the_trackers_see_through_bursts() {
        for estimator in [gerkmann_hendriks, minimum_statistics] {
            let error_db = estimate_db(estimator, |frame| frame % 60 > 45);
            assert!(error_db.abs() < 2.0, "{error_db}");
        }
    }
}
