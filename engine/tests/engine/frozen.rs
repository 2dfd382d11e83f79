//! A frozen or locked room, in a scene that it was not learned in.

use hushmark_engine::{Denoiser, Edit, Room, Settings};

use crate::support::*;

fn learned(rate_hz: u32, sound: &[f32], settings: &Settings) -> Room {
    let mut denoiser = Denoiser::new(rate_hz, 1).unwrap();
    run(&mut denoiser, sound, settings);
    denoiser.room().clone()
}

fn frozen(rate_hz: u32, room: &Room, sound: &[f32], settings: &Settings) -> Vec<f32> {
    let mut denoiser = Denoiser::new(rate_hz, 1).unwrap();
    denoiser.load_room(room);
    run(&mut denoiser, sound, &Settings { freeze: true, ..*settings }).output
}

#[test]
fn bins_that_the_room_has_never_heard_are_cleaned_too() {
    // These are 48 kHz samples, which last 3.7 s.
    let (hiss, opening) = (white_noise(1, 8.0, -40.0), 0.3..2.0);
    for settings in every_engine() {
        let mut room = learned(16_000, &resampled(&hiss, 48_000, 16_000), &settings);
        let output = frozen(48_000, &room, &hiss, &settings);
        room.apply(Edit::Lock(room.ambience().id())).unwrap();
        let mut locked = Denoiser::new(48_000, 1).unwrap();
        locked.load_room(&room);
        for output in [output, run(&mut locked, &hiss, &settings).output] {
            let losses_db = [opening.clone(), 6.0..8.0].map(|time_s| loss_db(&hiss, &output, &time_s));
            assert!(losses_db.iter().all(|&db| db > 20.0), "{:?}: {losses_db:?}", settings.engine);
        }
    }
}

#[test]
fn a_room_from_a_louder_scene_spares_a_quiet_voice() {
    for start_s in [0.0, 0.5] {
        let [voice, noisy] = [speech(6.0), dialogue(6.0)].map(|sound| scaled(&sound[samples(start_s)..], -25.0));
        for settings in every_engine() {
            let output = frozen(RATE_HZ, &learned(RATE_HZ, &room_tone(2, 3.0, -30.0), &settings), &noisy, &settings);
            let losses_db = [0.3..1.5, 2.7..4.5].map(|time_s| loss_db(&voice, &output, &time_s));
            assert!(losses_db.iter().all(|&db| db < 1.5), "{:?}: {losses_db:?}", settings.engine);
        }
    }
}

#[test]
fn an_empty_room_leaves_an_even_room_tone() {
    let noisy = with(room_tone(1, 12.0, -44.0), &speech(5.5), &[0.0]);
    for settings in every_engine() {
        let output = frozen(RATE_HZ, &Room::default(), &noisy, &settings);
        for start_s in [2.4, 5.75, 7.0, 9.0, 11.0] {
            let loss_db = loss_db(&noisy, &output, &(start_s..start_s + 0.25));
            assert!((loss_db - 24.0).abs() < 4.0, "{:?}: {loss_db} dB at {start_s} s", settings.engine);
        }
    }
}
