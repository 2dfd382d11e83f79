//! The `hybrid` engine: a small causal network is both the speech model and the suppressor.

mod features;
mod layers;
mod linear;
mod network;

use fearless_simd::Level;

use self::features::Features;
use self::network::Network;
use crate::noise::NoiseModel;
use crate::spectrum::{BINS, Spectrum};
use crate::speech::{Opinion, SpeechModel};

pub struct Hybrid {
    features: Features,
    network: Network,
    gain: Spectrum,
}

impl Hybrid {
    pub fn new(simd: Level) -> Self {
        Self { features: Features::new(), network: Network::new(simd), gain: [0.0; BINS] }
    }
}

impl SpeechModel for Hybrid {
    fn observe(&mut self, power: &Spectrum, _: &NoiseModel, opinion: &mut Opinion) {
        let band_gains = self.network.run(&self.features.extract(power));
        features::spread(&band_gains, &mut self.gain);
        for (speech, gain) in opinion.speech.iter_mut().zip(&self.gain) {
            *speech = gain.min(1.0);
        }
    }

    fn suppress(&mut self, _: &Spectrum, _: &NoiseModel, gain: &mut Spectrum) {
        *gain = self.gain;
    }

    fn reset(&mut self) {
        self.features.reset();
        self.network.reset();
    }
}

#[cfg(test)]
mod tests {
    use safetensors::SafeTensors;

    use super::*;
    use crate::spectrum::BIN_HZ;

    /// The frames of `power` or `gain` as the Python network had them.
    fn stored(name: &str) -> Vec<Spectrum> {
        let tensors = SafeTensors::deserialize(include_bytes!("../../tests/data/network.safetensors")).unwrap();
        layers::floats(&tensors, name).as_chunks().0.to_vec()
    }

    fn gains(simd: Level) -> Vec<Spectrum> {
        let (mut hybrid, noise) = (Hybrid::new(simd), NoiseModel::new(BIN_HZ, BINS));
        let step = |power: &Spectrum| {
            hybrid.observe(power, &noise, &mut Opinion::new());
            hybrid.gain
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
        assert!(error < 1e-3, "{error}");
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
            assert!(error < 1e-3, "{level:?}: {error}");
        }
    }
}
