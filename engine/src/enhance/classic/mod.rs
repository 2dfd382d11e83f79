//! The `classic` engine: chapter 4 of Bai's thesis, with no neural network.
//!
//! Each frame is explained as a codeword of speech, at some gain, in front of one hypothesis of the noise. The tracker
//! scores states only in bands that are known to be noise. Here that is not known beforehand, so the thesis's joint
//! recursion over speech and noise (4.9 to 4.13) is run on the room's states, and says which bands are speech.

pub mod codebook;
mod cues;
mod event;
pub mod features;
mod inference;
mod joint;
mod logistic;
mod noises;
mod search;
mod shortlist;
pub mod suppressor;
mod talker;

use std::array::from_fn;

use self::cues::Cues;
use self::inference::Inference;
use self::joint::{Joint, Posterior};
use self::noises::{MOST_NOISES, NoiseHypotheses};
use self::search::{Expectation, search};
use self::shortlist::CANDIDATES;
use self::suppressor::Suppressor;
use self::talker::Talker;
use super::enhancer::{Enhanced, Enhancer};
use crate::dsp::{BINS, Bands, SPEECH, Spectrum, TINY_POWER, ln, vectorised};
#[cfg(feature = "lab")]
use crate::experiment::{EXPERIMENT, Stage};
use crate::room::Room;
use crate::tracker::NoiseEstimate;

pub struct Classic {
    /// `None` until the first frame, which sets the scale of all levels.
    talker: Option<Talker>,
    expected: Expectation,
    noises: NoiseHypotheses,
    joint: Joint,
    cues: Cues,
    suppressor: Suppressor,
}

impl Classic {
    pub fn new() -> Self {
        // Or the audio thread would read it, which allocates.
        std::sync::LazyLock::force(&codebook::CODEBOOK);
        let (expected, noises, joint) = (Expectation::new(), NoiseHypotheses::new(), Joint::new());
        Self { talker: None, expected, noises, joint, cues: Cues::new(), suppressor: Suppressor::new() }
    }

    /// The steps of the overview in section 4.3.2.
    fn infer(&mut self, power: &Spectrum, bands: &Bands, noise: &NoiseEstimate, room: &Room) -> Posterior {
        let talker = self.talker.get_or_insert_with(|| Talker::new(&bands.map(ln)));
        let (negligible, floor) = (talker.negligible(), &noise.floor.trusted.bands);
        let log_bands = vectorised!(from_fn(|band| ln(bands[band] + negligible[band])));
        self.noises.view_events(room, power, self.cues.impulses.suddenness(bands, noise.voicing));
        self.noises.prepare(&log_bands, floor, &negligible, room);

        let levels = talker.uncoloured(&log_bands);
        let shortlist = search(&levels, &self.noises.search_costs(), talker, &self.expected);
        let excess = from_fn(|band| (bands[band] - floor[band]).max(TINY_POWER));
        self.joint.prepare(&levels, &shortlist);
        self.joint.weigh_voicing(noise.voicing, &excess, &shortlist);
        let pairs = &mut [[0.0; CANDIDATES]; MOST_NOISES][..self.noises.all().len()];
        vectorised!(self.joint.weigh_pairs(&shortlist, self.noises.all(), pairs));
        #[cfg(feature = "lab")]
        let forced_level = EXPERIMENT.get().and_then(|run| {
            let (noises, mut level) =
                (self.noises.all().iter().map(|it| (it.slot(), it.prior)).collect(), talker.level);
            let levels = (0..CANDIDATES).map(|index| Talker::implied_level(&shortlist, index)).collect();
            let (pairs, transitions) =
                (pairs.iter_mut().map(|row| &mut row[..]).collect(), room.transitions.probabilities(&room.live()));
            run(Stage::Joint { pairs, noises, levels, transitions, level: &mut level });
            (level != talker.level).then_some(level)
        });
        let posterior = vectorised!(self.joint.expectations(self.noises.all(), pairs));

        talker.follow(&shortlist, &posterior, noise.lately_voiced);
        #[cfg(feature = "lab")]
        forced_level.inspect(|&level| talker.level = level);
        self.expected = Expectation::after(&shortlist, &posterior);
        self.noises.conclude(&posterior.noises);
        posterior
    }
}

impl Enhancer for Classic {
    fn enhance(&mut self, power: &Spectrum, noise: &NoiseEstimate, room: &Room, output: &mut Enhanced) {
        let bands = &features::band_powers(power);
        let posterior = &self.infer(power, bands, noise, room);
        let [dominance, claim, events] = &mut [[0.0; BINS]; 3];
        SPEECH.spread(&posterior.dominance, dominance);
        SPEECH.spread(&posterior.claim, claim);
        self.noises.expected_events(room, events);

        let frame = Inference { power, bands, noise, noises: &self.noises, posterior, dominance, claim, events };
        let familiarity = self.talker.as_ref().map_or(0.0, Talker::familiarity);
        output.report.nominee = self.cues.hear(&frame, familiarity, room);
        self.suppressor.step(&frame, self.cues.belief_in_unknown(), output);
        noise.floor.discount_untrusted(power, &mut output.report.speech);
        output.report.confidence.fill(if noise.floor.is_young() { 0.0 } else { 1.0 });
    }

    fn reset(&mut self) {
        *self = Self::new();
    }
}
