//! The trended HMM's recursion against sums that are written out in full, and its engine against the paper.

use std::array;

use hushmark_engine::lab::trended::{
    Component, Draw, Gaussian, NoisyFrame, Pruning, Scoring, Topology, Trellis, TrendedHmm,
};
use hushmark_engine::{Denoiser, Engine, Settings};

use hushmark_scenes::quick::*;

const K: usize = 2;
const NOISES: [Gaussian<K>; 2] =
    [Gaussian { mean: [0.2, 0.4], variance: [0.1, 0.2] }, Gaussian { mean: [0.9, 0.1], variance: [0.4, 0.1] }];
const NOISE_TRANSITIONS: [[f32; 2]; 2] = [[0.8, 0.2], [0.4, 0.6]];

fn chances(count: usize, random: &mut fastrand::Rng) -> Vec<f32> {
    let odds: Vec<f32> = (0..count).map(|_| 0.2 + random.f32()).collect();
    odds.iter().map(|odd| odd / odds.iter().sum::<f32>()).collect()
}

fn random_model(topology: Topology, random: &mut fastrand::Rng) -> TrendedHmm<K> {
    let weights: Vec<f32> = (0..topology.states).flat_map(|_| chances(topology.components_per_state, random)).collect();
    let transitions = (0..topology.states).flat_map(|_| chances(topology.states, random)).collect();
    let component = |weight| Component {
        weight,
        coefficients: (0..=topology.order)
            .map(|order| [0; K].map(|_| random.f32() + if order == 0 { 0.5 } else { -0.5 }))
            .collect(),
        variance: [0; K].map(|_| 0.1 + random.f32()),
    };
    TrendedHmm::new(topology, transitions, weights.into_iter().map(component).collect())
}

fn random_frames(count: usize, random: &mut fastrand::Rng) -> Vec<[f32; K]> {
    (0..count).map(|_| [0; K].map(|_| 3.0 * random.f32())).collect()
}

/// A path so far: its probability, and where it ends.
#[derive(Clone, Copy)]
struct Path {
    probability: f64,
    component: usize,
    age: usize,
    noise: usize,
}

impl Path {
    /// The trend's mean and variance, with the first three Legendre polynomials written out.
    fn speech(&self, model: &TrendedHmm<K>, k: usize) -> (f64, f64) {
        let (component, last) = (&model.components()[self.component], model.topology().trend_frames - 1);
        let x = 2.0 * self.age.min(last) as f64 / last as f64 - 1.0;
        let terms = component.coefficients.iter().zip([1.0, x, 1.5 * x * x - 0.5]);
        (terms.map(|(b, h)| f64::from(b[k]) * h).sum::<f64>().max(0.0), component.variance[k].into())
    }

    fn noise(&self, k: usize) -> (f64, f64) {
        (NOISES[self.noise].mean[k].into(), NOISES[self.noise].variance[k].into())
    }

    /// Equation (19), less the constant that the engine leaves out.
    fn density(&self, model: &TrendedHmm<K>, frame: &[f32; K]) -> f64 {
        let one = |k| {
            let (speech, noise) = (self.speech(model, k), self.noise(k));
            let (error, variance) = (f64::from(frame[k]) - speech.0 - noise.0, speech.1 + noise.1);
            (-0.5 * error * error / variance).exp() / variance.sqrt()
        };
        (0..K).map(one).product()
    }

    fn wiener(&self, model: &TrendedHmm<K>, k: usize) -> f64 {
        let [speech, noise] = [self.speech(model, k), self.noise(k)].map(|(mean, variance)| mean * mean + variance);
        speech / (speech + noise)
    }
}

/// The chance of each speech and noise state after `last`, or at the start.
fn prior(model: &TrendedHmm<K>, last: Option<&Path>, component: usize, noise: usize) -> Path {
    let (topology, weight) = (model.topology(), model.components()[component].weight);
    let Some(last) = last else {
        let noise_chance = (NOISE_TRANSITIONS[0][noise] + NOISE_TRANSITIONS[1][noise]) / 2.0;
        return Path {
            probability: f64::from(weight * noise_chance) / topology.states as f64,
            component,
            age: 0,
            noise,
        };
    };
    let (from, to) = (topology.state_of(last.component), topology.state_of(component));
    let (weight, age) = match topology.draw {
        Draw::PerStay if from == to => (f32::from(component == last.component), last.age + 1),
        _ => (weight, 0),
    };
    let step = model.transitions_from(from)[to] * weight * NOISE_TRANSITIONS[last.noise][noise];
    Path { probability: last.probability * f64::from(step), component, age, noise }
}

/// Every path, one frame longer.
fn extend(model: &TrendedHmm<K>, paths: &[Path], frame: &[f32; K]) -> Vec<Path> {
    let lasts: Vec<_> = if paths.is_empty() { vec![None] } else { paths.iter().map(Some).collect() };
    let pairs = || (0..model.components().len()).flat_map(|component| [(component, 0), (component, 1)]);
    let longer =
        lasts.into_iter().flat_map(|last| pairs().map(move |(component, noise)| prior(model, last, component, noise)));
    let possible = longer.filter(|path| path.probability > 0.0);
    possible.map(|path| Path { probability: path.probability * path.density(model, frame), ..path }).collect()
}

