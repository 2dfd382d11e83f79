//! What only the `hybrid` engine must get right: voices that are not talking, and noises that resemble voices.

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use hushmark_engine::{RoomChange, Settings};
use hushmark_scenes::voices::*;

use crate::support::*;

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
        let Run { output, changes, .. } = run(&mut mono(), &input, &Settings::default());
        assert!(!changes.iter().any(|(_, change)| matches!(change, RoomChange::Born { .. })), "{name}: {changes:?}");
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
    assert_kept("whisper", &whispered(&speech(5.0)));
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
        // Of ten talkers, one may stand out and pass at first. Nothing swells back.
        let least_db = settings.reduction_db - 3.0;
        assert!(
            losses_db[usize::from(talkers < 20)..].iter().all(|&db| db > least_db) && losses_db[0] > 15.0,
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
    let fidelity_db = snr_db(&voice, &output);
    assert!(fidelity_db > 15.0, "{fidelity_db}");
}
