//! What comes out, by passes, channels and controls.

use hushmark_engine::{Denoiser, Engine, Settings};

use crate::support::*;

fn noisy(seed: u64) -> Vec<f32> {
    with_hiss(&speech()[..at(3.0)], seed)
}

fn by_engine(channels: &[&[f32]], settings: &Settings) -> Vec<f32> {
    let mut clip: Vec<_> = channels.iter().map(|channel| channel.to_vec()).collect();
    Denoiser::new(SPEECH_RATE_HZ, clip.len()).unwrap().process_clip(&mut clip, settings, |_| {});
    (0..clip[0].len()).flat_map(|frame| clip.iter().map(move |channel| channel[frame])).collect()
}

#[test]
fn one_pass_is_the_engines_result_for_every_control() {
    let (desk, input, usual) = (Desk::new(), noisy(1), Settings::default());
    desk.write("in.wav", float_wav(&[&input]));
    let knobs = Settings { reduction_db: 12.0, novelty: 4.0, adaptation_s: 2.0, speech_guard: 0.25, ..usual };
    for (flags, settings) in [
        ("--quiet", usual),
        ("--reduction 12 --novelty 4 --adaptation 2 --speech-guard 25", knobs),
        ("--engine classic --freeze", Settings { engine: Engine::Classic, freeze: true, ..usual }),
        ("--engine trended --listen", Settings { engine: Engine::Trended, listen: true, ..usual }),
        ("--keep 1=50", Settings { keep: std::array::from_fn(|slot| if slot == 0 { 0.5 } else { 0.0 }), ..usual }),
        ("--solo 1", Settings { solo: Some(0), ..usual }),
        ("--bypass", Settings { bypass: true, ..usual }),
    ] {
        desk.run(&format!("clean in.wav -o out.wav --force --one-pass {flags}"));
        assert!(desk.samples("out.wav") == by_engine(&[&input], &settings), "{flags}");
    }
}

#[test]
fn stereo_is_linked_and_more_channels_are_separate() {
    let (desk, usual) = (Desk::new(), Settings::default());
    let (voice, room) = (noisy(1), with_hiss(&vec![0.0; at(3.0)], 2));
    desk.write("2.wav", float_wav(&[&voice, &room]));
    desk.write("3.wav", float_wav(&[&voice, &room, &room]));
    let cleaned = |words: &str| {
        desk.run(&format!("clean {words} -o out.wav --force --one-pass"));
        desk.samples("out.wav")
    };
    assert!(cleaned("2.wav") == by_engine(&[&voice, &room], &usual));
    assert!(cleaned("3.wav --channels linked") == by_engine(&[&voice, &room, &room], &usual));
    assert!(cleaned("3.wav").into_iter().step_by(3).eq(by_engine(&[&voice], &usual)));
    assert!(cleaned("2.wav --channels separate").into_iter().skip(1).step_by(2).eq(by_engine(&[&room], &usual)));
}

#[test]
fn the_output_and_what_was_removed_add_up_to_the_input() {
    let desk = Desk::new();
    desk.write("in.wav", float_wav(&[&noisy(1)]));
    desk.run("clean in.wav -o out.wav --removed removed.wav");
    desk.run("clean in.wav -o listen.wav --listen");
    let removed = desk.samples("removed.wav");
    assert_eq!(removed, difference(&noisy(1), &desk.samples("out.wav")));
    assert!(level_db(&difference(&removed, &desk.samples("listen.wav"))) < level_db(&removed) - 80.0);
}

#[test]
fn two_passes_clean_the_opening_better_than_one() {
    let clean = &speech()[at(0.6)..];
    let desk = Desk::new();
    desk.write("in.wav", float_wav(&[&with_hiss(clean, 1)]));
    desk.run("clean in.wav -o one.wav --one-pass");
    desk.run("clean in.wav -o two.wav");
    let [one_db, two_db] = ["one.wav", "two.wav"].map(|it| level_db(&difference(&desk.samples(it), clean)[..at(1.0)]));
    assert!(two_db < one_db - 0.3, "{two_db} dB against {one_db} dB");
}

#[test]
fn the_demo_finds_the_phone_and_can_be_run_again() {
    let desk = Desk::new();
    let printed = desk.run("demo");
    assert!(printed.contains("state 2") && printed.contains("3 times"), "{printed}");
    let ring_alone = |name| level_db(&desk.samples(&format!("hushmark-demo/{name}.wav"))[at(8.1)..at(8.4)]);
    assert!(ring_alone("after") < ring_alone("before") - 24.0);
    assert!(desk.read("hushmark-demo/picture.png").starts_with(b"\x89PNG"));
    desk.run("demo");
    assert_eq!(desk.files().len(), 6);
}
