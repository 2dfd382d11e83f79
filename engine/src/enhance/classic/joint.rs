//! The joint likelihood of speech and noise (4.9, 4.13): in each band, the louder of the two is what is heard.
//!
//! With densities f and distributions F, a band's likelihood is f_speech F_noise + f_noise F_speech. Written as
//! F_speech F_noise (h_speech + h_noise), with hazards h = f / F, only one sum depends on both.

use super::codebook::CODEBOOK;
use super::logistic::{MOST_SCALES, chance_below};
use super::noises::{MOST_NOISES, NoiseHypothesis};
use super::shortlist::{CANDIDATES, INDEPENDENT_SHARE, PerCandidate, Shortlist};
use crate::dsp::{BANDS, Bands, SPEECH, exp, larger, ln, smaller, sum, vectorised};

/// The log odds for a voiced codeword that a plainly voiced frame gives, and an unvoiced one takes.
const VOICING_NATS: f32 = 3.0;
/// The bands up to 2 kHz, in which harmonics are sought.
const VOICING_BANDS: usize = 17;
/// So many bands' factors can be multiplied within the range of `f32`.
const BANDS_PER_PRODUCT: usize = 8;
/// No pair is less likely than this against the best, so that nothing turns denormal.
const LEAST_LOG_ODDS: f32 = -30.0;
/// Less likely noises are left out of the posterior means.
const LEAST_NOISE_CHANCE: f32 = 0.005;
/// Speech that dominates this many bands is plainly audible.
const AUDIBLE_BANDS: f32 = 8.0;

pub struct Posterior {
    pub candidates: PerCandidate,
    pub noises: [f32; MOST_NOISES],
    /// Per band, the chance that speech is what is heard.
    pub dominance: Bands,
    /// Per band, the chance that an event or an unknown sound is.
    pub claim: Bands,
    /// Per band, the codewords' power as a share of the frame's: what the other bands say of the speech in this one.
    pub speech_share: Bands,
    /// Per band, the slope of the log likelihood with the talker's colour, per unit of a codeword's scale.
    pub colour_slope: Bands,
}

impl Posterior {
    /// From 0 to 1, how much speech stands above the noise.
    pub fn audibility(&self) -> f32 {
        (sum(&self.dominance) / AUDIBLE_BANDS).min(1.0)
    }
}

type Table = [PerCandidate; BANDS];

/// The speech's side of the likelihood, for each band and candidate.
#[repr(align(64))]
pub struct Joint {
    /// How far the frame stands above the candidate.
    heights: Table,
    belows: Table,
    hazards: Table,
}

impl Joint {
    pub const fn new() -> Self {
        let table = [[0.0; CANDIDATES]; BANDS];
        Self { heights: table, belows: table, hazards: table }
    }

    pub fn prepare(&mut self, levels: &Bands, shortlist: &Shortlist) {
        for (index, &word) in shortlist.words.iter().enumerate().skip(1) {
            for (band, (centre, inverse_scale)) in CODEBOOK.shape(word).enumerate() {
                (self.heights[band][index], self.hazards[band][index]) = (centre, inverse_scale);
            }
        }
        vectorised!(for (band, level) in levels.iter().enumerate() {
            let (heights, belows, hazards) = (&mut self.heights[band], &mut self.belows[band], &mut self.hazards[band]);
            for index in 0..CANDIDATES {
                heights[index] = level - shortlist.gains[index] - heights[index];
                belows[index] = chance_below(heights[index] * hazards[index]);
                hazards[index] *= 1.0 - belows[index];
            }
            // Silence is under every frame.
            (heights[0], belows[0], hazards[0]) = (2.0 * MOST_SCALES, 1.0, 0.0);
        });
    }

    /// Makes voiced codewords likelier to be what is heard in a voiced frame, in the bands that showed the harmonics.
    pub fn weigh_voicing(&mut self, voicing: f32, excess: &Bands, shortlist: &Shortlist) {
        let odds = exp(VOICING_NATS * (2.0 * voicing - 1.0));
        let mut log_odds = shortlist.words.map(|word| *CODEBOOK.voicing.get(word).unwrap_or(&0.0));
        let weights: [f32; VOICING_BANDS] =
            std::array::from_fn(|band| (excess[band] * SPEECH.widths_bins[band]).sqrt());
        let scale = 1.0 / (sum(&weights) * INDEPENDENT_SHARE);
        vectorised!({
            log_odds.iter_mut().for_each(|voiced| *voiced = scale * ln(*voiced * odds + 1.0 - *voiced));
            for (hazards, weight) in self.hazards.iter_mut().zip(weights) {
                hazards.iter_mut().zip(&log_odds).for_each(|(hazard, log_odds)| *hazard *= exp(weight * log_odds));
            }
        });
    }

