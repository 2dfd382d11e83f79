//! Sounds to clean, at any rate: a synthetic voice over seeded noises.

use std::f64::consts::TAU;
use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;
use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;

use crate::measures::{level_dbfs, samples, span};

/// The voice's second sentence, and the pause after it. The voice is at -24 dBFS, and lasts 8.5 s.
pub const SENTENCE_S: Range<f32> = 2.71..5.06;
pub const PAUSE_S: Range<f32> = 5.3..5.7;

pub const VOICE_RATE_HZ: u32 = 22_050;
const FAN_DBFS: f32 = -38.0;
const FAN_CORNER_HZ: f32 = 1000.0;
const EVENT_DBFS: f32 = -26.0;
const PHONE_HZ: [f64; 2] = [1320.0, 1760.0];

static VOICE: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let wav = hound::WavReader::new(&include_bytes!("../../engine/tests/data/speech.wav")[..]).unwrap();
    assert_eq!(wav.spec().sample_rate, VOICE_RATE_HZ);
    wav.into_samples::<i16>().map(|sample| f32::from(sample.unwrap()) / 32_768.0).collect()
});

/// Three sentences, with digital silence between. Linear interpolation is good enough for tests of hosts.
pub fn voice(rate_hz: u32) -> Vec<f32> {
    let places = (0..).map(|sample| f64::from(sample) * f64::from(VOICE_RATE_HZ) / f64::from(rate_hz));
    let between = |at: f64| {
        let (before, after) = (VOICE.get(at as usize)?, VOICE.get(at as usize + 1)?);
        Some(before + at.fract() as f32 * (after - before))
    };
    places.map_while(between).collect()
}

/// Nearly Gaussian, at 0 dBFS.
pub fn white_noise(length: usize, seed: u64) -> Vec<f32> {
    let mut random = Rng::with_seed(seed);
    at_level(&(0..length).map(|_| (0..4).map(|_| random.f32() - 0.5).sum()).collect::<Vec<_>>(), 0.0)
}

/// Through a low-pass filter of one pole.
pub fn dulled(sound: &[f32], corner_hz: f32, rate_hz: u32) -> Vec<f32> {
    let (follow, mut low) = (1.0 - (-TAU as f32 * corner_hz / rate_hz as f32).exp(), 0.0);
    let step = |sample: &f32| {
        low += follow * (sample - low);
        low
    };
    sound.iter().map(step).collect()
}

/// Steady noise, 14 dB under the voice.
pub fn fan(length: usize, rate_hz: u32, seed: u64) -> Vec<f32> {
    at_level(&dulled(&white_noise(length, seed), FAN_CORNER_HZ, rate_hz), FAN_DBFS)
}

/// That many falling harmonics of a mains that wanders by 0.02 Hz, as the grid's does. At 0 dBFS.
pub fn mains(length: usize, mains_hz: f64, harmonics: u8, rate_hz: u32, seed: u64) -> Vec<f32> {
    let mut random = Rng::with_seed(seed);
    let lines: Vec<_> = (1..=harmonics).map(|order| (f64::from(order), 0.2 + random.f64(), random.f64())).collect();
    let sample = |index: usize| {
        let time_s = index as f64 / f64::from(rate_hz);
        let cycles = mains_hz * time_s - 0.04 * (time_s / 2.0).cos();
        let line = |&(order, height, start): &(f64, f64, f64)| {
            (height / order) as f32 * ((TAU * (order * cycles + start).fract()) as f32).sin()
        };
        lines.iter().map(line).sum()
    };
    at_level(&(0..length).map(sample).collect::<Vec<_>>(), 0.0)
}

/// The voice over the fan.
pub fn dialogue(rate_hz: u32) -> Vec<f32> {
    let voice = voice(rate_hz);
    sum(&voice, &fan(voice.len(), rate_hz, 1))
}

/// The fan, and a phone that rings over it once.
pub fn phone_call(duration_s: f32, ring_s: &Range<f32>, rate_hz: u32) -> Vec<f32> {
    let mut sound = fan(samples(duration_s, rate_hz), rate_hz, 2);
    add_event(&mut sound[span(ring_s, rate_hz)], &PHONE_HZ, rate_hz);
    sound
}

/// The fan, and over it a chord that is new every 1.5 s: a noise model never gets to rest.
pub fn busy(duration_s: f32, rate_hz: u32, seed: u64) -> Vec<f32> {
    const PERIOD_S: f32 = 1.5;
    const PARTIALS_HZ: Range<u32> = 600..3900;
    let mut random = Rng::with_seed(seed);
    let mut sound = fan(samples(duration_s, rate_hz), rate_hz, seed);
    for period in sound.chunks_exact_mut(samples(PERIOD_S, rate_hz)).skip(1) {
        let partials_hz = [(); 3].map(|()| f64::from(random.u32(PARTIALS_HZ)));
        let length = period.len() * 2 / 3;
        add_event(&mut period[..length], &partials_hz, rate_hz);
    }
    sound
}

/// Steady tones, as loud together as an event.
pub fn chord(length: usize, partials_hz: &[f64], rate_hz: u32) -> Vec<f32> {
    let at = |sample: usize| partials_hz.iter().map(move |hz| (TAU * hz * sample as f64 / f64::from(rate_hz)).sin());
    at_level(&(0..length).map(|sample| at(sample).sum::<f64>() as f32).collect::<Vec<_>>(), EVENT_DBFS)
}

/// As long as the shorter of the two.
pub fn sum(one: &[f32], other: &[f32]) -> Vec<f32> {
    one.iter().zip(other).map(|(one, other)| one + other).collect()
}

fn add_event(sound: &mut [f32], partials_hz: &[f64], rate_hz: u32) {
    sound.copy_from_slice(&sum(sound, &chord(sound.len(), partials_hz, rate_hz)));
}

pub fn scaled(sound: &[f32], gain_db: f32) -> Vec<f32> {
    sound.iter().map(|sample| sample * 10f32.powf(gain_db / 20.0)).collect()
}

pub fn at_level(sound: &[f32], wanted_dbfs: f32) -> Vec<f32> {
    scaled(sound, wanted_dbfs - level_dbfs(sound))
}

pub fn resampled(sound: &[f32], from_hz: u32, to_hz: u32) -> Vec<f32> {
    let (mut planner, length) = (RealFftPlanner::new(), sound.len() * to_hz as usize / from_hz as usize);
    let (forward, inverse) = (planner.plan_fft_forward(sound.len()), planner.plan_fft_inverse(length));
    let (mut spectrum, mut output) = (forward.make_output_vec(), inverse.make_output_vec());
    forward.process(&mut sound.to_vec(), &mut spectrum).unwrap();
    spectrum.truncate(length / 2);
    spectrum.resize(inverse.complex_len(), Complex32::ZERO);
    inverse.process(&mut spectrum, &mut output).unwrap();
    output.iter().map(|sample| sample / sound.len() as f32).collect()
}
