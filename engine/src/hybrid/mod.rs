//! The `hybrid` engine: a small causal network is both the speech model and the suppressor.

mod crowd;
mod features;
mod layers;
mod linear;
mod network;
mod rumble;

use fearless_simd::Level;

use self::crowd::Crowd;
use self::features::Features;
use self::network::Network;
use self::rumble::Rumble;
use crate::math::vectorised;
use crate::noise::NoiseModel;
use crate::settings::Settings;
use crate::spectrum::{BINS, Spectrum};
use crate::speech::{Opinion, SpeechModel};

/// The network was trained to stand on a room tone, and does not bother to push noise far under this gain.
const TRAINED_FLOOR: f32 = 0.09;

pub struct Hybrid {
    features: Features,
    network: Network,
    rumble: Rumble,
    crowd: Crowd,
    gain: Spectrum,
}

impl Hybrid {
    pub fn new(simd: Level) -> Self {
        Self {
            features: Features::new(),
            network: Network::new(simd),
            rumble: Rumble::default(),
            crowd: Crowd::new(),
            gain: [0.0; BINS],
        }
    }

    fn infer(&mut self, power: &Spectrum) {
        let band_gains = self.network.run(&self.features.extract(power));
        features::spread(&band_gains.map(|gain| gain.min(1.0)), &mut self.gain);
    }
}

/// In training the floor adds to the gain in power, and the residual stage adds it in amplitude. This gain makes
/// up for that. It takes what is well under the floor to nothing, so Reduction alone sets the room tone.
#[inline(always)]
fn above_floor(gain: f32, floor: f32) -> f32 {
    let floor_power = floor * floor;
    let with_floor = (gain * gain * (1.0 - floor_power) + floor_power).sqrt();
    ((with_floor - floor) / (1.0 - floor)).clamp(0.0, 1.0)
}

impl SpeechModel for Hybrid {
    fn observe(&mut self, power: &Spectrum, noise: &NoiseModel, controls: &Settings, opinion: &mut Opinion) {
        self.infer(power);
        self.rumble.cut(power, noise.speech_level(), &mut self.gain);
        self.crowd.hush(power, noise.speech_level(), controls, &mut self.gain);
        opinion.speech = self.gain;
    }

    fn suppress(&mut self, _: &Spectrum, noise: &NoiseModel, gain: &mut Spectrum) {
        let noises = noise.ambience().iter().zip(noise.estimate());
        vectorised!(for ((gain, wanted), (ambience, noise)) in gain.iter_mut().zip(&self.gain).zip(noises) {
            // Under an event the residual stage puts back less.
            *gain = above_floor(*wanted, TRAINED_FLOOR * (ambience / noise).sqrt());
        });
    }

    fn skip(&mut self) {
        self.crowd = Crowd::new();
    }

    fn reset(&mut self) {
        self.features.reset();
        self.network.reset();
        self.rumble = Rumble::default();
        self.crowd = Crowd::new();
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
        let tensors = SafeTensors::deserialize(include_bytes!("../../tests/data/network.safetensors")).unwrap();
        layers::floats(&tensors, name).as_chunks().0.to_vec()
    }

    fn gains(simd: Level) -> Vec<Spectrum> {
        let mut hybrid = Hybrid::new(simd);
        let step = |power: &Spectrum| {
            hybrid.infer(power);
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
