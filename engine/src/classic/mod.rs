//! The `classic` engine: chapter 4 of Bai's thesis, with no neural network.
//!
//! Each frame is explained as a codeword of speech, at some gain, in front of a backdrop of noise. The posterior over
//! both says which bands are speech, and that steers the noise model, the suppressor and the search for new sounds.

mod backdrop;
pub mod codebook;
mod event;
pub mod features;
mod joint;
mod logistic;
mod novelty;
mod safety_net;
mod search;
pub mod suppressor;
mod talker;

use std::array;

use self::backdrop::Backdrops;
use self::codebook::CODEBOOK;
use self::features::{Bands, Features, spread};
use self::joint::{Joint, Posterior};
use self::novelty::Novelty;
use self::safety_net::SafetyNet;
use self::search::{Expectation, search};
use self::suppressor::Suppressor;
use self::talker::Talker;
use crate::math::{exp, ln, vectorised};
use crate::noise::NoiseModel;
use crate::settings::Settings;
use crate::spectrum::{BINS, Spectrum, TINY_POWER};
use crate::speech::{Opinion, SpeechModel};

pub struct Classic {
    /// `None` until the first frame, which sets the scale of all levels.
    talker: Option<Talker>,
    expected: Expectation,
    backdrops: Backdrops,
    joint: Joint,
    safety_net: SafetyNet,
    novelty: Novelty,
    suppressor: Suppressor,
    split: Split,
}

/// The posterior, spread from bands to bins.
struct Split {
    /// The chance that speech is what is heard.
    dominance: Spectrum,
    /// The chance that an event or a stranger is.
    claim: Spectrum,
    /// The expected power of the known events.
    events: Spectrum,
}

/// A frame, and all that has been inferred of it.
pub struct Explained<'a> {
    power: &'a Spectrum,
    bands: &'a Bands,
    features: &'a Features,
    posterior: &'a Posterior,
    split: &'a Split,
    backdrops: &'a Backdrops,
    talker: &'a Talker,
}

impl Classic {
    pub fn new() -> Self {
        // Whatever is built on first use is built now, off the audio thread.
        std::sync::LazyLock::force(&CODEBOOK);
        features::prepare();
        Self {
            talker: None,
            expected: Expectation::new(),
            backdrops: Backdrops::new(),
            joint: Joint::new(),
            safety_net: SafetyNet::new(),
            novelty: Novelty::new(),
            suppressor: Suppressor::new(),
            split: Split { dominance: [0.0; BINS], claim: [0.0; BINS], events: [0.0; BINS] },
        }
    }

    /// The steps of the overview in section 4.3.2.
    fn infer(&mut self, power: &Spectrum, features: &Features, bands: &Bands, noise: &NoiseModel) -> Posterior {
        let talker = self.talker.get_or_insert_with(|| Talker::new(&features.log_bands));
        let negligible = talker.negligible();
        let log_bands = vectorised!(array::from_fn(|band| ln(bands[band] + negligible[band])));
        self.backdrops.view_events(noise.room(), power, self.novelty.impulses.suddenness(features));
        self.backdrops.prepare(&log_bands, self.safety_net.bands(), &negligible, noise.room());

        let levels = talker.uncoloured(&log_bands);
        let shortlist = search(&levels, &self.backdrops.search_costs(), talker, &self.expected);
        let excess = array::from_fn(|band| (bands[band] - self.safety_net.bands()[band]).max(TINY_POWER));
        self.joint.prepare(&levels, &shortlist);
        self.joint.weigh_voicing(features.voicing, &excess, &shortlist);
        let posterior = self.joint.infer(&shortlist, self.backdrops.all());

        talker.follow(&shortlist, &posterior, features.voicing, &excess);
        self.expected = Expectation::after(&shortlist, &posterior);
        self.backdrops.conclude(&posterior.backdrops);
        posterior
    }
}

impl SpeechModel for Classic {
    fn observe(&mut self, power: &Spectrum, noise: &NoiseModel, controls: &Settings, opinion: &mut Opinion) {
        self.safety_net.consult(noise, controls);
        let features = Features::new(power, [self.safety_net.estimate(), &self.split.events]);
        let bands = vectorised!(features.log_bands.map(exp));
        let posterior = self.infer(power, &features, &bands, noise);
        spread(&posterior.dominance, &mut self.split.dominance);
        spread(&posterior.claim, &mut self.split.claim);
        self.backdrops.expected_events(noise.room(), &mut self.split.events);

        let Self { talker: Some(talker), split, backdrops, .. } = self else { return };
        let frame =
            Explained { power, bands: &bands, features: &features, posterior: &posterior, split, backdrops, talker };
        self.safety_net.follow(&frame, noise, controls);
        self.novelty.hear(&frame, &self.safety_net, noise, controls.novelty, opinion);
        self.suppressor.step(&frame, &self.safety_net, self.novelty.suspicion());
        vectorised!(for (share, gain) in opinion.speech.iter_mut().zip(self.suppressor.gain()) {
            *share = gain * gain;
        });
        self.safety_net.discount_untrusted(power, &mut opinion.speech);
        if self.safety_net.is_young() {
            opinion.confidence.fill(0.0);
        }
    }

    fn suppress(&mut self, _: &Spectrum, _: &NoiseModel, gain: &mut Spectrum) {
        *gain = *self.suppressor.gain();
    }

    fn reset(&mut self) {
        *self = Self::new();
    }
}
