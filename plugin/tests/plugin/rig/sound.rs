//! Test signals, and a plugin to play them through.

use std::sync::LazyLock;

use hushmark_engine::{Edit, Room, SLOTS};
use hushmark_plugin::Hushmark;
use hushmark_scenes::measures::samples;
use hushmark_scenes::sounds;

pub const RATE_HZ: u32 = 48_000;
pub const BEEPS_HZ: [f64; SLOTS - 1] = [1_500.0, 4_000.0, 2_500.0, 6_500.0, 900.0, 10_000.0, 14_000.0];

/// White noise at -48 dBFS.
pub fn hiss(duration_s: f32) -> Vec<f32> {
    sounds::scaled(&sounds::white_noise(samples(duration_s, RATE_HZ), duration_s.to_bits().into()), -48.0)
}

/// A chord at `frequency_hz` for a second, between stretches of hiss.
pub fn beep(frequency_hz: f64) -> Vec<f32> {
    let second = RATE_HZ as usize;
    let chord = sounds::chord(second, &[frequency_hz, 1.19 * frequency_hz], RATE_HZ);
    sounds::sum(&hiss(3.5), &[vec![0.0; 2 * second], chord, vec![0.0; second]].concat())
}

pub fn plugin() -> Hushmark {
    let mut plugin = Hushmark::default();
    plugin.prepare(RATE_HZ, 1).unwrap();
    plugin
}

/// Any allocation in here ends the test.
pub fn play(plugin: &mut Hushmark, mut samples: Vec<f32>) -> Vec<f32> {
    nice_assert_no_alloc::assert_no_alloc(|| samples.chunks_mut(512).for_each(|block| _ = plugin.clean(&mut [block])));
    samples
}

pub fn room_of(plugin: &Hushmark) -> Box<Room> {
    plugin.shared.room()
}

/// Every slot holds one of the beeps, locked.
pub static FULL_ROOM: LazyLock<Box<Room>> = LazyLock::new(|| {
    let mut plugin = plugin();
    for (index, frequency_hz) in BEEPS_HZ.into_iter().enumerate() {
        play(&mut plugin, beep(frequency_hz));
        let id = room_of(&plugin).state(index + 1).expect("each beep gets a state").id();
        plugin.shared.rooms.lock().edit(Edit::Lock(id)).unwrap();
    }
    room_of(&plugin)
});
