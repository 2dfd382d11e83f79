//! Rounds samples to integers.

/// Adding this leaves no bit for a fraction, so the sum is rounded and its low bits are the integer. Unlike `round`
/// and a cast, that vectorises on every CPU.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// Rounds with triangular dither and saturates. Seeded, so that a file always cleans to the same bytes.
pub struct Quantiser {
    full_scale: f64,
    random: fastrand::Rng,
    rounded: Vec<i32>,
    /// Samples so far that lay beyond full scale.
    pub clipped: usize,
}

impl Quantiser {
    pub fn new(bits: u32) -> Self {
        let full_scale = (1u64 << (bits - 1)) as f64;
        Self { full_scale, random: fastrand::Rng::with_seed(0), rounded: Vec::new(), clipped: 0 }
    }

    /// A sample that is already on the grid has no rounding error to hide, and gets no dither: so unchanged audio
    /// and digital silence pass bit for bit.
    pub fn round(&mut self, samples: &[f32]) -> &[i32] {
        self.clipped += samples.iter().map(|sample| u32::from(sample.abs() > 1.0)).sum::<u32>() as usize;
        self.rounded.resize(samples.len().next_multiple_of(2), 0);
        for pair in self.rounded.as_chunks_mut().0 {
            let bits = self.random.u64(..);
            *pair = [bits as i32, (bits >> 32) as i32];
        }
        let (full_scale, highest) = (self.full_scale, self.full_scale - 1.0);
        for (rounded, &sample) in self.rounded.iter_mut().zip(samples) {
            // The difference of the random word's two halves is triangular.
            let dither = f64::from((*rounded & 0xFFFF) - (*rounded >> 16 & 0xFFFF)) / 65_536.0;
            let exact = f64::from(sample) * full_scale;
            let dithered = exact + if exact + ROUNDER - ROUNDER == exact { 0.0 } else { dither };
            *rounded = (dithered.clamp(-full_scale, highest) + ROUNDER).to_bits() as i32;
        }
        &self.rounded[..samples.len()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saturates_at_every_depth() {
        for bits in [8, 16, 24, 32] {
            let mut quantiser = Quantiser::new(bits);
            assert_eq!(quantiser.round(&[4.0, -4.0, 0.0]), [i32::MAX >> (32 - bits), i32::MIN >> (32 - bits), 0]);
            assert_eq!(quantiser.clipped, 2);
        }
    }

    #[test]
    fn dither_keeps_a_level_below_one_step() {
        const COUNT: usize = 100_000;
        let mut quantiser = Quantiser::new(16);
        for steps in [-0.25, 0.1, 0.5] {
            let rounded = quantiser.round(&vec![steps / 32768.0; COUNT]);
            let errors: Vec<f32> = rounded.iter().map(|&rounded| rounded as f32 - steps).collect();
            let mean = errors.iter().sum::<f32>() / COUNT as f32;
            let variance = errors.iter().map(|error| error * error).sum::<f32>() / COUNT as f32;
            assert!(mean.abs() < 0.01 && (variance - 0.25).abs() < 0.01, "{steps}: {mean}, {variance}");
        }
    }
}
