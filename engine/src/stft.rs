//! Streaming analysis and synthesis: 32 ms sine-window frames at half overlap, at the host's own rate.
//!
//! What is synthesised is the part to remove. It is subtracted from the delayed input, so removing nothing is an
//! exact delay line.

use std::cmp::Reverse;
use std::f64::consts::PI;
use std::sync::Arc;

use realfft::num_complex::Complex32;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use crate::math::{dot, vectorised};
use crate::spectrum::{BINS, HOP_S, Spectrum};

/// Quieter samples count as zero, so that no arithmetic on them turns denormal. -300 dBFS.
const LEAST_SAMPLE: f32 = 1e-15;
/// Louder samples are damage, like NaN, and count as zero. +120 dBFS.
const GREATEST_SAMPLE: f32 = 1e6;
/// A frame with a smaller mean square is digital silence. -170 dBFS.
const SILENT_POWER: f32 = 1e-17;

pub struct Stft {
    transform: Transform,
    channels: Vec<Channel>,
    /// Samples received of the coming hop.
    filled: usize,
}

struct Transform {
    window: Vec<f32>,
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
    samples: Vec<f32>,
    scratch: Vec<Complex32>,
}

#[derive(Clone)]
struct Channel {
    /// The last whole frame, whose first half is being played, and then the coming hop.
    input: Vec<f32>,
    spectrum: Vec<Complex32>,
    /// The overlap-add of what is removed from that frame. Its first half is complete.
    removed: Vec<f32>,
    silent: bool,
}

impl Stft {
    pub fn new(sample_rate_hz: u32, channels: usize) -> Self {
        let length = frame_samples(sample_rate_hz);
        let mut planner = RealFftPlanner::new();
        let (forward, inverse) = (planner.plan_fft_forward(length), planner.plan_fft_inverse(length));
        let channel = Channel {
            input: vec![0.0; length + length / 2],
            spectrum: forward.make_output_vec(),
            removed: vec![0.0; length],
            silent: true,
        };
        let transform = Transform {
            window: (0..length).map(|n| (PI * (n as f64 + 0.5) / length as f64).sin() as f32).collect(),
            samples: vec![0.0; length],
            scratch: vec![Complex32::ZERO; forward.get_scratch_len().max(inverse.get_scratch_len())],
            forward,
            inverse,
        };
        Self { transform, channels: vec![channel; channels], filled: 0 }
    }

    pub fn channels(&self) -> usize {
        self.channels.len()
    }

    pub fn frame_samples(&self) -> usize {
        self.transform.window.len()
    }

    /// The bins of a [`Spectrum`] that lie under Nyquist.
    pub fn live_bins(&self) -> usize {
        (self.frame_samples() / 2 + 1).min(BINS)
    }

    /// How many more samples complete a frame.
    pub fn samples_wanted(&self) -> usize {
        self.frame_samples() / 2 - self.filled
    }

    pub fn reset(&mut self) {
        self.filled = 0;
        for channel in &mut self.channels {
            channel.input.fill(0.0);
            channel.removed.fill(0.0);
        }
    }

    /// Starts the coming hop afresh, and gives the samples that it had. Only for when all so far were zeros.
    pub fn restart_hop(&mut self) -> usize {
        std::mem::take(&mut self.filled)
    }

    /// Swaps at most [`samples_wanted`](Self::samples_wanted) of each channel's input for its output.
    pub fn exchange<'a>(&mut self, blocks: impl Iterator<Item = &'a mut [f32]>) {
        let (length, start) = (self.frame_samples(), self.filled);
        for (channel, block) in self.channels.iter_mut().zip(blocks) {
            self.filled = start + block.len();
            let (frame, coming) = channel.input.split_at_mut(length);
            let playing = frame[start..].iter().zip(&channel.removed[start..]);
            for ((sample, coming), (dry, removed)) in block.iter_mut().zip(&mut coming[start..]).zip(playing) {
                *coming = if sounds(*sample) { *sample } else { 0.0 };
                *sample = dry - removed;
            }
        }
    }

    /// Moves on to the frame just completed, and writes the mean of its channels' powers.
    pub fn analyse(&mut self, power: &mut Spectrum) {
        let length = self.frame_samples();
        // Parseval, for one side of the spectrum under a window whose mean square is a half.
        let scale = 4.0 / (length * length * self.channels.len()) as f32;
        self.filled = 0;
        power.fill(0.0);
        for channel in &mut self.channels {
            channel.input.copy_within(length / 2.., 0);
            channel.removed.copy_within(length / 2.., 0);
            channel.removed[length / 2..].fill(0.0);
            self.transform.analyse(channel, scale, power);
        }
    }

    /// Whether the analysed frame is digital silence in every channel.
    pub fn is_silent(&self) -> bool {
        self.channels.iter().all(|channel| channel.silent)
    }

    /// Applies one gain to the analysed frame of every channel. Bins above 24 kHz take the top gain.
    pub fn apply(&mut self, gain: &Spectrum) {
        for channel in self.channels.iter_mut().filter(|channel| !channel.silent) {
            self.transform.apply(channel, gain);
        }
    }
}

