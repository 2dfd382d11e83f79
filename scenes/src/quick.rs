//! The same sounds and measures at the voice's own rate, which is low enough to keep tests quick.

use std::ops::Range;

pub use crate::measures::{difference, level_dbfs, snr_db};
pub use crate::sounds::{VOICE_RATE_HZ as RATE_HZ, at_level, resampled, scaled};
use crate::{measures, sounds};

/// Where [`speech`] has sentences.
pub const SENTENCES_S: [Range<f32>; 3] = [0.3..2.1, 2.7..5.05, 5.75..8.0];

pub fn samples(time_s: f32) -> usize {
    measures::samples(time_s, RATE_HZ)
}

pub fn span<'a>(sound: &'a [f32], time_s: &Range<f32>) -> &'a [f32] {
    &sound[measures::span(time_s, RATE_HZ)]
}

/// 8.5 s of clean speech at -24 dBFS, looped or cut to the length.
pub fn speech(duration_s: f32) -> Vec<f32> {
    sounds::voice(RATE_HZ).into_iter().cycle().take(samples(duration_s)).collect()
}

pub fn silence(duration_s: f32) -> Vec<f32> {
    vec![0.0; samples(duration_s)]
}

pub fn white_noise(seed: u64, duration_s: f32, level_dbfs: f32) -> Vec<f32> {
    scaled(&sounds::white_noise(samples(duration_s), seed), level_dbfs)
}

/// Noise that falls with frequency, over a little hiss.
pub fn room_tone(seed: u64, duration_s: f32, level_dbfs: f32) -> Vec<f32> {
    let white = white_noise(seed, duration_s, 0.0);
    at_level(&sounds::sum(&sounds::dulled(&white, 370.0, RATE_HZ), &scaled(&white, -20.0)), level_dbfs)
}

/// Steady sinusoids with 5 ms fades.
pub fn tones(frequencies_hz: &[f64], duration_s: f32, level_dbfs: f32) -> Vec<f32> {
    let (length, fade) = (samples(duration_s), samples(0.005) as f32);
    let chord = sounds::chord(length, frequencies_hz, RATE_HZ).into_iter().enumerate();
    let faded = chord.map(|(index, sample)| sample * (index.min(length - index) as f32 / fade).min(1.0));
    at_level(&faded.collect::<Vec<_>>(), level_dbfs)
}

pub fn mains(mains_hz: f64, harmonics: u8, duration_s: f32, level_dbfs: f32) -> Vec<f32> {
    scaled(&sounds::mains(samples(duration_s), mains_hz, harmonics, RATE_HZ, harmonics.into()), level_dbfs)
}

/// A second of a telephone, about as loud as the speech.
pub fn ring() -> Vec<f32> {
    tones(&[1_300.0, 1_710.0, 2_890.0], 1.0, -24.0)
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

/// How much quieter `output` is than `input` over a stretch.
pub fn loss_db(input: &[f32], output: &[f32], time_s: &Range<f32>) -> f32 {
    -measures::gain_db(input, output, time_s, RATE_HZ)
}
