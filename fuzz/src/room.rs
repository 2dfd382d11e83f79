//! Any bytes are refused as a room, or else play in every engine and can be saved again.
#![no_main]

use hushmark_engine::{Denoiser, Engine, Room, Settings};
use hushmark_fuzz::{RATE_HZ, assert_plays};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(room) = Room::read(bytes) else { return };
    let mut denoiser = Denoiser::new(RATE_HZ, 1).unwrap();
    for engine in Engine::ALL {
        denoiser.load_room(&room);
        assert_plays(|sound| denoiser.process(&mut [sound], &Settings { engine, ..Settings::default() }));
    }
    Room::from_json(&denoiser.room().to_json()).unwrap();
});
