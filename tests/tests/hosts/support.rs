//! Steps and checks that several tests share.

use std::ops::Range;

use hushmark_engine::{Engine, Room, StateId};
use hushmark_scenes::measures::{gain_db, snr_db};
use hushmark_scenes::sounds::{self, PAUSE_S, SENTENCE_S};
use hushmark_tests::clap::Track;

pub const RATE_HZ: u32 = 48_000;
pub const RATES_HZ: [u32; 11] =
    [8000, 11_025, 16_000, 22_050, 32_000, 44_100, 48_000, 88_200, 96_000, 176_400, 192_000];

/// A mono track that has heard the fan and the phone, and has a state for the phone in slot 2.
pub fn after_a_call(engine: Engine) -> Track {
    const RING_S: Range<f32> = 2.0..3.5;
    let mut track = Track::playing(engine, RATE_HZ, 1);
    track.play(&sounds::phone_call(4.5, &RING_S, RATE_HZ));
    // From here on, what is saved is exactly what the engine holds.
    track.player().stop_and_start();
    assert!(track.room().state(1).is_some(), "{engine:?} made no state for the phone");
    track
}

/// Which state lives in which slot.
pub fn seating(room: &Room) -> Vec<(usize, StateId)> {
    room.states().map(|(slot, state)| (slot, state.id())).collect()
}

/// Bounces the dialogue, and checks that the fan is gone and the voice is not.
#[track_caller]
pub fn assert_cleans(track: &mut Track, rate_hz: u32) {
    let (engine, noisy, voice) = (track.shown("Engine"), sounds::dialogue(rate_hz), sounds::voice(rate_hz));
    let cleaned = track.bounce(&noisy);
    let pause_db = gain_db(&noisy, &cleaned, &PAUSE_S, rate_hz);
    let voice_db = gain_db(&voice, &cleaned, &SENTENCE_S, rate_hz);
    let better_db = snr_db(&voice, &cleaned) - snr_db(&voice, &noisy);
    assert!(
        pause_db < -12.0 && voice_db.abs() < 1.5 && better_db > 1.0,
        "{engine} at {rate_hz} Hz: pause {pause_db} dB, voice {voice_db} dB, SNR better by {better_db} dB"
    );
}

/// Only a plugin that knows the phone from the start can leave it in while it takes the fan out.
#[track_caller]
pub fn assert_keeps_the_phone_at_once(track: &mut Track, rate_hz: u32) {
    const FAN_S: Range<f32> = 0.1..0.4;
    const PHONE_S: Range<f32> = 0.6..1.0;
    let call = sounds::phone_call(1.0, &(0.5..1.0), rate_hz);
    let output = track.bounce(&call);
    let [fan_db, phone_db] = [FAN_S, PHONE_S].map(|stretch_s| gain_db(&call, &output, &stretch_s, rate_hz));
    let engine = track.shown("Engine");
    assert!(fan_db < -12.0 && phone_db > -3.0, "{engine} at {rate_hz} Hz: fan {fan_db} dB, phone {phone_db} dB");
}
