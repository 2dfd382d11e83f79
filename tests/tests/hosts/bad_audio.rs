//! Silence and damaged samples, in a host that does not flush denormals.

use hushmark_engine::Engine;
use hushmark_tests::measures::{gain_db, peak, samples, snr_db, span};
use hushmark_tests::scenes::{self, PAUSE_S};

use crate::support::{RATE_HZ, after_a_call, seating};

#[test]
fn a_minute_of_zeros_or_denormals_gives_zeros_and_cleaning_resumes_at_once() {
    let (noisy, voice) = (scenes::dialogue(RATE_HZ), scenes::voice(RATE_HZ));
    let resumed_at = samples(PAUSE_S.start, RATE_HZ);
    let (before, after) = noisy.split_at(resumed_at);
    for engine in Engine::ALL {
        let unbroken = after_a_call(engine).bounce(&noisy).split_off(resumed_at);
        for filler in [0.0, 1e-40] {
            let mut track = after_a_call(engine);
            track.play(before);
            let (states, tail) = (seating(&track.room()), track.player().tail_samples());
            let gap = track.play(&vec![filler; samples(60.0, RATE_HZ)]);
            assert_eq!(peak(gap[tail..].iter().copied()), 0.0, "{engine:?}");
            assert_eq!(seating(&track.room()), states, "{engine:?}");

            let resumed = track.bounce(after);
            let fan_db = gain_db(after, &resumed, &(0.0..0.4), RATE_HZ);
            let loss_db = snr_db(&voice[resumed_at..], &unbroken) - snr_db(&voice[resumed_at..], &resumed);
            assert!(fan_db < -12.0 && loss_db < 0.5, "{engine:?}: fan {fan_db} dB, SNR {loss_db} dB worse");
        }
    }
}

#[test]
fn one_damaged_sample_is_forgotten_within_a_second() {
    let noisy = scenes::dialogue(RATE_HZ);
    let later = span(&(2.0..8.0), RATE_HZ);
    for engine in Engine::ALL {
        let mut undamaged = after_a_call(engine);
        let expected = undamaged.play(&noisy);
        for damage in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX] {
            let (mut track, mut input) = (after_a_call(engine), noisy.clone());
            input[samples(1.0, RATE_HZ)] = damage;
            let output = track.play(&input);
            assert!(peak(output.iter().copied()) < 1.0, "{engine:?}, {damage}");
            let error_db = -snr_db(&expected[later.clone()], &output[later.clone()]);
            assert!(error_db < -30.0, "{engine:?}, {damage}: {error_db} dB");
            assert_eq!(seating(&track.room()), seating(&undamaged.room()), "{engine:?}, {damage}");
        }
    }
}
