//! The `trended` engine: Sameti and Deng's HMM, whose state means are polynomials of the time spent in the state.
//!
//! Equation numbers are those of "Nonstationary-State Hidden Markov Model Representation of Speech Signals for
//! Speech Enhancement". [`TrendedHmm`], [`NoisyFrame`] and [`Trellis`] take any number of magnitudes and noise
//! states, so training and the paper's experiments run the very code that ships.

mod bands;
mod floor;
mod gaussian;
mod model;
mod noises;
mod noisy;
pub mod shipped;
mod stranger;
mod suppressor;
mod talker;
mod trellis;

use self::bands::BANDS;
pub use self::gaussian::Gaussian;
pub use self::model::{Component, Draw, MAX_ORDER, Shape, TrendedHmm};
use self::noises::{Candidates, EVENT, NOISES, Noises};
pub use self::noisy::{Addition, NoisyFrame, Scoring, Stay};
use self::shipped::{MODEL, PRUNING, SCORING};
use self::stranger::Stranger;
use self::suppressor::Suppressor;
use self::talker::Talker;
pub use self::trellis::{Hypothesis, Mass, Pruning, Trellis};
use crate::math::{dot, sum};
use crate::noise::NoiseModel;
use crate::settings::Settings;
use crate::spectrum::{BINS, Spectrum, TINY_POWER};
use crate::speech::{Opinion, SpeechModel};

/// Powers this far under the talker's, -70 dB, all look alike to the recursion.
const NEGLIGIBLE: f32 = 1e-7;

pub(crate) struct Trended {
    trellis: Trellis<f32, NOISES>,
    talker: Talker,
    noises: Noises,
    stranger: Stranger,
    suppressor: Suppressor,
}

impl Trended {
    pub fn new() -> Self {
        Self {
            trellis: Trellis::new(&MODEL, PRUNING),
            talker: Talker::default(),
            noises: Noises::new(),
            stranger: Stranger::new(),
            suppressor: Suppressor::new(),
        }
    }

    /// One step of the recursion. Returns the weighted filter (26).
    fn recurse(&mut self, power: &Spectrum, powers: &[f32; BANDS], candidates: &Candidates) -> [f32; BANDS] {
        self.talker.hear(powers);
        let level = self.talker.level;
        let least_power = NEGLIGIBLE * level * level;
        let magnitudes = &powers.map(|power| (power + least_power).sqrt());
        let noises = candidates.gaussians(least_power);
        let frame = NoisyFrame { model: &MODEL, scoring: SCORING, magnitudes, noises: &noises, level };

        let scored = NoisyFrame { noises: &noises.map(|noise| self.talker.hide_absent_bands(noise)), ..frame };
        let log_likelihood = self.trellis.step(&scored, &candidates.transitions());
        self.stranger.hear(&scored, log_likelihood, self.trellis.noise_posterior()[EVENT], power);
        self.trellis.weighted_filter(&frame)
    }
}

impl SpeechModel for Trended {
    fn observe(&mut self, power: &Spectrum, model: &NoiseModel, _: &Settings, opinion: &mut Opinion) {
        let powers = bands::pool(power).map(|power| power + TINY_POWER);
        let (modelled, candidates) = (bands::modelled(&powers), self.noises.candidates(power, &powers, model));
        let filter = self.recurse(power, modelled, &candidates);
        let (posterior, mut noise) = (self.trellis.noise_posterior(), [0.0; BINS]);
        let snrs = suppressor::snrs(&filter, &powers, &candidates.expect(&posterior, model.ambience(), &mut noise));

        let speech_power = dot(&filter, modelled);
        let speech_share = (speech_power / sum(&powers)).min(1.0);
        self.talker.follow(self.trellis.hypotheses(), speech_power, speech_share);
        self.noises.follow(&powers, &candidates, &snrs, &posterior);

        let power = &power[..model.live_bins()];
        self.suppressor.refine(&snrs, power, &noise);
        suppressor::speech_presence(&snrs, power, &noise, &mut opinion.speech);
        if candidates.awake < 1.0 {
            // The ambience starts from all that is heard: too loud, it is capped by the floor; too quiet, it sticks.
            opinion.speech.iter_mut().for_each(|speech| *speech *= candidates.awake);
        }
        let clarity = (1.0 - speech_share).max(posterior[EVENT]).min(1.0);
        opinion.confidence.fill(clarity * candidates.ambience_validity(sum(&powers)));
        opinion.nominee = self.stranger.nominee(model.ambience());
    }

    fn suppress(&mut self, _: &Spectrum, _: &NoiseModel, gain: &mut Spectrum) {
        *gain = self.suppressor.gain;
    }

    fn reset(&mut self) {
        self.trellis.reset();
        (self.talker, self.noises) = (Talker::default(), Noises::new());
        (self.stranger, self.suppressor) = (Stranger::new(), Suppressor::new());
    }
}
