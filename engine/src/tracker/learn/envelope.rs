//! A Gaussian over spectral envelopes, in which each band depends only on the one below it.

use std::array;

use super::timbre::{ENVELOPE_BANDS, LogShares};
use crate::dsp::ln;

/// The mean log share of each band in speech, measured on the network's training voices.
const SPEECH_MEAN: LogShares = [
    -4.2, -2.5, -2.6, -3.1, -3.8, -4.8, -5.5, -5.8, -6.1, -6.1, -6.1, -6.2, -6.1, -6.0, -6.1, -6.2, -6.3, -6.5, -6.6,
    -6.7,
];
const SPEECH_VARIANCE: f32 = 3.6;
const SPEECH_CORRELATION: f32 = 0.8;
/// A murmur, such as "m" or "oo", has all its power in the first bands, and steadily none from the eighth up.
const MURMUR_MEAN: [f32; 8] = [-3.0, -1.3, -1.6, -2.7, -3.8, -5.0, -6.1, -7.4];
const MURMUR_VARIANCE: [f32; 8] = [3.6, 3.6, 3.6, 3.6, 3.6, 2.7, 1.9, 1.0];
const MURMUR_CORRELATION: f32 = 0.7;
/// A sound varies more than its few examples show, so this share of the covariance of speech is added to theirs.
const WIDENING: f32 = 0.4;

pub struct Envelope {
    mean: LogShares,
    /// How much of the error in the band below carries over.
    slope: LogShares,
    /// Of the rest of the error.
    variance: LogShares,
    log_variance: LogShares,
}

impl Envelope {
    pub fn speech() -> Self {
        Self::new(
            SPEECH_MEAN,
            [SPEECH_VARIANCE; ENVELOPE_BANDS],
            [SPEECH_CORRELATION * SPEECH_VARIANCE; ENVELOPE_BANDS],
        )
    }

    pub fn murmur() -> Self {
        let [mean, variance]: [LogShares; 2] =
            [MURMUR_MEAN, MURMUR_VARIANCE].map(|low| array::from_fn(|band| low[band.min(low.len() - 1)]));
        let with_below = |band: usize| MURMUR_CORRELATION * (variance[band] * variance[band.saturating_sub(1)]).sqrt();
        Self::new(mean, variance, array::from_fn(with_below))
    }

    /// Takes at least one envelope.
    pub fn fit(envelopes: &[LogShares]) -> Self {
        let average =
            |value: &dyn Fn(&LogShares) -> f32| envelopes.iter().map(value).sum::<f32>() / envelopes.len() as f32;
        let mean: LogShares = array::from_fn(|band| average(&|envelope| envelope[band]));
        let covariance = |a: usize, b: usize| {
            let speech = SPEECH_VARIANCE * if a == b { 1.0 } else { SPEECH_CORRELATION };
            average(&|envelope| (envelope[a] - mean[a]) * (envelope[b] - mean[b])) + WIDENING * speech
        };
        let with_below = array::from_fn(|band| covariance(band, band.saturating_sub(1)));
        Self::new(mean, array::from_fn(|band| covariance(band, band)), with_below)
    }

    fn new(mean: LogShares, variance: LogShares, with_below: LogShares) -> Self {
        let slope: LogShares =
            array::from_fn(|band| if band == 0 { 0.0 } else { with_below[band] / variance[band - 1] });
        let variance = array::from_fn(|band| variance[band] - slope[band] * with_below[band]);
        Self { mean, slope, variance, log_variance: variance.map(ln) }
    }

    /// Of the lowest bands, as many as are given, and but for a constant.
    pub fn log_density(&self, envelope: &[f32]) -> f32 {
        let (mut below, mut cost) = (0.0, 0.0);
        for (band, (share, mean)) in envelope.iter().zip(self.mean).enumerate() {
            let error = share - mean - self.slope[band] * std::mem::replace(&mut below, share - mean);
            cost += error * error / self.variance[band] + self.log_variance[band];
        }
        -cost / 2.0
    }
}
