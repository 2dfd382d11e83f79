//! What the `classic` engine's own speech model and cues achieve.

use hushmark_engine::{Denoiser, Engine, RoomChange, Settings};

use crate::support::*;

fn classic() -> Settings {
    Settings { engine: Engine::Classic, ..Settings::default() }
}

fn births(run: &Run) -> usize {
    run.changes.iter().filter(|(_, change)| matches!(change, RoomChange::Born { .. })).count()
}

/// How much nearer the output is to the voice than the input was, over a stretch.
fn gain_db(noisy: &[f32], output: &[f32], time_s: std::ops::Range<f32>) -> f32 {
    let voice = speech(time_s.end);
    let [before, after] = [noisy, output].map(|sound| snr_db(span(&voice, &time_s), span(sound, &time_s)));
    after - before
}

#[test]
fn a_ring_that_is_only_heard_under_speech_is_learned_and_removed() {
    let noisy = with(dialogue(13.0), &ring(), &[3.2, 6.2, 11.7]);
    let run = run(&mut mono(), &noisy, &classic());
    let gain_db = gain_db(&noisy, &run.output, 11.7..12.7);
    assert!(births(&run) == 1 && gain_db > 12.0, "{gain_db} dB, {:?}", run.changes);
}

#[test]
fn claps_get_one_state_and_are_removed() {
    let decaying = |(index, sample): (usize, f32)| sample * (-(index as f32) / 300.0).exp();
    let clap: Vec<f32> = room_tone(5, 0.2, -8.0).into_iter().enumerate().map(decaying).collect();
    let starts_s: Vec<f32> = (4..40u8).map(|index| 0.41 * f32::from(index)).collect();
    let noisy = with(dialogue(17.0), &clap, &starts_s);
    let run = run(&mut mono(), &noisy, &classic());
    let gain_db = gain_db(&noisy, &run.output, 9.0..16.5);
    assert!(births(&run) == 1 && gain_db > 5.0, "{gain_db} dB, {:?}", run.changes);
}

#[test]
fn a_low_tone_and_a_motor_that_outlast_any_syllable_get_a_state() {
    for sound in [tones(&[310.0], 1.5, -22.0), room_tone(7, 1.3, -24.0)] {
        let run = run(&mut mono(), &with(dialogue(8.0), &sound, &[4.2]), &classic());
        assert_eq!(births(&run), 1, "{:?}", run.changes);
    }
}

#[test]
fn steady_noise_makes_no_state_from_a_cold_start() {
    for seed in 0..4 {
        let noisy = with(white_noise(seed, 5.0, -30.0), &speech(4.0), &[0.3 * seed as f32]);
        assert_eq!(run(&mut mono(), &noisy, &classic()).changes, []);
    }
}

#[test]
fn clean_speech_is_left_alone_whatever_its_pitch_and_bandwidth() {
    let voice = speech(17.0);
    let telephone = resampled(&resampled(&voice, RATE_HZ, 7_000), 7_000, RATE_HZ);
    // Played at another rate, a voice changes in pitch and in its formants.
    for (sound, rate_hz) in [(&voice, 16_000), (&voice, RATE_HZ), (&voice, 28_000), (&telephone, RATE_HZ)] {
        let run = run(&mut Denoiser::new(rate_hz, 1).unwrap(), sound, &classic());
        let fidelity_db = snr_db(sound, &run.output);
        assert!(run.changes.is_empty() && fidelity_db > 25.0, "{rate_hz} Hz: {fidelity_db} dB, {:?}", run.changes);
    }
}

#[test]
fn a_louder_room_is_cleaned_under_freeze_but_not_with_the_ambience_locked() {
    let mut denoiser = mono();
    run(&mut denoiser, &room_tone(1, 3.0, -60.0), &classic());
    let louder = room_tone(2, 4.0, -35.0);
    let frozen = run(&mut denoiser, &louder, &Settings { freeze: true, ..classic() }).output;
    denoiser.edit(hushmark_engine::Edit::Lock(denoiser.room().ambience().id())).unwrap();
    let locked = run(&mut denoiser, &louder, &classic()).output;
    let [frozen_db, locked_db] = [frozen, locked].map(|output| loss_db(&louder, &output, &(3.0..4.0)));
    assert!(frozen_db > 18.0 && locked_db < 6.0, "{frozen_db}, {locked_db}");
}
