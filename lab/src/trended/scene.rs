//! The paper's test conditions (4.1): its frames, its two noises, its noise HMM and its measure.

use std::f32::consts::TAU;

use hushmark_engine::lab::trended::{Draw, Gaussian, MAX_ORDER, NoisyFrame, Pruning, Scoring, Topology, TrendedHmm};

use super::corpus::{RATE_HZ, samples_in};
use super::training::{Recipe, Training, Utterance};
use crate::measures::mean;
use crate::stft::Stft;

pub const FRAME_SAMPLES: usize = 256;
pub const BINS: usize = FRAME_SAMPLES / 2 + 1;
/// The paper gives neither. 128 ms spans most phones.
const TREND_FRAMES: usize = 16;
const ITERATIONS: usize = 8;
pub const PRUNING: Pruning = Pruning { beam: 1e-6, survivors: 16 };
/// 40 dB under the mean bin of speech at unit level.
const LEAST_VARIANCE: f32 = 1e-4 / BINS as f32;

const ROTOR_HZ: f32 = 10.0;
const ROTOR_DEPTH: f32 = 0.8;
const NOISE_LESSON_S: f32 = 10.0;

#[derive(Clone, Copy)]
pub enum Noise {
    White,
    Helicopter,
}

impl Noise {
    /// Seeded noise with a mean square of one.
    pub fn samples(self, count: usize, seed: u64) -> Vec<f32> {
        let mut random = fastrand::Rng::with_seed(seed);
        let depth = match self {
            Self::White => 0.0,
            Self::Helicopter => ROTOR_DEPTH,
        };
        let envelope = |n: usize| 1.0 + depth * (TAU * ROTOR_HZ * n as f32 / RATE_HZ as f32).sin();
        let samples: Vec<f32> = (0..count).map(|n| envelope(n) * normal(&mut random)).collect();
        let level = mean_square(&samples).sqrt();
        samples.iter().map(|sample| sample / level).collect()
    }
}

/// A standard normal deviate, by Box and Muller's method.
pub fn normal(random: &mut fastrand::Rng) -> f32 {
    (-2.0 * (1.0 - random.f32()).ln()).sqrt() * (TAU * random.f32()).cos()
}

fn mean_square(samples: &[f32]) -> f32 {
    mean(samples.iter().map(|sample| sample * sample))
}

/// Speech in noise.
pub struct Mixture<'a> {
    pub clean: &'a [f32],
    pub noisy: Vec<f32>,
    /// The noise's root mean square.
    pub noise_level: f32,
}

impl<'a> Mixture<'a> {
    pub fn new(clean: &'a [f32], noise: Noise, snr_db: f32, seed: u64) -> Self {
        let noise_level = (mean_square(clean) * 10f32.powf(-snr_db / 10.0)).sqrt();
        let noisy = clean.iter().zip(noise.samples(clean.len(), seed)).map(|(y, v)| y + noise_level * v).collect();
        Self { clean, noisy, noise_level }
    }

    /// Equation (32), over the whole utterance.
    pub fn output_snr_db(&self, output: &[f32]) -> f32 {
        let error: Vec<f32> = self.clean.iter().zip(output).map(|(clean, output)| clean - output).collect();
        10.0 * (mean_square(self.clean) / mean_square(&error)).log10()
    }

    /// The output SNR that a filter for each of the paper's frames gives.
    pub fn filtered_snr_db(&self, filters: impl Iterator<Item = [f32; BINS]>) -> f32 {
        let gains: Vec<_> = filters.map(Vec::from).collect();
        self.output_snr_db(&Stft::new(FRAME_SAMPLES).filter(&self.noisy, &gains))
    }
}

/// DFT magnitudes at half overlap. The paper trains without overlap, but stays are counted in frames, so a model
/// must be trained at the hop that it runs at.
pub fn magnitudes(samples: &[f32]) -> Utterance<BINS> {
    Stft::new(FRAME_SAMPLES).powers(samples).map(|power| std::array::from_fn(|k| power[k].sqrt())).collect()
}

/// The speech models to compare, with their names: each order in turn, then one state with as many Gaussians.
pub fn compared_shapes(states: usize, components_per_state: usize) -> Vec<(String, Topology)> {
    let trended =
        |order| Topology { states, components_per_state, order, trend_frames: TREND_FRAMES, draw: Draw::PerStay };
    let mixture = ("One state".to_owned(), stationary(1, states * components_per_state));
    (0..=MAX_ORDER).map(|order| (format!("Order {order}"), trended(order))).chain([mixture]).collect()
}

/// An ordinary mixture HMM.
fn stationary(states: usize, components_per_state: usize) -> Topology {
    Topology { states, components_per_state, order: 0, trend_frames: 1, draw: Draw::PerFrame }
}

pub fn train(topology: Topology, corpus: &[Utterance<BINS>]) -> TrendedHmm<BINS> {
    let recipe = Recipe { topology, scoring: Scoring::PAPER, pruning: PRUNING, least_variance: [LEAST_VARIANCE; BINS] };
    Training::new(recipe, corpus).run(ITERATIONS)
}

/// A stationary HMM of noise, with each of its `N` pairs of state and component as a state of its own.
pub struct NoiseHmm<const N: usize> {
    states: [Gaussian<BINS>; N],
    /// a' times c', from (16) and (17).
    pub transitions: [[f32; N]; N],
}

impl<const N: usize> NoiseHmm<N> {
    /// Trains `states` states, which share the `N` components, on other noise of the same kind.
    pub fn train(noise: Noise, states: usize) -> Self {
        let topology = stationary(states, N / states);
        let model = train(topology, &[magnitudes(&noise.samples(samples_in(NOISE_LESSON_S), u64::MAX))]);
        let transition = |from: usize, to: usize| {
            model.transitions_from(topology.state_of(from))[topology.state_of(to)] * model.components()[to].weight
        };
        let state = |index| Gaussian { mean: *model.mean(index, 0), variance: model.components()[index].variance };
        Self {
            states: std::array::from_fn(state),
            transitions: std::array::from_fn(|from| std::array::from_fn(|to| transition(from, to))),
        }
    }

    /// What the enhancer sees of `mixture`. It is told the noise's level, as the paper's is.
    pub fn observe(&self, mixture: &Mixture) -> Observation<N> {
        let level = mixture.noise_level;
        let scaled = |state: Gaussian<BINS>| Gaussian {
            mean: state.mean.map(|mean| mean * level),
            variance: state.variance.map(|variance| variance * level * level),
        };
        Observation { magnitudes: magnitudes(&mixture.noisy), noises: self.states.map(scaled) }
    }
}

/// A noisy utterance and the states of its noise.
pub struct Observation<const N: usize> {
    pub magnitudes: Utterance<BINS>,
    pub noises: [Gaussian<BINS>; N],
}

impl<const N: usize> Observation<N> {
    pub fn frames<'a>(&'a self, model: &'a TrendedHmm<BINS>) -> Vec<NoisyFrame<'a, BINS>> {
        NoisyFrame::series(model, Scoring::PAPER, &self.magnitudes, &self.noises)
    }
}
