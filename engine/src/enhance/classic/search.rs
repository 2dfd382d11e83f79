//! The search of (4.10): every codeword at a few gains, roughly scored, for a shortlist that is then scored exactly.

use std::array;

use super::codebook::{CODEBOOK, CODEWORDS, LANES, PerWord, SILENCE};
use super::joint::Posterior;
use super::logistic::{MOST_SCALES, density, rough_cost_above};
use super::shortlist::{CANDIDATES, INDEPENDENT_SHARE, Shortlist, VIEWS};
use super::talker::Talker;
use crate::dsp::{Bands, exp, larger, ln, smaller, vectorised};

/// Each codeword is tried at these offsets from the greatest gain at which it fits under the frame.
const GAIN_OFFSETS: [f32; GAINS] = [0.1, -1.3];
const GAINS: usize = 2;
/// The chance of a codeword that the last one does not predict, and the least density of a gain.
const SURPRISE_CHANCE: f32 = 0.02;
const LEAST_LOUDNESS_DENSITY: f32 = 0.003;
/// The step from the last frame's gain is judged against this density.
const USUAL_STEP_DENSITY: f32 = 0.33;
/// Makes up for the codewords and gains that the shortlist leaves out.
const UNLISTED_NATS: f32 = 0.5;
/// Less likely candidates predict nothing.
const LEAST_PREDICTOR: f32 = 0.004;

/// Costs are sorted by their bits, the lowest of which name the codeword and gain. The offset keeps them positive.
const NAME_MASK: u32 = (CODEWORDS * GAINS - 1) as u32;
const COST_OFFSET: f32 = 100.0;

/// What the frames so far say of the speech in the next one.
pub struct Expectation {
    words: [f32; CODEWORDS + 1],
    last_gain: f32,
    was_speaking: f32,
}

impl Expectation {
    pub fn new() -> Self {
        let words = array::from_fn(|word| if word == SILENCE { 0.5 } else { 0.5 / CODEWORDS as f32 });
        Self { words, last_gain: 0.0, was_speaking: 0.0 }
    }

    pub fn after(shortlist: &Shortlist, posterior: &Posterior) -> Self {
        let mut words = [SURPRISE_CHANCE / CODEWORDS as f32; CODEWORDS + 1];
        let (mut gains, mut was_speaking) = (0.0, 0.0);
        for (index, &share) in posterior.candidates.iter().enumerate().filter(|(_, share)| **share > LEAST_PREDICTOR) {
            let word = shortlist.words[index];
            vectorised!(for (sum, chance) in words.iter_mut().zip(&CODEBOOK.transitions[word]) {
                *sum += share * chance;
            });
            if word != SILENCE {
                gains += share * shortlist.gains[index];
                was_speaking += share;
            }
        }
        Self { words, last_gain: gains / was_speaking.max(LEAST_PREDICTOR), was_speaking }
    }

    /// Each codeword's log prior at its gain, from the last codeword, the talker's level and the last gain.
    #[inline(always)]
    fn log_priors(&self, gains: &PerWord, talker: &Talker) -> PerWord {
        let (loudness, step) = (&CODEBOOK.loudness, &CODEBOOK.step);
        let mut log_priors = [0.0; CODEWORDS];
        for word in 0..CODEWORDS {
            let loud = density(gains[word] - talker.level - loudness.centre[word], loudness.scale[word] + talker.doubt);
            let steady = density(gains[word] - self.last_gain - step.centre[word], step.scale[word]);
            let steady = 1.0 + SURPRISE_CHANCE + self.was_speaking * (steady * (1.0 / USUAL_STEP_DENSITY) - 1.0);
            log_priors[word] = ln(self.words[word] * (loud + LEAST_LOUDNESS_DENSITY) * steady) + UNLISTED_NATS;
        }
        log_priors
    }
}

