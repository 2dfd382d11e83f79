//! What is slow about the speech: the talker's level (4.11, 4.12), and the colour of voice and microphone.

use std::array;

use super::codebook::CODEBOOK;
use super::joint::Posterior;
use super::logistic::{SCALE_PER_DEVIATION, density};
use super::shortlist::{CANDIDATES, Shortlist};
use crate::dsp::{BANDS, Bands, dot, exp, frames, larger, ramp, rate, smaller, sum, vectorised};

/// The level HMM has states 2 dB apart, as in section 4.4.1.
const LEVELS: usize = 32;
const LEVEL_STEP: f32 = 0.46;
/// Per frame of speech, the chance of a step to each neighbour, and of a jump to any one level: another talker.
const STEP_CHANCE: f32 = 0.003;
const JUMP_CHANCE: f32 = 0.000_03;
/// What a frame says of the level, given that its neighbours say much the same.
const LEVEL_EVIDENCE: f32 = 0.3;
/// The colour is a mean of up to this many frames of speech, and of so many frames of no colour.
const COLOUR_FRAMES: f32 = frames(6.4);
const COLOURLESS_FRAMES: f32 = frames(0.48);
const FAMILIAR_FRAMES: (f32, f32) = (frames(0.16), frames(0.48));
const COLOUR_RANGE: (f32, f32) = (-12.0, 4.0);
/// Speech is taken to lie this far under the loudest that a band has been, so that empty bands count for nothing.
const HEADROOM: f32 = 2.0;
const PEAK_DECAY: f32 = rate(16.0);
/// Sounds this far under the long-term spectrum, about 40 dB, need no explaining.
const NEGLIGIBLE: f32 = -9.0;

/// Levels are natural logarithms of power.
pub struct Talker {
    /// The level of the first state. The states move along, so that the likely ones stay in the middle.
    lowest: f32,
    belief: [f32; LEVELS],
    /// The belief's mean, and its spread as a logistic scale.
    pub level: f32,
    pub doubt: f32,
    /// Added to every codeword.
    colour: Bands,
    colour_frames: f32,
    peaks: Bands,
}

impl Talker {
    /// A talker who is anywhere within 30 dB of a first frame.
    pub fn new(log_bands: &Bands) -> Self {
        let level = (sum(log_bands) - sum(&CODEBOOK.long_term)) / BANDS as f32;
        let mut talker = Self {
            lowest: level - LEVEL_STEP * (LEVELS / 2) as f32,
            belief: [1.0; LEVELS],
            level,
            doubt: 0.0,
            colour: [0.0; BANDS],
            colour_frames: 0.0,
            peaks: *log_bands,
        };
        talker.summarise();
        talker
    }

    /// From 0 to 1, whether enough has been heard to say what this talker does not sound like.
    pub fn familiarity(&self) -> f32 {
        ramp(self.colour_frames, FAMILIAR_FRAMES.0, FAMILIAR_FRAMES.1)
    }

    /// Per band, a power too low to matter beside this talker.
    pub fn negligible(&self) -> Bands {
        let (level, long_term) = (self.level - 2.0 * self.doubt + NEGLIGIBLE, &CODEBOOK.long_term);
        vectorised!(array::from_fn(|band| exp(long_term[band] + self.colour[band] + level)))
    }

    /// The frame as it would be from a talker of no colour.
    pub fn uncoloured(&mut self, log_bands: &Bands) -> Bands {
        let long_term = &CODEBOOK.long_term;
        self.peaks = array::from_fn(|band| larger(self.peaks[band] - PEAK_DECAY, log_bands[band]));
        let tops: Bands = array::from_fn(|band| self.peaks[band] - long_term[band]);
        let mean_top = sum(&tops) / BANDS as f32;
        let level = smaller(larger(self.level, mean_top - 2.0 * HEADROOM), mean_top - HEADROOM);
        array::from_fn(|band| log_bands[band] - smaller(self.colour[band], tops[band] - HEADROOM - level))
    }

    /// Only a frame that is voiced, or closely follows one, teaches anything about the talker.
    pub fn follow(&mut self, shortlist: &Shortlist, posterior: &Posterior, lately_voiced: f32) {
        let weight = lately_voiced * posterior.audibility();
        vectorised!(self.follow_level(shortlist, posterior, weight));

        self.colour_frames = (self.colour_frames + weight).min(COLOUR_FRAMES);
        let rate = lately_voiced / (self.colour_frames + COLOURLESS_FRAMES);
        let common = sum(&posterior.colour_slope) / BANDS as f32;
        for (colour, slope) in self.colour.iter_mut().zip(&posterior.colour_slope) {
            *colour = (*colour + rate * (slope - common)).clamp(COLOUR_RANGE.0, COLOUR_RANGE.1);
        }
    }

    /// The level that a candidate implies, and its logistic scale. Silence implies none: its scale is infinite.
    #[inline(always)]
    pub fn implied_level(shortlist: &Shortlist, index: usize) -> (f32, f32) {
        let (word, loudness) = (shortlist.words[index], &CODEBOOK.loudness);
        loudness
            .centre
            .get(word)
            .map_or((0.0, f32::INFINITY), |centre| (shortlist.gains[index] - centre, loudness.scale[word]))
    }

    /// The forward recursion, in place of the Viterbi search of (4.11). Its transitions (4.12) reach only neighbours,
    /// and hold still in pauses, so it needs no matrix.
    #[inline(always)]
    fn follow_level(&mut self, shortlist: &Shortlist, posterior: &Posterior, weight: f32) {
        let (mut centre, mut scale, mut total) = (0.0, 0.0, 0.0);
        for index in 1..CANDIDATES {
            let ((level, spread), share) =
                (Self::implied_level(shortlist, index), posterior.candidates[index] + f32::EPSILON);
            (centre, scale, total) = (centre + share * (level - self.lowest), scale + share * spread, total + share);
        }
        // A frame beyond the states pulls them along from their end.
        let centre = (centre / total).clamp(0.0, LEVEL_STEP * LEVELS as f32);
        let (scale, old) = (scale / total, self.belief);
        for state in 0..LEVELS {
            let neighbours = old[state.saturating_sub(1)] + old[(state + 1).min(LEVELS - 1)];
            self.belief[state] += weight * (STEP_CHANCE * (neighbours - 2.0 * old[state]) + JUMP_CHANCE);
        }
        let best_density = density(0.0, scale);
        for (state, belief) in self.belief.iter_mut().enumerate() {
            let fit = density(centre - LEVEL_STEP * state as f32, scale) / best_density;
            *belief *= 1.0 - LEVEL_EVIDENCE * weight * (1.0 - fit);
        }
        self.summarise();
    }

    #[inline(always)]
    fn summarise(&mut self) {
        let total = sum(&self.belief);
        self.belief = self.belief.map(|belief| belief / total);
        let states: [f32; LEVELS] = array::from_fn(|state| state as f32);
        let mean = dot(&self.belief, &states);
        let variance = dot(&self.belief, &states.map(|state| (state - mean).powi(2)));
        (self.level, self.doubt) =
            (self.lowest + LEVEL_STEP * mean, SCALE_PER_DEVIATION * LEVEL_STEP * variance.sqrt());

        let off_centre = mean - (LEVELS / 2) as f32;
        if off_centre > 1.0 {
            self.belief.copy_within(1.., 0);
            self.lowest += LEVEL_STEP;
        } else if off_centre < -1.0 {
            self.belief.copy_within(..LEVELS - 1, 1);
            self.lowest -= LEVEL_STEP;
        }
    }
}
