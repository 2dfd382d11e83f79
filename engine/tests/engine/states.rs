//! The noise model's states: how they come, are followed, kept, pinned and remembered.

use hushmark_engine::{AMBIENCE, Denoiser, Edit, EditError, Room, RoomChange, SLOTS, Settings, StateId};

use crate::support::*;

/// All in pauses of [`talk_then_pause`].
const RINGS_S: [f32; 3] = [9.0, 12.0, 15.0];

fn talk_then_pause(duration_s: f32) -> Vec<f32> {
    with(room_tone(1, duration_s, -48.0), &speech(8.5), &[0.0])
}

fn ringing() -> Vec<f32> {
    with(talk_then_pause(18.0), &ring(), &RINGS_S)
}

/// One of many alarms that share no frequency.
fn alarm(index: u8) -> Vec<f32> {
    tones(&[700.0 * 1.32f64.powi(index.into())], 0.8, -22.0)
}

fn alarms(indices: impl IntoIterator<Item = u8>) -> Vec<f32> {
    let mut scene = talk_then_pause(40.0);
    for (turn, index) in indices.into_iter().enumerate() {
        scene = with(scene, &alarm(index), &[9.0 + 2.5 * turn as f32]);
    }
    scene
}

fn id_in(denoiser: &Denoiser, slot: usize) -> StateId {
    denoiser.room().state(slot).unwrap().id()
}

fn keeping(slot: usize) -> Settings {
    Settings { keep: std::array::from_fn(|other| f32::from(other == slot)), ..Settings::default() }
}

#[test]
fn a_sound_under_speech_gets_one_state_and_a_row_each_time() {
    let starts_s = [3.2, 6.2, 9.5, 12.0, 15.0];
    let Run { changes, occurrences, .. } =
        run(&mut mono(), &with(dialogue(17.0), &ring(), &starts_s), &Settings::default());
    assert!(matches!(changes[..], [(3.2..3.5, RoomChange::Born { slot: 1, .. })]), "{changes:?}");
    assert_eq!(occurrences.len(), starts_s.len(), "{occurrences:?}");
    for (occurrence, start_s) in occurrences.iter().zip(starts_s.map(f64::from)) {
        assert!((occurrence.start_s - start_s).abs() < 0.3 && (occurrence.end_s - start_s - 1.0).abs() < 0.3);
    }
}

#[test]
fn speech_alone_or_over_a_steady_room_makes_no_state() {
    for settings in every_engine() {
        for input in [speech(34.0), dialogue(34.0)] {
            assert_eq!(run(&mut mono(), &input, &settings).changes, [], "{:?}", settings.engine);
        }
    }
}

#[test]
fn every_engine_makes_states_unless_frozen() {
    for settings in every_engine() {
        let changes = run(&mut mono(), &ringing(), &settings).changes;
        assert!(matches!(changes[..], [(_, RoomChange::Born { .. })]), "{:?}: {changes:?}", settings.engine);
        assert_eq!(run(&mut mono(), &ringing(), &Settings { freeze: true, ..settings }).changes, []);
    }
}

#[test]
fn more_novelty_takes_more_evidence() {
    let birth_s = |novelty| run(&mut mono(), &alarms([2]), &Settings { novelty, ..Settings::default() }).changes[0].0;
    assert!(birth_s(1.0) < birth_s(5.0));
}

#[test]
fn adaptation_sets_how_fast_the_ambience_follows() {
    let input = [room_tone(1, 12.0, -40.0), room_tone(2, 1.0, -50.0)].concat();
    let [quick_db, slow_db] = [0.1, 10.0].map(|adaptation_s| {
        let mut denoiser = mono();
        run(&mut denoiser, &input, &Settings { adaptation_s, ..Settings::default() });
        denoiser.room().ambience().level_dbfs() - 3.0
    });
    assert!((quick_db + 50.0).abs() < 2.5 && (slow_db + 40.0).abs() < 2.5, "{quick_db}, {slow_db}");
}

#[test]
fn states_are_named_for_what_they_sound_like() {
    let decaying = |(index, sample): (usize, f32)| sample * (-(index as f32) / 400.0).exp();
    let knock: Vec<f32> = white_noise(5, 0.5, -10.0).into_iter().enumerate().map(decaying).collect();
    for (sound, name) in [
        (tones(&[1_200.0], 1.0, -24.0), "tone 1.2 kHz"),
        (tones(&[50.0], 1.0, -14.0), "hum 50 Hz"),
        (tones(&[120.0], 1.0, -18.0), "hum 60 Hz"),
        (white_noise(4, 1.0, -24.0), "burst 5.5 kHz"),
        (white_noise(4, 2.5, -24.0), "hiss 5.5 kHz"),
        (knock, "click 5.5 kHz"),
    ] {
        let mut denoiser = mono();
        run(&mut denoiser, &with(talk_then_pause(18.0), &sound, &RINGS_S), &Settings::default());
        assert_eq!(denoiser.room().state(1).map(|state| state.name().to_string()).as_deref(), Some(name));
    }
}

#[test]
fn keep_leaves_one_sound_and_not_the_ambience() {
    let input = with(ringing(), &alarm(7), &[10.6, 13.6, 16.6]);
    for settings in every_engine() {
        let output = clean(&input, &Settings { engine: settings.engine, ..keeping(1) });
        assert!(loss_db(&input, &output, &(15.0..16.0)) < 1.0, "{:?}", settings.engine);
        assert!(loss_db(&input, &output, &(16.7..17.3)) > 20.0, "{:?}", settings.engine);
        assert!(loss_db(&input, &output, &(14.6..14.9)) > 15.0, "{:?}", settings.engine);
    }
}

