//! The recursion (31) over speech state, component, duration and noise state.
//!
//! As printed, (31) scores a continuing stay at duration 0, lets a state enter itself, and pays the component's
//! weight in every frame. Here a stay is scored at its age, and its weight counts once, on entry.

use fearless_simd::{Level, Simd, dispatch};

use super::model::{Draw, TrendedHmm};
use super::noisy::{NoisyFrame, Stay};
use crate::dsp::math;

/// What the recursion carries along its paths. Plain `f32` adds them up, which is the forward algorithm; a type
/// that keeps the likelier of two, and where it came from, makes it Viterbi's.
pub trait Mass: Copy + Default {
    /// How probable it is. The default value has probability zero.
    fn probability(self) -> f32;
    /// The same paths, with another probability.
    fn with_probability(self, probability: f32) -> Self;
    /// Two sets of paths that meet.
    fn join(self, other: Self) -> Self;

    /// The same paths, `factor` times as probable.
    #[inline(always)]
    fn times(self, factor: f32) -> Self {
        self.with_probability(self.probability() * factor)
    }
}

impl Mass for f32 {
    #[inline(always)]
    fn probability(self) -> f32 {
        self
    }

    #[inline(always)]
    fn with_probability(self, probability: f32) -> Self {
        probability
    }

    #[inline(always)]
    fn join(self, other: Self) -> Self {
        self + other
    }
}

/// The two prunings that bound a frame's cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pruning {
    /// Stays less probable than this share of the best one end, and none is scored whose prior is under its square.
    pub beam: f32,
    /// No more stays than this go on.
    pub survivors: usize,
}

impl Pruning {
    /// Drops only what is too improbable to change an `f32`. Memory and time then grow with the input.
    pub const NONE: Self = Self { beam: 1e-20, survivors: usize::MAX };
}

/// Room is made beforehand for this many survivors at most.
const RESERVED_SURVIVORS: usize = 1024;
/// Probabilities further below the best are zero. That is under any beam, and keeps their products normal numbers.
const LEAST_LOG_ODDS: f32 = -55.0;

/// A stay that may be under way, with its weight (27) in each of `N` noise states.
#[derive(Clone, Copy, Debug)]
pub struct Hypothesis<M, const N: usize> {
    /// The speech.
    pub stay: Stay,
    /// The joint posterior with each noise state.
    pub mass: [M; N],
}

impl<M: Mass, const N: usize> Hypothesis<M, N> {
    /// The posterior of the stay in any noise.
    #[inline(always)]
    pub fn probability(&self) -> f32 {
        self.mass.iter().map(|mass| mass.probability()).sum()
    }
}

/// The surviving hypotheses of the last frame. Within its [`Pruning`] it never allocates.
#[derive(Debug)]
pub struct Trellis<M, const N: usize> {
    pruning: Pruning,
    hypotheses: Vec<Hypothesis<M, N>>,
    /// Per hypothesis, on the way from its prior to its posterior.
    odds: Vec<[f32; N]>,
    /// Per speech state: what was in it, and what enters it.
    occupying: Vec<[M; N]>,
    entering: Vec<[M; N]>,
}

impl<M: Mass, const N: usize> Trellis<M, N> {
    /// A recursion over `model` that has seen nothing.
    pub fn new<const K: usize>(model: &TrendedHmm<K>, pruning: Pruning) -> Self {
        let candidates = pruning.survivors.min(RESERVED_SURVIVORS) + model.topology().components();
        let per_state = vec![[M::default(); N]; model.topology().states];
        Self {
            pruning,
            hypotheses: Vec::with_capacity(candidates),
            odds: Vec::with_capacity(candidates),
            occupying: per_state.clone(),
            entering: per_state,
        }
    }

    /// Forgets the past. The next frame finds every speech state equally likely, after an unknown noise state.
    pub fn reset(&mut self) {
        self.hypotheses.clear();
    }

    /// The survivors, whose masses add up to one.
    pub fn hypotheses(&self) -> &[Hypothesis<M, N>] {
        &self.hypotheses
    }

    /// The survivors, for a Viterbi search to label.
    pub fn hypotheses_mut(&mut self) -> &mut [Hypothesis<M, N>] {
        &mut self.hypotheses
    }

    /// Takes in one frame and returns its log likelihood given the earlier ones.
    ///
    /// `noise_transitions[from][to]` leads from the last frame's noise states to this one's. Only those that
    /// something leads to are scored, so `frame` may hold fewer than `N`.
    pub fn step<const K: usize>(&mut self, frame: &NoisyFrame<K>, noise_transitions: &[[f32; N]; N]) -> f32 {
        dispatch!(Level::new(), simd => {
            self.advance(frame.model, noise_transitions);
            self.enter(simd, frame);
            let log_scale = self.weigh(simd, frame);
            self.prune();
            log_scale + self.normalise().ln()
        })
    }

