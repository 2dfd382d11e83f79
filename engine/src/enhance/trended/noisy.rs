//! One noisy frame under the model: its density (19) and its Wiener filter (30) for any speech and noise state.

use fearless_simd::{Level, dispatch, prelude::*};

use super::gaussian::{Gaussian, LANES, LogDensity, Vector, load, mean_square};
use super::model::TrendedHmm;
use crate::dsp::math;

/// A stay is never fitted further below the expected level than this ratio of amplitudes.
const LEAST_LEVEL_RATIO: f32 = 0.03;

/// What the speech is doing in one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stay {
    /// Its state and mixture component, as an index into [`TrendedHmm::components`].
    pub component: usize,
    /// d: the frames since it entered the state.
    pub age: usize,
    /// The factor on the component's magnitudes, fixed on entry.
    pub level: f32,
}

/// How the magnitudes of speech and noise make that of their sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addition {
    /// They add, as (21) assumes. That is 3 dB too much where they are equal.
    Magnitudes,
    /// Their squares add.
    Powers,
}

/// How frames are held against a model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scoring {
    /// How speech and noise combine.
    pub addition: Addition,
    /// How far a stay's own level strays from the expected one, as a share of it. With `None` it never does.
    pub level_spread: Option<f32>,
    /// The share of the log density that counts: under one where magnitudes are not independent.
    pub weight: f32,
}

impl Scoring {
    /// As the paper has it.
    pub const PAPER: Self = Self { addition: Addition::Magnitudes, level_spread: None, weight: 1.0 };
}

/// A frame, and everything that might explain it.
#[derive(Clone, Copy, Debug)]
pub struct NoisyFrame<'a, const K: usize> {
    /// The speech model.
    pub model: &'a TrendedHmm<K>,
    /// How to hold the frame against it.
    pub scoring: Scoring,
    /// z.
    pub magnitudes: &'a [f32; K],
    /// The noise states. Levels are fitted in the first.
    pub noises: &'a [Gaussian<K>],
    /// The factor on the model's magnitudes that is expected of the talker.
    pub level: f32,
}

impl<'a, const K: usize> NoisyFrame<'a, K> {
    /// The frames of an utterance that is expected at the model's own level, in noise of fixed states.
    pub fn series(
        model: &'a TrendedHmm<K>,
        scoring: Scoring,
        utterance: &'a [[f32; K]],
        noises: &'a [Gaussian<K>],
    ) -> Vec<Self> {
        utterance.iter().map(|magnitudes| Self { model, scoring, magnitudes, noises, level: 1.0 }).collect()
    }

    /// The level of a stay that begins now: one step of weighted least squares away from the expected level.
    #[inline(always)]
    pub(super) fn entry_level<S: Simd>(&self, simd: S, component: usize) -> f32 {
        let Some(spread) = self.scoring.level_spread else { return self.level };
        let expected = Stay { component, age: 0, level: self.level };
        let (mut pull, mut stiffness) = (Vector::splat(simd, 0.0), Vector::splat(simd, 0.0));
        for vector in 0..K.div_ceil(LANES) {
            let Misfit { speech, error, variance } = self.misfit(simd, &expected, 0, vector);
            let slope = speech / variance;
            pull += slope * error;
            stiffness += slope * speech;
        }
        let change = pull.reduce_sum() / (stiffness.reduce_sum() + (self.scoring.weight * spread * spread).recip());
        self.level * (1.0 + change).max(LEAST_LEVEL_RATIO)
    }

    /// What a stay pays for its level, once, on entry. Laplace's long tail lets a much quieter talker in.
    #[inline(always)]
    pub fn level_log_prior(&self, stay: &Stay) -> f32 {
        match self.scoring.level_spread {
            Some(spread) if stay.age == 0 => -math::ln(stay.level / self.level).abs() / spread,
            _ => 0.0,
        }
    }

    /// The logarithm of b (19), but for the constant that 2π makes.
    pub fn log_density(&self, stay: &Stay, noise: usize) -> f32 {
        dispatch!(Level::new(), simd => self.log_density_on(simd, stay, noise))
    }

    #[inline(always)]
    pub(super) fn log_density_on<S: Simd>(&self, simd: S, stay: &Stay, noise: usize) -> f32 {
        let mut density = LogDensity::new(simd);
        for vector in 0..K.div_ceil(LANES) {
            let Misfit { error, variance, .. } = self.misfit(simd, stay, noise, vector);
            density.add(error, variance);
        }
        self.scoring.weight * density.total()
    }

    /// H (30), which moves with the trend from frame to frame.
    pub fn wiener_filter(&self, stay: &Stay, noise: usize) -> [f32; K] {
        self.weighted_filter([(stay, noise, 1.0)].into_iter())
    }

    /// The sum (26) of the Wiener filters of some speech and noise states, each times its weight.
    pub(super) fn weighted_filter<'b>(&self, terms: impl Iterator<Item = (&'b Stay, usize, f32)> + Clone) -> [f32; K] {
        let mut filter = [0.0; K];
        dispatch!(Level::new(), simd => for (vector, lanes) in filter.chunks_mut(LANES).enumerate() {
            let mut sum = Vector::splat(simd, 0.0);
            for (stay, noise, weight) in terms.clone() {
                let (trend, spread) = (self.model.mean(stay.component, stay.age), self.model.variance(stay.component));
                let speech = mean_square(simd, trend, spread, vector) * (stay.level * stay.level);
                let noise = mean_square(simd, &self.noises[noise].mean, &self.noises[noise].variance, vector);
                sum += speech * weight / (speech + noise);
            }
            lanes.copy_from_slice(&sum.as_slice()[..lanes.len()]);
        });
        filter
    }

    /// Equations (20) and (21), for one vector of the magnitudes. Lanes past the last fit perfectly.
    #[inline(always)]
    fn misfit<S: Simd>(&self, simd: S, stay: &Stay, noise: usize, vector: usize) -> Misfit<S> {
        let noise = &self.noises[noise];
        let speech = load(simd, self.model.mean(stay.component, stay.age), vector, 0.0) * stay.level;
        let spread = load(simd, self.model.variance(stay.component), vector, 0.0) * (stay.level * stay.level);
        let noise_mean = load(simd, &noise.mean, vector, 0.0);
        let mean = match self.scoring.addition {
            Addition::Magnitudes => speech + noise_mean,
            Addition::Powers => (speech * speech + noise_mean * noise_mean).sqrt(),
        };
        let error = load(simd, self.magnitudes, vector, 0.0) - mean;
        Misfit { speech, error, variance: spread + load(simd, &noise.variance, vector, 1.0) }
    }
}

struct Misfit<S: Simd> {
    speech: Vector<S>,
    error: Vector<S>,
    variance: Vector<S>,
}
