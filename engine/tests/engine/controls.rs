//! Controls that move while the sound plays.

use hushmark_engine::{Channels, Denoiser, Engine, Settings};
use hushmark_scenes::measures::peak;

use crate::support::*;

/// Sets a control to the next of some positions that are far apart.
type Jump = fn(&mut Settings, usize);

const JUMPS: [(&str, Jump); 18] = [
    ("Bypass", |it, turn| it.bypass = turn % 2 == 1),
    ("Listen", |it, turn| it.listen = turn % 2 == 1),
    ("Solo", |it, turn| it.solo = [None, Some(0), Some(1), Some(99)][turn % 4]),
    ("Engine", |it, turn| it.engine = Engine::ALL[[0, 1, 2, 0, 2, 1][turn % 6]]),
    ("Channels", |it, turn| it.channels = Channels::ALL[turn % 3]),
    ("Freeze", |it, turn| it.freeze = turn % 2 == 1),
    ("Learn", |it, turn| it.learn = turn % 2 == 1),
    ("Reduction", |it, turn| it.reduction_db = [0.0, 48.0][turn % 2]),
    ("Speech Guard", |it, turn| it.speech_guard = (turn % 2) as f32),
    ("Novelty", |it, turn| it.novelty = [1.0, 6.0][turn % 2]),
    ("Adaptation", |it, turn| it.adaptation_s = [0.1, 10.0][turn % 2]),
    ("Keep Hum", |it, turn| it.keep_hum = turn % 2 == 1),
    ("Keep 1", |it, turn| it.keep[0] = (turn % 2) as f32),
    ("Keep 2", |it, turn| it.keep[1] = (turn % 2) as f32),
    ("Keep Effects", |it, turn| it.keep_effects = (turn % 2) as f32),
    ("Room Tone", |it, turn| it.room_tone_dbfs = [None, Some(-30.0), Some(-90.0)][turn % 3]),
    ("De-reverb", |it, turn| it.dereverb = (turn % 2) as f32),
    ("Curve", |it, turn| it.curve_db = [[-24.0; 6], [24.0; 6]][turn % 2]),
];
/// A prime, so that the jumps fall on ever different places in a frame.
const JUMP_INTERVAL_SAMPLES: usize = 2_753;

/// The right channel of two, with the latency taken out.
fn jumping(denoiser: &mut Denoiser, sound: &[f32], mut settings: Settings, jumps: &[Jump]) -> Vec<f32> {
    let [mut left, mut right] = [(); 2].map(|()| [sound, &vec![0.0; denoiser.latency_samples()]].concat());
    let blocks = left.chunks_mut(JUMP_INTERVAL_SAMPLES).zip(right.chunks_mut(JUMP_INTERVAL_SAMPLES));
    for (turn, (left, right)) in blocks.enumerate() {
        jumps.iter().for_each(|jump| jump(&mut settings, turn));
        denoiser.process(&mut [left, right], &settings);
    }
    right.split_off(denoiser.latency_samples())
}

fn stereo() -> Denoiser {
    Denoiser::new(RATE_HZ, 2).unwrap()
}

/// The peak of a sound's fourth difference, between its onset and its end. A step has far more than a low tone.
fn sharpness(sound: &[f32]) -> f32 {
    let inside = sound[JUMP_INTERVAL_SAMPLES..sound.len() - JUMP_INTERVAL_SAMPLES].to_vec();
    peak((0..4).fold(inside, |sound, _| sound.windows(2).map(|two| two[1] - two[0]).collect()))
}

#[test]
fn no_control_clicks() {
    let hum = tones(&[100.0, 200.0, 300.0], 2.0, -26.0);
    let hard_switch = 3.0 * peak(hum.iter().copied());
    for settings in every_engine() {
        for (name, jump) in JUMPS {
            let share = sharpness(&jumping(&mut stereo(), &hum, settings, &[jump])) / hard_switch;
            assert!(share < 0.005, "{:?}, {name}: {share} of a hard switch", settings.engine);
        }
    }
}

#[test]
fn keep_does_not_click_on_a_sounding_state() {
    let phone = |duration_s| tones(&[700.0, 930.0], duration_s, -26.0);
    let call = with(room_tone(1, 1.5, -70.0), &phone(1.5), &[0.0]);
    for settings in every_engine() {
        let (mut denoiser, earlier) = (stereo(), with(room_tone(2, 4.5, -70.0), &phone(1.5), &[2.0]));
        denoiser.process_clip(&mut [earlier.clone(), earlier], &settings, |_| {});
        let output = jumping(&mut denoiser, &call, settings, &[JUMPS[13].1]);
        assert!(peak(output.iter().copied()) > peak(call.iter().copied()) / 2.0, "{:?}", settings.engine);
        assert!(sharpness(&output) < sharpness(&call), "{:?}", settings.engine);
    }
}

#[test]
fn no_control_shifts_the_voice_in_time() {
    let (voice, noisy) = (speech(2.5), dialogue(2.5));
    for settings in every_engine() {
        for (name, jump) in JUMPS {
            let (output, last) = (jumping(&mut stereo(), &noisy, settings, &[jump]), voice.len() - 1);
            let shifted_db = snr_db(&voice[1..], &output[..last]).max(snr_db(&voice[..last], &output[1..]));
            assert!(snr_db(&voice, &output) > shifted_db, "{:?}, {name}", settings.engine);
        }
    }
}

#[test]
fn output_plus_listen_is_the_input_while_every_other_control_moves() {
    let noisy = with(with(dialogue(3.0), &ring(), &[1.0]), &mains(50.0, 9, 3.0, -40.0), &[0.0]);
    let jumps = JUMPS.map(|(_, jump)| jump);
    let [output, removed] = [false, true]
        .map(|listen| jumping(&mut stereo(), &noisy, Settings { listen, ..Settings::default() }, &jumps[3..]));
    assert!(snr_db(&noisy, &with(output, &removed, &[0.0])) > 100.0);
}

#[test]
fn no_control_of_the_mix_changes_what_the_room_learns() {
    let noisy = with(dialogue(8.0), &ring(), &[2.0, 5.0]);
    for usual in every_engine() {
        let other = Settings {
            speech_guard: 0.0,
            reduction_db: 48.0,
            keep_hum: true,
            dereverb: 1.0,
            keep_effects: 1.0,
            listen: true,
            ..usual
        };
        let [usual_room, other_room] = [usual, other].map(|settings| {
            let mut denoiser = mono();
            run(&mut denoiser, &noisy, &settings);
            denoiser.room().to_json()
        });
        assert!(usual_room == other_room, "{:?}", usual.engine);
    }
}
