//! What projects and rooms that users have already saved rely on. A failure here is never mended in the test.
//!
//! The two hosts ask for the plugin by its IDs, so every test holds those.

use clack_extensions::params::ParamInfoFlags;
use hushmark_engine::{Engine, Room};
use hushmark_tests::clap::Track;
use hushmark_tests::saved;

use crate::support::{RATE_HZ, assert_keeps_the_phone_at_once};

const ROOM_1: &str = include_str!("../../data/version-1.room");
/// With what the other lacks: a taught voice's examples, merged parts and remembered states.
const TAUGHT_ROOM_1: &str = include_str!("../../data/version-1-taught.room");
/// As a VST3 host stores it. A CLAP host's has its length in front.
const STATE_1: &[u8] = include_bytes!("../../data/version-1.state.json");

fn assert_is_the_stored_room(room: &Room) {
    let phone = room.state(1).unwrap();
    assert_eq!((phone.name().as_str(), phone.is_locked(), phone.is_taught()), ("téléphone", true, false));
    assert!((phone.level_dbfs() + 16.4).abs() < 0.1 && (room.ambience().level_dbfs() + 35.7).abs() < 0.1);
    assert!(room.state(2).unwrap().is_taught());
}

#[test]
fn the_parameter_ids_never_change() {
    // nice-plug hashes each parameter's name into the number that hosts store with its automation.
    let hash = |name: &str| name.bytes().fold(0u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    let track = Track::default();
    let others =
        ["Reduction", "Novelty", "Adaptation", "Speech Guard", "Engine", "Freeze", "Learn", "Listen", "Bypass"];
    let others = others.into_iter().chain(["Channels", "Keep Hum"]);
    for name in (1..=8).map(|slot| format!("Keep {slot}")).chain(others.map(String::from)) {
        let control = track.controls[&name];
        assert_eq!(control.id.get(), hash(&name.to_lowercase().replace(' ', "_")) & i32::MAX as u32, "{name}");
        assert!(control.flags.contains(ParamInfoFlags::IS_AUTOMATABLE), "{name}");
        assert_eq!(control.flags.contains(ParamInfoFlags::IS_BYPASS), name == "Bypass");
    }
}

#[test]
fn automation_keeps_its_meaning() {
    // A host records a share of each range, so a range or a curve that changed would move every lane.
    let halfway =
        [("Reduction", "24"), ("Novelty", "3.5"), ("Adaptation", "1.08"), ("Speech Guard", "50"), ("Keep 1", "50")];
    let mut track = Track::default();
    for (control, text) in halfway.into_iter().chain([("Engine", "Classic"), ("Channels", "Linked")]) {
        let share = track.change(control, text).value / track.controls[control].max;
        assert!((share - 0.5).abs() < 0.002, "{control} {text} is at {share}");
    }
}

#[test]
fn a_room_of_version_1_opens() {
    assert_is_the_stored_room(&Room::from_json(ROOM_1).unwrap());
    for engine in Engine::ALL {
        let mut track = Track::playing(engine, RATE_HZ, 1);
        let project = saved::with_room(&track.save(), ROOM_1);
        track.load(&project).unwrap();
        track.set("Keep 2", "100");
        assert_keeps_the_phone_at_once(&mut track, RATE_HZ);
    }
}

#[test]
fn nothing_in_a_room_of_version_1_is_lost() {
    let resaved = Room::from_json(TAUGHT_ROOM_1).unwrap().to_json();
    let [stored, resaved] = [TAUGHT_ROOM_1, &resaved].map(|text| text.parse::<serde_json::Value>().unwrap());
    for key in ["slots", "remembered", "transitions"] {
        assert!(resaved[key] == stored[key], "{key}");
    }
}

#[test]
fn a_saved_state_of_version_1_opens() {
    let mut track = Track::playing(Engine::Hybrid, RATE_HZ, 1);
    track.set("Channels", "Separate");
    track.set("Keep Hum", "On");
    track.load(&saved::with_length(STATE_1)).unwrap();
    assert_eq!(["Channels", "Keep Hum"].map(|name| track.shown(name)), ["Auto", "Off"]);
    let controls = ["Engine", "Reduction", "Novelty", "Adaptation", "Speech Guard", "Freeze", "Keep 2"];
    assert_eq!(controls.map(|name| track.shown(name)), ["Classic", "30.0 dB", "3.00", "0.50 s", "40 %", "On", "100 %"]);
    assert_is_the_stored_room(&track.room());
    assert_keeps_the_phone_at_once(&mut track, RATE_HZ);
}
