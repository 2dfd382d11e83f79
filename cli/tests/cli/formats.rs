//! WAV and AIFF as recorders and DAWs write them.

use crate::support::*;

#[track_caller]
fn assert_passes_unchanged(name: &str, file: &[u8]) {
    let desk = Desk::new();
    desk.write(name, file);
    desk.run(&format!("clean {name} -o same/ --reduction 0"));
    assert!(desk.read(&format!("same/{name}")) == file, "{name} changed");
}

/// 24-bit samples, each placed in 32 bits by `pack`.
fn words(pack: fn(i32) -> i32) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    chunk(b"data", &(0..3000).flat_map(|_| pack(random.i32(-1 << 23..1 << 23)).to_le_bytes()).collect::<Vec<_>>())
}

fn big_chunk(id: &[u8; 4], contents: &[u8]) -> Vec<u8> {
    let mut chunk = chunk(id, contents);
    chunk[4..8].reverse();
    chunk
}

#[test]
fn every_sample_format_passes_unchanged_at_no_reduction() {
    let plain = |tag, channels, bits| chunk(b"fmt ", &format(tag, channels, 44_100, bits));
    let noise = chunk(b"data", &random_bytes(9 * 1001, 1));
    let even_noise = chunk(b"data", &random_bytes(18 * 1000, 1));
    let floats = with_hiss(&tones(&[440.0], 0.1, -26.0), 1).into_iter().map(|sample| 50.0 * sample);
    let singles = chunk(b"data", &floats.clone().flat_map(f32::to_le_bytes).collect::<Vec<_>>());
    let doubles = chunk(b"data", &floats.flat_map(|sample| f64::from(sample).to_le_bytes()).collect::<Vec<_>>());
    for (name, format, audio) in [
        ("8.wav", plain(1, 1, [8, 8]), &noise),
        ("16.wav", plain(1, 2, [16, 16]), &even_noise),
        ("12-misstated.wav", plain(1, 1, [16, 12]), &even_noise),
        ("24.wav", plain(1, 3, [24, 24]), &noise),
        ("5.1.wav", extensible(1, 6, 24, 24, 0x3F), &even_noise),
        ("32.wav", plain(1, 2, [32, 32]), &words(|sample| sample << 8)),
        ("32-full.wav", plain(1, 2, [32, 32]), &even_noise),
        ("24-high.wav", extensible(1, 2, 32, 24, 3), &words(|sample| sample << 8)),
        ("24-low.wav", plain(1, 2, [32, 24]), &words(|sample| sample)),
        ("24-low-unextended.wav", extensible(1, 2, 32, 24, 3), &words(|sample| sample & 0xFF_FFFF)),
        ("float.wav", plain(3, 1, [32, 32]), &singles),
        ("double.wav", extensible(3, 1, 64, 64, 4), &doubles),
        ("empty.wav", plain(1, 2, [16, 16]), &chunk(b"data", &[])),
    ] {
        assert_passes_unchanged(name, &riff(&[&format, audio]));
    }
}

#[test]
fn samples_in_wider_words_are_read_at_their_true_level() {
    let desk = Desk::new();
    let packings: [fn(i32) -> i32; 3] = [|sample| sample << 8, |sample| sample, |sample| sample & 0xFF_FFFF];
    let converted = packings.map(|pack| {
        desk.write("in.wav", riff(&[&extensible(1, 2, 32, 24, 3), &words(pack)]));
        desk.run("clean in.wav -o out.aiff --reduction 0 --force");
        desk.read("out.aiff")
    });
    assert!(converted[0] == converted[1] && converted[0] == converted[2]);
}

#[test]
fn cleaning_changes_no_byte_but_the_audio() {
    let before = [chunk(b"cart", &random_bytes(603, 1)), plain_format(), chunk(b"odd!", b"x")].concat();
    let after = [chunk(b"iXML", b"<BWFXML/>"), chunk(b"cue ", &random_bytes(28, 2))].concat();
    let mut file = riff(&[&before, &chunk(b"data", &random_bytes(8000, 3)), &after]);
    file.extend(b"TAG and an ID3v1 title");
    let desk = Desk::new();
    desk.write("Scène 4 prise 2.WAV", &file);
    desk.run("clean Scène~4~prise~2.WAV -o clean");

    let (cleaned, start) = (desk.read("clean/Scène 4 prise 2.WAV"), 12 + before.len() + 8);
    assert_eq!((&cleaned[..start], &cleaned[start + 8000..]), (&file[..start], &file[start + 8000..]));
    assert_ne!(cleaned, file);
}

