//! The spectra of windows from a take's pauses, and the room tone that most of them share.

use std::f32::consts::PI;
use std::sync::Arc;

use realfft::num_complex::Complex32;
use realfft::{RealFftPlanner, RealToComplex};

use super::spectrum::{Channel, RoomTone};
use crate::dsp::{TINY_POWER, log_distance, sum};

/// Past this many windows, every other one is dropped.
const MOST_WINDOWS: usize = 256;
/// Windows are compared in half octaves from 125 Hz to 8 kHz. Those within 3.5 dB are of one room tone.
const LOWEST_HZ: f32 = 125.0;
const HALF_OCTAVES: i32 = 12;
const SAME_TONE_NEPERS: f32 = 0.8;

/// Each channel's spectrum.
type Window = Vec<Vec<Complex32>>;

pub struct Windows {
    forward: Arc<dyn RealToComplex<f32>>,
    bin_hz: f32,
    /// One in every `2^thinnings` of those that were `found`.
    kept: Vec<Window>,
    thinnings: u32,
    found: usize,
}

impl Windows {
    pub fn new(length_s: f32, rate_hz: f32) -> Self {
        let length = (length_s * rate_hz / 64.0).round() as usize * 64;
        let forward = RealFftPlanner::new().plan_fft_forward(length);
        Self { forward, bin_hz: rate_hz / length as f32, kept: Vec::new(), thinnings: 0, found: 0 }
    }

    pub fn length(&self) -> usize {
        self.forward.len()
    }

    /// Takes the start of each channel.
    pub fn push<'a>(&mut self, channels: impl Iterator<Item = &'a [f32]>) {
        let length = self.length();
        // Under a Hann window, the bins' powers then sum to the mean square.
        let weight = |n: usize| (16.0f32 / 3.0).sqrt() / length as f32 * (PI * n as f32 / length as f32).sin().powi(2);
        let spectrum = |samples: &[f32]| {
            // An offset is no part of the tone.
            let offset = sum(&samples[..length]) / length as f32;
            let mut windowed: Vec<_> =
                samples[..length].iter().enumerate().map(|(n, sample)| (sample - offset) * weight(n)).collect();
            let mut spectrum = self.forward.make_output_vec();
            self.forward.process(&mut windowed, &mut spectrum).expect("the buffers were sized by the plan");
            spectrum
        };
        if self.found.is_multiple_of(1 << self.thinnings) {
            self.kept.push(channels.map(spectrum).collect());
        }
        self.found += 1;
        if self.kept.len() == MOST_WINDOWS {
            self.kept = std::mem::take(&mut self.kept).into_iter().step_by(2).collect();
            self.thinnings += 1;
        }
    }

    /// The mean of the largest group of like windows, unless that has fewer than `least_windows`.
    pub fn room_tone(&self, least_windows: usize) -> Option<RoomTone> {
        let outlines: Vec<_> = self.kept.iter().map(|window| self.outline(window)).collect();
        let alike = |outline: &Vec<f32>| {
            let windows = self.kept.iter().zip(&outlines);
            windows
                .filter(|(_, other)| log_distance(outline, other) < SAME_TONE_NEPERS)
                .map(|(it, _)| it)
                .collect::<Vec<_>>()
        };
        let windows = outlines.iter().map(alike).max_by_key(Vec::len).filter(|it| it.len() >= least_windows)?;
        let mean_product = |a: usize, b: usize, bin: usize| {
            windows.iter().map(|it| it[a][bin] * it[b][bin].conj()).sum::<Complex32>() / windows.len() as f32
        };
        let channel = |channel: usize| {
            let bins = 0..=self.length() / 2;
            let powers: Vec<_> = bins.clone().map(|bin| mean_product(channel, channel, bin).re).collect();
            let coherence = |bin| {
                mean_product(channel, 0, bin) / (powers[bin].sqrt() * mean_product(0, 0, bin).re.sqrt() + TINY_POWER)
            };
            let coherences = bins.map(coherence).collect();
            Channel::new(powers, coherences, self.bin_hz)
        };
        Some(RoomTone { bin_hz: self.bin_hz, channels: (0..windows[0].len()).map(channel).collect() })
    }

    fn outline(&self, window: &Window) -> Vec<f32> {
        let edge = |band: i32| ((LOWEST_HZ * 2f32.sqrt().powi(band) / self.bin_hz) as usize).min(window[0].len());
        let power =
            |band| window.iter().flat_map(|bins| &bins[edge(band)..edge(band + 1)]).map(Complex32::norm_sqr).sum();
        (0..HALF_OCTAVES).map(power).collect()
    }
}
