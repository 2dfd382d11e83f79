//! The `trended` engine. For now, a Wiener filter on the noise model's estimate.

use crate::noise::NoiseModel;
use crate::spectrum::Spectrum;
use crate::speech::{Opinion, SpeechModel};

pub struct Trended;

impl Trended {
    pub fn new() -> Self {
        Self
    }
}

impl SpeechModel for Trended {
    fn observe(&mut self, _: &Spectrum, _: &NoiseModel, opinion: &mut Opinion) {
        opinion.speech.fill(0.0);
        opinion.confidence.fill(0.0);
    }

    fn suppress(&mut self, power: &Spectrum, noise: &NoiseModel, gain: &mut Spectrum) {
        for ((gain, power), noise) in gain.iter_mut().zip(power).zip(noise.estimate()) {
            *gain = 1.0 - noise / power.max(*noise);
        }
    }

    fn reset(&mut self) {}
}