    /// Moves the noise on, ages every stay, and gathers what leaves for each state.
    #[inline(always)]
    fn advance<const K: usize>(&mut self, model: &TrendedHmm<K>, noise_transitions: &[[f32; N]; N]) {
        let topology = model.topology();
        if self.hypotheses.is_empty() {
            let even = M::default().with_probability(1.0 / (topology.states * N) as f32);
            self.entering.fill(move_noise([even; N], noise_transitions));
            return;
        }
        self.occupying.fill([M::default(); N]);
        self.entering.fill([M::default(); N]);
        for Hypothesis { stay, mass } in &mut self.hypotheses {
            let (state, moved) = (topology.state_of(stay.component), move_noise(*mass, noise_transitions));
            add_scaled(&mut self.occupying[state], &moved, 1.0);
            *mass = scaled(moved, model.transitions_from(state)[state]);
            stay.age += 1;
        }
        for (from, leaving) in self.occupying.iter().enumerate() {
            if leaving.iter().all(|mass| mass.probability() == 0.0) {
                continue;
            }
            let without_itself = self.entering[from];
            for (entering, &transition) in self.entering.iter_mut().zip(model.transitions_from(from)) {
                add_scaled(entering, leaving, transition);
            }
            if topology.draw == Draw::PerStay {
                self.entering[from] = without_itself;
            }
        }
        if topology.draw == Draw::PerFrame {
            self.hypotheses.clear();
        }
    }

    /// Begins a stay in every component.
    #[inline(always)]
    fn enter<S: Simd, const K: usize>(&mut self, simd: S, frame: &NoisyFrame<K>) {
        let per_state = frame.model.topology().components_per_state;
        let states = self.entering.iter().zip(frame.model.components().chunks(per_state));
        for (state, (&entering, components)) in states.enumerate() {
            for (component, parameters) in (state * per_state..).zip(components) {
                let stay = Stay { component, age: 0, level: frame.entry_level(simd, component) };
                self.hypotheses.push(Hypothesis { stay, mass: scaled(entering, parameters.weight) });
            }
        }
    }

    /// Multiplies each prior by its density, over that of the best pair, whose logarithm it returns.
    #[inline(always)]
    fn weigh<S: Simd, const K: usize>(&mut self, simd: S, frame: &NoisyFrame<K>) -> f32 {
        let least_prior = (self.pruning.beam * self.pruning.beam).max(f32::MIN_POSITIVE);
        self.odds.clear();
        self.odds.extend(self.hypotheses.iter().map(|hypothesis| hypothesis.mass.map(M::probability)));
        for prior in self.odds.as_flattened_mut() {
            *prior = if *prior >= least_prior { math::ln(*prior) } else { f32::MIN };
        }
        let mut best = f32::MIN;
        for (Hypothesis { stay, .. }, log_joint) in self.hypotheses.iter().zip(&mut self.odds) {
            let log_prior = frame.level_log_prior(stay);
            for (noise, log_joint) in log_joint.iter_mut().enumerate().filter(|(_, prior)| **prior > f32::MIN) {
                *log_joint += log_prior + frame.log_density_on(simd, stay, noise);
                best = best.max(*log_joint);
            }
        }
        for odds in self.odds.as_flattened_mut() {
            *odds = if *odds - best > LEAST_LOG_ODDS { math::exp(*odds - best) } else { 0.0 };
        }
        for (hypothesis, odds) in self.hypotheses.iter_mut().zip(&self.odds) {
            for (mass, &odds) in hypothesis.mass.iter_mut().zip(odds) {
                *mass = mass.with_probability(odds);
            }
        }
        best
    }

    #[inline(always)]
    fn prune(&mut self) {
        let Pruning { beam, survivors } = self.pruning;
        self.hypotheses.retain(|hypothesis| hypothesis.probability() >= beam);
        if self.hypotheses.len() > survivors {
            self.hypotheses.select_nth_unstable_by(survivors, |a, b| b.probability().total_cmp(&a.probability()));
            self.hypotheses.truncate(survivors);
        }
    }

    /// Equation (27). Returns the sum that it divided by.
    #[inline(always)]
    fn normalise(&mut self) -> f32 {
        let total: f32 = self.hypotheses.iter().map(Hypothesis::probability).sum();
        for hypothesis in &mut self.hypotheses {
            hypothesis.mass = scaled(hypothesis.mass, total.recip());
        }
        total
    }
}

impl<const N: usize> Trellis<f32, N> {
    /// The posterior of each noise state.
    pub fn noise_posterior(&self) -> [f32; N] {
        std::array::from_fn(|noise| self.hypotheses.iter().map(|hypothesis| hypothesis.mass[noise]).sum())
    }

    /// The weighted sum (26) of the survivors' Wiener filters for the frame last taken in.
    pub fn weighted_filter<const K: usize>(&self, frame: &NoisyFrame<K>) -> [f32; K] {
        let terms = self.hypotheses.iter().flat_map(|Hypothesis { stay, mass }| {
            mass.iter().enumerate().map(move |(noise, &weight)| (stay, noise, weight))
        });
        frame.weighted_filter(terms.filter(|&(_, _, weight)| weight > self.pruning.beam * self.pruning.beam))
    }
}

#[inline(always)]
fn scaled<M: Mass, const N: usize>(mut masses: [M; N], factor: f32) -> [M; N] {
    for mass in &mut masses {
        *mass = mass.times(factor);
    }
    masses
}

#[inline(always)]
fn add_scaled<M: Mass, const N: usize>(sums: &mut [M; N], masses: &[M; N], factor: f32) {
    for (sum, mass) in sums.iter_mut().zip(masses) {
        *sum = sum.join(mass.times(factor));
    }
}

#[inline(always)]
fn move_noise<M: Mass, const N: usize>(masses: [M; N], transitions: &[[f32; N]; N]) -> [M; N] {
    let mut moved = [M::default(); N];
    for (mass, row) in masses.iter().zip(transitions) {
        for (sum, &transition) in moved.iter_mut().zip(row) {
            *sum = sum.join(mass.times(transition));
        }
    }
    moved
}