#[test]
fn keeping_the_ambience_still_removes_events() {
    let input = ringing();
    let output = clean(&input, &keeping(AMBIENCE));
    assert!(loss_db(&input, &output, &(13.5..14.5)) < 1.0);
    assert!(loss_db(&input, &output, &(15.1..15.9)) > 12.0);
}

#[test]
fn solo_plays_what_one_state_removes() {
    let input = ringing();
    let output = clean(&input, &Settings { solo: Some(1), ..Settings::default() });
    assert!(loss_db(&input, &output, &(15.1..15.9)) < 1.0);
    assert!(loss_db(&input, &output, &(13.5..14.5)) > 30.0 && loss_db(&input, &output, &SENTENCES_S[1]) > 30.0);
}

#[test]
fn a_displaced_state_comes_back_with_its_name() {
    let mut denoiser = mono();
    run(&mut denoiser, &alarms(0..7), &Settings::default());
    assert_eq!(denoiser.room().states().count(), SLOTS);
    let first = id_in(&denoiser, 1);
    denoiser.edit(Edit::rename(first, "doorbell")).unwrap();

    let changes = run(&mut denoiser, &alarms([7, 0]), &Settings::default()).changes;
    assert_eq!(changes[0].1, RoomChange::Displaced { slot: 1, id: first }, "{changes:?}");
    let Some(&(_, RoomChange::Recalled { slot, id })) = changes.last() else { panic!("{changes:?}") };
    assert_eq!((id, denoiser.room().state(slot).unwrap().name().as_str()), (first, "doorbell"));
}

#[test]
fn with_every_slot_pinned_nothing_is_created_or_moved() {
    let mut denoiser = mono();
    run(&mut denoiser, &alarms(0..7), &keeping(1));
    for slot in 2..SLOTS {
        denoiser.edit(Edit::Lock(id_in(&denoiser, slot))).unwrap();
    }
    let before = denoiser.room().clone();
    let changes = run(&mut denoiser, &alarms([7, 3]), &Settings::default()).changes;
    assert!(!changes.is_empty() && changes.iter().all(|(_, change)| *change == RoomChange::Full), "{changes:?}");
    assert!(denoiser.room().is_full());
    assert!((1..SLOTS).all(|slot| id_in(&denoiser, slot) == before.state(slot).unwrap().id()));
    assert!(denoiser.room().state(4).unwrap().spectrum() == before.state(4).unwrap().spectrum());
}

#[test]
fn a_slot_forgotten_with_its_keep_up_takes_no_other_sound() {
    let mut denoiser = mono();
    run(&mut denoiser, &alarms([0]), &keeping(1));
    denoiser.edit(Edit::Forget(id_in(&denoiser, 1))).unwrap();
    let changes = run(&mut denoiser, &alarms([4]), &keeping(1)).changes;
    assert!(matches!(changes[..], [(_, RoomChange::Born { slot: 2, .. })]), "{changes:?}");
}

#[test]
fn a_merged_state_follows_both_sounds() {
    let mut denoiser = mono();
    run(&mut denoiser, &alarms([2, 5]), &Settings::default());
    let [ambience, into, from] = [0, 1, 2].map(|slot| id_in(&denoiser, slot));
    assert_eq!(denoiser.edit(Edit::Merge { from, into: ambience }), Err(EditError::NotTwoEvents));
    denoiser.edit(Edit::Lock(from)).unwrap();
    assert_eq!(denoiser.edit(Edit::Merge { from, into }), Err(EditError::Locked));
    denoiser.edit(Edit::Unlock(from)).unwrap();
    denoiser.edit(Edit::Merge { from, into }).unwrap();
    assert_eq!(denoiser.edit(Edit::Forget(from)), Err(EditError::Gone));

    denoiser.load_room(&Room::from_json(&denoiser.room().to_json()).unwrap());
    let Run { changes, occurrences, .. } = run(&mut denoiser, &alarms([2, 5]), &Settings::default());
    assert_eq!(changes, []);
    assert_eq!(occurrences.iter().map(|occurrence| occurrence.id).collect::<Vec<_>>(), [into, into]);
}

#[test]
fn a_sound_that_stays_becomes_the_ambience() {
    let mut denoiser = mono();
    let changes =
        run(&mut denoiser, &with(talk_then_pause(20.0), &white_noise(3, 11.0, -26.0), &[9.0]), &Settings::default())
            .changes;
    assert!(matches!(changes[..], [(_, RoomChange::Born { .. }), (_, RoomChange::Settled { .. })]), "{changes:?}");
    assert!((denoiser.room().ambience().level_dbfs() - 3.0 + 26.0).abs() < 2.0);
}

#[test]
fn a_cut_to_a_quieter_scene_makes_no_state() {
    let input = with([white_noise(1, 4.0, -30.0), white_noise(2, 8.0, -55.0)].concat(), &speech(8.0), &[4.0]);
    for settings in every_engine() {
        assert_eq!(run(&mut mono(), &input, &settings).changes, [], "{:?}", settings.engine);
    }
}

#[test]
fn a_hosts_probe_before_a_reset_leaves_no_trace() {
    for settings in every_engine() {
        let mut probed = mono();
        run(&mut probed, &white_noise(1, 0.06, -5.0), &settings);
        assert!(run(&mut probed, &dialogue(3.0), &settings).output == clean(&dialogue(3.0), &settings));
    }
}
