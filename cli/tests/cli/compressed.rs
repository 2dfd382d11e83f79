//! FLAC and the lossy formats, from another program's encoders.

use std::f64::consts::TAU;

use crate::support::*;

const SWEEP_FRAMES: usize = 11_111;

fn sweep() -> Vec<f32> {
    let times_s = (0..SWEEP_FRAMES).map(|frame| frame as f64 / 22_050.0);
    times_s.map(|time_s| (0.4 * (TAU * (200.0 + 1500.0 * time_s) * time_s).sin()) as f32).collect()
}

/// The samples of `file` as the program reads them, and its warnings.
fn decode(name: &str, file: &[u8]) -> (Vec<f32>, String) {
    let desk = Desk::new();
    desk.write(name, file);
    let said = ended_with(&desk.command(&format!("clean {name} -o out.wav --reduction 0")).output().unwrap(), 0);
    (desk.samples("out.wav"), said)
}

#[test]
fn every_type_keeps_its_length_and_timing_to_the_sample() {
    for name in ["sweep.mp3", "sweep.ogg", "sweep.m4a", "sweep.flac", "sweep.aiff"] {
        // One sample's shift would leave an error of -11 dB.
        let error_db = level_dbfs(&difference(&decode(name, &fixture(name)).0, &sweep())) - level_dbfs(&sweep());
        assert!(error_db < -20.0, "{name}: {error_db} dB");
    }
}

#[test]
fn lossy_files_become_24_bit_wav() {
    let desk = Desk::new();
    desk.write("in/Memo.M4A", fixture("sweep.m4a"));
    desk.run("clean in -o out");
    assert_eq!(hound::WavReader::open(desk.path("out/Memo.wav")).unwrap().spec().bits_per_sample, 24);
}

#[test]
fn joined_files_are_read_to_the_end() {
    for name in ["sweep.mp3", "sweep.ogg"] {
        assert!(decode(name, &fixture(name).repeat(2)).0.len() >= 2 * SWEEP_FRAMES, "{name}");
    }
}

#[test]
fn flac_keeps_its_tags_even_those_that_no_library_knows() {
    let (plain, id3, unknown) = (fixture("sweep.flac"), b"ID3\x04\0\0\0\0\0\x02id", b"\x63\0\0\x03odd");
    let desk = Desk::new();
    desk.write("in.flac", [id3, &plain[..42], unknown, &plain[42..]].concat());
    desk.run("clean in.flac -o out.flac --reduction 0");

    let output = desk.read("out.flac");
    assert!(output.starts_with(id3) && contains(&output, unknown) && contains(&output, "title=Scène 4".as_bytes()));
    assert_eq!(decode("out.flac", &output).0, decode("in.flac", &plain).0);
}

#[test]
fn damage_within_flac_leaves_the_rest_in_sync() {
    let mut file = fixture("sweep.flac");
    let whole = decode("whole.flac", &file).0;
    let at = file.len() - 2500;
    file[at..at + 8].fill(0x55);
    let (samples, said) = decode("damaged.flac", &file);
    assert!(said.contains("replaced by silence"), "{said}");
    assert_eq!(samples[SWEEP_FRAMES - 1000..], whole[SWEEP_FRAMES - 1000..]);
}
