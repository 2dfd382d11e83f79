//! Loading, saving and choosing rooms, from where the file dialog leaves off.

use std::fs;

use hushmark_plugin::{Action, Notice};

use crate::rig::{ROOM, Rig, automate, sound};

fn perform(rig: &mut Rig, action: Action) {
    rig.editor.state_mut().perform(action);
    rig.settle();
}

#[test]
fn a_saved_room_loads_in_another_plugin_and_can_be_undone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kitchen.room");
    perform(&mut Rig::with_room(&ROOM), Action::Save(folder.path().join("kitchen")));

    let mut rig = Rig::new();
    automate(&rig.shared.params.slots[1].keep, 100.0);
    perform(&mut rig, Action::Load(path));
    assert_eq!(rig.room().to_json(), ROOM.to_json());
    assert_eq!(rig.shared.settings().keep[1], 0.0, "Keep was raised for some other sound");
    assert_eq!(*rig.shared.notice.lock(), Some(Notice::Done("Loaded “kitchen.room”.".into())));
    rig.click("Undo");
    assert_eq!((rig.room().states().count(), rig.shared.settings().keep[1]), (1, 1.0));
}

#[test]
fn a_bad_file_is_refused_by_name_and_cause() {
    let folder = tempfile::tempdir().unwrap();
    let (mut rig, good) = (Rig::with_room(&ROOM), ROOM.to_json());
    for (name, contents, cause) in [
        ("cut.room", &good.as_bytes()[..good.len() / 2], "damaged"),
        ("newer.room", good.replace("\"version\":1", "\"version\":2").as_bytes(), "newer"),
        ("take.wav", b"RIFF\xff\xfe\0\0WAVE", "not a Hushmark room"),
    ] {
        fs::write(folder.path().join(name), contents).unwrap();
        perform(&mut rig, Action::Load(folder.path().join(name)));
        assert!(rig.warning().contains(name) && rig.warning().contains(cause), "{}", rig.warning());
        assert!(rig.room() == *ROOM);
    }
    perform(&mut rig, Action::Save(folder.path().join("missing/a.room")));
    assert!(rig.warning().starts_with("“a.room” was not saved"));
    perform(&mut rig, Action::ChooseFrom(folder.path().into()));
    assert!(rig.warning().contains("cut.room"));
}

#[test]
fn the_room_that_is_playing_is_chosen_from_a_folder() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = Rig::new();
    perform(&mut rig, Action::ChooseFrom(folder.path().into()));
    assert!(rig.warning().contains("no .room files"));

    let mut rumble = sound::hiss(3.0);
    (1..rumble.len()).for_each(|index| rumble[index] += 0.95 * rumble[index - 1]);
    let mut cellar = sound::plugin();
    sound::play(&mut cellar, rumble);
    fs::write(folder.path().join("cellar.room"), sound::room_of(&cellar).to_json()).unwrap();
    fs::write(folder.path().join("office.ROOM"), ROOM.to_json()).unwrap();
    fs::write(folder.path().join("._office.room"), [0, 5, 22, 7]).unwrap();

    perform(&mut rig, Action::ChooseFrom(folder.path().into()));
    assert_eq!(rig.reading("Status"), "Choosing a room");
    rig.play(&sound::hiss(4.0));
    assert_eq!(rig.room().states().count(), ROOM.states().count());
    assert!(matches!(&*rig.shared.notice.lock(), Some(Notice::Done(text)) if text.contains("office")));
    assert_eq!(rig.reading("Room"), "Room: office");
}

#[test]
fn a_room_file_brings_its_keep_amounts_and_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let mut approved = Rig::with_room(&ROOM);
    automate(&approved.shared.params.slots[2].keep, 70.0);
    perform(&mut approved, Action::Save(folder.path().join("kitchen.room")));
    let mut rig = Rig::new();
    perform(&mut rig, Action::Load(folder.path().join("kitchen.room")));
    assert_eq!(
        (rig.shared.settings().keep, rig.reading("Room")),
        (approved.shared.settings().keep, "Room: kitchen".into())
    );
    rig.click("Undo");
    assert!(rig.shared.settings().keep == [0.0; 8] && rig.shared.room_name.lock().is_none());
}

#[test]
fn choosing_asks_before_it_replaces_pinned_states_and_says_if_none_fits() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("office.room"), ROOM.to_json()).unwrap();
    let mut rig = Rig::with_room(&sound::FULL_ROOM);
    perform(&mut rig, Action::ChooseFrom(folder.path().into()));
    rig.play(&sound::hiss(4.0));
    rig.settle();
    assert_eq!(rig.room().states().count(), 8);
    rig.click("Load");
    assert_eq!(rig.room().states().count(), ROOM.states().count());

    let mut rig = Rig::new();
    let mut rumble = sound::hiss(4.0);
    (1..rumble.len()).for_each(|index| rumble[index] += 0.95 * rumble[index - 1]);
    perform(&mut rig, Action::ChooseFrom(folder.path().into()));
    rig.play(&rumble);
    assert!(rig.warning().contains("none of those rooms fits"));
}
