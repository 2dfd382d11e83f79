//! A scene cut from several takes: keeping some sounds, losing others, and evening out the room tone.

use std::ops::Range;

use hushmark_engine::{Edit, FloorMeter, Room, RoomChange, RoomChooser, Settings};
use hushmark_scenes::voices::band_passed;

use crate::support::*;

const STEPS_S: [f32; 2] = [6.0, 22.0];
const FRIDGE_ALONE_S: [Range<f32>; 2] = [20.5..21.9, 24.3..26.0];

/// Four in two seconds.
fn steps() -> Vec<f32> {
    let decaying = |(index, sample): (usize, f32)| sample * (-(index as f32) / 700.0).exp();
    white_noise(5, 0.5, -14.0).into_iter().enumerate().map(decaying).collect::<Vec<_>>().repeat(4)
}

fn place(index: u64, duration_s: f32) -> Vec<f32> {
    match index % 2 {
        0 => room_tone(index, duration_s, -54.0),
        _ => with(white_noise(index, duration_s, -50.0), &room_tone(index + 9, duration_s, -45.0), &[0.0]),
    }
}

/// Takes of 9 s in two places 10 dB apart, each with talk from 1 to 6 s or, in the third, until 2 s.
fn takes() -> Vec<f32> {
    let talk = with(with(silence(36.0), &speech(5.0), &[1.0, 10.0, 28.0]), &speech(2.1), &[17.5]);
    with((0..4).flat_map(|take| place(take, 9.0)).collect(), &talk, &[0.0])
}

/// With steps, and from 16 to 27 s a fridge that is loud enough for a state.
fn scene() -> Vec<f32> {
    let fridge = with(mains(43.0, 6, 11.0, -32.0), &band_passed(&white_noise(7, 11.0, -20.0), 100, 700), &[0.0]);
    with(with(takes(), &steps(), &STEPS_S), &fridge, &[16.0])
}

fn learned(input: &[f32]) -> (Room, Run) {
    let mut denoiser = mono();
    let run = run(&mut denoiser, input, &Settings::default());
    (denoiser.room().clone(), run)
}

fn played(room: &Room, input: &[f32], settings: &Settings) -> Vec<f32> {
    let mut denoiser = mono();
    denoiser.load_room(room);
    run(&mut denoiser, input, settings).output
}

fn keeping(slot: usize, freeze: bool) -> Settings {
    Settings { keep: std::array::from_fn(|other| f32::from(other == slot)), freeze, ..Settings::default() }
}

#[test]
fn cuts_make_no_state_and_each_source_makes_one() {
    assert_eq!(learned(&takes()).1.changes, []);
    let (room, Run { changes, occurrences, .. }) = learned(&scene());
    assert!(
        matches!(changes[..], [(6.0..6.6, RoomChange::Born { .. }), (16.0..17.0, RoomChange::Born { .. })]),
        "{changes:?}"
    );
    let slots: Vec<_> = occurrences.iter().map(|it| (it.slot, it.start_s.round(), it.end_s.round())).collect();
    assert_eq!(slots, [(1, 6.0, 8.0), (2, 16.0, 27.0), (1, 22.0, 24.0)]);
    assert!(room.state(1).unwrap().name().starts_with("clicks"), "{}", room.state(1).unwrap().name());
}

#[test]
fn steps_are_kept_while_the_fridge_under_them_goes_frozen_or_not() {
    let (input, room) = (scene(), learned(&scene()).0);
    let outputs = [false, true].map(|freeze| played(&room, &input, &keeping(1, freeze)));
    for output in &outputs {
        for start_s in STEPS_S {
            let kept_db = snr_db(&steps(), &output[samples(start_s)..][..steps().len()]);
            assert!(kept_db > 9.0, "the steps at {start_s} s: {kept_db} dB");
        }
        assert!(FRIDGE_ALONE_S.iter().all(|time_s| loss_db(&input, output, time_s) > 20.0));
        assert!(loss_db(&input, output, &(9.5..10.0)) > 20.0, "the new take is no step");
    }
    for time_s in [6.0..8.0, 22.0..24.0].iter().chain(&FRIDGE_ALONE_S) {
        assert!(loss_db(&outputs[0], &outputs[1], time_s).abs() < 1.0, "{time_s:?}");
    }
}

#[test]
fn the_fridge_is_kept_without_the_steps_over_it() {
    let (input, room) = (scene(), learned(&scene()).0);
    let output = played(&room, &input, &keeping(2, true));
    assert!(FRIDGE_ALONE_S.iter().all(|time_s| loss_db(&input, &output, time_s) < 1.5));
    let [input, output] = [input, output].map(|sound| band_passed(&sound, 2_000, 8_000));
    assert!(loss_db(&input, &output, &(22.0..24.0)) > 15.0, "{}", loss_db(&input, &output, &(22.0..24.0)));
}

#[test]
fn a_siren_gets_one_state() {
    let mut turns = 0.0;
    let sample = |index: usize| {
        turns += (1_700.0 + 900.0 * (index as f64 / f64::from(RATE_HZ) * 1.6).sin()) / f64::from(RATE_HZ);
        0.08 * (std::f64::consts::TAU * turns).sin() as f32
    };
    let siren: Vec<f32> = (0..samples(8.0)).map(sample).collect();
    let changes = learned(&with(with(room_tone(1, 16.0, -50.0), &speech(5.0), &[0.0]), &siren, &[6.0])).1.changes;
    assert!(matches!(changes[..], [(_, RoomChange::Born { .. })]), "{changes:?}");
}

