//! A few frames of a taught sound, by which it is told from a voice.

use crate::dsp::{BIN_HZ, BINS, DB_PER_NEPER, Spectrum, TINY_POWER, exp, ln, resample, sum, vectorised};

/// An example holds the bins under 7 kHz.
pub const EXAMPLE_BINS: usize = 224;
pub const MOST_EXAMPLES: usize = 16;
/// How far under its frame's power a bin may be.
pub const MOST_DEPTH_DB: u8 = 99;

/// Per bin, the whole decibels by which it lies under the frame's power.
pub type Example = [u8; EXAMPLE_BINS];

/// They stay on the bins that they were heard on, so changes of rate never blur them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Examples {
    pub bin_hz: f32,
    frames: [Example; MOST_EXAMPLES],
    count: usize,
}

impl Examples {
    pub const NONE: Self = Self { bin_hz: BIN_HZ, frames: [[0; EXAMPLE_BINS]; MOST_EXAMPLES], count: 0 };

    /// Takes the first [`MOST_EXAMPLES`] frames.
    pub fn new(bin_hz: f32, frames: impl IntoIterator<Item = Example>) -> Self {
        let mut examples = Self { bin_hz, ..Self::NONE };
        for (place, frame) in examples.frames.iter_mut().zip(frames) {
            *place = frame;
            examples.count += 1;
        }
        if examples.count == 0 { Self::NONE } else { examples }
    }

    pub fn quantise(power: &Spectrum) -> Example {
        let (total, mut example) = (sum(&power[..EXAMPLE_BINS]) + TINY_POWER, [0; EXAMPLE_BINS]);
        vectorised!(for (depth, power) in example.iter_mut().zip(power) {
            *depth = (DB_PER_NEPER * ln(total / (power + TINY_POWER)) + 0.5).min(MOST_DEPTH_DB.into()) as u8;
        });
        example
    }

    pub fn frames(&self) -> &[Example] {
        &self.frames[..self.count]
    }

    /// Each frame's shares of its power, on bins that are `bin_hz` apart.
    pub fn spectra(&self, bin_hz: f32) -> impl Iterator<Item = Spectrum> {
        self.frames().iter().map(move |frame| {
            let mut shares = [0.0; BINS];
            vectorised!(for (share, &depth) in shares.iter_mut().zip(frame) {
                *share = exp(-f32::from(depth) / DB_PER_NEPER);
            });
            resample(&mut shares[..EXAMPLE_BINS], bin_hz / self.bin_hz);
            shares
        })
    }

    /// Some of each, in turn.
    pub fn mixed_with(&self, other: &Self) -> Self {
        if self.count == 0 || other.count == 0 {
            return if other.count == 0 { *self } else { *other };
        }
        let mut ours = self.frames().iter().copied();
        let mut theirs = other.spectra(self.bin_hz).map(|shares| Self::quantise(&shares));
        Self::new(self.bin_hz, (0..MOST_EXAMPLES).flat_map(|_| [theirs.next(), ours.next()]).flatten())
    }
}
