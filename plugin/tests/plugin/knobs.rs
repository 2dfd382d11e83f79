//! The controls, and what the host hears of them.

use egui::{Event, Key, Modifiers, MouseWheelSource, MouseWheelUnit, TouchPhase, vec2};
use egui_kittest::kittest::Queryable;
use hushmark_engine::{Engine, Settings};

use crate::rig::host::Told::{Begin, End, Value};
use crate::rig::{ROOM, Rig, automate};

#[test]
fn untouched_parameters_are_the_engines_defaults() {
    assert_eq!(Rig::new().shared.settings(), Settings::default());
}

#[test]
fn a_point_of_the_curve_is_dragged_down_for_more_reduction() {
    let mut rig = Rig::new();
    rig.drag("Curve 4 kHz", vec2(0.0, 20.0));
    assert!(matches!(rig.shared.settings().curve_db, [0.0, 0.0, 0.0, 0.0, 6.0..18.0, 0.0]));
}

#[test]
fn the_floor_is_shown_before_and_after_room_tone() {
    let mut rig = Rig::new();
    rig.type_into("Room Tone value", "60", Key::Enter);
    rig.play(&crate::rig::sound::hiss(4.0));
    assert_eq!(rig.reading("Floor"), "Floor −48 to −60");
    rig.type_into("Room Tone value", "off", Key::Enter);
    assert_eq!(rig.shared.settings().room_tone_dbfs, None);
}

#[test]
fn a_drag_on_any_knob_is_one_gesture() {
    let mut rig = Rig::with_room(&ROOM);
    let shared = rig.shared.clone();
    let params = &shared.params;
    for (name, param) in [
        ("Reduction", &params.reduction),
        ("Novelty", &params.novelty),
        ("Adaptation", &params.adaptation),
        ("Speech Guard", &params.speech_guard),
        ("De-reverb", &params.dereverb),
        ("Keep Effects", &params.keep_effects),
        ("Room Tone", &params.room_tone),
        ("Keep 1", &params.slots[0].keep),
        ("Keep 3", &params.slots[2].keep),
    ] {
        let before = param.value();
        rig.drag(name, vec2(0.0, -55.0));
        assert!(param.value() > before, "{name}");
        assert!(matches!(rig.told(param)[..], [Begin, Value(_), Value(_), Value(_), Value(_), End]), "{name}");
    }
    assert_eq!(params.reduction.value(), 36.0);
    assert_eq!(shared.settings().keep[..3], [0.25, 0.0, 0.25]);
}

#[test]
fn shift_makes_a_drag_fine() {
    let mut rig = Rig::new();
    rig.editor.event(Event::ModifiersChanged(Modifiers::SHIFT));
    rig.drag("Reduction", vec2(0.0, 55.0));
    assert_eq!(rig.reading("Reduction value"), "22.8 dB");
}

#[test]
fn wheel_notches_add_up_before_the_host_echoes_them() {
    let mut rig = Rig::new();
    rig.editor.get_by_label("Speech Guard").hover();
    for _ in 0..3 {
        rig.editor.event(Event::MouseWheel {
            unit: MouseWheelUnit::Line,
            delta: vec2(0.0, 1.0),
            phase: TouchPhase::Move,
            modifiers: Modifiers::NONE,
            source: MouseWheelSource::Unknown,
        });
        rig.editor.step();
    }
    rig.settle();
    assert_eq!(rig.reading("Speech Guard value"), "56 %");
}

#[test]
fn a_double_click_resets() {
    let mut rig = Rig::new();
    automate(&rig.shared.params.reduction, 3.0);
    rig.editor.get_by_label("Reduction").click();
    rig.click("Reduction");
    assert_eq!(rig.told(&rig.shared.params.reduction), [Begin, Value(0.5), End]);
}

#[test]
fn values_can_be_typed_as_people_write_them() {
    let mut rig = Rig::new();
    for (field, typed, shown) in [
        ("Reduction value", "12", "12.0 dB"),
        ("Reduction value", "-18,5db", "18.5 dB"),
        ("Reduction value", "900", "48.0 dB"),
        ("Reduction value", "NaN", "48.0 dB"),
        ("Adaptation value", "750 ms", "0.75 s"),
        ("Speech Guard value", "80%", "80 %"),
    ] {
        rig.type_into(field, typed, Key::Enter);
        assert_eq!(rig.reading(field), shown, "{typed}");
    }
    rig.type_into("Novelty value", "5", Key::Escape);
    assert_eq!(rig.told(&rig.shared.params.novelty), []);
}

#[test]
fn a_knob_says_what_you_will_hear() {
    let mut rig = Rig::new();
    rig.editor.get_by_label("Speech Guard").hover();
    rig.wait(1.0);
    rig.editor.get_by_label_contains("soft consonants");
}

#[test]
fn the_threshold_line_follows_the_pointer() {
    let mut rig = Rig::new();
    let before = rig.rect("Novelty threshold").center().y;
    rig.drag("Novelty threshold", vec2(0.0, -20.0));
    assert!(rig.shared.params.novelty.value() > 3.5);
    assert!((rig.rect("Novelty threshold").center().y - (before - 20.0)).abs() < 0.5);
    assert!(matches!(rig.told(&rig.shared.params.novelty)[..], [Begin, Value(_), .., End]));
}

#[test]
fn switches_reach_the_engine() {
    let mut rig = Rig::new();
    for name in ["Freeze", "Listen", "Bypass", "Trended"] {
        rig.click(name);
    }
    let expected =
        Settings { freeze: true, listen: true, bypass: true, engine: Engine::Trended, ..Settings::default() };
    assert_eq!(rig.shared.settings(), expected);
    assert_eq!(rig.told(&rig.shared.params.freeze), [Begin, Value(1.0), End]);
}

#[test]
fn presets_move_the_knobs_and_nothing_else() {
    let mut rig = Rig::with_room(&ROOM);
    automate(&rig.shared.params.slots[1].keep, 100.0);
    let before = rig.shared.settings();
    let reductions_db = ["Gentle room tone", "Podcast", "Rescue", "Default"].map(|preset| {
        rig.choose("Preset", &[preset]);
        assert_eq!(rig.reading("Preset"), preset);
        rig.shared.settings().reduction_db
    });
    assert_eq!(reductions_db, [9.0, 32.0, 48.0, 24.0]);
    assert_eq!(rig.shared.settings(), before);
    assert!(rig.room() == *ROOM);
}

#[test]
fn the_keyboard_stays_with_the_host() {
    let mut rig = Rig::with_room(&ROOM);
    rig.click("Freeze");
    for _ in 0..3 {
        rig.editor.key_press(Key::Tab);
        rig.settle();
        assert!(!rig.editor.ctx.egui_wants_keyboard_input());
    }
}