/// `levels` are the log bands less the talker's colour; `noise_costs` are each view's negative log hazards.
pub fn search(levels: &Bands, noise_costs: &[Bands; VIEWS], talker: &Talker, expected: &Expectation) -> Shortlist {
    let fitting = vectorised!(fitting_gains(levels, talker.level));
    let [mut gains, mut log_priors] = [[fitting; GAINS]; 2];
    let mut keys = [[u32::MAX; CODEWORDS]; VIEWS];
    vectorised!(for step in 0..GAINS {
        gains[step].iter_mut().for_each(|gain| *gain += GAIN_OFFSETS[step]);
        log_priors[step] = expected.log_priors(&gains[step], talker);
        for (keys, costs) in keys.iter_mut().zip(&rough_costs(levels, &gains[step], noise_costs)) {
            for word in 0..CODEWORDS {
                let cost = larger(INDEPENDENT_SHARE * costs[word] - log_priors[step][word] + COST_OFFSET, 1.0);
                keys[word] = keys[word].min(cost.to_bits() & !NAME_MASK | (word * GAINS + step) as u32);
            }
        }
    });

    let mut list = Shortlist { words: [SILENCE; CANDIDATES], gains: [0.0; CANDIDATES], log_priors: [0.0; CANDIDATES] };
    list.log_priors[0] = ln(expected.words[SILENCE]);
    for view in 0..VIEWS {
        let places = (view * CANDIDATES / VIEWS).max(1)..(view + 1) * CANDIDATES / VIEWS;
        let mut ranked = keys[view];
        for (place, key) in places.clone().zip(ranked.select_nth_unstable(places.len()).0) {
            let name = *key & NAME_MASK;
            let (word, step) = (name as usize / GAINS, name as usize % GAINS);
            (list.words[place], list.gains[place]) = (word, gains[step][word]);
            list.log_priors[place] = log_priors[step][word];
            // No candidate is listed twice.
            if keys[VIEWS - 1][word] & NAME_MASK == name {
                keys[VIEWS - 1][word] = u32::MAX;
            }
        }
    }
    list
}

/// Speech lies under the frame in every band, so each codeword's gain is near a soft minimum of the frame over it.
#[inline(always)]
fn fitting_gains(levels: &Bands, reference: f32) -> PerWord {
    let inverse_roots = levels.map(|level| exp(0.5 * (reference - level)));
    let mut means = [0.0; CODEWORDS];
    for (roots, inverse_root) in CODEBOOK.root_powers.iter().zip(inverse_roots) {
        for (mean, root) in means.iter_mut().zip(roots) {
            *mean += root * inverse_root;
        }
    }
    for mean in &mut means {
        *mean = reference - 2.0 * ln(*mean / levels.len() as f32);
    }
    means
}

/// In each view, the negative log likelihood of each codeword, less what is the same for all of them.
#[inline(always)]
fn rough_costs(levels: &Bands, gains: &PerWord, noise_costs: &[Bands; VIEWS]) -> [PerWord; VIEWS] {
    let mut costs = [[0.0; CODEWORDS]; VIEWS];
    for (index, (block, gains)) in CODEBOOK.blocks.iter().zip(gains.as_chunks::<LANES>().0).enumerate() {
        let mut sums = [[0.0; LANES]; VIEWS];
        for (band, column) in block.iter().enumerate() {
            for lane in 0..LANES {
                let depth = (gains[lane] + column.centre[lane] - levels[band]) * column.inverse_scale[lane];
                let depth = smaller(depth, MOST_SCALES);
                let hidden = rough_cost_above(depth);
                let heard = hidden - depth + column.log_scale[lane];
                for view in 0..VIEWS {
                    sums[view][lane] += hidden + smaller(heard, noise_costs[view][band]);
                }
            }
        }
        for (costs, sums) in costs.iter_mut().zip(sums) {
            costs.as_chunks_mut().0[index] = sums;
        }
    }
    costs
}