#[test]
fn names_are_unique_and_hold_still() {
    let (mut denoiser, mut names) = (mono(), Vec::new());
    denoiser.process_clip(&mut [scene()], &Settings::default(), |frame| {
        names.extend(frame.room.state(1).map(|state| state.name()).filter(|name| names.last() != Some(name)));
    });
    assert!(names.len() == 2 && &names[0] == "new sound", "{names:?}");
    let [first, second] = [1, 2].map(|slot| denoiser.room().state(slot).unwrap().id());
    [first, second].into_iter().for_each(|id| denoiser.edit(Edit::rename(id, "door")).unwrap());
    assert_eq!(&denoiser.room().state(2).unwrap().name(), "door (2)");
    let clashing = denoiser.room().to_json().replace("door (2)", "door");
    assert_eq!(Room::from_json(&clashing).unwrap().to_json(), denoiser.room().to_json());
}

#[test]
fn a_room_remembers_its_keep() {
    let (mut room, keep) = (learned(&scene()).0, [0.25, 0.0, 0.5, 0.0, 0.0, 0.0, 0.0, 0.0]);
    room.set_keep(keep);
    let stored = Room::from_json(&room.to_json()).unwrap();
    assert!(stored.keep() == keep && stored.state(2).unwrap().is_pinned());
}

#[test]
fn keep_effects_leaves_effects_and_a_music_intro_and_lowers_the_ambience() {
    let chord = |root_hz: f64| tones(&[1.0, 1.26, 1.5, 2.0, 3.0].map(|ratio| root_hz * ratio), 0.75, -26.0);
    let music: Vec<f32> = [220.0, 294.0, 330.0, 247.0].repeat(2).into_iter().flat_map(chord).collect();
    let input = with(with(with(place(0, 17.0), &music, &[0.0]), &speech(5.0), &[7.0]), &steps(), &[14.0]);
    let output = clean(&input, &Settings { keep_effects: 1.0, ..Settings::default() });
    for time_s in [0.0..2.0, 2.0..4.0, 4.0..6.0, 14.0..16.0] {
        assert!(loss_db(&input, &output, &time_s) < 1.0, "{time_s:?}: {}", loss_db(&input, &output, &time_s));
    }
    for time_s in [12.5..13.9, 16.2..17.0] {
        assert!(loss_db(&input, &output, &time_s) > 22.0, "{time_s:?}: {}", loss_db(&input, &output, &time_s));
    }
}

#[test]
fn room_tone_brings_every_take_to_one_level_as_far_as_reduction_allows() {
    let input = takes();
    for (reduction_db, wanted_dbfs) in [(24.0, [-62.0, -62.0]), (12.0, [-62.0, -55.8])] {
        let (mut clip, mut meter) = ([input.clone()], FloorMeter::default());
        let settings = Settings { room_tone_dbfs: Some(-62.0), reduction_db, ..Settings::default() };
        mono().process_clip(&mut clip, &settings, |frame| meter.push(frame.pause.filter(|_| frame.time_s < 9.0)));
        for (time_s, take) in [(0.5..1.0, 0), (9.5..10.0, 1), (20.0..21.0, 0), (27.5..28.0, 1)] {
            let level_dbfs = level_dbfs(span(&clip[0], &time_s));
            assert!((level_dbfs - wanted_dbfs[take]).abs() < 1.5, "{reduction_db} dB, {time_s:?}: {level_dbfs}");
        }
        let floors = meter.floors().unwrap();
        assert!((floors.before_dbfs + 54.0).abs() < 0.7 && (floors.after_dbfs + 62.0).abs() < 0.7, "{floors:?}");
    }
}

#[test]
fn the_curve_adds_to_reduction_band_by_band() {
    let hiss = white_noise(1, 3.0, -40.0);
    let settings = Settings { curve_db: [-12.0, -12.0, -12.0, 0.0, 9.0, 9.0], ..Settings::default() };
    let output = clean(&hiss, &settings);
    for (low_hz, high_hz, wanted_db) in [(150, 450, 12.0), (1_400, 1_600, 24.0), (4_500, 9_000, 33.0)] {
        let [input, output] = [&hiss, &output].map(|sound| band_passed(sound, low_hz, high_hz));
        assert!((loss_db(&input, &output, &(1.0..2.9)) - wanted_db).abs() < 1.0, "{low_hz} Hz");
    }
    assert!(clean(&hiss, &Settings { reduction_db: 0.0, ..settings }) == hiss);
}

#[test]
fn a_room_is_chosen_by_any_take_of_its_scene_and_by_no_other() {
    let rooms = [learned(&white_noise(1, 4.0, -50.0)).0, learned(&scene()).0];
    let chosen = |take: &[f32]| {
        let mut chooser = RoomChooser::default();
        mono().process_clip(&mut [take.to_vec()], &Settings::default(), |frame| chooser.push(frame));
        chooser.likeliest(&rooms)
    };
    assert!(scene().chunks(samples(9.0)).all(|take| chosen(take) == Some(1)));
    assert_eq!(chosen(&with(band_passed(&white_noise(2, 6.0, -30.0), 800, 2_000), &place(0, 6.0), &[0.0])), None);
}
