//! Long runs of mixed audio through the CLAP. The full ones take minutes:
//!
//! ```sh
//! cargo test -p hushmark-tests --test soak -- --ignored --nocapture
//! ```

use std::iter::repeat;
use std::sync::Mutex;

use fastrand::Rng;
use hushmark_engine::Engine;
use hushmark_scenes::measures::{peak, samples, snr_db};
use hushmark_scenes::sounds;
use hushmark_tests::clap::Track;
use hushmark_tests::resident_mb;

const RATE_HZ: u32 = 48_000;
const MINUTE_S: f32 = 60.0;
const TEN_HOURS_MIN: usize = 600;

/// The memory that is read is the whole process's.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

fn for_a_minute(sound: &[f32]) -> Vec<f32> {
    sound.iter().copied().cycle().take(samples(MINUTE_S, RATE_HZ)).collect()
}

/// Plays `minutes` in all. The first and the last are the same dialogue, with a phone that keeps ringing.
fn soak(engine: Engine, minutes: usize) {
    let _turn = ONE_AT_A_TIME.lock();
    let voice = for_a_minute(&sounds::voice(RATE_HZ));
    let probe = sounds::sum(&voice, &for_a_minute(&sounds::phone_call(7.0, &(4.0..5.5), RATE_HZ)));
    let busy = [1, 2].map(|seed| sounds::busy(MINUTE_S, RATE_HZ, seed));
    let fan = sounds::fan(voice.len(), RATE_HZ, 3);
    let noises = [&busy[0], &busy[1], &fan];
    let (mut random, mut minute) = (Rng::with_seed(1), [voice.clone()]);

    let mut track = Track::playing(engine, RATE_HZ, 1);
    let (first_db, latency) = (snr_db(&voice, &track.bounce(&probe)), track.latency_samples());
    let first_mb = resident_mb();
    for index in 2..minutes {
        // Either part may be missing, so that some minutes are clean speech and some are digital silence.
        let [voice_gain, noise_gain] = [(); 2].map(|()| random.choice([0.0, 0.03, 0.3, 1.0, 1.0, 3.0]).unwrap());
        let noise = random.choice(noises).unwrap();
        for ((sample, voice), noise) in minute[0].iter_mut().zip(&voice).zip(noise) {
            *sample = voice_gain * voice + noise_gain * noise;
        }
        track.player().play(&mut minute, repeat(1024));
        assert!(peak(minute[0].iter().copied()) < 4.0, "{engine:?}, minute {index}");
    }
    let grown_mb = resident_mb() - first_mb;
    let last_db = snr_db(&voice, &track.bounce(&probe));

    let input_db = snr_db(&voice, &probe);
    println!(
        "{engine:?}, {minutes} min: SNR {input_db:.1} dB in; {first_db:.1} dB out at first, {last_db:.1} dB at last"
    );
    println!("{engine:?}: memory grew by {grown_mb:.2} MB");
    assert!(last_db > first_db - 1.0 && grown_mb < 1.0);
    assert_eq!(track.latency_samples(), latency);
    assert!(track.room().states().count() > 1);
}

#[test]
fn the_sixth_minute_is_as_clean_as_the_first() {
    Engine::ALL.into_iter().for_each(|engine| soak(engine, 6));
}

#[test]
#[ignore = "takes minutes"]
fn ten_hours_of_hybrid_do_not_drift() {
    soak(Engine::Hybrid, TEN_HOURS_MIN);
}

#[test]
#[ignore = "takes minutes"]
fn ten_hours_of_classic_do_not_drift() {
    soak(Engine::Classic, TEN_HOURS_MIN);
}

#[test]
#[ignore = "takes minutes"]
fn ten_hours_of_trended_do_not_drift() {
    soak(Engine::Trended, TEN_HOURS_MIN);
}
