//! Log-MMSE (2.4) with decision-directed SNR against the steady noise, and a Wiener filter against events.

use std::array;

use super::inference::Inference;
use crate::dsp::{
    BANDS, BINS, Bands, SPEECH, SPEECH_BINS, Spectrum, TINY_POWER, decay, larger, ramp, smaller, sum, vectorised,
};
use crate::enhance::Enhanced;

/// The weight of the last frame in the decision-directed SNR, where noise dominates and where speech does.
const DECISION_WEIGHTS: (f32, f32) = (0.98, 0.9);
/// The weights of the codebook's own estimate, and of a second look at this frame, which undoes the rule's lag.
const CODEBOOK_WEIGHT: f32 = 0.1;
const SECOND_STEP_WEIGHT: f32 = 0.5;
const LEAST_PRIOR_SNR: f32 = 0.003;
/// Log-MMSE never quite closes. This much is taken off its gain, so that Reduction sets the room tone.
const PEDESTAL: f32 = 0.012;
const MOST_SNR: f32 = 1e12;

/// Between these ratios of talker to ambience, a recording goes from noisy to clean.
const CLEAN_SNRS_DB: (f32, f32) = (23.5, 35.0);
/// The noise is overstated by this factor in a noisy recording and in a clean one.
const OVERSTATEMENTS: (f32, f32) = (1.3, 0.8);
/// In a noisy recording, what a band with no speech loses besides.
const ABSENCE_CUT: f32 = 0.5;
/// In a clean one, noise stays where speech masks it: this far under the same band, or under the mean band.
const MASKED_IN_BAND: f32 = 0.01;
const MASKED_ACROSS_BANDS: f32 = 0.000_3;
const MASKING_DECAY: f32 = decay(0.23);

/// An event is no more than this share of a band that speech dominates, and is never scaled up by more than this.
const MOST_HIDDEN_EVENT: f32 = 0.5;
const MOST_EVENT_SCALE: f32 = 100.0;
/// Less likely events are left alone.
const LEAST_EVENT_CHANCE: f32 = 0.002;
/// The share of an unknown sound that is removed before it has a state.
const UNKNOWN_SHARE: f32 = 0.7;

/// The gain of (2.4), with its misprint mended, to within 1% and no more than one.
#[inline(always)]
pub fn log_mmse_gain(prior_snr: f32, snr: f32) -> f32 {
    squared_gain(prior_snr, snr).sqrt()
}

#[inline(always)]
fn squared_gain(prior_snr: f32, snr: f32) -> f32 {
    let wiener = prior_snr / (1.0 + prior_snr);
    let v = (snr * wiener).clamp(1e-12, 1e3);
    let exp_e1 = 1.0 + 0.5615 / (v * (1.0 + v * (0.8 + v * (0.22 + v * 0.27))));
    smaller(wiener * wiener * exp_e1, 1.0)
}

pub struct Suppressor {
    last_speech: Spectrum,
    /// Per band, the power in each bin that recent speech hides.
    masked: Bands,
}

impl Suppressor {
    pub const fn new() -> Self {
        Self { last_speech: [0.0; BINS], masked: [0.0; BANDS] }
    }

    /// `belief` says, from 0 to 1, how far an unknown sound is believed in.
    pub fn step(&mut self, frame: &Inference, belief: f32, output: &mut Enhanced) {
        let snr_db =
            10.0 * ((frame.noise.speech_level.mean + TINY_POWER) / sum(&frame.noise.floor.trusted.bands)).log10();
        let cleanness = ramp(snr_db, CLEAN_SNRS_DB.0, CLEAN_SNRS_DB.1);
        self.follow_masking(frame, cleanness);
        Self::remove_events(frame, UNKNOWN_SHARE * belief * frame.noises.unknown(), &mut output.gain);
        self.remove_steady(frame, cleanness, output);
    }

    fn follow_masking(&mut self, frame: &Inference, cleanness: f32) {
        let widths = &SPEECH.widths_bins;
        let speech: Bands = array::from_fn(|band| frame.posterior.dominance[band] * frame.bands[band] / widths[band]);
        let across = MASKED_ACROSS_BANDS * sum(&speech) / BANDS as f32;
        for (masked, speech) in self.masked.iter_mut().zip(speech) {
            *masked = larger(MASKING_DECAY * *masked, cleanness * (MASKED_IN_BAND * speech + across)) + TINY_POWER;
        }
    }

