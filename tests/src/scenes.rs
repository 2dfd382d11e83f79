//! Sounds to clean, at any rate: a synthetic voice over seeded noises.

use std::f64::consts::TAU;
use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;

use crate::measures::{level_dbfs, samples, span};

/// The voice's second sentence, and the pause after it. The voice is at -24 dBFS, and lasts 8.5 s.
pub const SENTENCE_S: Range<f32> = 2.71..5.06;
pub const PAUSE_S: Range<f32> = 5.3..5.7;

const VOICE_RATE_HZ: u32 = 22_050;
const FAN_DBFS: f32 = -38.0;
const FAN_CORNER_HZ: f32 = 1000.0;
const EVENT_DBFS: f32 = -26.0;
const PHONE_HZ: [f64; 2] = [1320.0, 1760.0];

static VOICE: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let wav = hound::WavReader::new(&include_bytes!("../../engine/tests/data/speech.wav")[..]).unwrap();
    assert_eq!(wav.spec().sample_rate, VOICE_RATE_HZ);
    wav.into_samples::<i16>().map(|sample| f32::from(sample.unwrap()) / f32::from(i16::MAX)).collect()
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

/// Steady noise, 14 dB under the voice.
pub fn fan(length: usize, rate_hz: u32, seed: u64) -> Vec<f32> {
    let (mut random, mut low) = (Rng::with_seed(seed), 0.0);
    let follow = 1.0 - (-TAU as f32 * FAN_CORNER_HZ / rate_hz as f32).exp();
    let noise = (0..length).map(|_| {
        low += follow * (random.f32() - 0.5 - low);
        low
    });
    at_level(noise.collect(), FAN_DBFS)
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
    at_level((0..length).map(|sample| at(sample).sum::<f64>() as f32).collect(), EVENT_DBFS)
}

/// As long as the shorter of the two.
pub fn sum(one: &[f32], other: &[f32]) -> Vec<f32> {
    one.iter().zip(other).map(|(one, other)| one + other).collect()
}

fn add_event(sound: &mut [f32], partials_hz: &[f64], rate_hz: u32) {
    sound.copy_from_slice(&sum(sound, &chord(sound.len(), partials_hz, rate_hz)));
}

fn at_level(sound: Vec<f32>, wanted_dbfs: f32) -> Vec<f32> {
    let gain = 10f32.powf((wanted_dbfs - level_dbfs(&sound)) / 20.0);
    sound.into_iter().map(|sample| gain * sample).collect()
}
