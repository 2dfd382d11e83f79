//! The extended Viterbi search: the engine's recursion, keeping the likelier path wherever two meet.

use hushmark_engine::lab::trended::{Mass, NoisyFrame, Pruning, Stay, Trellis};

/// One frame of a path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub stay: Stay,
    pub noise: usize,
}

pub struct Path {
    pub steps: Vec<Step>,
    pub log_likelihood: f64,
}

/// The likeliest path into a hypothesis.
#[derive(Clone, Copy, Default)]
struct Likeliest {
    probability: f32,
    /// Its last step in the search's history.
    link: u32,
}

impl Mass for Likeliest {
    #[inline(always)]
    fn probability(self) -> f32 {
        self.probability
    }

    #[inline(always)]
    fn with_probability(self, probability: f32) -> Self {
        Self { probability, ..self }
    }

    #[inline(always)]
    fn join(self, other: Self) -> Self {
        if other.probability > self.probability { other } else { self }
    }
}

/// The likeliest path through at least one frame, among those that `pruning` leaves.
pub fn search<const K: usize, const N: usize>(
    frames: &[NoisyFrame<K>],
    noise_transitions: &[[f32; N]; N],
    pruning: Pruning,
) -> Path {
    let mut trellis = Trellis::<Likeliest, N>::new(frames[0].model, pruning);
    let mut history: Vec<(Step, u32)> = Vec::new();
    let mut log_likelihood = 0.0;
    for frame in frames {
        log_likelihood += f64::from(trellis.step(frame, noise_transitions));
        for hypothesis in trellis.hypotheses_mut() {
            for (noise, mass) in hypothesis.mass.iter_mut().enumerate() {
                history.push((Step { stay: hypothesis.stay, noise }, mass.link));
                mass.link = history.len() as u32 - 1;
            }
        }
    }
    let ends = trellis.hypotheses().iter().flat_map(|hypothesis| hypothesis.mass);
    let end = ends.fold(Likeliest::default(), Likeliest::join);
    let links = std::iter::successors(Some(end.link), |&link| Some(history[link as usize].1));
    let mut steps: Vec<Step> = links.take(frames.len()).map(|link| history[link as usize].0).collect();
    steps.reverse();
    Path { steps, log_likelihood: log_likelihood + f64::from(end.probability).ln() }
}
