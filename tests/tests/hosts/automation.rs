//! Controls that move while the plugin plays.

use hushmark_engine::Engine;
use hushmark_tests::clap::Track;
use hushmark_tests::measures::{assert_same, peak, samples, snr_db, span};
use hushmark_tests::scenes;

use crate::support::{RATE_HZ, after_a_call};

/// Each control with positions that are far apart.
const JUMPS: [(&str, &[&str]); 11] = [
    ("Bypass", &["On", "Off"]),
    ("Listen", &["On", "Off"]),
    ("Engine", &["Classic", "Trended", "Hybrid", "Trended", "Classic", "Hybrid"]),
    ("Freeze", &["On", "Off"]),
    ("Learn", &["On", "Off"]),
    ("Reduction", &["0", "48"]),
    ("Speech Guard", &["0", "100"]),
    ("Novelty", &["1", "6"]),
    ("Adaptation", &["0.1", "10"]),
    ("Keep 1", &["100", "0"]),
    ("Keep 2", &["100", "0"]),
];
/// A prime, so that the jumps fall on ever different places in a frame.
const JUMP_INTERVAL_SAMPLES: usize = 6007;

fn keep_jumping(track: &mut Track, (control, positions): (&str, &[&str]), length: usize) {
    for (at, position) in (0..length).step_by(JUMP_INTERVAL_SAMPLES).skip(1).zip(positions.iter().cycle()) {
        track.automate(at, control, position);
    }
}

/// The sharpest corner in a sound, once its onset has passed.
fn sharpness(sound: &[f32]) -> f32 {
    peak(sound[JUMP_INTERVAL_SAMPLES..].windows(3).map(|three| three[0] - 2.0 * three[1] + three[2]))
}

#[test]
fn no_control_clicks() {
    // A step of a hundredth of this hum's height is over ten times as sharp as the hum.
    let hum = scenes::chord(samples(2.0, RATE_HZ), &[100.0, 200.0, 300.0], RATE_HZ);
    for engine in Engine::ALL {
        for jumps in JUMPS {
            let mut track = Track::playing(engine, RATE_HZ, 1);
            keep_jumping(&mut track, jumps, hum.len());
            let ratio = sharpness(&track.play(&hum)) / sharpness(&hum);
            assert!(ratio < 4.0, "{engine:?}, {}: {ratio} times as sharp as the input", jumps.0);
        }
    }
}

#[test]
fn keep_does_not_click_on_a_sounding_state() {
    let call = scenes::phone_call(1.5, &(0.0..1.5), RATE_HZ);
    // A step would spread over the whole spectrum, where the phone and the fan have little above 8 kHz.
    let treble =
        |sound: &[f32]| (0..4).fold(sound.to_vec(), |sound, _| sound.windows(2).map(|two| two[1] - two[0]).collect());
    for engine in Engine::ALL {
        let mut track = after_a_call(engine);
        keep_jumping(&mut track, ("Keep 2", &["100", "0"]), call.len());
        let output = track.play(&call);
        assert!(peak(output.iter().copied()) > peak(call.iter().copied()) / 2.0, "{engine:?} never kept the phone");
        assert!(sharpness(&treble(&output)) < sharpness(&treble(&call)) / 2.0, "{engine:?}");
    }
}

#[test]
fn no_control_shifts_the_voice_in_time() {
    let voice = &scenes::voice(RATE_HZ)[..samples(2.5, RATE_HZ)];
    let noisy = &scenes::dialogue(RATE_HZ)[..voice.len()];
    for engine in Engine::ALL {
        for jumps in JUMPS {
            let mut track = Track::playing(engine, RATE_HZ, 1);
            let latency = track.latency_samples();
            keep_jumping(&mut track, jumps, voice.len());
            let output = track.bounce(noisy);
            let likeness = |early: &[f32], late: &[f32]| snr_db(early, late);
            let last = voice.len() - 1;
            let shifted = likeness(&voice[1..], &output[..last]).max(likeness(&voice[..last], &output[1..]));
            assert!(likeness(voice, &output) > shifted, "{engine:?}, {}", jumps.0);
            assert_eq!(track.latency_samples(), latency);
        }
    }
}

#[test]
fn bypass_is_the_input_at_the_same_latency() {
    let noisy = scenes::dialogue(RATE_HZ);
    let (bypassed, after) = (span(&(1.1..1.9), RATE_HZ), span(&(2.1..8.0), RATE_HZ));
    for engine in Engine::ALL {
        let mut track = Track::playing(engine, RATE_HZ, 1);
        track.automate(samples(1.0, RATE_HZ), "Bypass", "On");
        track.automate(samples(2.0, RATE_HZ), "Bypass", "Off");
        let output = track.bounce(&noisy);
        assert_same(&output[bypassed.clone()], &noisy[bypassed.clone()], engine);
        // It went on listening, so it comes back as if it had never been away.
        let untouched = Track::playing(engine, RATE_HZ, 1).bounce(&noisy);
        assert_same(&output[after.clone()], &untouched[after.clone()], engine);
    }
}

#[test]
fn output_plus_listen_is_the_input() {
    let noisy = scenes::sum(&scenes::voice(RATE_HZ), &scenes::phone_call(3.0, &(1.0..2.5), RATE_HZ));
    for engine in Engine::ALL {
        let [output, removed] = ["Off", "On"].map(|listen| {
            let mut track = after_a_call(engine);
            track.set("Listen", listen);
            for jumps in JUMPS.into_iter().filter(|(control, _)| !["Bypass", "Listen"].contains(control)) {
                keep_jumping(&mut track, jumps, noisy.len());
            }
            track.bounce(&noisy)
        });
        let error_db = -snr_db(&noisy, &scenes::sum(&output, &removed));
        assert!(error_db < -100.0, "{engine:?}: {error_db} dB");
    }
}
