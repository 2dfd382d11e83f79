//! The longest callbacks of the CLAP at 64 samples, in a room whose slots and memory are all taken.

use std::iter::repeat;
use std::ops::Range;

use hushmark_engine::{Denoiser, Engine, Room, RoomChange, SLOTS, Settings};
use hushmark_scenes::measures::span;
use hushmark_scenes::sounds;
use hushmark_tests::clap::Track;
use hushmark_tests::{in_blocks, saved};
use serde_json::{Value, json};

use crate::cases::{RATE_HZ, clap};
use crate::heading;
use crate::timing::Load;

const BLOCK_SAMPLES: usize = 64;
const DURATION_S: f32 = 24.0;
const LESSON_S: Range<f32> = 12.0..22.0;
const REMEMBERED_STATES: usize = 16;

type Kind = (&'static str, fn(&[RoomChange]) -> bool);
const KINDS: [Kind; 4] = [
    ("creates a state", |changes| changes.iter().any(|change| matches!(change, RoomChange::Born { .. }))),
    ("merges two", |changes| changes.iter().any(|change| matches!(change, RoomChange::Merged { .. }))),
    ("finishes a lesson", |changes| changes.iter().any(|change| matches!(change, RoomChange::Taught { .. }))),
    ("any", |_| true),
];

/// Every place holds a copy of one state, so that each birth must search the memory and then merge.
pub fn full_room() -> Box<Room> {
    let mut denoiser = Denoiser::new(RATE_HZ, 1).unwrap();
    denoiser.process(&mut [sounds::phone_call(4.0, &(2.0..3.5), RATE_HZ)], &Settings::default());
    let mut room: Value = serde_json::from_str(&denoiser.room().to_json()).unwrap();
    let phone = room["slots"][1].clone();
    let copy = |id: usize| {
        let mut state = phone.clone();
        state["id"] = id.into();
        state
    };
    for slot in 1..SLOTS {
        room["slots"][slot] = copy(slot);
    }
    room["remembered"] = (SLOTS..SLOTS + REMEMBERED_STATES).map(copy).collect();
    room["next_id"] = json!(SLOTS + REMEMBERED_STATES);
    Room::from_json(&room.to_string()).unwrap()
}

/// What happens in each callback. The plugin does not tell, but it gives the same samples as the library.
fn changes_by_callback(engine: Engine, room: &Room, load: &Load) -> Vec<Vec<RoomChange>> {
    let mut denoiser = Denoiser::new(RATE_HZ, 1).unwrap();
    denoiser.load_room(room);
    let mut all = Vec::new();
    in_blocks(&mut load.sound.clone(), repeat(BLOCK_SAMPLES), |block| {
        let learn = span(&LESSON_S, RATE_HZ).contains(&(all.len() * BLOCK_SAMPLES));
        let (settings, mut changes) = (Settings { engine, learn, ..Settings::default() }, Vec::new());
        denoiser.process_watched(block, &settings, |frame| changes.extend(frame.changes));
        all.push(changes);
    });
    all
}

fn track_with_lesson(engine: Engine, room: &Room) -> Track {
    let mut track = Track::playing(engine, RATE_HZ, 1);
    let project = saved::with_room(&track.save(), &room.to_json());
    track.load(&project).unwrap();
    let lesson = span(&LESSON_S, RATE_HZ);
    track.automate(lesson.start, "Learn", "On");
    track.automate(lesson.end, "Learn", "Off");
    track
}

pub fn print(engines: &[Engine]) {
    let block_s = BLOCK_SAMPLES as f64 / f64::from(RATE_HZ);
    println!("\nThe CLAP in blocks of {BLOCK_SAMPLES} ({:.2} ms): it loads a full room, hears", 1e3 * block_s);
    println!("busy noise, and is given a lesson of {} s.", LESSON_S.end - LESSON_S.start);
    heading(&["Callback", "Count", "Worst, µs", "Of the block, %"]);
    let room = full_room();
    let load =
        Load { sound: vec![sounds::busy(DURATION_S, RATE_HZ, 1)], rate_hz: RATE_HZ, block_samples: BLOCK_SAMPLES };
    for &engine in engines {
        let changes = changes_by_callback(engine, &room, &load);
        let times_s = load.time(|| vec![clap(track_with_lesson(engine, &room))]).times_s;
        let row = |label: &str, times_s: Vec<f64>| {
            let Some(worst_s) = times_s.iter().copied().reduce(f64::max) else { return };
            let (name, count) = (engine.name(), times_s.len());
            println!("| `{name}`: {label} | {count} | {:.0} | {:.1} |", 1e6 * worst_s, 100.0 * worst_s / block_s);
        };
        row("takes in the room", vec![times_s[0]]);
        for (label, applies) in KINDS {
            row(
                label,
                times_s
                    .iter()
                    .zip(&changes)
                    .filter(|(_, changes)| applies(changes))
                    .map(|(time_s, _)| *time_s)
                    .collect(),
            );
        }
    }
}
