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

#[test]
fn tags_after_flac_or_between_mp3s_are_no_damage() {
    let id3 = [&b"TAG"[..], &[b'x'; 125]].concat();
    let ape = [&b"\x01\0\0\0\0\0\0\0Key\0vAPETAGEX\xD0\x07\0\0\x2D\0\0\0\x01"[..], &[0; 15]].concat();
    let (flac, mp3) = (fixture("sweep.flac"), fixture("sweep.mp3"));
    for tags in [id3.clone(), ape.clone(), [ape, id3.clone()].concat()] {
        assert!(decode("in.flac", &[&flac[..], &tags].concat()) == decode("in.flac", &flac));
    }
    assert_eq!(decode("in.mp3", &[&mp3[..], &id3, &mp3, &id3].concat()).1, "");
}

#[test]
fn flac_that_was_trimmed_without_encoding_starts_at_its_first_frame() {
    let file = fixture("sweep.flac");
    let (whole, sync) = (decode("in.flac", &file).0, position(&file, b"\xFF\xF8"));
    let frame = |number: u8| position(&file, &[&file[sync..sync + 4], &[number]].concat());
    let frames = usize::from(u16::from_be_bytes([file[8], file[9]]));
    let (samples, said) = decode("in.flac", &[&file[..sync], &file[frame(1)..frame(3)]].concat());
    assert!(!said.contains("cut") && !said.contains("damaged"), "{said}");
    assert!(samples == whole[frames..3 * frames]);

    let mut damaged = file.clone();
    damaged[sync..sync + 20].fill(0);
    let (samples, said) = decode("in.flac", &damaged);
    assert!(said.contains("damaged") && samples[frames..] == whole[frames..], "{said}");
}

#[test]
fn he_aac_that_is_labelled_plain_is_never_decoded_at_half_its_rate() {
    // A silent channel, a fill element with two bytes of band replication, and the end.
    let bits =
        ["000 0000 01100100 0 00 0 000000 0 0 0 0", "110 0010 1101 000000000000", "111 0"].concat().replace(' ', "");
    let packet = u64::from_str_radix(&bits, 2).unwrap().to_be_bytes();
    let mut file = fixture("sweep.m4a");
    // The encoder has added to its header that there is none.
    let denial = position(&file, b"\x56\xE5\0");
    file[denial..denial + 2].fill(0);
    let (sizes, mut at) = (position(&file, b"stsz") + 12, position(&file, b"mdat") + 4);
    let number = |file: &[u8], at: usize| u32::from_be_bytes(file[at..at + 4].try_into().unwrap()) as usize;
    for index in 1..=number(&file, sizes) {
        let size = number(&file, sizes + 4 * index);
        file[at..at + size]
            .iter_mut()
            .zip(packet[1..].iter().chain([0].iter().cycle()))
            .for_each(|(old, new)| *old = *new);
        at += size;
    }
    let desk = Desk::new();
    desk.write("in.m4a", file);
    assert!(
        desk.without_ffmpeg("clean in.m4a -o out.wav", 1).contains("its audio is HE-AAC; to read it, install ffmpeg")
    );
    if Desk::with_ffmpeg().is_some() {
        ended_with(&desk.command("clean in.m4a -o out.wav").output().unwrap(), 0);
        assert_eq!(hound::WavReader::open(desk.path("out.wav")).unwrap().spec().sample_rate, 44_100);
    }
}
