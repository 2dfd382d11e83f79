//! Voices other than plain talk, and other talkers, at the rate of [`quick`](crate::quick).

use std::f32::consts::{PI, TAU};

use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;

use crate::quick::*;

pub const AH_HZ: [f32; 4] = [730.0, 1_150.0, 2_500.0, 3_500.0];
pub const EE_HZ: [f32; 4] = [300.0, 2_250.0, 3_000.0, 3_700.0];
pub const OO_HZ: [f32; 4] = [340.0, 850.0, 2_400.0, 3_400.0];
pub const VOICE_DB: f32 = -24.0;

fn times_s(duration_s: f32) -> impl Iterator<Item = f32> {
    (0..samples(duration_s)).map(|index| index as f32 / RATE_HZ as f32)
}

pub fn resonate(mut sound: Vec<f32>, centre_hz: f32, width_hz: f32) -> Vec<f32> {
    let radius = (-PI * width_hz / RATE_HZ as f32).exp();
    let (feedback, mut past) = (2.0 * radius * (TAU * centre_hz / RATE_HZ as f32).cos(), [0.0; 2]);
    for sample in &mut sound {
        *sample += feedback * past[0] - radius * radius * past[1];
        past = [*sample, past[0]];
    }
    sound
}

pub fn mouth(source: Vec<f32>, formants_hz: [f32; 4]) -> Vec<f32> {
    let sound = formants_hz.into_iter().fold(source, |sound, hz| resonate(sound, hz, 70.0 + 0.03 * hz));
    at_level(&sound, VOICE_DB)
}

/// A sawtooth with 1% of jitter and a little breath. `shape` gives the pitch in hertz and the amplitude at a time.
pub fn glottis(duration_s: f32, shape: impl Fn(f32) -> (f32, f32)) -> Vec<f32> {
    let (mut random, mut turn, mut jitter) = (fastrand::Rng::with_seed(3), 0.0, 1.0);
    let highest_order = (8_000.0 / shape(0.0).0) as u8;
    let sample = |time_s| {
        let (pitch_hz, amplitude) = shape(time_s);
        turn += pitch_hz * jitter / RATE_HZ as f32;
        if turn >= 1.0 {
            (turn, jitter) = (turn - 1.0, 0.99 + 0.02 * random.f32());
        }
        let harmonics = (1..highest_order).map(|order| (TAU * turn * f32::from(order)).sin() / f32::from(order));
        amplitude * (time_s / 0.03).min(1.0) * (harmonics.sum::<f32>() + 0.05 * (random.f32() - 0.5))
    };
    times_s(duration_s).map(sample).collect()
}

/// That many talkers at once, at several speeds.
pub fn babble(talkers: usize, duration_s: f32, level_dbfs: f32) -> Vec<f32> {
    let (mut random, talk) = (fastrand::Rng::with_seed(4), speech(8.5));
    let mut crowd = silence(duration_s);
    for _ in 0..talkers {
        let (start, pace) = (random.usize(..talk.len()), 0.6 + 0.55 * random.f64());
        for (index, sum) in crowd.iter_mut().enumerate() {
            *sum += talk[(start + (index as f64 * pace) as usize) % talk.len()];
        }
    }
    at_level(&crowd, level_dbfs)
}

/// The voice played at three speeds, which moves its pitch and its formants: a man, a woman and a child.
pub fn talkers(duration_s: f32) -> [Vec<f32>; 3] {
    [0.7, 1.0, 1.25].map(|pace: f32| {
        let faster = resampled(&speech(8.0), RATE_HZ, (RATE_HZ as f32 / pace).round() as u32);
        faster.into_iter().cycle().take(samples(duration_s)).collect()
    })
}

/// Real speech's formants on noise: each frame is smoothed over more than a harmonic, thinned low, and scrambled.
pub fn whispered(talk: &[f32]) -> Vec<f32> {
    const FRAME: usize = 512;
    let (mut planner, mut random) = (RealFftPlanner::new(), fastrand::Rng::with_seed(7));
    let (forward, inverse) = (planner.plan_fft_forward(FRAME), planner.plan_fft_inverse(FRAME));
    let window = |index: usize| (PI * index as f32 / FRAME as f32).sin().powi(2);
    let (mut whisper, mut spectrum) = (vec![0.0; talk.len()], forward.make_output_vec());
    for start in (0..talk.len() - FRAME).step_by(FRAME / 4) {
        let mut frame: Vec<f32> = (0..FRAME).map(|index| talk[start + index] * window(index)).collect();
        forward.process(&mut frame, &mut spectrum).unwrap();
        let envelope: Vec<f32> = spectrum.windows(7).map(|bins| bins.iter().map(|bin| bin.norm()).sum()).collect();
        spectrum.fill(Complex32::ZERO);
        for (index, (bin, amplitude)) in spectrum[3..].iter_mut().zip(envelope).enumerate() {
            *bin = Complex32::from_polar(amplitude * (index as f32 / 20.0).min(1.0), TAU * random.f32());
        }
        inverse.process(&mut spectrum, &mut frame).unwrap();
        for (index, sample) in frame.iter().enumerate() {
            whisper[start + index] += sample * window(index);
        }
    }
    at_level(&whisper, VOICE_DB - 6.0)
}

/// With only what lies between two frequencies.
pub fn band_passed(sound: &[f32], low_hz: u32, high_hz: u32) -> Vec<f32> {
    let under = |top_hz: u32| {
        let mut narrow = resampled(&resampled(sound, RATE_HZ, 2 * top_hz), 2 * top_hz, RATE_HZ);
        narrow.resize(sound.len(), 0.0);
        narrow
    };
    difference(&under(high_hz), &under(low_hz))
}

/// From across a room: sparse reflections that die away in 0.5 s, and no direct sound to speak of.
pub fn reverberated(sound: &[f32], seed: u64) -> Vec<f32> {
    let (mut random, mut wet) = (fastrand::Rng::with_seed(seed), vec![0.0; sound.len()]);
    for _ in 0..150 {
        let delay_s = 0.35 * random.f32();
        let height = (random.f32() - 0.5) * (-13.8 * delay_s).exp();
        wet[samples(delay_s)..].iter_mut().zip(sound).for_each(|(sum, sample)| *sum += height * sample);
    }
    at_level(&wet, level_dbfs(sound))
}

/// Harmonics of a moving pitch through three formants, with 50 ms fades.
pub fn sung(duration_s: f32, formants_hz: [f32; 3], pitch_hz: impl Fn(f32) -> f32) -> Vec<f32> {
    let mut turns = 0.0;
    let sample = |index: usize| {
        let time_s = index as f32 / RATE_HZ as f32;
        let pitch_hz = pitch_hz(time_s);
        turns = (turns + pitch_hz / RATE_HZ as f32).fract();
        let harmonic = |number: f32| {
            let resonance = |formant_hz: f32| 1.0 / (1.0 + ((number * pitch_hz - formant_hz) / 150.0).powi(2));
            (TAU * number * turns).sin() * (0.05 + formants_hz.map(resonance).iter().sum::<f32>()) / number
        };
        (time_s.min(duration_s - time_s) / 0.05).min(1.0) * (1..=14u8).map(f32::from).map(harmonic).sum::<f32>()
    };
    at_level(&(0..samples(duration_s)).map(sample).collect::<Vec<_>>(), -24.0)
}
