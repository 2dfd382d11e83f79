//! What only the `hybrid` engine must get right: voices that are not talking, and noises that resemble voices.

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use hushmark_engine::{Event, Settings};
use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;

use crate::sounds::*;

const AH_HZ: [f32; 4] = [730.0, 1_150.0, 2_500.0, 3_500.0];
const EE_HZ: [f32; 4] = [300.0, 2_250.0, 3_000.0, 3_700.0];
const OO_HZ: [f32; 4] = [340.0, 850.0, 2_400.0, 3_400.0];
const VOICE_DB: f32 = -24.0;

fn times_s(duration_s: f32) -> impl Iterator<Item = f32> {
    (0..samples(duration_s)).map(|index| index as f32 / RATE_HZ as f32)
}

fn resonate(mut sound: Vec<f32>, centre_hz: f32, width_hz: f32) -> Vec<f32> {
    let radius = (-PI * width_hz / RATE_HZ as f32).exp();
    let (feedback, mut past) = (2.0 * radius * (TAU * centre_hz / RATE_HZ as f32).cos(), [0.0; 2]);
    for sample in &mut sound {
        *sample += feedback * past[0] - radius * radius * past[1];
        past = [*sample, past[0]];
    }
    sound
}

fn mouth(source: Vec<f32>, formants_hz: [f32; 4]) -> Vec<f32> {
    let sound = formants_hz.into_iter().fold(source, |sound, hz| resonate(sound, hz, 70.0 + 0.03 * hz));
    at_level(&sound, VOICE_DB)
}

