//! What one frame says about the noise, and how likely that is under a proposed noise.

use super::report::{NoiseEstimate, SpeechReport};
use crate::dsp::{BANDS, BINS, Bands, CHANCE_VARIANCE, MEL, Spectrum, TINY_POWER, exp, ln, ramp, sum, vectorised};
use crate::room::Profile;

/// Power ratios at which an event may sound, 6 dB apart.
pub const EVENT_LEVELS: [f32; 4] = [1.0 / 16.0, 1.0 / 4.0, 1.0, 4.0];
/// An event with less than this [`Evidence::presence`] is not sounding.
pub const ABSENT: f32 = 0.003;

/// Bands this far under the speech level, -37 dB, are no evidence.
const NEGLIGIBLE: f32 = 2e-4;
/// The noise's share of a band at which trust starts, and is full.
const TRUSTED_SHARES: (f32, f32) = (0.6, 0.9);
/// A bin that is this likely to be speech is masked out of the updates: η of section 4.3.3.
const MASKING_SHARE: f32 = 0.5;
/// Up to this many times its mean, a band may be the ambience alone.
const AMBIENCE_MARGIN: f32 = 2.0;
/// Degrees of freedom of the Student t density of a band's log power.
const TAIL_DEGREES: f32 = 20.0;
/// The share of a frame's log likelihood that counts, since bands and frames overlap.
const INDEPENDENT_SHARE: f32 = 0.3;

/// One frame, split into speech and noise.
#[derive(Clone)]
pub struct Evidence {
    /// Per bin, the power that is not speech.
    pub noise: Spectrum,
    /// Per bin, 1 where that is surely noise.
    pub mask: Spectrum,
    pub log_noise: Bands,
    /// The noise is no louder than this.
    pub log_ceiling: Bands,
    /// 1 where noise dominates the band, and 0 where speech does.
    pub clear: Bands,
    /// The same, but 0 also where the noise is too faint to matter.
    pub trust: Bands,
}

/// A noise that a frame might hold: the ambience, alone or under events at some levels.
#[derive(Clone, Copy, Default)]
pub struct Proposal {
    /// Mean power per band.
    pub power: Bands,
    /// The mean and variance of its natural logarithm.
    pub log_mean: Bands,
    pub variance: Bands,
    /// The last event's share of `power`.
    pub event_share: Bands,
}

impl Evidence {
    pub const fn new() -> Self {
        let (bins, bands) = ([0.0; BINS], [0.0; BANDS]);
        Self { noise: bins, mask: bins, log_noise: bands, log_ceiling: bands, clear: bands, trust: bands }
    }

    /// Bands that reach past Nyquist say nothing.
    pub(super) fn weigh(&mut self, power: &Spectrum, report: &SpeechReport, known: &NoiseEstimate) {
        let (speech_level, live_bands) = (known.speech_level.mean, known.live_bands);
        let bins = self.noise.iter_mut().zip(&mut self.mask).zip(power.iter().zip(&report.speech));
        vectorised!(for ((noise, mask), (power, speech)) in bins {
            *noise = (1.0 - speech) * (power + TINY_POWER);
            *mask = (1.0 - speech / MASKING_SHARE).max(0.0);
        });
        let (noise, total) = (MEL.pool(&self.noise), MEL.pool(power));
        vectorised!(for band in 0..BANDS {
            let (noise, ceiling) = (noise[band] + TINY_POWER, total[band] + NEGLIGIBLE * speech_level + TINY_POWER);
            let share = noise / (total[band] + TINY_POWER);
            self.clear[band] = report.confidence[band] * ramp(share, TRUSTED_SHARES.0, TRUSTED_SHARES.1);
            self.trust[band] = report.confidence[band] * ramp(noise / ceiling, TRUSTED_SHARES.0, TRUSTED_SHARES.1);
            self.log_noise[band] = ln(noise);
            self.log_ceiling[band] = ln(ceiling);
        });
        self.clear[live_bands..].fill(0.0);
        self.trust[live_bands..].fill(0.0);
        self.log_ceiling[live_bands..].fill(f32::MAX);
    }

    /// How much of an event's mean power is there over the other noise, counting only the bands that are its own.
    pub fn presence(&self, others: &Bands, event: &Profile) -> f32 {
        vectorised!({
            let mut matched = [0.0; BANDS];
            for (band, matched) in matched.iter_mut().enumerate() {
                let excess = exp(self.log_noise[band]) - AMBIENCE_MARGIN * others[band];
                *matched = excess.max(0.0).min(EVENT_LEVELS[EVENT_LEVELS.len() - 1] * event.power[band]);
            }
            sum(&matched) / sum(&event.power)
        })
    }

    /// A trusted band scores how near its noise is to the proposal. One under speech only scores that the proposal
    /// is not louder than the whole band.
    pub fn log_likelihood(&self, noise: &Proposal) -> f32 {
        vectorised!({
            let mut costs = [0.0; BANDS];
            for (band, cost) in costs.iter_mut().enumerate() {
                let (mean, variance, trust) = (noise.log_mean[band], noise.variance[band], self.trust[band]);
                let scale = 1.0 / (TAIL_DEGREES * variance);
                let tail = |error: f32| (TAIL_DEGREES + 1.0) * ln(1.0 + error * error * scale);
                let overshoot = (mean - self.log_ceiling[band]).max(0.0);
                *cost = trust * (tail(self.log_noise[band] - mean) + ln(variance)) + (1.0 - trust) * tail(overshoot);
            }
            -INDEPENDENT_SHARE / 2.0 * sum(&costs)
        })
    }
}

impl Proposal {
    /// An ambience alone.
    pub fn ambience(ambience: &Profile) -> Self {
        Self { power: ambience.power, variance: ambience.variance, ..Self::default() }.with(ambience, 0.0)
    }

    /// With an event on top, at `level` times its mean power.
    pub fn with(&self, event: &Profile, level: f32) -> Self {
        let chance: &Bands = &CHANCE_VARIANCE;
        vectorised!({
            let mut proposal = *self;
            for (band, chance) in chance.iter().enumerate() {
                let excess = level * event.power[band];
                let power = self.power[band] + excess;
                let share = excess / power;
                proposal.power[band] = power;
                proposal.log_mean[band] = ln(power) - chance / 2.0;
                proposal.variance[band] = (1.0 - share) * self.variance[band] + share * event.variance[band];
                proposal.event_share[band] = share;
            }
            proposal
        })
    }

    /// With an event at each of [`EVENT_LEVELS`].
    pub fn with_levels(&self, event: &Profile) -> [Self; EVENT_LEVELS.len()] {
        EVENT_LEVELS.map(|level| self.with(event, level))
    }
}
