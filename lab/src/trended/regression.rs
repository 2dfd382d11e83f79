//! The regression step: the likeliest model for a given segmentation.

use hushmark_engine::lab::trended::{Component, MAX_ORDER, Stay, Topology, TrendedHmm};

/// No transition or component is ever ruled out: each keeps this share of an even chance.
const LEAST_CHANCE_SHARE: f64 = 0.01;
/// Holds back the terms above order 0 by this many frames' worth, so that ages seldom seen follow the others.
const RIDGE_FRAMES: f64 = 0.05;

type Terms = [f64; MAX_ORDER + 1];

/// The frames that one component had at one age, each over its stay's level.
#[derive(Clone)]
struct Moments<const K: usize> {
    frames: f64,
    sum: [f64; K],
    sum_of_squares: [f64; K],
}

/// All that the regression needs of a segmented corpus.
pub struct Statistics<const K: usize> {
    topology: Topology,
    transitions: Vec<f64>,
    entries: Vec<f64>,
    /// By component, then age.
    moments: Vec<Vec<Moments<K>>>,
}

impl<const K: usize> Statistics<K> {
    pub fn new(topology: Topology) -> Self {
        let none = Moments { frames: 0.0, sum: [0.0; K], sum_of_squares: [0.0; K] };
        Self {
            topology,
            transitions: vec![0.0; topology.states * topology.states],
            entries: vec![0.0; topology.components()],
            moments: vec![vec![none; topology.trend_frames]; topology.components()],
        }
    }

    /// Counts one utterance along its path.
    pub fn add(&mut self, frames: &[[f32; K]], path: &[Stay]) {
        let topology = self.topology;
        for pair in path.windows(2) {
            self.transitions
                [topology.state_of(pair[0].component) * topology.states + topology.state_of(pair[1].component)] += 1.0;
        }
        for (frame, stay) in frames.iter().zip(path) {
            self.entries[stay.component] += f64::from(stay.age == 0);
            let moments = &mut self.moments[stay.component][stay.age.min(topology.trend_frames - 1)];
            moments.frames += 1.0;
            for (k, magnitude) in frame.iter().enumerate() {
                let value = f64::from(magnitude / stay.level);
                moments.sum[k] += value;
                moments.sum_of_squares[k] += value * value;
            }
        }
    }

    /// The model that these counts make likeliest, with no variance under `least_variance`.
    ///
    /// The ridge and the stop at zero take a trend off the least-squares optimum, so any magnitude that `previous`
    /// fits better keeps its old polynomial. The likelihood then cannot fall.
    pub fn estimate(&self, previous: Option<&TrendedHmm<K>>, least_variance: &[f32; K]) -> TrendedHmm<K> {
        let topology = self.topology;
        let weights = self.entries.chunks(topology.components_per_state).flat_map(chances);
        let components = weights.zip(&self.moments).enumerate().map(|(index, (weight, moments))| {
            let mut component = Component { weight, coefficients: regress(&topology, moments), variance: [0.0; K] };
            component.variance = residual(&topology, &component, moments);
            if let Some(old) = previous.map(|model| &model.components()[index]) {
                keep_better(&mut component, old, residual(&topology, old, moments));
            }
            component.variance = std::array::from_fn(|k| component.variance[k].max(least_variance[k]));
            component
        });
        TrendedHmm::new(
            topology,
            self.transitions.chunks(topology.states).flat_map(chances).collect(),
            components.collect(),
        )
    }
}

fn keep_better<const K: usize>(component: &mut Component<K>, old: &Component<K>, old_residual: [f32; K]) {
    for (k, old_residual) in old_residual.into_iter().enumerate() {
        if old_residual <= component.variance[k] {
            component.variance[k] = old_residual;
            component.coefficients.iter_mut().zip(&old.coefficients).for_each(|(new, old)| new[k] = old[k]);
        }
    }
}

/// The likeliest probabilities for `counts` of which none is under the floor: rare outcomes sit on it, and the
/// others share what is left in proportion.
fn chances(counts: &[f64]) -> Vec<f32> {
    let floor = LEAST_CHANCE_SHARE / counts.len() as f64;
    let mut scale: f64 = counts.iter().sum();
    if scale == 0.0 {
        return vec![1.0 / counts.len() as f32; counts.len()];
    }
    for _ in counts {
        let (rare, common): (Vec<f64>, Vec<f64>) = counts.iter().partition(|&&count| count / scale < floor);
        scale = common.iter().sum::<f64>() / (1.0 - floor * rare.len() as f64);
    }
    counts.iter().map(|count| (count / scale).max(floor) as f32).collect()
}

/// Least-squares Legendre coefficients, from the normal equations.
fn regress<const K: usize>(topology: &Topology, moments: &[Moments<K>]) -> Vec<[f32; K]> {
    let terms = topology.order + 1;
    let mut gram = [Terms::default(); MAX_ORDER + 1];
    let mut sides = vec![[0.0; K]; terms];
    for (age, moments) in moments.iter().enumerate() {
        let legendre = topology.legendre(age);
        for row in 0..terms {
            add_scaled(&mut gram[row], &legendre, moments.frames * legendre[row]);
            add_scaled(&mut sides[row], &moments.sum, legendre[row]);
        }
    }
    gram[0][0] = gram[0][0].max(1.0);
    (1..terms).for_each(|row| gram[row][row] += RIDGE_FRAMES);

    // Gauss-Jordan elimination, which needs no pivoting on a positive definite matrix.
    for pivot in 0..terms {
        let (pivot_row, pivot_side) = (gram[pivot], sides[pivot]);
        for row in (0..terms).filter(|&row| row != pivot) {
            let factor = -gram[row][pivot] / pivot_row[pivot];
            add_scaled(&mut gram[row], &pivot_row, factor);
            add_scaled(&mut sides[row], &pivot_side, factor);
        }
    }
    sides.iter().enumerate().map(|(row, side)| side.map(|value| (value / gram[row][row]) as f32)).collect()
}

fn add_scaled(sums: &mut [f64], values: &[f64], factor: f64) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

/// The mean squared distance of the frames from the component's trend.
fn residual<const K: usize>(topology: &Topology, component: &Component<K>, moments: &[Moments<K>]) -> [f32; K] {
    let mut squares = [0.0; K];
    for (age, moments) in moments.iter().enumerate() {
        for (k, mean) in component.trend(topology, age).map(f64::from).into_iter().enumerate() {
            squares[k] += moments.sum_of_squares[k] - mean * (2.0 * moments.sum[k] - moments.frames * mean);
        }
    }
    let frames: f64 = moments.iter().map(|moments| moments.frames).sum();
    squares.map(|square| (square / frames.max(1.0)) as f32)
}
