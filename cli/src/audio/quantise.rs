//! Rounds samples to integers.

/// Rounds with triangular dither and saturates. Seeded, so that a file always cleans to the same bytes.
pub struct Quantiser {
    full_scale: f64,
    random: fastrand::Rng,
    /// Samples so far that lay beyond full scale.
    pub clipped: u64,
}

impl Quantiser {
    pub fn new(bits: u32) -> Self {
        Self { full_scale: (1u64 << (bits - 1)) as f64, random: fastrand::Rng::with_seed(0), clipped: 0 }
    }

    /// A sample that is already on the grid has no rounding error to hide, and gets no dither: so unchanged audio
    /// and digital silence pass bit for bit.
    #[inline]
    pub fn round(&mut self, sample: f32) -> i32 {
        let exact = f64::from(sample) * self.full_scale;
        self.clipped += u64::from(exact.abs() > self.full_scale);
        let random = self.random.u64(..);
        let two_uniform = ((random >> 32) + (random & 0xFFFF_FFFF)) as i64 as f64 / (1u64 << 32) as f64;
        let dither = if exact == exact as i64 as f64 { 0.0 } else { two_uniform - 1.0 };
        // Counted from negative full scale, so that the cast's truncation rounds down.
        let steps = (exact + dither + 0.5 + self.full_scale).clamp(0.0, 2.0 * self.full_scale - 1.0);
        (steps as i64 - self.full_scale as i64) as i32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saturates_at_every_depth() {
        for bits in [8, 16, 24, 32] {
            let mut quantiser = Quantiser::new(bits);
            assert_eq!(quantiser.round(4.0), i32::MAX >> (32 - bits));
            assert_eq!(quantiser.round(-4.0), i32::MIN >> (32 - bits));
            assert_eq!(quantiser.clipped, 2);
        }
    }

    #[test]
    fn dither_keeps_a_level_below_one_step() {
        const COUNT: usize = 100_000;
        let mut quantiser = Quantiser::new(16);
        for steps in [-0.25, 0.1, 0.5] {
            let errors: Vec<f32> = (0..COUNT).map(|_| quantiser.round(steps / 32768.0) as f32 - steps).collect();
            let mean = errors.iter().sum::<f32>() / COUNT as f32;
            let variance = errors.iter().map(|error| error * error).sum::<f32>() / COUNT as f32;
            assert!(mean.abs() < 0.01 && (variance - 0.25).abs() < 0.01, "{steps}: {mean}, {variance}");
        }
    }
}