    /// The posterior says how much of each band is the event's, and the event's spectrum says in which bins.
    fn remove_events(frame: &Inference, unknown_share: f32, gain: &mut Spectrum) {
        let (posterior, known, widths) = (frame.posterior, frame.noises.known(), &SPEECH.widths_bins);
        if known + unknown_share < LEAST_EVENT_CHANCE {
            return gain.fill(1.0);
        }
        let expected = frame.noises.expected_event_bands();
        let scale = |band: usize| {
            let (claim, power) = (known * posterior.claim[band], frame.bands[band]);
            let event = claim * power + (1.0 - claim) * smaller(expected[band], MOST_HIDDEN_EVENT * power);
            smaller(event / (expected[band] + TINY_POWER), MOST_EVENT_SCALE)
        };
        let hide =
            |band: usize| posterior.claim[band] * posterior.speech_share[band] * frame.bands[band] / widths[band];
        let [mut scales, mut hidden] = [[0.0; BINS]; 2];
        SPEECH.spread(&array::from_fn(scale), &mut scales);
        SPEECH.spread(&array::from_fn(hide), &mut hidden);
        hidden[SPEECH_BINS.1..].fill(0.0);
        vectorised!(for bin in 0..BINS {
            let claimed = frame.claim[bin] * frame.power[bin];
            let speech = larger(frame.power[bin] - claimed, 0.0) + hidden[bin] + TINY_POWER;
            gain[bin] = speech / (speech + scales[bin] * frame.events[bin] + unknown_share * claimed);
        });
    }

    fn remove_steady(&mut self, frame: &Inference, cleanness: f32, output: &mut Enhanced) {
        let noise = &frame.noise.floor.trusted.bins;
        let understatement = (OVERSTATEMENTS.0 + cleanness * (OVERSTATEMENTS.1 - OVERSTATEMENTS.0)).recip();
        let absence_cut = ABSENCE_CUT * (1.0 - cleanness);
        let [mut shares, mut masked] = [[0.0; BINS]; 2];
        SPEECH.spread(
            &array::from_fn(|band| frame.posterior.speech_share[band] * frame.posterior.dominance[band]),
            &mut shares,
        );
        SPEECH.spread(&self.masked, &mut masked);
        vectorised!(for bin in 0..BINS {
            let (per_noise, dominance) = (understatement / noise[bin], frame.dominance[bin]);
            let snr = smaller(frame.power[bin] * per_noise, MOST_SNR);
            let weight = DECISION_WEIGHTS.0 + dominance * (DECISION_WEIGHTS.1 - DECISION_WEIGHTS.0);
            let decided =
                weight * smaller(self.last_speech[bin] * per_noise, MOST_SNR) + (1.0 - weight) * larger(snr - 1.0, 0.0);
            let prior_snr = decided + CODEBOOK_WEIGHT * (shares[bin] * snr - decided);
            let kept = squared_gain(larger(prior_snr, LEAST_PRIOR_SNR), snr);
            self.last_speech[bin] = kept * frame.power[bin] * output.gain[bin] + TINY_POWER;

            let prior_snr = prior_snr + SECOND_STEP_WEIGHT * (kept * snr - prior_snr);
            let gain = log_mmse_gain(larger(prior_snr, LEAST_PRIOR_SNR), snr) * (1.0 - absence_cut * (1.0 - dominance));
            let gain = larger(gain - PEDESTAL * (1.0 - gain), 0.0);
            output.gain[bin] *= smaller((gain * noise[bin] + masked[bin]) / (noise[bin] + masked[bin]), 1.0);
            // The codebook speaks for the band, and the estimated amplitude for a harmonic that stands out of it.
            output.report.speech[bin] = larger(dominance, output.gain[bin] * output.gain[bin]);
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gain_matches_tables_of_the_exponential_integral() {
        for (v, e1) in [(0.01, 4.037_93), (0.1, 1.822_92), (0.5, 0.559_77), (1.0, 0.219_38), (3.0, 0.013_05f32)] {
            let exact = 0.1 * (0.5 * e1).exp();
            assert!((log_mmse_gain(1.0 / 9.0, 10.0 * v) / exact - 1.0).abs() < 0.01, "v = {v}");
        }
    }
}
