//! Timecode, surround, ambisonics and chosen tracks.

use serde_json::{Value, json};

use crate::support::*;

/// The channels of each microphone, and why each channel was copied.
fn treatment(desk: &Desk, options: &str) -> (Value, Value) {
    let summary = desk.run(format!("clean in.wav -o out.wav -f --json --one-pass {options}").trim());
    let file = &serde_json::from_str::<Value>(&summary).unwrap()["files"][0];
    let all = |list: &str, field: &str| file[list].as_array().unwrap().iter().map(|it| it[field].clone()).collect();
    (all("microphones", "channels"), all("tracks", "copied"))
}

fn hiss(channels: u64) -> Vec<u8> {
    let sounds: Vec<_> = (0..channels).map(|seed| white_noise(seed, 0.3, -40.0)).collect();
    float_audio(&sounds.iter().map(Vec::as_slice).collect::<Vec<_>>())
}

fn ixml(names: &[&str]) -> Vec<u8> {
    let track =
        |(index, name)| format!("<TRACK><INTERLEAVE_INDEX>{index}</INTERLEAVE_INDEX><NAME>{name}</NAME></TRACK>");
    let tracks: String = (1..).zip(names).map(track).collect();
    chunk(b"iXML", format!("<BWFXML><NOTE>R&D</NOTE><TRACK_LIST>{tracks}</TRACK_LIST></BWFXML>\0\0").as_bytes())
}

#[test]
fn timecode_is_copied_and_the_voice_is_cleaned_as_if_alone() {
    let (desk, voice) = (Desk::new(), noisy(1));
    desk.write("alone.wav", float_wav(&[&voice]));
    desk.run("clean alone.wav -o expected.wav");
    let late = [silence(1.5), timecode(29.97, 1.5, 0.3)].concat();
    let faint = with(timecode(23.976, 3.0, 0.01), &white_noise(2, 3.0, -62.0), &[0.0]);
    for code in [timecode(25.0, 3.0, 0.5), late, faint] {
        desk.write("in.wav", float_wav(&[&voice, &code]));
        assert!(desk.run("clean in.wav -o out.wav -f").contains("channel 2: timecode, copied untouched"));
        let output = desk.samples("out.wav");
        assert!(channel(&output, 0, 2) == desk.samples("expected.wav") && channel(&output, 1, 2) == code);
    }
    ended_with(&desk.pipe("clean - -o piped.wav", &desk.read("in.wav")), 0);
    assert!(channel(&desk.samples("piped.wav"), 1, 2) == channel(&desk.samples("in.wav"), 1, 2));
}

#[test]
fn a_voice_that_timecode_leaks_into_and_a_buzz_are_cleaned() {
    let desk = Desk::new();
    let leaky = with(speech(3.0), &timecode(25.0, 3.0, 0.003), &[0.0]);
    let buzz: Vec<f32> = (0..leaky.len()).map(|at| if at / 4 % 2 == 0 { 0.2 } else { -0.2 }).collect();
    desk.write("in.wav", float_wav(&[&leaky, &buzz, &timecode(25.0, 3.0, 0.5)]));
    assert_eq!(treatment(&desk, ""), (json!([[1], [2]]), json!([null, null, "timecode"])));
}

#[test]
fn surround_and_ambisonics_share_one_gain_and_the_lfe_is_left_alone() {
    let desk = Desk::new();
    desk.write("in.wav", riff(&[&extensible(3, 6, 32, 32, 0x3F), &hiss(6)]));
    assert_eq!(treatment(&desk, ""), (json!([[1, 2, 3, 5, 6]]), json!([null, null, null, "lfe", null, null])));
    assert!(channel(&desk.samples("out.wav"), 3, 6) == channel(&desk.samples("in.wav"), 3, 6));
    assert_eq!(treatment(&desk, "--tracks 4").0, json!([[4]]));

    let mut b_format = extensible(3, 4, 32, 32, 0);
    b_format[36..].copy_from_slice(b"\x21\x07\xD3\x11\x86\x44\xC8\xC1\xCA\0\0\0");
    let plain = extensible(3, 4, 32, 32, 0);
    for (header, microphones) in [
        (b_format, json!([[1, 2, 3, 4]])),
        ([plain.clone(), ixml(&["W", "Y", "Z", "X"])].concat(), json!([[1, 2, 3, 4]])),
        (plain, json!([[1], [2], [3], [4]])),
    ] {
        desk.write("in.wav", riff(&[&header, &hiss(4)]));
        assert_eq!(treatment(&desk, "").0, microphones);
    }
}

#[test]
fn adm_beds_are_linked_and_objects_are_not() {
    let formats = ["00011001", "00011002", "00011004", "00031001", "00010001", "00010002", "00010001", "00010002"];
    let packs = ["00011001", "00011001", "00011001", "00031001", "00010002", "00010002", "00010002", "00010002"];
    let entry = |index: usize| {
        format!("{}\0ATU_0000000{index}AT_{}_01AP_{}\0", char::from(index as u8 + 1), formats[index], packs[index])
    };
    let chna = chunk(b"chna", format!("\x08\0\x08\0{}", (0..8).map(entry).collect::<String>()).as_bytes());
    let lfe = r#"<audioChannelFormat audioChannelFormatID="AC_00011004"><speakerLabel>RC_LFE</speakerLabel></audioChannelFormat>"#;
    let desk = Desk::new();
    desk.write("in.wav", riff(&[&extensible(3, 8, 32, 32, 0), &chna, &hiss(8), &chunk(b"axml", lfe.as_bytes())]));
    let (microphones, copied) = treatment(&desk, "");
    assert_eq!((microphones, &copied[2]), (json!([[1, 2], [4], [5, 6], [7, 8]]), &json!("lfe")));
}

#[test]
fn tracks_are_chosen_by_number_or_name_and_the_rest_keep_every_bit() {
    let (desk, audio) = (Desk::new(), random_bytes(12 * 4000, 1));
    let format = chunk(b"fmt ", &format(1, 3, RATE_HZ, [32, 32]));
    desk.write("in.wav", riff(&[&format, &ixml(&["Mix", "Boom", "Zoë &amp; Al"]), &chunk(b"data", &audio)]));
    let said = desk.run("clean in.wav -o named.wav --tracks zoë~&~al,1");
    assert!(said.contains("channel 3 (Zoë & Al)") && said.contains("channel 2 (Boom): not chosen"), "{said}");
    desk.run("clean in.wav -o numbered.wav --tracks 3 --tracks MIX");
    let output = desk.read("named.wav");
    assert!(output == desk.read("numbered.wav"));
    let words = |bytes: &[u8], index| bytes.chunks(4).skip(index).step_by(3).flatten().copied().collect::<Vec<u8>>();
    let is_same = [0, 1, 2].map(|index| words(&output[output.len() - audio.len()..], index) == words(&audio, index));
    assert_eq!(is_same, [false, true, false]);

    desk.refuses("clean in.wav -o out.wav --tracks lav", "it has no track called \"lav\", only Mix, Boom");
    desk.warns("clean in.wav -o out.wav --tracks 2,4", "it has no track 4");
}
