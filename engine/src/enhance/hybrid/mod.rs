//! The `hybrid` engine: a small causal network is both the speech model and the suppressor.

mod features;

use fearless_simd::Level;

use self::features::Features;
use super::{Enhanced, Enhancer};
use crate::dsp::{Spectrum, vectorised};
use crate::nn::network::Network;
use crate::room::Room;
use crate::tracker::NoiseEstimate;

/// The network was trained to stand on a room tone, and does not bother to push noise far under this gain.
const TRAINED_FLOOR: f32 = 0.09;

pub struct Hybrid {
    features: Features,
    network: Network,
}

impl Hybrid {
    pub fn new(simd: Level) -> Self {
        Self { features: Features::new(), network: Network::new(simd) }
    }

    fn infer(&mut self, power: &Spectrum, gain: &mut Spectrum) {
        features::spread(&self.network.run(&self.features.extract(power)).map(|gain| gain.min(1.0)), gain);
    }
}

impl Enhancer for Hybrid {
    /// The network is trained towards the Wiener gain, which is also the probability that speech is the louder.
    fn enhance(&mut self, power: &Spectrum, noise: &NoiseEstimate, _: &Room, output: &mut Enhanced) {
        self.infer(power, &mut output.report.speech);
        let noises = noise.ambience.spectrum().iter().zip(&noise.events);
        let gains = output.gain.iter_mut().zip(&output.report.speech);
        vectorised!(for ((gain, wiener), (ambience, events)) in gains.zip(noises) {
            // In training the floor adds to the gain in power, and the mix adds it in amplitude. This makes up for
            // that, and takes what is well under the floor to nothing, so that Reduction alone sets the room tone.
            let floor = TRAINED_FLOOR * (ambience / (ambience + events)).sqrt();
            let with_floor = (wiener * wiener * (1.0 - floor * floor) + floor * floor).sqrt();
            *gain = ((with_floor - floor) / (1.0 - floor)).clamp(0.0, 1.0);
        });
    }

    fn reset(&mut self) {
        self.features = Features::new();
        self.network.reset();
    }
}

#[cfg(test)]
mod tests {
    use safetensors::SafeTensors;

    use super::*;

    /// What 16-bit products may move a gain by.
    const ROUNDING: f32 = 1e-3;

    /// The frames of `power` or `gain` as the Python network had them.
    fn stored(name: &str) -> Vec<Spectrum> {
        let tensors = SafeTensors::deserialize(include_bytes!("../../../tests/data/network.safetensors")).unwrap();
        crate::nn::tensors::floats(&tensors, name).as_chunks().0.to_vec()
    }

    fn gains(simd: Level) -> Vec<Spectrum> {
        let mut hybrid = Hybrid::new(simd);
        let step = |power: &Spectrum| {
            let mut gain = *power;
            hybrid.infer(power, &mut gain);
            gain
        };
        stored("power").iter().map(step).collect()
    }

    fn worst_difference(left: &[Spectrum], right: &[Spectrum]) -> f32 {
        assert!(!left.is_empty() && left.len() == right.len());
        left.as_flattened().iter().zip(right.as_flattened()).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap()
    }

    #[test]
    fn gains_match_the_python_network() {
        let error = worst_difference(&gains(Level::new()), &stored("gain"));
        assert!(error < ROUNDING, "{error}");
    }

    #[test]
    fn every_simd_level_agrees_with_scalar_code() {
        let best = Level::new();
        let mut levels = vec![best];
        #[cfg(target_arch = "x86_64")]
        levels.extend(
            [best.as_sse2().map(Level::Sse2), best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)]
                .into_iter()
                .flatten(),
        );
        let scalar = gains(Level::fallback());
        for level in levels {
            let error = worst_difference(&gains(level), &scalar);
            assert!(error < ROUNDING, "{level:?}: {error}");
        }
    }
}
