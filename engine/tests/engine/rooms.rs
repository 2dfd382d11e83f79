//! Rooms as they are stored and loaded.

use hushmark_engine::{Denoiser, Edit, Room, RoomError, Settings};

use crate::support::*;

fn learned() -> Denoiser {
    let mut denoiser = mono();
    run(&mut denoiser, &with(dialogue(8.5), &ring(), &[2.0, 5.0]), &Settings::default());
    let id = denoiser.room().state(1).unwrap().id();
    denoiser.edit(Edit::rename(id, " \"Téléphone\"\n☎ ")).unwrap();
    denoiser.edit(Edit::Lock(id)).unwrap();
    denoiser
}

#[test]
fn text_round_trips_byte_for_byte() {
    for text in [Room::default().to_json(), learned().room().to_json()] {
        assert_eq!(Room::from_json(&text).unwrap().to_json(), text);
    }
}

#[test]
fn a_room_knows_its_sound_from_the_first_second_at_any_rate() {
    let room = Room::from_json(&learned().room().to_json()).unwrap();
    let input = with(dialogue(3.0), &ring(), &[0.2]);
    for rate_hz in [8_000, 44_100, 48_000, 96_000] {
        for settings in every_engine() {
            let mut denoiser = Denoiser::new(rate_hz, 1).unwrap();
            denoiser.load_room(&room);
            let Run { changes, occurrences, .. } = run(&mut denoiser, &resampled(&input, RATE_HZ, rate_hz), &settings);
            assert_eq!(changes, [], "{rate_hz} Hz, {:?}", settings.engine);
            let first = occurrences.first().filter(|first| first.start_s < 0.5).map(|first| first.name.as_str());
            assert_eq!(first, Some("\"Téléphone\" ☎"), "{rate_hz} Hz, {:?}: {occurrences:?}", settings.engine);
        }
    }
}

#[test]
fn a_low_rate_keeps_what_a_high_one_learned() {
    let (mut wide, mut narrow) = (Denoiser::new(48_000, 1).unwrap(), Denoiser::new(8_000, 1).unwrap());
    run(&mut wide, &white_noise(1, 4.0, -40.0), &Settings::default());
    narrow.load_room(wide.room());
    run(&mut narrow, &white_noise(2, 2.0, -50.0), &Settings::default());
    let [before, after] = [&wide, &narrow].map(|denoiser| &denoiser.room().ambience().spectrum()[129..]);
    assert!(before == after);
}

#[test]
fn a_room_saved_again_by_a_text_editor_reads_the_same() {
    let text = learned().room().to_json();
    let pretty = serde_json::to_string_pretty(&serde_json::from_str::<serde_json::Value>(&text).unwrap()).unwrap();
    let windows = format!("\u{feff}{}\r\n\r\n", pretty.replace('\n', "\r\n"));
    assert_eq!(Room::read(windows.as_bytes()).unwrap().to_json(), text);
}

#[test]
fn other_damaged_and_newer_text_is_refused_by_its_cause() {
    let text = learned().room().to_json();
    let refusal = |text: &str| Room::from_json(text).unwrap_err();
    for other in ["", "RIFF", "{}", "[1]", r#"{"format":"other","version":1}"#] {
        assert_eq!(refusal(other), RoomError::NotARoom);
    }
    assert_eq!(refusal(r#"{"format":"hushmark-room","version":2,"slots":"new"}"#), RoomError::Newer(2));
    for damaged in [
        text[..text.len() / 2].to_owned(),
        text.replace(r#""power_db":["#, r#""power_db":[1e30,"#),
        text.replace(r#""id":1"#, r#""id":0"#),
        text.replace(r#""bin_hz":"#, r#""bin_hz":-"#),
    ] {
        assert!(matches!(refusal(&damaged), RoomError::Damaged(_)));
    }
    assert_eq!(Room::read(std::io::repeat(b' ')).unwrap_err().to_string(), RoomError::TooLarge.to_string());
}

#[test]
fn forgetting_all_leaves_nothing_and_never_reuses_an_id() {
    let mut denoiser = learned();
    let old = denoiser.room().state(1).unwrap().id();
    denoiser.edit(Edit::ForgetAll).unwrap();
    assert!(denoiser.room().states().count() == 1 && denoiser.room().ambience().level_dbfs() < -150.0);
    run(&mut denoiser, &with(dialogue(4.0), &ring(), &[2.0]), &Settings::default());
    assert_ne!(denoiser.room().state(1).unwrap().id(), old);
}

#[test]
fn a_room_whose_ids_have_run_out_stays_readable() {
    let text = Room::default().to_json().replace(r#""next_id":1"#, &format!(r#""next_id":{}"#, u32::MAX));
    let mut denoiser = mono();
    denoiser.load_room(&Room::from_json(&text).unwrap());
    let input = with(with(dialogue(8.5), &ring(), &[2.0]), &tones(&[4_100.0, 5_300.0], 1.0, -24.0), &[5.0]);
    run(&mut denoiser, &input, &Settings::default());
    let ids: Vec<_> = Room::from_json(&denoiser.room().to_json()).unwrap().states().map(|(_, s)| s.id().0).collect();
    assert_eq!(ids, [0, u32::MAX, 1]);
}

#[test]
fn a_keep_that_comes_down_with_a_load_pins_nothing_in_the_new_room() {
    let (mut denoiser, mut kept) = (mono(), Settings::default());
    run(&mut denoiser, &with(dialogue(4.0), &ring(), &[2.0]), &kept);
    let room = denoiser.room().clone();
    kept.keep[1] = 1.0;
    for (settings, pinned) in [(Settings::default(), false), (kept, true)] {
        denoiser.process(&mut [dialogue(0.2)], &kept);
        denoiser.load_room(&room);
        denoiser.process(&mut [dialogue(0.1)], &kept);
        denoiser.process(&mut [dialogue(1.0)], &settings);
        assert_eq!(denoiser.room().state(1).unwrap().is_pinned(), pinned);
    }
}
