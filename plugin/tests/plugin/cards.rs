//! Editing states. All but the typed name is done by mouse alone, and with processing stopped.

use egui::Key;
use hushmark_engine::Room;

use crate::rig::host::Told::{Begin, End, Value};
use crate::rig::sound::{self, FULL_ROOM};
use crate::rig::{ROOM, Rig, automate};

fn slots(room: &Room) -> Vec<usize> {
    room.states().map(|(slot, _)| slot + 1).collect()
}

#[test]
fn a_state_is_renamed_by_keys_or_by_mouse() {
    let mut rig = Rig::with_room(&ROOM);
    let described = rig.reading("State 2 name");
    rig.type_into("State 2 name", "Türklingel", Key::Enter);
    assert_eq!(&rig.room().state(1).unwrap().name(), "Türklingel");
    rig.choose("State 2 menu", &["Rename", "phone"]);
    assert_eq!(rig.reading("State 2 name"), "phone");
    rig.choose("State 2 menu", &["Rename", "Describe"]);
    assert!(rig.reading("State 2 name").starts_with(&described[..4]));
}

#[test]
fn a_card_is_auditioned_over_silence_but_never_into_a_bounce() {
    let (mut rig, silence) = (Rig::with_room(&ROOM), vec![0.0; 2 * sound::RATE_HZ as usize]);
    rig.click("State 2 audition");
    let heard = sound::play(&mut rig.plugin, silence.clone());
    let crossings = heard[..sound::RATE_HZ as usize].windows(2).filter(|two| two[0] < 0.0 && two[1] >= 0.0).count();
    assert!((1_400..1_900).contains(&crossings) && heard.last() == Some(&0.0), "{crossings}");
    rig.click("State 2 audition");
    rig.plugin.rest();
    assert!(sound::play(&mut rig.plugin, silence.clone()) == silence);
}

#[test]
fn a_card_says_when_it_was_last_heard() {
    let mut rig = Rig::new();
    rig.play(&[sound::beep(2_000.0), sound::hiss(4.5)].concat());
    assert!(rig.reading("State 2 activity").contains("5 s ago"), "{}", rig.reading("State 2 activity"));
}

#[test]
fn a_kept_sound_stays_kept_through_a_merge() {
    let mut rig = Rig::with_room(&ROOM);
    automate(&rig.shared.params.slots[2].keep, 80.0);
    rig.choose("State 3 menu", &["Merge into", "2  "]);
    assert_eq!(rig.shared.settings().keep[1..3], [0.8, 0.0]);
    rig.click("Undo");
    assert_eq!(rig.shared.settings().keep[1..3], [0.0, 0.8]);
}

#[test]
fn every_edit_is_undone_in_turn() {
    let mut rig = Rig::with_room(&ROOM);
    let mut rooms = vec![rig.room()];
    rig.click("State 1 lock");
    assert!(rig.room().ambience().is_locked());
    rooms.push(rig.room());
    rig.choose("State 3 menu", &["Merge into", "2 "]);
    assert_eq!(slots(&rig.room()), [1, 2]);
    rooms.push(rig.room());
    rig.choose("State 2 menu", &["Forget"]);
    assert_eq!(slots(&rig.room()), [1]);
    rooms.push(rig.room());
    rig.choose("Room", &["Forget all"]);
    assert!(!rig.room().ambience().is_locked());

    for room in rooms.iter().rev() {
        rig.click("Undo");
        assert!(rig.room() == *room);
    }
}

#[test]
fn the_host_hears_that_an_edit_needs_saving() {
    let mut rig = Rig::with_room(&ROOM);
    rig.click("State 2 lock");
    rig.click("Undo");
    assert_eq!(rig.told(&rig.shared.params.room_edited), [Begin, Value(1.0), End, Begin, Value(0.0), End]);
}

#[test]
fn edits_made_while_stopped_reach_the_engine_however_many_they_are() {
    let mut rig = Rig::with_room(&ROOM);
    rig.play(&sound::hiss(0.5));
    for _ in 0..21 {
        rig.click("State 3 lock");
    }
    rig.choose("State 2 menu", &["Forget"]);
    rig.play(&sound::hiss(0.5));
    let room = rig.plugin.prepare(44_100, 2).unwrap().room();
    assert_eq!(slots(room), [1, 3]);
    assert!(room.state(2).unwrap().is_locked());
}

#[test]
fn keep_goes_with_its_sound_and_comes_back_with_it() {
    let mut rig = Rig::with_room(&ROOM);
    automate(&rig.shared.params.slots[1].keep, 80.0);
    automate(&rig.shared.params.slots[2].keep, 40.0);
    rig.choose("State 2 menu", &["Forget"]);
    assert_eq!(rig.shared.settings().keep[..3], [0.0, 0.0, 0.4]);
    rig.click("Undo");
    assert_eq!(rig.shared.settings().keep[..3], [0.0, 0.8, 0.4]);
}

#[test]
fn solo_moves_between_states_and_ends_with_its_state() {
    let mut rig = Rig::with_room(&ROOM);
    rig.click("State 2 solo");
    rig.click("State 3 solo");
    assert_eq!((rig.shared.settings().solo, rig.reading("Status").as_str()), (Some(2), "Solo: state 3"));
    rig.choose("State 3 menu", &["Forget"]);
    assert_eq!(rig.shared.settings().solo, None);
}

#[test]
fn the_status_says_when_all_slots_are_pinned() {
    let mut rig = Rig::with_room(&FULL_ROOM);
    rig.play(&sound::hiss(0.5));
    assert_eq!(rig.reading("Status"), "All slots pinned");
    rig.click("State 8 lock");
    assert_eq!(rig.reading("Status"), "Listening");
}
