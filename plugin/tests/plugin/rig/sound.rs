//! Test signals, and a plugin to play them through.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use hushmark_engine::{Edit, Room, SLOTS};
use hushmark_plugin::Hushmark;

pub const RATE_HZ: u32 = 48_000;
pub const BEEPS_HZ: [f32; SLOTS - 1] = [1_500.0, 4_000.0, 2_500.0, 6_500.0, 900.0, 10_000.0, 14_000.0];

/// White noise at -45 dBFS.
pub fn hiss(duration_s: f32) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(duration_s.to_bits().into());
    (0..(duration_s * RATE_HZ as f32) as usize).map(|_| 0.014 * (random.f32() - 0.5)).collect()
}

/// A chord at `frequency_hz` for a second, between stretches of hiss.
pub fn beep(frequency_hz: f32) -> Vec<f32> {
    let mut samples = hiss(3.5);
    for (index, sample) in samples.iter_mut().skip(2 * RATE_HZ as usize).take(RATE_HZ as usize).enumerate() {
        let phase = TAU * frequency_hz * index as f32 / RATE_HZ as f32;
        *sample += 0.05 * (phase.sin() + (1.19 * phase).sin());
    }
    samples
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