    /// Writes the posterior of each noise with each candidate.
    #[inline(always)]
    pub fn weigh_pairs(&self, shortlist: &Shortlist, noises: &[NoiseHypothesis], pairs: &mut [PerCandidate]) {
        let log_below = log_product(&self.belows, &[0.0; BANDS]);
        let mut best = [f32::MIN; CANDIDATES];
        for (scores, noise) in pairs.iter_mut().zip(noises) {
            let (heard, log_prior) = (log_product(&self.hazards, &noise.hazard), ln(noise.prior));
            for index in 0..CANDIDATES {
                let log_likelihood = log_below[index] + noise.log_below + heard[index];
                scores[index] = INDEPENDENT_SHARE * log_likelihood + shortlist.log_priors[index] + log_prior;
                best[index] = larger(best[index], scores[index]);
            }
        }
        let (best, pairs) = (best.into_iter().fold(f32::MIN, larger), pairs.as_flattened_mut());
        pairs.iter_mut().for_each(|score| *score = exp(larger(*score - best, LEAST_LOG_ODDS)));
        let scale = sum(pairs).recip();
        pairs.iter_mut().for_each(|odds| *odds *= scale);
    }

    #[inline(always)]
    pub fn expectations(&self, noises: &[NoiseHypothesis], pairs: &[PerCandidate]) -> Posterior {
        let (mut candidates, mut chances) = ([0.0; CANDIDATES], [0.0; MOST_NOISES]);
        let [mut heard, mut claimed]: [Table; 2] = [[[0.0; CANDIDATES]; BANDS]; 2];
        for ((shares, noise), chance) in pairs.iter().zip(noises).zip(&mut chances) {
            *chance = sum(shares);
            if *chance < LEAST_NOISE_CHANCE {
                continue;
            }
            candidates.iter_mut().zip(shares).for_each(|(sum, share)| *sum += share);
            for (band, hazards) in self.hazards.iter().enumerate() {
                for index in 0..CANDIDATES {
                    let speech = shares[index] * hazards[index] / (hazards[index] + noise.hazard[band]);
                    heard[band][index] += speech;
                    claimed[band][index] += (shares[index] - speech) * noise.share[band];
                }
            }
        }

        let [mut powers, mut slopes]: [Table; 2] = [[[0.0; CANDIDATES]; BANDS]; 2];
        for band in 0..BANDS {
            for index in 0..CANDIDATES {
                let below = self.belows[band][index];
                powers[band][index] = candidates[index] * exp(smaller(-self.heights[band][index], 0.0));
                slopes[band][index] = 2.0 * (heard[band][index] * below - candidates[index] * (1.0 - below));
            }
        }
        Posterior {
            candidates,
            noises: chances,
            dominance: row_sums(&heard),
            claim: row_sums(&claimed),
            speech_share: row_sums(&powers),
            colour_slope: row_sums(&slopes),
        }
    }
}

/// For each candidate, the sum over bands of `ln(table + offset)`.
#[inline(always)]
fn log_product(table: &Table, offsets: &Bands) -> PerCandidate {
    let mut logs = [0.0; CANDIDATES];
    for (rows, offsets) in table.chunks_exact(BANDS_PER_PRODUCT).zip(offsets.chunks_exact(BANDS_PER_PRODUCT)) {
        let mut products = [1.0; CANDIDATES];
        for (row, offset) in rows.iter().zip(offsets) {
            products.iter_mut().zip(row).for_each(|(product, factor)| *product *= factor + offset);
        }
        logs.iter_mut().zip(&products).for_each(|(log, product)| *log += ln(*product));
    }
    logs
}

#[inline(always)]
fn row_sums(table: &Table) -> Bands {
    let mut sums = [0.0; BANDS];
    for (total, row) in sums.iter_mut().zip(table) {
        *total = sum(row);
    }
    sums
}
