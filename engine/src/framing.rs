//! Streaming analysis and synthesis: 32 ms sine-window frames at half overlap, at the host's own rate.
//!
//! What is synthesised is the part to remove. It is subtracted from the delayed input, so removing nothing is an
//! exact delay line.

use std::cmp::Reverse;
use std::f64::consts::PI;
use std::sync::Arc;

use realfft::num_complex::Complex32;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use crate::dsp::{BINS, HOP_S, Spectrum, dot, vectorised};

/// Quieter samples count as zero, so that no arithmetic on them turns denormal. -300 dBFS.
const LEAST_SAMPLE: f32 = 1e-15;
/// Louder samples are damage, like NaN, and count as zero. +120 dBFS.
const GREATEST_SAMPLE: f32 = 1e6;
/// A frame with a smaller mean square is digital silence. -170 dBFS.
const SILENT_POWER: f32 = 1e-17;

/// How the input is cut into frames at one sample rate.
#[derive(Clone, Copy)]
pub struct Framing {
    pub rate_hz: u32,
    /// A frame, and with it the latency, is two of these.
    pub hop_samples: usize,
}

impl Framing {
    pub fn new(rate_hz: u32) -> Self {
        Self { rate_hz, hop_samples: hop_samples(rate_hz) }
    }

    pub fn frame_samples(self) -> usize {
        2 * self.hop_samples
    }

    pub fn bin_hz(self) -> f32 {
        self.rate_hz as f32 / self.frame_samples() as f32
    }

    /// The bins of a [`Spectrum`] that lie under Nyquist.
    pub fn live_bins(self) -> usize {
        (self.hop_samples + 1).min(BINS)
    }
}

/// What a frame is played with: an amplitude gain for each bin, and one for the mains hum.
#[derive(Clone, Copy)]
pub struct Gains {
    pub bins: Spectrum,
    pub hum: f32,
}

impl Gains {
    pub const UNITY: Self = Self { bins: [1.0; BINS], hum: 1.0 };
}

/// One channel's frames.
#[derive(Clone)]
pub struct Stft {
    /// Of the last frame, less its hum. `None` for digital silence.
    pub power: Option<Spectrum>,
    window: Arc<[f32]>,
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
    /// The last whole frame, whose first half is being played, and then the coming hop.
    input: Vec<f32>,
    /// The hum in that frame.
    hum: Vec<f32>,
    /// The overlap-add of what is removed from that frame. Its first half is complete.
    removed: Vec<f32>,
    spectrum: Vec<Complex32>,
    samples: Vec<f32>,
    scratch: Vec<Complex32>,
}

impl Stft {
    pub fn new(framing: Framing) -> Self {
        let (length, mut planner) = (framing.frame_samples(), RealFftPlanner::new());
        let (forward, inverse) = (planner.plan_fft_forward(length), planner.plan_fft_inverse(length));
        Self {
            power: None,
            window: (0..length).map(|n| (PI * (n as f64 + 0.5) / length as f64).sin() as f32).collect(),
            input: vec![0.0; length + framing.hop_samples],
            hum: vec![0.0; length],
            removed: vec![0.0; length],
            spectrum: forward.make_output_vec(),
            samples: vec![0.0; length],
            scratch: vec![Complex32::ZERO; forward.get_scratch_len().max(inverse.get_scratch_len())],
            forward,
            inverse,
        }
    }

    pub fn reset(&mut self) {
        self.power = None;
        [&mut self.input, &mut self.hum, &mut self.removed].into_iter().for_each(|samples| samples.fill(0.0));
    }

    /// Swaps input for output, from `start` samples into the coming hop and no further than its end.
    pub fn exchange(&mut self, start: usize, block: &mut [f32]) {
        let (frame, coming) = self.input.split_at_mut(self.window.len());
        let playing = frame[start..].iter().zip(&self.removed[start..]);
        for ((sample, coming), (dry, removed)) in block.iter_mut().zip(&mut coming[start..]).zip(playing) {
            *coming = sanitised(*sample);
            *sample = dry - removed;
        }
    }

    /// Moves on to the frame just completed. `find_hum` takes its new hop, and writes the hum in that.
    pub fn analyse(&mut self, find_hum: impl FnOnce(&[f32], &mut [f32])) {
        let (length, hop) = (self.window.len(), self.window.len() / 2);
        [&mut self.input, &mut self.hum, &mut self.removed]
            .into_iter()
            .for_each(|samples| samples.copy_within(hop.., 0));
        self.removed[hop..].fill(0.0);
        let frame = &self.input[..length];
        find_hum(&frame[hop..], &mut self.hum[hop..]);
        if vectorised!(dot(frame, frame)) < SILENT_POWER * length as f32 {
            return self.power = None;
        }
        let parts = frame.iter().zip(&self.hum).zip(&*self.window);
        vectorised!(for (windowed, ((sample, hum), window)) in self.samples.iter_mut().zip(parts) {
            *windowed = (sample - hum) * window;
        });
        self.forward
            .process_with_scratch(&mut self.samples, &mut self.spectrum, &mut self.scratch)
            .expect("the buffers were sized by the plan");
        // Parseval, for one side of the spectrum under a window whose mean square is a half.
        let scale = 4.0 / (length * length) as f32;
        vectorised!(for (power, bin) in self.power.get_or_insert([0.0; BINS]).iter_mut().zip(&self.spectrum) {
            *power = scale * bin.norm_sqr();
        });
    }

    /// Plays the analysed frame. Bins above 24 kHz take the top gain.
    pub fn apply(&mut self, gains: &Gains) {
        if self.power.is_none() {
            return;
        }
        let scale = 1.0 / self.window.len() as f32;
        vectorised!({
            for (bin, gain) in self.spectrum.iter_mut().zip(&gains.bins) {
                *bin *= scale * (1.0 - gain);
            }
            for bin in self.spectrum.get_mut(BINS..).unwrap_or_default() {
                *bin *= scale * (1.0 - gains.bins[BINS - 1]);
            }
        });
        self.inverse
            .process_with_scratch(&mut self.spectrum, &mut self.samples, &mut self.scratch)
            .expect("a finite, real gain leaves the spectrum that of a real signal");
        let parts = self.samples.iter().zip(&self.hum).zip(&*self.window);
        vectorised!(for (removed, ((sample, hum), window)) in self.removed.iter_mut().zip(parts) {
            *removed += (sample + (1.0 - gains.hum) * hum * window) * window;
        });
    }
}

/// Zero in place of a sample that is damaged or too small to matter.
pub fn sanitised(sample: f32) -> f32 {
    if (LEAST_SAMPLE..GREATEST_SAMPLE).contains(&sample.abs()) { sample } else { 0.0 }
}

/// The length within 0.5% of [`HOP_S`] whose FFT is quickest.
fn hop_samples(sample_rate_hz: u32) -> usize {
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
    hops.min_by_key(|&hop| (slow_part(hop), Reverse(hop.trailing_zeros()))).expect("1% of a hop is over a sample")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_rates_get_quick_lengths() {
        let rates_hz = [8_000, 11_025, 16_000, 22_050, 44_100, 48_000, 88_200, 96_000, 176_400, 192_000];
        assert_eq!(rates_hz.map(|hz| 2 * hop_samples(hz)), [256, 352, 512, 704, 1408, 1536, 2816, 3072, 5632, 6144]);
    }

    #[test]
    fn odd_rates_get_32_ms() {
        for rate_hz in (8_000..=192_000).step_by(97) {
            assert!((hop_samples(rate_hz) as f32 / rate_hz as f32 / HOP_S - 1.0).abs() < 0.005_01, "{rate_hz}");
        }
    }
}
