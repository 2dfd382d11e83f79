//! The Learn button.

use hushmark_engine::{Room, RoomChange};
use nice_plug::prelude::Params;

use crate::rig::host::Told::{Begin, End, Value};
use crate::rig::{Rig, sound};
use crate::views::show_frames;

#[test]
fn held_it_teaches_until_it_is_let_go_and_undo_takes_the_lesson_back() {
    let mut rig = Rig::new();
    rig.play(&sound::hiss(2.0));
    let (before, button) = (rig.room(), rig.rect("Learn").center());
    rig.press(button);
    rig.play(&sound::beep(2_000.0)[sound::RATE_HZ as usize..]);
    rig.wait(0.5);
    assert_eq!(rig.reading("Status"), "Learning");
    rig.release(button);
    assert_eq!(rig.told(&rig.shared.params.learn), [Begin, Value(1.0), Value(0.0), End]);
    rig.play(&sound::hiss(1.0));
    assert!(rig.room().states().any(|(_, state)| state.is_taught()));

    rig.click("Undo");
    assert!(rig.room() == before);
}

#[test]
fn a_save_has_the_lesson_although_no_audio_has_run_since() {
    let mut rig = Rig::new();
    rig.play(&sound::hiss(2.0));
    rig.click("Learn");
    rig.play(&sound::beep(2_000.0)[sound::RATE_HZ as usize..]);
    rig.click("Learn");
    let saved = Room::from_json(&rig.shared.serialize_fields()["room"]).unwrap();
    let taught =
        |room: &Room| room.states().filter(|(_, state)| state.is_taught()).map(|(slot, _)| slot).collect::<Vec<_>>();
    rig.play(&sound::hiss(0.1));
    assert!(!taught(&saved).is_empty() && taught(&saved) == taught(&rig.room()));
}

#[test]
fn clicked_it_stays_on_until_the_next_click() {
    let mut rig = Rig::new();
    rig.click("Learn");
    rig.wait(1.0);
    assert!(rig.shared.settings().learn);
    rig.click("Learn");
    assert_eq!(rig.told(&rig.shared.params.learn), [Begin, Value(1.0), End, Begin, Value(0.0), End]);
}

#[test]
fn a_lesson_like_the_voice_is_warned_of_until_dismissed() {
    let mut rig = Rig::new();
    show_frames(&mut rig, 1, |_, frame| frame.changes = &[RoomChange::LessonLikeVoice]);
    rig.wait(6.0);
    assert!(rig.warning().contains("speaker's own voice"));
    rig.click("Dismiss");
    assert_eq!(*rig.shared.notice.lock(), None);
}
