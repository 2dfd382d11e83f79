//! The search of (4.10): every codeword at a few gains, roughly scored, for a shortlist that is then scored exactly.

use std::array;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use super::codebook::{Block, CODEBOOK, CODEWORDS, LANES, PerWord, SILENCE};
use super::features::Bands;
use super::joint::{INDEPENDENT_SHARE, Posterior};
use super::logistic::{MOST_SCALES, density, larger, rough_cost_below};
use super::talker::Talker;
use crate::math::{exp, ln, vectorised};

/// Silence, then the codewords that fit best.
pub const CANDIDATES: usize = 32;
pub type PerCandidate = [f32; CANDIDATES];
/// The search is made against the ambience alone, and against anything else that might be sounding.
pub const VIEWS: usize = 2;

/// Each codeword is tried at these offsets from the greatest gain at which it fits under the frame.
const GAIN_OFFSETS: [f32; 4] = [0.5, 0.0, -0.7, -1.8];
const GAINS: usize = GAIN_OFFSETS.len();
/// The chance of a codeword that the last one does not predict, and the least density of a gain.
const SURPRISE_CHANCE: f32 = 0.02;
const LEAST_LOUDNESS_DENSITY: f32 = 0.003;
/// The step from the last frame's gain is judged against this density, and with this weight beside the level.
const USUAL_STEP_DENSITY: f32 = 0.33;
const STEP_WEIGHT: f32 = 0.7;
/// Makes up for the codewords and gains that the shortlist leaves out.
const UNLISTED_NATS: f32 = 1.0;
/// Less likely candidates predict nothing.
const LEAST_PREDICTOR: f32 = 0.004;

/// Costs are sorted by their bits, the lowest of which name the codeword and gain. The offset keeps them positive.
const NAME_MASK: u32 = (CODEWORDS * GAINS - 1) as u32;
const COST_OFFSET: f32 = 100.0;

pub struct Shortlist {
    pub words: [usize; CANDIDATES],
    pub gains: PerCandidate,
    pub log_priors: PerCandidate,
}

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
            log_priors[word] =
                ln(self.words[word] * (loud + LEAST_LOUDNESS_DENSITY)) + STEP_WEIGHT * ln(steady) + UNLISTED_NATS;
        }
        log_priors
    }
}

/// `levels` are the log bands less the talker's colour; `noise_costs` are each view's negative log hazards.
pub fn search(levels: &Bands, noise_costs: &[Bands; VIEWS], talker: &Talker, expected: &Expectation) -> Shortlist {
    let fitting = vectorised!(fitting_gains(levels, talker.level));
    let gains = GAIN_OFFSETS.map(|offset| fitting.map(|gain| gain + offset));
    let log_priors = gains.each_ref().map(|gains| vectorised!(expected.log_priors(gains, talker)));

    let mut keys = [[u32::MAX; CODEWORDS]; VIEWS];
    dispatch!(Level::new(), simd => for (index, block) in CODEBOOK.blocks.iter().enumerate() {
        for step in 0..GAINS {
            let costs = block_costs(simd, block, levels, &gains[step].as_chunks().0[index], noise_costs);
            for (keys, costs) in keys.iter_mut().zip(costs) {
                for (word, cost) in (index * LANES..).zip(costs) {
                    let cost = larger(INDEPENDENT_SHARE * cost - log_priors[step][word] + COST_OFFSET, 1.0);
                    keys[word] = keys[word].min(cost.to_bits() & !NAME_MASK | (word * GAINS + step) as u32);
                }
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

/// In each view, the negative log likelihood of a block's codewords, less what is the same for all of them.
#[inline(always)]
fn block_costs<S: Simd>(
    simd: S,
    block: &Block,
    levels: &Bands,
    gains: &[f32; LANES],
    noise_costs: &[Bands; VIEWS],
) -> [[f32; LANES]; VIEWS] {
    let load = |lanes| f32x16::load_array_ref(simd, lanes);
    let (gains, mut costs) = (load(gains), [f32x16::splat(simd, 0.0); VIEWS]);
    for (band, column) in block.iter().enumerate() {
        let height = f32x16::splat(simd, levels[band]) - gains - load(&column.centre);
        let z = (height * load(&column.inverse_scale)).max(-MOST_SCALES);
        let hidden = rough_cost_below(z);
        let heard = z + hidden + load(&column.log_scale);
        for (cost, noise_costs) in costs.iter_mut().zip(noise_costs) {
            *cost += hidden + heard.min(noise_costs[band]);
        }
    }
    costs.map(|cost| cost.to_array())
}
