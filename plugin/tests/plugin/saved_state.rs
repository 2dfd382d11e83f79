//! The state in a project.

use std::collections::BTreeMap;

use hushmark_engine::Room;
use hushmark_plugin::{Geometry, Hushmark};
use nice_plug::plugin::ParamValue;
use nice_plug::prelude::{Params, Plugin, PluginState};

use crate::rig::{ROOM, Rig, automate, sound};

fn saved_fields() -> BTreeMap<String, String> {
    let plugin = Hushmark::default();
    plugin.shared.rooms.lock().load(&ROOM);
    plugin.shared.serialize_fields()
}

fn names(room: &Room) -> Vec<String> {
    room.states().map(|(_, state)| state.name().to_string()).collect()
}

#[test]
fn the_parameter_ids_are_fixed() {
    let ids: Vec<_> = Hushmark::default().params().param_map().into_iter().map(|(id, ..)| id).collect();
    assert_eq!(
        ids.join(" "),
        "reduction novelty adaptation speech_guard engine freeze learn listen bypass \
         keep_1 keep_2 keep_3 keep_4 keep_5 keep_6 keep_7 keep_8 room_edited channels keep_hum \
         keep_effects room_tone curve_1 curve_2 curve_3 curve_4 curve_5 curve_6 dereverb"
    );
}

#[test]
fn a_load_that_is_still_pending_is_what_gets_saved() {
    let plugin = Hushmark::default();
    plugin.shared.deserialize_fields(&saved_fields());
    assert_eq!(plugin.shared.serialize_fields(), saved_fields());
}

#[test]
fn what_was_learned_with_the_editor_closed_is_saved_and_survives_a_new_rate() {
    let mut plugin = sound::plugin();
    sound::play(&mut plugin, sound::beep(1_500.0));
    let saved = Room::from_json(&plugin.shared.serialize_fields()["room"]).unwrap();
    assert_eq!(saved.states().count(), 2);
    assert_eq!(names(plugin.prepare(16_000, 2).unwrap().room()), names(&saved));
}

#[test]
fn at_a_rate_out_of_range_the_audio_passes_and_the_room_waits() {
    let mut plugin = sound::plugin();
    sound::play(&mut plugin, sound::beep(1_500.0));
    assert!(plugin.prepare(384_000, 1).is_err());
    assert!(sound::play(&mut plugin, sound::hiss(0.2)) == sound::hiss(0.2));
    plugin.shared.deserialize_fields(&plugin.shared.serialize_fields());
    assert!(format!("{:?}", plugin.shared.notice.lock()).contains("384000 Hz"));
    assert_eq!(plugin.prepare(sound::RATE_HZ, 1).unwrap().room().states().count(), 2);
    assert_eq!(*plugin.shared.notice.lock(), None);
}

#[test]
fn frozen_bounces_are_identical_whenever_the_project_was_loaded() {
    let bounce = |mut plugin: Hushmark| {
        automate(&plugin.shared.params.freeze, true);
        plugin.reset();
        sound::play(&mut plugin, sound::beep(1_500.0))
    };
    let mut before_activation = Hushmark::default();
    before_activation.shared.deserialize_fields(&saved_fields());
    before_activation.prepare(sound::RATE_HZ, 1).unwrap();
    let mut after_other_audio = sound::plugin();
    sound::play(&mut after_other_audio, sound::beep(5_000.0));
    after_other_audio.shared.deserialize_fields(&saved_fields());

    let first = bounce(before_activation);
    assert!(first == bounce(after_other_audio));
    assert!(first != bounce(sound::plugin()), "the room must matter");
}

#[test]
fn a_project_never_reopens_with_learn_held() {
    let mut plugin = sound::plugin();
    let shared = plugin.shared.clone();
    automate(&shared.params.learn, true);
    sound::play(&mut plugin, sound::beep(5_000.0));
    shared.deserialize_fields(&saved_fields());
    sound::play(&mut plugin, sound::hiss(1.0));
    assert!(!shared.settings().learn);
    assert!(sound::room_of(&plugin).states().all(|(_, state)| !state.is_taught()), "the old lesson must be dropped");

    automate(&shared.params.learn, false);
    sound::play(&mut plugin, sound::hiss(0.1));
    automate(&shared.params.learn, true);
    assert!(shared.settings().learn);
}

#[test]
fn damaged_or_newer_state_is_refused_whole_and_the_editor_says_why() {
    let room = &saved_fields()["room"];
    for (field, text, cause) in [
        ("version", "2", "newer Hushmark"),
        ("version", "", "version is missing or damaged"),
        ("room", &room[..room.len() / 2], "damaged"),
        ("room", "", "not a Hushmark room"),
    ] {
        let params = [("reduction".into(), ParamValue::F32(3.0))].into();
        let mut state = PluginState { version: String::new(), params, fields: saved_fields() };
        state.fields.insert(field.into(), text.into());
        Hushmark::filter_state(&mut state);
        assert!(state.params.is_empty());

        let plugin = sound::plugin();
        plugin.shared.rooms.lock().load(&sound::FULL_ROOM);
        plugin.shared.deserialize_fields(&state.fields);
        let rig = Rig::open(plugin, Geometry::SMALLEST);
        assert!(rig.room() == *sound::FULL_ROOM);
        assert!(rig.warning().contains(cause), "{}", rig.warning());
    }
}

#[test]
fn stored_values_are_brought_into_range() {
    let stored = [
        ("reduction", ParamValue::F32(f32::INFINITY)),
        ("keep_2", ParamValue::F32(-1e9)),
        ("engine", ParamValue::I32(99)),
    ];
    let params = stored.map(|(id, value)| (id.into(), value)).into();
    let mut state = PluginState { version: String::new(), params, fields: saved_fields() };
    Hushmark::filter_state(&mut state);
    let values = ["reduction", "keep_2", "engine", "channels", "room_tone"].map(|id| state.params.get(id));
    assert_eq!(
        format!("{values:?}"),
        r#"[Some(F32(48.0)), Some(F32(0.0)), None, Some(String("auto")), Some(F32(-100.0))]"#
    );
}

#[test]
fn the_window_reopens_at_its_saved_size_or_a_usable_one() {
    let chosen = Geometry { width: 1400.0, height: 800.0, zoom: 1.5 };
    let (first, second) = (Hushmark::default(), Hushmark::default());
    *first.shared.geometry.lock() = chosen;
    let mut fields = first.shared.serialize_fields();
    second.shared.deserialize_fields(&fields);
    assert_eq!(*second.shared.geometry.lock(), chosen);

    fields.insert("window".into(), r#"{"width":-5,"height":1e30,"zoom":0}"#.into());
    second.shared.deserialize_fields(&fields);
    assert_eq!(*second.shared.geometry.lock(), Geometry { width: 960.0, height: 2160.0, zoom: 1.0 });
}
