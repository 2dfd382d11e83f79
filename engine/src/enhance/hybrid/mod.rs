//! The `hybrid` engine: a small causal network is both the speech model and the suppressor.

use fearless_simd::Level;

use super::enhancer::{Enhanced, Enhancer};
use crate::dsp::{Spectrum, frames, vectorised};
use crate::nn::features::spread;
use crate::nn::network::{Findings, Network};
use crate::room::Room;
use crate::tracker::NoiseEstimate;

/// The network was trained to stand on a room tone, and does not bother to push noise far under this gain.
const TRAINED_FLOOR: f32 = 0.12;
/// With no past to judge by, it is unsure of a word that is under way. For this long, a gain over the second
/// figure is raised.
const UNSURE_FRAMES: f32 = frames(0.08);
const DOUBTFUL_GAIN: f32 = 0.3;

pub struct Hybrid {
    network: Network,
    age_frames: f32,
}

impl Hybrid {
    pub fn new(simd: Level) -> Self {
        Self { network: Network::new(simd), age_frames: 0.0 }
    }
}

impl Enhancer for Hybrid {
    /// The network is trained towards the Wiener gain, which is also the probability that speech is the louder.
    fn enhance(&mut self, power: &Spectrum, noise: &NoiseEstimate, _: &Room, output: &mut Enhanced) {
        spread(&self.network.run(power).gain, &mut output.report.speech);
        let noises = noise.ambience.spectrum().iter().zip(&noise.events);
        let gains = output.gain.iter_mut().zip(&output.report.speech);
        vectorised!(for ((gain, wiener), (ambience, events)) in gains.zip(noises) {
            // In training the floor adds to the gain in power, and the mix adds it in amplitude. This makes up for
            // that, and takes what is well under the floor to nothing, so that Reduction alone sets the room tone.
            let floor = TRAINED_FLOOR * (ambience / (ambience + events)).sqrt();
            let with_floor = (wiener * wiener * (1.0 - floor * floor) + floor * floor).sqrt();
            *gain = ((with_floor - floor) / (1.0 - floor)).clamp(0.0, 1.0);
        });
        if self.age_frames < UNSURE_FRAMES {
            self.age_frames += 1.0;
            output.gain.iter_mut().for_each(|gain| *gain = gain.max(2.0 * *gain - DOUBTFUL_GAIN).min(1.0));
        }
    }

    fn findings(&self) -> Option<&Findings> {
        Some(&self.network.findings)
    }

    fn reset(&mut self) {
        self.network.reset();
        self.age_frames = 0.0;
    }
}
