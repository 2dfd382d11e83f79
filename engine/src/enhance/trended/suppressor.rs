//! From the model's filter, which has bands and ends at 8 kHz, to a probability of speech and a gain for every bin.
//!
//! The model knows the envelope of speech and not its harmonics. So a bin's Wiener filter takes its
//! speech-to-noise ratio partly from its band, and partly from its own last frames.

use super::bands::{ALL_BANDS, AllBands, BANDS, TRIANGLES};
use crate::dsp::{BINS, Spectrum, TINY_POWER, exp, ln, vectorised};

/// Keeps a filter's odds finite.
const LEAST_SHARE: f32 = 1e-5;
/// An upper band's ratio is what it shows, but at most this many times that of the top modelled one.
const MOST_OVER_TOP_BAND: f32 = 30.0;
const LEAST_SNR: f32 = 0.01;

/// The share of a fall in a band's log ratio that is held back for a frame, which spares the ends of sounds.
const RELEASE: f32 = 0.4;
/// The weight of the last frame's speech in a bin's decision-directed ratio.
const MEMORY: f32 = 0.9;
/// The weights of the band's log ratio and of the bin's own. They sum to less than one, as both are estimates.
const BAND_WEIGHT: f32 = 0.27;
const BIN_WEIGHT: f32 = 0.58;
/// What is added to the log ratio in the lowest band and from 8 kHz up: doubt favours speech where it is strongest.
const LOW_BIAS: f32 = 0.1;
const HIGH_BIAS: f32 = -0.15;

/// The log odds that a bin holds speech are its band's log ratio times this, plus its power in units of the noise,
/// less the threshold. The power counts up to a limit, so that a bin alone never overrules the model.
const PRESENCE_SLOPE: f32 = 1.5;
const PRESENCE_THRESHOLD: f32 = 5.4;
const MOST_PRESENCE_RATIO: f32 = 5.0;

pub struct Suppressor {
    log_snrs: AllBands,
    last_speech: Spectrum,
}

impl Suppressor {
    pub fn new() -> Self {
        Self { log_snrs: [0.0; ALL_BANDS], last_speech: [0.0; BINS] }
    }

    /// Sets the gain for the bins of `power`.
    pub fn refine(&mut self, snrs: &AllBands, power: &[f32], noise: &Spectrum, gain: &mut Spectrum) {
        let mut from_band = [0.0; BINS];
        let from_bands = vectorised!({
            let mut from_bands = [0.0; ALL_BANDS];
            for (band, held) in self.log_snrs.iter_mut().enumerate() {
                let (log_snr, height) = (ln(snrs[band]), band.min(BANDS) as f32 / BANDS as f32);
                *held = log_snr + RELEASE * (*held - log_snr).max(0.0);
                from_bands[band] = BAND_WEIGHT * *held + LOW_BIAS + height * (HIGH_BIAS - LOW_BIAS);
            }
            from_bands
        });
        TRIANGLES.spread(&from_bands, &mut from_band);
        vectorised!(for bin in 0..power.len().min(BINS) {
            let noise = noise[bin] + TINY_POWER;
            let speech = MEMORY * self.last_speech[bin] + (1.0 - MEMORY) * (power[bin] - noise).max(0.0);
            let wiener = 1.0 / (1.0 + exp(-from_band[bin] - BIN_WEIGHT * ln(speech / noise + LEAST_SNR)));
            self.last_speech[bin] = wiener * wiener * power[bin] + TINY_POWER;
            // The ratio's weights flatten the filter, and this exponent of 1.5 takes pauses down again.
            gain[bin] = wiener * wiener.sqrt();
        });
    }
}

/// The speech-to-noise ratio in every band that a Wiener filter on the modelled ones implies.
pub fn snrs(filter: &[f32; BANDS], powers: &AllBands, noise: &AllBands) -> AllBands {
    let mut snrs = [0.0; ALL_BANDS];
    for (snr, filter) in snrs.iter_mut().zip(filter) {
        *snr = filter.max(LEAST_SHARE) / (1.0 - filter).max(LEAST_SHARE);
    }
    let most = MOST_OVER_TOP_BAND * snrs[BANDS - 1];
    for band in BANDS..ALL_BANDS {
        snrs[band] = (powers[band] / noise[band] - 1.0).max(LEAST_SNR).min(most);
    }
    snrs
}

/// Writes the probability of speech in each bin of `power`. Unlike the gain it has no memory, so the tracker
/// never learns from the onset of a word.
pub fn speech_presence(snrs: &AllBands, power: &[f32], noise: &Spectrum, presence: &mut Spectrum) {
    TRIANGLES.spread(&snrs.map(|snr| PRESENCE_SLOPE * ln(snr) - PRESENCE_THRESHOLD), presence);
    vectorised!(for ((presence, power), noise) in presence.iter_mut().zip(power).zip(noise) {
        let log_odds = *presence + (power / (noise + TINY_POWER)).min(MOST_PRESENCE_RATIO);
        *presence = 1.0 / (1.0 + exp(-log_odds));
    });
    presence[power.len()..].fill(0.0);
}
