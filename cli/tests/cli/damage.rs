//! Recordings that ended badly, and headers that lie.

use crate::support::*;

const DATA_SIZE_AT: usize = 40;

fn with_sizes(mut file: Vec<u8>, riff_size: u32, data_size: u32) -> Vec<u8> {
    file[4..8].copy_from_slice(&riff_size.to_le_bytes());
    file[DATA_SIZE_AT..][..4].copy_from_slice(&data_size.to_le_bytes());
    file
}

#[test]
fn wrong_sizes_give_the_same_file_as_right_ones() {
    let desk = Desk::new();
    desk.write("whole.wav", take(1));
    desk.run("clean whole.wav -o expected.wav");
    for (file, warning) in [
        (with_sizes(take(1), 0, 0), Some("never finished")),
        (with_sizes(take(1), 36, 0), Some("never finished")),
        (with_sizes(take(1), 1036, 1000), Some("never finished")),
        (with_sizes(take(1), 90_036, 90_000), Some("cut short")),
        ([with_sizes(take(1), 90_036, 90_000), vec![7]].concat(), Some("cut short")),
        (with_sizes(take(1), u32::MAX, u32::MAX), None),
        (with_sizes(take(1), 0x7FFF_F024, 0x7FFF_F000), None),
        (with_sizes(take(1), 4044, 4000), None),
        (with_sizes(take(1), 0, 4000), None),
        ([&b"ID3\x04\0\0\0\0\0\x02id"[..], &take(1)].concat(), Some("ID3 tag")),
    ] {
        desk.write("in.wav", &file);
        match warning {
            Some(warning) => desk.warns("clean in.wav -o out.wav --force", warning),
            None => drop(desk.run("clean in.wav -o out.wav --force")),
        }
        assert!(desk.read("out.wav") == desk.read("expected.wav"), "{:?}", &file[..44]);
    }
}

#[test]
fn files_of_every_type_are_cleaned_as_far_as_they_go() {
    let desk = Desk::new();
    for name in ["sweep.aiff", "sweep.flac", "sweep.mp3"] {
        let file = fixture(name);
        desk.write(name, &file[..file.len() - file.len() / 8]);
        desk.warns(&format!("clean {name} -o cut/"), "cut short");
    }
    // The outputs are sound files.
    desk.run("clean cut -o again");
}

#[test]
fn mutated_headers_are_cleaned_or_refused() {
    const MUTANTS: usize = 100;
    let mut originals = ["aiff", "flac", "mp3", "ogg", "m4a"].map(|it| (it, fixture(&format!("sweep.{it}")))).to_vec();
    originals.push(("wav", riff(&[&chunk(b"bext", b"odd"), &take(1)[12..], &chunk(b"cue ", &[0; 4])])));
    let (desk, mut random) = (Desk::new(), fastrand::Rng::with_seed(1));
    for (extension, original) in &originals {
        for index in 0..MUTANTS {
            let mut file = original.clone();
            // An M4A's header is at its end.
            let header = if *extension == "m4a" { file.len() - 800..file.len() - 4 } else { 0..100 };
            let at = random.usize(header);
            match random.u8(..4) {
                0 => file.truncate(at),
                1 => file[at..at + 4].fill(random.choice([0, 0x7F, 0xFF]).unwrap()),
                _ => file[at] = random.u8(..),
            }
            desk.write(&format!("in/{extension}-{index}.{extension}"), file);
        }
    }
    let output = desk.command("clean in -o out --one-pass --json").output().unwrap();
    let said = ended_with(&output, 1);
    assert!(!said.contains("panicked"), "{said}");
    let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let written = desk.files().iter().filter(|name| name.starts_with("out/")).count();
    assert_eq!(summary["cleaned"], written);
    assert_eq!(summary["failed"], originals.len() * MUTANTS - written);
}