/// Whether a sample counts as anything but zero.
pub fn sounds(sample: f32) -> bool {
    (LEAST_SAMPLE..GREATEST_SAMPLE).contains(&sample.abs())
}

impl Transform {
    fn analyse(&mut self, channel: &mut Channel, scale: f32, power: &mut Spectrum) {
        let energy = vectorised!({
            for ((windowed, sample), window) in self.samples.iter_mut().zip(&channel.input).zip(&self.window) {
                *windowed = sample * window;
            }
            let frame = &channel.input[..self.window.len()];
            dot(frame, frame)
        });
        channel.silent = energy < SILENT_POWER * self.window.len() as f32;
        if channel.silent {
            return;
        }
        self.forward
            .process_with_scratch(&mut self.samples, &mut channel.spectrum, &mut self.scratch)
            .expect("the buffers were sized by the plan");
        vectorised!(for (power, bin) in power.iter_mut().zip(&channel.spectrum) {
            *power += scale * bin.norm_sqr();
        });
    }

    fn apply(&mut self, channel: &mut Channel, gain: &Spectrum) {
        let scale = 1.0 / self.window.len() as f32;
        vectorised!({
            for (bin, gain) in channel.spectrum.iter_mut().zip(gain) {
                *bin *= scale * (1.0 - gain);
            }
            for bin in channel.spectrum.get_mut(BINS..).unwrap_or_default() {
                *bin *= scale * (1.0 - gain[BINS - 1]);
            }
        });
        self.inverse
            .process_with_scratch(&mut channel.spectrum, &mut self.samples, &mut self.scratch)
            .expect("a finite, real gain leaves the spectrum that of a real signal");
        vectorised!(
            for ((removed, sample), window) in channel.removed.iter_mut().zip(&self.samples).zip(&self.window) {
                *removed += sample * window;
            }
        );
    }
}

/// The even length within 0.5% of two hops whose FFT is quickest.
fn frame_samples(sample_rate_hz: u32) -> usize {
    const TOLERANCE: f32 = 0.005;
    const QUICK_RADICES: [usize; 5] = [2, 3, 5, 7, 11];
    let hop = sample_rate_hz as f32 * HOP_S;
    let slow_part = |mut length: usize| {
        for radix in QUICK_RADICES {
            while length.is_multiple_of(radix) {
                length /= radix;
            }
        }
        length
    };
    let hops = (hop * (1.0 - TOLERANCE)).ceil() as usize..=(hop * (1.0 + TOLERANCE)) as usize;
    2 * hops.min_by_key(|&hop| (slow_part(hop), Reverse(hop.trailing_zeros()))).expect("1% of a hop is over a sample")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_rates_get_quick_lengths() {
        let rates_hz = [8_000, 11_025, 16_000, 22_050, 44_100, 48_000, 88_200, 96_000, 176_400, 192_000];
        assert_eq!(rates_hz.map(frame_samples), [256, 352, 512, 704, 1408, 1536, 2816, 3072, 5632, 6144]);
    }

    #[test]
    fn odd_rates_get_32_ms() {
        for rate_hz in (8_000..=192_000).step_by(97) {
            assert!((frame_samples(rate_hz) as f32 / rate_hz as f32 / 0.032 - 1.0).abs() < 0.005_01, "{rate_hz}");
        }
    }
}
