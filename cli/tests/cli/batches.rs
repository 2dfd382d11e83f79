//! Many files at once.

use crate::support::*;

#[test]
fn a_card_is_mirrored_without_its_clutter() {
    let desk = Desk::new();
    for name in ["card/T1.WAV", "card/boom/T1.WAV", "card/.Trashes/T0.WAV"] {
        desk.write(name, take(1));
    }
    desk.write("card/._T1.WAV", "resource fork");
    desk.write("card/report.csv", "sound report");
    let inputs = desk.files();
    for _ in 0..2 {
        let said = desk.run("clean card -o card/clean --force");
        assert!(said.contains("Cleaned 2 files") && said.contains("Skipped"), "{said}");
    }
    let written: Vec<_> = desk.files().into_iter().filter(|name| !inputs.contains(name)).collect();
    assert_eq!(written, ["card/clean/T1.WAV", "card/clean/boom/T1.WAV"]);
}

#[test]
fn several_folders_keep_their_names_and_extras_follow_them() {
    let desk = Desk::new();
    desk.write("a/1.2.wav", take(1));
    desk.write("b/1.2.wav", take(2));
    desk.run("clean a b -o out --removed out --plot out --timeline out/{name}.txt");
    let expected = ["a", "b"].map(|it| ["png", "removed.wav", "txt", "wav"].map(|end| format!("out/{it}/1.2.{end}")));
    assert_eq!(desk.files()[2..], expected.concat());
}

#[test]
fn one_bad_file_fails_alone() {
    let desk = Desk::new();
    desk.write("in/a.wav", take(1));
    desk.write("in/b.wav", "not audio");
    desk.write("in/c.wav", take(2));
    let output = desk.command("clean in -o out --json").output().unwrap();
    assert!(ended_with(&output, 1).contains("b.wav: it is not a WAV"));
    assert_eq!(desk.files()[3..], ["out/a.wav", "out/c.wav"]);

    let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let failed: Vec<_> = summary["files"].as_array().unwrap().iter().map(|it| it["error"].is_string()).collect();
    assert_eq!(failed, [false, true, false]);
    assert_eq!(summary["files"][0]["length_s"], 0.125);
}

#[test]
fn results_do_not_depend_on_threads_or_company() {
    let desk = Desk::new();
    (0..4).for_each(|seed| desk.write(&format!("in/{seed}.wav"), take(seed)));
    desk.run("clean in -o together --jobs 3");
    desk.run("clean in/2.wav -o alone.wav --jobs 1");
    assert_eq!(desk.read("together/2.wav"), desk.read("alone.wav"));
}

#[test]
fn a_folder_without_readable_audio_is_an_error() {
    let desk = Desk::new();
    desk.write("in/notes.txt", "");
    desk.refuses("clean in -o out", "in: there are no audio files");
}

#[test]
fn every_file_is_counted_and_a_recording_that_is_not_cleaned_fails_the_run() {
    let desk = Desk::new();
    desk.write("in/no-ending", take(1));
    desk.write("in/report.csv", "sound report");
    desk.write("in/list.m3u", "#EXTM3U\nno-ending\n");
    desk.write("in/.hidden.wav", take(2));
    assert!(desk.run("clean in -o out").contains("Cleaned 1 file (0:00.1); 0 with warnings, 0 failed. Skipped 3"));
    assert_eq!(desk.samples("out/no-ending.wav").len(), 2000);

    desk.write("in/long.take", b"riff\x2E\x91\xCF\x11\xA5\xD6\x28\xDB\x04\xC1\0\0");
    desk.write("in/wiped.mov", [0; 5000]);
    let output = desk.command("clean in -o again --json").output().unwrap();
    assert!(ended_with(&output, 1).contains("long.take: it is Wave64"));
    let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(["cleaned", "failed", "skipped"].map(|it| summary[it].as_u64().unwrap()), [1, 2, 3]);
}
