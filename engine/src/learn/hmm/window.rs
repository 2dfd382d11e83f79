//! The last L periodograms, whose states are not settled yet.

use crate::spectrum::TINY_POWER;

/// L of the thesis, about half a second.
pub const LAG_FRAMES: usize = 30;

pub struct Window {
    ring: Box<[f32]>,
    bins: usize,
    oldest: usize,
    length: usize,
}

impl Window {
    pub fn new(bins: usize) -> Self {
        Self { ring: vec![0.0; LAG_FRAMES * bins].into(), bins, oldest: 0, length: 0 }
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }

    pub fn len(&self) -> usize {
        self.length
    }

    /// Adds a frame, in place of the oldest if need be.
    pub fn push(&mut self, power: &[f32]) {
        let start = (self.oldest + self.length) % LAG_FRAMES * self.bins;
        for (stored, power) in self.ring[start..].iter_mut().zip(&power[..self.bins]) {
            *stored = power + TINY_POWER;
        }
        match self.length {
            LAG_FRAMES => self.oldest = (self.oldest + 1) % LAG_FRAMES,
            _ => self.length += 1,
        }
    }

    /// Frame 0 is the oldest.
    pub fn frame(&self, index: usize) -> &[f32] {
        &self.ring[(self.oldest + index) % LAG_FRAMES * self.bins..][..self.bins]
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[f32]> + ExactSizeIterator {
        (0..self.length).map(|index| self.frame(index))
    }
}
