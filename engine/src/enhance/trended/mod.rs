//! The `trended` engine: Sameti and Deng's HMM, whose state means are polynomials of the time spent in the state.
//!
//! Equation numbers are those of "Nonstationary-State Hidden Markov Model Representation of Speech Signals for
//! Speech Enhancement". Its recursion (31) runs over speech states, their durations and the noise at once, so it is
//! not the tracker's. It takes any number of magnitudes and noise states, so training and the paper's experiments run
//! the very code that ships.

pub mod bands;
pub mod gaussian;
pub mod model;
mod noises;
pub mod noisy;
pub mod shipped;
mod suppressor;
mod talker;
pub mod trellis;
mod unknown;

use self::bands::{BANDS, TRIANGLES};
use self::noises::{Dips, EVENT, NOISES, Noises};
use self::noisy::NoisyFrame;
use self::shipped::{MODEL, PRUNING, SCORING};
use self::suppressor::Suppressor;
use self::talker::Talker;
use self::trellis::Trellis;
use self::unknown::UnknownSound;
use super::enhancer::{Enhanced, Enhancer};
use crate::dsp::{BINS, Spectrum, TINY_POWER, dot, sum};
use crate::room::Room;
use crate::tracker::NoiseEstimate;

/// Powers this far under the talker's, -70 dB, all look alike to the recursion.
const NEGLIGIBLE: f32 = 1e-7;

pub struct Trended {
    trellis: Trellis<f32, NOISES>,
    talker: Talker,
    dips: Dips,
    unknown: UnknownSound,
    suppressor: Suppressor,
}

impl Trended {
    pub fn new() -> Self {
        // Or the audio thread would build the bands, which allocates.
        std::sync::LazyLock::force(&bands::CHANCE_VARIANCE);
        let trellis = Trellis::new(&MODEL, PRUNING);
        Self {
            dips: Dips::NONE,
            trellis,
            talker: Talker::default(),
            unknown: UnknownSound::NONE,
            suppressor: Suppressor::new(),
        }
    }

    /// One step of the recursion. Returns the weighted filter (26).
    fn recurse(&mut self, power: &Spectrum, powers: &[f32; BANDS], candidates: &Noises) -> [f32; BANDS] {
        self.talker.hear(powers);
        let level = self.talker.level;
        let least_power = NEGLIGIBLE * level * level;
        let magnitudes = &powers.map(|power| (power + least_power).sqrt());
        let noises = candidates.gaussians(least_power);
        let frame = NoisyFrame { model: &MODEL, scoring: SCORING, magnitudes, noises: &noises, level };

        let scored = NoisyFrame { noises: &noises.map(|noise| self.talker.hide_absent_bands(noise)), ..frame };
        let log_likelihood = self.trellis.step(&scored, &candidates.transitions());
        self.unknown.hear(&scored, log_likelihood, self.trellis.noise_posterior()[EVENT], power);
        self.trellis.weighted_filter(&frame)
    }
}

impl Enhancer for Trended {
    fn enhance(&mut self, power: &Spectrum, noise: &NoiseEstimate, room: &Room, output: &mut Enhanced) {
        let live = &power[..noise.live_bins];
        let powers = TRIANGLES.pool(power).map(|power| power + TINY_POWER);
        let (modelled, candidates) =
            (bands::modelled(&powers), Noises::new(live, &powers, noise, room, &mut self.dips));
        let filter = self.recurse(power, modelled, &candidates);
        let (posterior, mut expected) = (self.trellis.noise_posterior(), [0.0; BINS]);
        let snrs = suppressor::snrs(&filter, &powers, &candidates.expect(&posterior, &mut expected));

        let speech_power = dot(&filter, modelled);
        let speech_share = (speech_power / sum(&powers)).min(1.0);
        self.talker.follow(self.trellis.hypotheses(), speech_power, speech_share);

        let report = &mut output.report;
        self.suppressor.refine(&snrs, live, &expected, &mut output.gain);
        suppressor::speech_presence(&snrs, live, &expected, &mut report.speech);
        noise.floor.discount_untrusted(power, &mut report.speech);
        let clarity = (1.0 - speech_share).max(posterior[EVENT]).min(1.0);
        report.confidence.fill(if noise.floor.is_young() { 0.0 } else { clarity });
        report.nominee = self.unknown.nominee(noise.ambience.spectrum());
    }

    fn reset(&mut self) {
        self.trellis.reset();
        self.dips = Dips::NONE;
        (self.talker, self.unknown, self.suppressor) = (Talker::default(), UnknownSound::NONE, Suppressor::new());
    }
}