/// A sawtooth with 1% of jitter and a little breath. `shape` gives the pitch in hertz and the amplitude at a time.
fn glottis(duration_s: f32, shape: impl Fn(f32) -> (f32, f32)) -> Vec<f32> {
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
fn babble(talkers: usize, duration_s: f32, rms_db: f32) -> Vec<f32> {
    let (mut random, talk) = (fastrand::Rng::with_seed(4), speech(8.5));
    let mut crowd = silence(duration_s);
    for _ in 0..talkers {
        let (start, pace) = (random.usize(..talk.len()), 0.6 + 0.55 * random.f64());
        for (index, sum) in crowd.iter_mut().enumerate() {
            *sum += talk[(start + (index as f64 * pace) as usize) % talk.len()];
        }
    }
    at_level(&crowd, rms_db)
}

/// `sound` over a room tone, after a sentence and again with no speech before it: the input, and where it sounds.
fn scenes(sound: &[f32]) -> [(Vec<f32>, Range<f32>); 2] {
    let duration_s = sound.len() as f32 / RATE_HZ as f32;
    [speech(2.5), silence(1.5)].map(|lead| {
        let start_s = lead.len() as f32 / RATE_HZ as f32;
        let bed = room_tone(1, start_s + duration_s + 0.5, VOICE_DB - 20.0);
        (with(bed, &[lead, sound.to_vec()].concat(), &[0.0]), start_s..start_s + duration_s)
    })
}

/// No second of the voice loses 3 dB, and none of it becomes a state.
fn assert_kept(name: &str, voice: &[f32]) {
    for (input, during_s) in scenes(voice) {
        let Run { output, events, .. } = run(&mut mono(), &input, &Settings::default());
        assert!(!events.iter().any(|(_, event)| matches!(event, Event::Born { .. })), "{name}: {events:?}");
        for second in 0..(during_s.end - during_s.start).round() as u8 {
            let start_s = during_s.start + f32::from(second);
            let loss_db = loss_db(&input, &output, &(start_s..start_s + 1.0));
            assert!(loss_db < 3.0, "{name}, second {second} of {during_s:?}: {loss_db}");
        }
    }
}

#[test]
fn a_vowel_held_for_ten_seconds_is_kept() {
    for (pitch_hz, vibrato, formants_hz) in [(110.0, 0.0, AH_HZ), (210.0, 0.01, EE_HZ), (330.0, 0.03, OO_HZ)] {
        let source = glottis(10.0, |time_s| (pitch_hz * (1.0 + vibrato * (TAU * 5.5 * time_s).sin()), 1.0));
        assert_kept(&format!("{pitch_hz} Hz"), &mouth(source, formants_hz));
    }
}

#[test]
fn laughter_is_kept() {
    let source = glottis(3.0, |time_s| {
        let syllable = (TAU * 4.7 * time_s).sin().max(0.0);
        (380.0 - 40.0 * time_s + 40.0 * syllable, syllable)
    });
    assert_kept("laughter", &mouth(source, AH_HZ));
}

#[test]
fn shouts_and_screams_are_kept() {
    for pitch_hz in [280.0, 600.0, 1_000.0] {
        let source = glottis(2.0, |time_s| (pitch_hz * (0.85 + 0.2 * (PI * time_s / 2.0).sin()), 1.0));
        assert_kept(&format!("{pitch_hz} Hz"), &scaled(&mouth(source, AH_HZ), 10.0));
    }
}

#[test]
fn a_whisper_is_kept() {
    // Real speech's formants on noise: each frame is smoothed over more than a harmonic, thinned low, and scrambled.
    const FRAME: usize = 512;
    let (mut planner, mut random) = (RealFftPlanner::new(), fastrand::Rng::with_seed(7));
    let (forward, inverse) = (planner.plan_fft_forward(FRAME), planner.plan_fft_inverse(FRAME));
    let window = |index: usize| (PI * index as f32 / FRAME as f32).sin().powi(2);
    let (talk, mut whisper, mut spectrum) = (speech(5.0), silence(5.0), forward.make_output_vec());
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
    assert_kept("whisper", &at_level(&whisper, VOICE_DB - 6.0));
}

#[test]
fn ringtones_and_alarms_still_go() {
    let tune: Vec<f32> = [880.0, 1_109.0, 1_319.0, 988.0]
        .repeat(2)
        .iter()
        .flat_map(|&hz| tones(&[hz, 2.0 * hz], 0.18, VOICE_DB))
        .collect();
    let alarm = [tones(&[2_050.0], 0.15, VOICE_DB), silence(0.1)].concat().repeat(6);
    let dial = tones(&[425.0], 1.5, VOICE_DB);
    for (name, sound) in [("ring", ring()), ("alarm", alarm), ("tune", tune), ("dial", dial)] {
        for (input, during_s) in scenes(&sound) {
            let loss_db = loss_db(&input, &clean(&input, &Settings::default()), &during_s);
            assert!(loss_db > 15.0, "{name} in {during_s:?}: {loss_db}");
        }
    }
}

#[test]
fn babble_stays_down_through_a_minute_of_pause() {
    let settings = Settings::default();
    for talkers in [20, 10] {
        let noisy = with(babble(talkers, 69.0, VOICE_DB - 15.0), &speech(8.5), &[0.0]);
        let output = clean(&noisy, &settings);
        let starts_s = (9..69u8).step_by(5).map(f32::from);
        let losses_db: Vec<f32> = starts_s.map(|start_s| loss_db(&noisy, &output, &(start_s..start_s + 5.0))).collect();
        let least_db = settings.reduction_db - 3.0;
        assert!(
            losses_db.iter().all(|&db| db > least_db && (db - losses_db[0]).abs() < 3.0),
            "{talkers}: {losses_db:?}"
        );
    }
}

#[test]
fn a_talker_twenty_decibels_quieter_comes_through_after_a_long_pause() {
    let voices = [speech(8.5), silence(30.0), scaled(&speech(8.5), -20.0)].concat();
    for bed in [room_tone(1, 47.0, VOICE_DB - 30.0), babble(20, 47.0, VOICE_DB - 30.0)] {
        let output = clean(&with(bed, &voices, &[0.0]), &Settings::default());
        for sentence_s in SENTENCES_S {
            let loss_db = loss_db(&voices, &output, &(38.5 + sentence_s.start..38.5 + sentence_s.end));
            assert!(loss_db < 3.0, "{sentence_s:?}: {loss_db}");
        }
    }
}

#[test]
fn rumble_as_loud_as_the_voice_goes() {
    let rumble = (0..2).fold(white_noise(6, 9.5, 0.0), |sound, _| resonate(sound, 20.0, 25.0));
    let voice = [silence(1.0), speech(8.5)].concat();
    let output = clean(&with(at_level(&rumble, VOICE_DB), &voice, &[0.0]), &Settings::default());
    let fidelity_db = fidelity_db(&voice, &output);
    assert!(fidelity_db > 15.0, "{fidelity_db}");
}