#[test]
fn unusual_layouts_pass_unchanged() {
    let (audio, note) = (chunk(b"data", &random_bytes(2000, 1)), chunk(b"note", b"odd"));
    assert_passes_unchanged("format-last.wav", &riff(&[&audio, &plain_format()]));
    assert_passes_unchanged("no-pad.wav", &riff(&[&note[..11], &plain_format(), &note[..11], &audio]));
    assert_passes_unchanged("empty-then-tag.wav", &riff(&[&plain_format(), &chunk(b"data", &[]), &note]));
    assert_passes_unchanged("sector.wav", &[take(1), vec![0; 5000]].concat());
    assert_passes_unchanged("scrap.wav", &[take(1), random_bytes(100, 2)].concat());

    let form_size = 4 + 36 + 24 + 2008 + note.len() as u64;
    let ds64 = chunk(b"ds64", &[&[form_size, 2000, 1000].map(u64::to_le_bytes).concat()[..], &[0; 4]].concat());
    let rf64 = [b"RF64\xFF\xFF\xFF\xFFWAVE", &ds64[..], &plain_format(), b"data\xFF\xFF\xFF\xFF", &audio[8..], &note];
    assert_passes_unchanged("rf64.wav", &rf64.concat());
}

#[test]
fn big_endian_files_give_the_same_result() {
    let audio = random_bytes(4000, 1);
    let swapped: Vec<u8> = audio.chunks(2).flat_map(|pair| [pair[1], pair[0]]).collect();
    let form = |id, kind: &[u8], chunks: &[Vec<u8>]| big_chunk(id, &[kind, &chunks.concat()].concat());
    let fmt = b"\0\x01\0\x01\0\0\x3E\x80\0\0\x7D\0\0\x02\0\x10";
    let comm = b"\0\x01\0\0\x07\xD0\0\x10\x40\x0C\xFA\0\0\0\0\0\0\0";
    let sound = |audio: &[u8]| big_chunk(b"SSND", &[b"\0\0\0\x02\0\0\0\0??", audio].concat());
    let sowt = big_chunk(b"COMM", &[comm, &b"sowt\0\0"[..]].concat());
    let marks = big_chunk(b"MARK", b"odd");

    let desk = Desk::new();
    desk.write("little.wav", take(1));
    desk.run("clean little.wav -o expected.flac");
    for (name, file) in [
        ("rifx.wav", form(b"RIFX", b"WAVE", &[big_chunk(b"fmt ", fmt), big_chunk(b"data", &swapped), marks.clone()])),
        ("plain.aif", form(b"FORM", b"AIFF", &[marks.clone(), sound(&swapped), big_chunk(b"COMM", comm)])),
        ("sowt.aifc", form(b"FORM", b"AIFC", &[sowt, sound(&audio), marks])),
    ] {
        assert_passes_unchanged(name, &file);
        desk.write(name, file);
        desk.warns(&format!("clean {name} -o out.flac --force"), "the metadata is left out");
        assert!(desk.read("out.flac") == desk.read("expected.flac"), "{name}");
    }
}

#[test]
fn a_channel_mask_survives_flac() {
    let desk = Desk::new();
    for mask in [0x3F, 0x60F] {
        desk.write("in.wav", riff(&[&extensible(1, 6, 24, 24, mask), &chunk(b"data", &random_bytes(18 * 500, 1))]));
        desk.run("clean in.wav -o middle.flac --reduction 0 --force");
        ended_with(&desk.command("clean middle.flac -o out.wav --reduction 0 --force").output().unwrap(), 0);
        assert!(contains(&desk.read("out.wav"), &extensible(1, 6, 24, 24, mask)), "{mask:#x}");
        assert_eq!(desk.samples("out.wav"), desk.samples("in.wav"));
    }
}

#[test]
fn floats_keep_their_headroom_in_aiff_and_saturate_in_flac() {
    let desk = Desk::new();
    desk.write("hot.wav", float_wav(&[&[0.5, 4.0, -4.0]]));
    desk.run("clean hot.wav -o hot.aiff --reduction 0");
    desk.warns("clean hot.aiff -o hot.flac --reduction 0", "2 samples passed full scale");
    desk.run("clean hot.aiff -o float.wav --reduction 0");
    desk.run("clean hot.flac -o fixed.wav --reduction 0");
    assert_eq!(desk.samples("float.wav"), [0.5, 4.0, -4.0]);
    assert_eq!(desk.samples("fixed.wav"), [0.5, 1.0 - 2f32.powi(-23), -1.0]);
}

#[test]
fn what_cannot_be_read_is_refused_by_name_and_cause() {
    let wav = |format: Vec<u8>| riff(&[&chunk(b"fmt ", &format), &chunk(b"data", &[1; 600])]);
    let desk = Desk::new();
    for (file, cause) in [
        (wav(format(1, 1, 384_000, [16, 16])), "in.wav: the sample rate of 384000 Hz"),
        (wav(format(1, 1, 0, [16, 16])), "in.wav: the sample rate of 0 Hz"),
        (wav(format(1, 0, 8000, [16, 16])), "in.wav: it has 0 channels"),
        (wav(format(1, 300, 8000, [16, 16])), "in.wav: it has 300 channels"),
        (riff(&[&plain_format()]), "in.wav: its header is damaged or cut short"),
        (b"These are the sound report's notes.".to_vec(), "in.wav: it is not a WAV"),
        (Vec::new(), "in.wav: it is empty"),
    ] {
        desk.write("in.wav", file);
        desk.refuses("clean in.wav -o out.wav", cause);
    }
    desk.refuses("clean missing.wav -o out.wav", "missing.wav: ");
}
