//! Training (2.4): vector quantisation, then Viterbi segmentation and polynomial regression in turn.

use hushmark_engine::lab::trended::{Draw, Gaussian, NoisyFrame, Pruning, Scoring, Stay, Topology, TrendedHmm};
use rayon::prelude::*;

use super::regression::Statistics;
use super::viterbi;
use crate::kmeans;

/// The states' codebook is made from about this many frames, evenly spread.
const QUANTISED_FRAMES: usize = 20_000;
const SEED: u64 = 1;

/// The magnitudes of consecutive frames, at least one.
pub type Utterance<const K: usize> = Vec<[f32; K]>;

/// What to train, and how.
#[derive(Clone, Copy)]
pub struct Recipe<const K: usize> {
    pub topology: Topology,
    pub scoring: Scoring,
    pub pruning: Pruning,
    /// No variance falls under this, and magnitudes under its root look alike to the quantiser.
    pub least_variance: [f32; K],
}

/// A model, with the segmentation that it was fitted to.
pub struct Training<'a, const K: usize> {
    recipe: Recipe<K>,
    corpus: &'a [Utterance<K>],
    paths: Vec<Vec<Stay>>,
    model: TrendedHmm<K>,
}

impl<'a, const K: usize> Training<'a, K> {
    /// Starts from a vector quantisation of the frames: first into states, then each state into components.
    pub fn new(recipe: Recipe<K>, corpus: &'a [Utterance<K>]) -> Self {
        let mut components = quantise(&recipe, corpus).into_iter();
        let mut path = |frames| link(&recipe.topology, components.by_ref().take(frames));
        let paths: Vec<_> = corpus.iter().map(|utterance| path(utterance.len())).collect();
        let model = statistics(recipe.topology, corpus, &paths).estimate(None, &recipe.least_variance);
        Self { recipe, corpus, paths, model }
    }

    /// Segments and regresses once. Returns the log likelihood per frame, which never falls.
    pub fn iterate(&mut self) -> f64 {
        let pairs = || self.corpus.par_iter().zip(&self.paths);
        self.paths = pairs().map(|(utterance, path)| self.segment(utterance, path)).collect();
        let statistics = statistics(self.recipe.topology, self.corpus, &self.paths);
        self.model = statistics.estimate(Some(&self.model), &self.recipe.least_variance);

        let pairs = self.corpus.iter().zip(&self.paths);
        let total: f64 = pairs.map(|(utterance, path)| log_likelihood(&self.frames(utterance), path)).sum();
        total / self.corpus.iter().map(Vec::len).sum::<usize>() as f64
    }

    /// Iterates `count` times and returns the model.
    pub fn run(mut self, count: usize) -> TrendedHmm<K> {
        for _ in 0..count {
            self.iterate();
        }
        self.model
    }

    pub fn model(&self) -> &TrendedHmm<K> {
        &self.model
    }

    /// A pruned search can miss the best path, so the old one stays unless it is beaten.
    fn segment(&self, utterance: &Utterance<K>, old: &[Stay]) -> Vec<Stay> {
        let frames = self.frames(utterance);
        let found = viterbi::search(&frames, &[[1.0]], self.recipe.pruning);
        if found.log_likelihood > log_likelihood(&frames, old) {
            found.steps.iter().map(|step| step.stay).collect()
        } else {
            old.to_vec()
        }
    }

    fn frames<'b>(&'b self, utterance: &'b Utterance<K>) -> Vec<NoisyFrame<'b, K>> {
        NoisyFrame::series(&self.model, self.recipe.scoring, utterance, const { &[Gaussian::SILENCE] })
    }
}

fn statistics<const K: usize>(topology: Topology, corpus: &[Utterance<K>], paths: &[Vec<Stay>]) -> Statistics<K> {
    let mut statistics = Statistics::new(topology);
    corpus.iter().zip(paths).for_each(|(utterance, path)| statistics.add(utterance, path));
    statistics
}

/// The joint log likelihood of clean frames and a path through them: (14), (15) and (18).
fn log_likelihood<const K: usize>(frames: &[NoisyFrame<K>], path: &[Stay]) -> f64 {
    let model = frames[0].model;
    let state = |stay: &Stay| model.topology().state_of(stay.component);
    let transitions = path.windows(2).map(|pair| model.transitions_from(state(&pair[0]))[state(&pair[1])].ln());
    let entries = path.iter().filter(|stay| stay.age == 0).map(|stay| model.components()[stay.component].weight.ln());
    let densities =
        frames.iter().zip(path).map(|(frame, stay)| frame.level_log_prior(stay) + frame.log_density(stay, 0));
    transitions.chain(entries).chain(densities).map(f64::from).sum::<f64>() - (model.topology().states as f64).ln()
}

/// Each frame's component, by k-means on log magnitudes.
fn quantise<const K: usize>(recipe: &Recipe<K>, corpus: &[Utterance<K>]) -> Vec<usize> {
    let Topology { states, components_per_state, .. } = recipe.topology;
    let logarithm = |frame: &[f32; K]| std::array::from_fn(|k| (frame[k].powi(2) + recipe.least_variance[k]).ln());
    let points: Vec<[f32; K]> = corpus.iter().flatten().map(logarithm).collect();
    let sample: Vec<_> = points.iter().step_by(points.len().div_ceil(QUANTISED_FRAMES)).collect();
    let centres = kmeans::cluster(&sample, states, SEED).centres;

    let mut members = vec![Vec::new(); states];
    points.iter().enumerate().for_each(|(frame, point)| members[kmeans::nearest(&centres, point)].push(frame));
    let mut components = vec![0; points.len()];
    for (state, members) in members.iter().enumerate().filter(|(_, members)| !members.is_empty()) {
        let own: Vec<_> = members.iter().map(|&frame| &points[frame]).collect();
        for (&frame, label) in members.iter().zip(kmeans::cluster(&own, components_per_state, SEED).labels) {
            components[frame] = state * components_per_state + label;
        }
    }
    components
}

