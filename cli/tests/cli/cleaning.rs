//! What comes out, by passes, channels and controls.

use hushmark_engine::{Channels, Denoiser, Engine, Settings};

use crate::support::*;

fn by_engine(channels: &[&[f32]], settings: &Settings) -> Vec<f32> {
    let mut clip: Vec<_> = channels.iter().map(|channel| channel.to_vec()).collect();
    Denoiser::new(RATE_HZ, clip.len()).unwrap().process_clip(&mut clip, settings, |_| {});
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
fn a_pair_is_linked_by_what_it_holds_and_more_channels_are_separate() {
    let (desk, usual) = (Desk::new(), Settings::default());
    let (voice, room) = (noisy(1), with_hiss(&vec![0.0; samples(3.0)], 2));
    desk.write("2.wav", float_wav(&[&voice, &room]));
    desk.write("3.wav", float_wav(&[&voice, &room, &room]));
    let cleaned = |words: &str| {
        desk.run(&format!("clean {words} -o out.wav --force --one-pass"));
        desk.samples("out.wav")
    };
    assert!(cleaned("2.wav") == by_engine(&[&voice, &room], &usual));
    assert!(
        cleaned("3.wav --channels linked")
            == by_engine(&[&voice, &room, &room], &Settings { channels: Channels::Linked, ..usual })
    );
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
    assert!(level_dbfs(&difference(&removed, &desk.samples("listen.wav"))) < level_dbfs(&removed) - 80.0);
}

#[test]
fn only_and_except_leave_the_rest_exact_and_fade_into_the_cleaning() {
    let (desk, input) = (Desk::new(), noisy(1));
    desk.write("in.wav", float_wav(&[&input]));
    desk.run("clean in.wav -o all.wav");
    desk.run("clean in.wav -o only.wav --only 0.1..1 --only 1..1.5 --only 2.25.. --removed removed.wav");
    desk.run("clean in.wav -o except.wav --except ..0.1 --except 1.5..2.25");
    desk.run("clean in.wav -o both.wav --only 0.1.. --except 1.5..2.25");
    let (all, only) = (desk.samples("all.wav"), desk.samples("only.wav"));
    assert!(only == desk.samples("except.wav") && only == desk.samples("both.wav"));
    assert!([0.0..0.1, 1.5..2.25].iter().all(|it| span(&only, it) == span(&input, it)));
    assert!([0.13..1.47, 2.28..3.0].iter().all(|it| span(&only, it) == span(&all, it)));
    let gains_db = [2.25..2.253, 2.258..2.262, 2.267..2.27].map(|it| -loss_db(&input, &only, &it));
    assert!(gains_db[0] > -1.0 && (-9.0..-3.0).contains(&gains_db[1]) && gains_db[2] < -12.0, "{gains_db:?}");
    assert_eq!(desk.samples("removed.wav"), difference(&input, &only));
    desk.refuses("clean in.wav -o late.wav --only 5..", "--only starts after its end");
}

#[test]
fn two_passes_clean_the_opening_better_than_one() {
    let clean = &speech(8.5)[samples(0.6)..];
    let desk = Desk::new();
    desk.write("in.wav", float_wav(&[&with_hiss(clean, 1)]));
    desk.run("clean in.wav -o one.wav --one-pass");
    desk.run("clean in.wav -o two.wav");
    let [one_db, two_db] =
        ["one.wav", "two.wav"].map(|it| level_dbfs(&difference(&desk.samples(it), clean)[..samples(1.0)]));
    assert!(two_db < one_db - 0.3, "{two_db} dB against {one_db} dB");
}

#[test]
fn the_demo_finds_the_phone_and_can_be_run_again() {
    let desk = Desk::new();
    let printed = desk.run("demo");
    assert!(printed.contains("state 2") && printed.contains("3 times"), "{printed}");
    let ring_alone = |name| level_dbfs(&desk.samples(&format!("hushmark-demo/{name}.wav"))[samples(8.1)..samples(8.4)]);
    assert!(ring_alone("after") < ring_alone("before") - 24.0);
    assert!(desk.read("hushmark-demo/picture.png").starts_with(b"\x89PNG"));
    desk.run("demo");
    assert_eq!(desk.files().len(), 6);
}

#[test]
fn two_passes_are_the_librarys() {
    let (desk, mut clip) = (Desk::new(), [with(dialogue(6.0), &ring(), &[2.0])]);
    desk.write("in.wav", float_wav(&[&clip[0]]));
    desk.run("clean in.wav -o out.wav");
    Denoiser::new(RATE_HZ, 1).unwrap().clean_clip(&mut clip, &Settings::default(), |_| {});
    assert!(desk.samples("out.wav") == clip[0]);
}

#[test]
fn the_summary_tells_of_hum_and_of_channels_cleaned_apart() {
    let (desk, hum) = (Desk::new(), mains(60.0, 5, 6.0, -43.0));
    desk.write("in.wav", float_wav(&[&with(speech(6.0), &hum, &[0.0]), &white_noise(1, 6.0, -15.0)]));
    let said = desk.run("clean in.wav -o out.wav");
    assert!(said.contains("60 Hz at -40 dBFS") && said.contains("cleaned apart"), "{said}");
    desk.run("clean in.wav -o kept.wav --keep-hum");
    let [removed_db, kept_db] = ["out.wav", "kept.wav"]
        .map(|name| loss_db(&hum, &desk.samples(name).into_iter().step_by(2).collect::<Vec<_>>(), &(5.3..5.7)));
    assert!(removed_db > 20.0 && kept_db.abs() < 0.5, "{removed_db}, {kept_db}");
}

#[test]
fn an_echoing_take_gets_its_decay_time_and_advice_until_that_is_taken() {
    let desk = Desk::new();
    let hall = (1..4).fold(speech(17.0), |sound, seed| hushmark_scenes::voices::reverberated(&sound, seed));
    desk.write("hall.wav", float_wav(&[&with(hall, &white_noise(1, 17.0, -65.0), &[0.0])]));
    let plain = desk.run("clean hall.wav -o plain.wav --one-pass --reduction 0");
    assert!(plain.contains("decay    ") && plain.contains("--dereverb"), "{plain}");
    assert!(!desk.run("clean hall.wav -o dry.wav --one-pass --reduction 0 --dereverb 100").contains("--dereverb"));
    assert!(level_dbfs(&desk.samples("dry.wav")) < level_dbfs(&desk.samples("plain.wav")) - 1.0);
}
