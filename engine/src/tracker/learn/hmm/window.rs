//! The last L periodograms, whose states are not settled yet.

use crate::dsp::{BINS, TINY_POWER, ln, sum, vectorised};

/// L of the thesis, about half a second.
pub const LAG_FRAMES: usize = 30;

pub struct Window {
    ring: Box<[f32]>,
    /// Σ log O of each frame in the ring.
    log_sums: [f32; LAG_FRAMES],
    bins: usize,
    oldest: usize,
    length: usize,
}

impl Window {
    pub fn new(bins: usize) -> Self {
        Self { ring: vec![0.0; LAG_FRAMES * bins].into(), log_sums: [0.0; LAG_FRAMES], bins, oldest: 0, length: 0 }
    }

    pub fn copy_from(&mut self, source: &Self) {
        let used = LAG_FRAMES * source.bins;
        self.ring[..used].copy_from_slice(&source.ring[..used]);
        (self.log_sums, self.bins, self.oldest, self.length) =
            (source.log_sums, source.bins, source.oldest, source.length);
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }

    pub fn len(&self) -> usize {
        self.length
    }

    /// Adds a frame, in place of the oldest if need be.
    pub fn push(&mut self, power: &[f32]) {
        let (place, mut logs) = ((self.oldest + self.length) % LAG_FRAMES, [0.0; BINS]);
        let bins = self.ring[place * self.bins..].iter_mut().zip(&mut logs).zip(&power[..self.bins]);
        vectorised!(for ((stored, log), power) in bins {
            (*stored, *log) = (power + TINY_POWER, ln(power + TINY_POWER));
        });
        self.log_sums[place] = sum(&logs);
        match self.length {
            LAG_FRAMES => self.oldest = (self.oldest + 1) % LAG_FRAMES,
            _ => self.length += 1,
        }
    }

    /// Frame 0 is the oldest.
    pub fn frame(&self, index: usize) -> &[f32] {
        &self.ring[(self.oldest + index) % LAG_FRAMES * self.bins..][..self.bins]
    }

    /// The Itakura-Saito distance from a frame to a mean under which it has this log likelihood.
    pub fn distance_nats(&self, index: usize, log_likelihood: f32) -> f32 {
        -log_likelihood - self.log_sums[(self.oldest + index) % LAG_FRAMES] - self.bins as f32
    }

    pub fn iter(&self) -> impl Iterator<Item = &[f32]> {
        (0..self.length).map(|index| self.frame(index))
    }
}