/// Makes a path of each frame's component. Where a stay draws but once, it keeps that of its first frame.
fn link(topology: &Topology, components: impl Iterator<Item = usize>) -> Vec<Stay> {
    let mut path: Vec<Stay> = Vec::new();
    for component in components {
        let stays = |last: &&Stay| {
            topology.draw == Draw::PerStay && topology.state_of(last.component) == topology.state_of(component)
        };
        let continued = path.last().filter(stays).map(|last| Stay { age: last.age + 1, ..*last });
        path.push(continued.unwrap_or(Stay { component, age: 0, level: 1.0 }));
    }
    path
}

#[cfg(test)]
mod tests {
    use hushmark_engine::lab::trended::{Addition, Component};

    use super::super::scene::normal;
    use super::*;

    const SHAPE: Topology =
        Topology { states: 3, components_per_state: 1, order: 2, trend_frames: 8, draw: Draw::PerStay };
    const DEVIATION: f32 = 0.2;

    fn truth() -> TrendedHmm<2> {
        let trends = [
            [[3.0, 20.0], [1.0, -2.0], [0.5, 0.0]],
            [[10.0, 10.0], [-2.0, 0.0], [0.0, 1.0]],
            [[20.0, 3.0], [3.0, 1.0], [-1.0, -0.5]],
        ];
        let component =
            |trend: [_; 3]| Component { weight: 1.0, coefficients: trend.to_vec(), variance: [DEVIATION.powi(2); 2] };
        TrendedHmm::new(SHAPE, vec![0.8, 0.15, 0.05, 0.05, 0.85, 0.1, 0.2, 0.05, 0.75], trends.map(component).to_vec())
    }

    /// Equation (3), run forwards.
    fn generate(model: &TrendedHmm<2>, seed: u64) -> Utterance<2> {
        let (mut random, mut state, mut age) = (fastrand::Rng::with_seed(seed), 0, 0);
        let frame = |_| {
            let frame = model.mean(state, age).map(|mean| mean + DEVIATION * normal(&mut random));
            let mut left = random.f32();
            let next = model.transitions_from(state).iter().position(|chance| {
                left -= chance;
                left <= 0.0
            });
            (state, age) = next.filter(|&next| next != state).map_or((state, age + 1), |next| (next, 0));
            frame
        };
        (0..500).map(frame).collect()
    }

    fn recipe(topology: Topology) -> Recipe<2> {
        Recipe { topology, scoring: Scoring::PAPER, pruning: Pruning::NONE, least_variance: [1e-4; 2] }
    }

    fn assert_near(found: &[f32], expected: &[f32], tolerance: f32) {
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < tolerance), "{found:?} is not {expected:?}");
    }

    #[test]
    fn recovers_a_synthetic_trended_model() {
        let truth = truth();
        let corpus: Vec<_> = (0..20).map(|seed| generate(&truth, seed)).collect();
        let model = Training::new(recipe(SHAPE), &corpus).run(5);

        let mut states = [0, 1, 2];
        states.sort_by(|&a, &b| model.mean(a, 0)[0].total_cmp(&model.mean(b, 0)[0]));
        for (true_state, expected) in truth.components().iter().enumerate() {
            let (found, transitions) =
                (&model.components()[states[true_state]], model.transitions_from(states[true_state]));
            assert_near(found.coefficients.as_flattened(), expected.coefficients.as_flattened(), 0.03);
            assert_near(&found.variance, &expected.variance, 0.004);
            assert_near(&states.map(|to| transitions[to]), truth.transitions_from(true_state), 0.025);
        }
    }

    #[test]
    fn the_likelihood_never_falls() {
        let corpus: Vec<_> = (0..3).map(|seed| generate(&truth(), seed)[..150].to_vec()).collect();
        let adaptive = Scoring { addition: Addition::Powers, level_spread: Some(0.5), weight: 0.5 };
        let harsh = Pruning { beam: 0.1, survivors: 2 };
        let mut rises = 0;
        for (order, draw) in (0..=4).map(|order| (order, Draw::PerStay)).chain([(0, Draw::PerFrame)]) {
            let plain = recipe(Topology { states: 5, components_per_state: 3, order, draw, ..SHAPE });
            for recipe in [plain, Recipe { scoring: adaptive, pruning: harsh, ..plain }] {
                let mut training = Training::new(recipe, &corpus);
                let course: Vec<f64> = (0..6).map(|_| training.iterate()).collect();
                assert!(course.windows(2).all(|pair| pair[1] > pair[0] - 1e-5), "order {order}: {course:?}");
                rises += course.windows(2).filter(|pair| pair[1] > pair[0] + 1e-3).count();
            }
        }
        assert!(rises > 10, "only {rises} rounds learned anything");
    }

    #[test]
    fn viterbi_reports_the_likelihood_of_its_path_and_ages_its_stays() {
        let model = truth();
        let utterance = generate(&model, 1);
        let frames = NoisyFrame::series(&model, Scoring::PAPER, &utterance, &[Gaussian::SILENCE]);
        let found = viterbi::search(&frames, &[[1.0]], Pruning::NONE);
        let path: Vec<_> = found.steps.iter().map(|step| step.stay).collect();
        assert_eq!(path, link(&SHAPE, path.iter().map(|stay| stay.component)));
        assert!((found.log_likelihood - log_likelihood(&frames, &path)).abs() < 0.05);
    }
}
