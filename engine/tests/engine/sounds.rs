//! Seeded test sounds, and ways to clean and measure them. Everything is at [`RATE_HZ`] unless it says otherwise.

use std::f32::consts::TAU;
use std::ops::Range;

use hushmark_engine::{Denoiser, Engine, Event, Occurrence, Settings, Timeline};
use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;

pub const RATE_HZ: u32 = 22_050;
/// Where [`speech`] has sentences.
pub const SENTENCES_S: [Range<f32>; 3] = [0.3..2.1, 2.7..5.05, 5.75..8.0];

pub fn samples(time_s: f32) -> usize {
    (time_s * RATE_HZ as f32).round() as usize
}

pub fn span<'a>(sound: &'a [f32], time_s: &Range<f32>) -> &'a [f32] {
    &sound[samples(time_s.start)..samples(time_s.end)]
}

/// 8.5 s of clean speech at -24 dBFS, looped or cut to the length.
pub fn speech(duration_s: f32) -> Vec<f32> {
    let mut reader = hound::WavReader::new(&include_bytes!("../data/speech.wav")[..]).unwrap();
    let once: Vec<f32> = reader.samples::<i16>().map(|sample| f32::from(sample.unwrap()) / 32_768.0).collect();
    once.into_iter().cycle().take(samples(duration_s)).collect()
}

pub fn silence(duration_s: f32) -> Vec<f32> {
    vec![0.0; samples(duration_s)]
}

pub fn white_noise(seed: u64, duration_s: f32, rms_db: f32) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    at_level(&(0..samples(duration_s)).map(|_| (0..4).map(|_| random.f32() - 0.5).sum()).collect::<Vec<_>>(), rms_db)
}

/// Noise that falls with frequency, like a fan's.
pub fn room_tone(seed: u64, duration_s: f32, rms_db: f32) -> Vec<f32> {
    let mut low = 0.0;
    let tilt = |white: f32| {
        low += 0.1 * (white - low);
        low + 0.1 * white
    };
    at_level(&white_noise(seed, duration_s, 0.0).into_iter().map(tilt).collect::<Vec<_>>(), rms_db)
}

/// Steady sinusoids with 5 ms fades.
pub fn tones(frequencies_hz: &[f32], duration_s: f32, rms_db: f32) -> Vec<f32> {
    let sample = |index: usize| {
        let time_s = index as f32 / RATE_HZ as f32;
        let fade = (time_s.min(duration_s - time_s) / 0.005).min(1.0);
        fade * frequencies_hz.iter().map(|hz| (TAU * (hz * time_s).fract()).sin()).sum::<f32>()
    };
    at_level(&(0..samples(duration_s)).map(sample).collect::<Vec<_>>(), rms_db)
}

/// A second of a telephone, about as loud as the speech.
pub fn ring() -> Vec<f32> {
    tones(&[1_300.0, 1_710.0, 2_890.0], 1.0, -24.0)
}

pub fn scaled(sound: &[f32], gain_db: f32) -> Vec<f32> {
    sound.iter().map(|sample| sample * 10f32.powf(gain_db / 20.0)).collect()
}

pub fn at_level(sound: &[f32], rms_db: f32) -> Vec<f32> {
    scaled(sound, rms_db - level_db(sound))
}

/// `base` with `sound` added at each start.
pub fn with(mut base: Vec<f32>, sound: &[f32], starts_s: &[f32]) -> Vec<f32> {
    for &start_s in starts_s {
        for (sum, sample) in base[samples(start_s)..].iter_mut().zip(sound) {
            *sum += sample;
        }
    }
    base
}

/// Speech 20 dB over a room tone.
pub fn dialogue(duration_s: f32) -> Vec<f32> {
    with(speech(duration_s), &room_tone(1, duration_s, -44.0), &[0.0])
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

pub fn level_db(sound: &[f32]) -> f32 {
    10.0 * (sound.iter().map(|&sample| f64::from(sample).powi(2)).sum::<f64>() / sound.len() as f64).log10() as f32
}

pub fn difference(left: &[f32], right: &[f32]) -> Vec<f32> {
    assert_eq!(left.len(), right.len());
    left.iter().zip(right).map(|(left, right)| left - right).collect()
}

/// How far `got` strays from `wanted`, as a signal-to-error ratio.
pub fn fidelity_db(wanted: &[f32], got: &[f32]) -> f32 {
    level_db(wanted) - level_db(&difference(wanted, got))
}

/// How much quieter `output` is than `input` over a stretch.
pub fn loss_db(input: &[f32], output: &[f32], time_s: &Range<f32>) -> f32 {
    level_db(span(input, time_s)) - level_db(span(output, time_s))
}

pub fn every_engine() -> [Settings; 3] {
    Engine::ALL.map(|engine| Settings { engine, ..Settings::default() })
}

pub fn mono() -> Denoiser {
    Denoiser::new(RATE_HZ, 1).unwrap()
}

/// A cleaned clip, and what the noise model did meanwhile.
pub struct Run {
    pub output: Vec<f32>,
    /// With their times. Refusals are left out.
    pub events: Vec<(f64, Event)>,
    pub occurrences: Vec<Occurrence>,
}

pub fn run(denoiser: &mut Denoiser, input: &[f32], settings: &Settings) -> Run {
    let (mut channels, mut events, mut timeline) = ([input.to_vec()], Vec::new(), Timeline::default());
    denoiser.process_clip(&mut channels, settings, |frame| {
        timeline.push(frame);
        events
            .extend(frame.events.iter().filter(|event| **event != Event::Refused).map(|event| (frame.time_s, *event)));
    });
    let [output] = channels;
    Run { output, events, occurrences: timeline.occurrences() }
}

/// From a cold start.
pub fn clean(input: &[f32], settings: &Settings) -> Vec<f32> {
    run(&mut mono(), input, settings).output
}
