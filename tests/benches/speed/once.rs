//! What is paid once and not per block: start-up, memory, and moving rooms about.

use std::iter::repeat_with;

use hushmark_engine::{Denoiser, Engine, Room};
use hushmark_scenes::sounds;
use hushmark_tests::clap::Track;
use hushmark_tests::vst3::Vst3;
use hushmark_tests::{resident_mb, saved};

use crate::cases::RATE_HZ;
use crate::events::full_room;
use crate::heading;
use crate::timing::{least_s, time_s};

const INSTANCES: usize = 32;

/// What can be measured only once in a process.
pub struct FirstInstance {
    start_s: f64,
    each_further_mb: f32,
}

fn new_track() -> Track {
    Track::playing(Engine::default(), RATE_HZ, 2)
}

pub fn first_instance() -> FirstInstance {
    let start_s = time_s(new_track);
    let (before_mb, noise) = (resident_mb(), sounds::fan(RATE_HZ as usize, RATE_HZ, 1));
    let mut tracks: Vec<_> = repeat_with(new_track).take(INSTANCES).collect();
    // Memory counts as resident only once it has been used.
    for track in &mut tracks {
        track.player().play(&mut [noise.clone(), noise.clone()], std::iter::repeat(512));
    }
    FirstInstance { start_s, each_further_mb: (resident_mb() - before_mb) / INSTANCES as f32 }
}

pub fn print(first: &FirstInstance) {
    heading(&["At 48 kHz, stereo", "Cost"]);
    let row = |label: &str, time_s: f64| println!("| {label} | {:.2} ms |", 1e3 * time_s);
    row("Load the CLAP, and start the first instance (one run)", first.start_s);
    row("Start a further CLAP instance", least_s(new_track));
    row("Start a further VST3 instance", least_s(|| Vst3::playing(Engine::default(), RATE_HZ, 2)));
    row("Start a further `Denoiser`", least_s(|| Denoiser::new(RATE_HZ, 2)));
    println!("| Memory of each of {INSTANCES} CLAP instances | {:.1} MB |", first.each_further_mb);

    let (json, mut track) = (full_room().to_json(), new_track());
    let project = saved::with_room(&track.save(), &json);
    row(&format!("Read a full room ({} kB)", json.len() / 1000), least_s(|| Room::from_json(&json)));
    row("Load a project with a full room", least_s(|| track.load(&project).unwrap()));
    row("Save that project", least_s(|| track.save()));
}