/// Checks the likelihood and the filter (26) of every frame against the paths, which `merge` may gather.
fn assert_recursion_sums_paths(model: &TrendedHmm<K>, frames: &[[f32; K]], merge: fn(Vec<Path>) -> Vec<Path>) {
    let (mut trellis, mut log_likelihood, mut paths) = (Trellis::<f32, 2>::new(model, Pruning::NONE), 0.0, Vec::new());
    for frame in NoisyFrame::series(model, Scoring::PAPER, frames, &NOISES) {
        log_likelihood += f64::from(trellis.step(&frame, &NOISE_TRANSITIONS));
        paths = merge(extend(model, &paths, frame.magnitudes));
        let total: f64 = paths.iter().map(|path| path.probability).sum();
        assert!((log_likelihood - total.ln()).abs() < 1e-3, "{log_likelihood} against {}", total.ln());

        let filter: [f64; K] =
            array::from_fn(|k| paths.iter().map(|path| path.probability / total * path.wiener(model, k)).sum());
        for (found, expected) in trellis.weighted_filter(&frame).into_iter().zip(filter) {
            assert!((f64::from(found) - expected).abs() < 1e-4, "{found} against {expected}");
        }
    }
}

#[test]
fn the_unpruned_recursion_equals_enumeration_of_all_paths() {
    // Six frames outlast the trends, so that holding the last value is covered too.
    let topology = Topology { states: 2, components_per_state: 2, order: 2, trend_frames: 4, draw: Draw::PerStay };
    for seed in 0..5 {
        let random = &mut fastrand::Rng::with_seed(seed);
        assert_recursion_sums_paths(&random_model(topology, random), &random_frames(6, random), |paths| paths);
    }
}

#[test]
fn order_zero_equals_an_ordinary_hmm() {
    /// The textbook forward algorithm, which knows no durations: paths that end in one state are one.
    fn forget_durations(paths: Vec<Path>) -> Vec<Path> {
        let mut states: Vec<Path> = Vec::new();
        for path in paths {
            match states.iter_mut().find(|state| (state.component, state.noise) == (path.component, path.noise)) {
                Some(state) => state.probability += path.probability,
                None => states.push(Path { age: 0, ..path }),
            }
        }
        states
    }
    for (components_per_state, draw) in [(1, Draw::PerStay), (2, Draw::PerStay), (3, Draw::PerFrame)] {
        let random = &mut fastrand::Rng::with_seed(7);
        let model = random_model(Topology { states: 3, components_per_state, order: 0, trend_frames: 4, draw }, random);
        assert_recursion_sums_paths(&model, &random_frames(40, random), forget_durations);
    }
}

#[test]
fn pruning_keeps_the_likeliest_stays_and_no_more_than_its_cap() {
    let random = &mut fastrand::Rng::with_seed(3);
    let topology = Topology { states: 6, components_per_state: 3, order: 2, trend_frames: 4, draw: Draw::PerStay };
    let (model, frames) = (random_model(topology, random), random_frames(1, random));
    let frame = NoisyFrame::series(&model, Scoring::PAPER, &frames, &NOISES)[0];
    let ranking = |pruning| {
        let mut trellis = Trellis::<f32, 2>::new(&model, pruning);
        trellis.step(&frame, &NOISE_TRANSITIONS);
        let mut survivors = trellis.hypotheses().to_vec();
        survivors.sort_by(|a, b| b.probability().total_cmp(&a.probability()));
        survivors.iter().map(|hypothesis| hypothesis.stay).collect::<Vec<_>>()
    };
    assert_eq!(ranking(Pruning { beam: 1e-9, survivors: 5 }), ranking(Pruning::NONE)[..5]);
}

#[test]
fn the_engine_beats_tables_4_and_5_from_a_cold_start() {
    const PAPER_RATE_HZ: u32 = 16_000;
    let narrow = |sound: &[f32]| resampled(sound, RATE_HZ, PAPER_RATE_HZ);
    let (voice, white) = (narrow(&speech(5.2)), narrow(&white_noise(1, 5.2, 0.0)));
    let rotor = |index: usize| 1.0 + 0.8 * (std::f32::consts::TAU * 10.0 * index as f32 / PAPER_RATE_HZ as f32).sin();
    let helicopter: Vec<f32> = white.iter().enumerate().map(|(index, sample)| sample * rotor(index)).collect();
    let settings = Settings { engine: Engine::Trended, ..Settings::default() };
    for (noise, least_db) in [(white, [7.7, 9.2, 11.2, 17.0]), (helicopter, [8.3, 9.9, 11.2, 17.0])] {
        for (input_db, least_db) in [0.0, 5.0, 10.0, 15.0].into_iter().zip(least_db) {
            let noisy = with(voice.clone(), &at_level(&noise, level_dbfs(&voice) - input_db), &[0.0]);
            let mut clip = [noisy.clone()];
            Denoiser::new(PAPER_RATE_HZ, 1).unwrap().process_clip(&mut clip, &settings, |_| {});
            let [output] = clip;
            let output_db = snr_db(&voice, &output);
            assert!(output_db > least_db, "{input_db} dB in, {output_db} dB out");
        }
    }
}
