//! What a file says of its audio stays true.

use id3::TagLike;

use crate::support::*;

const HISTORY: &[u8] = b"A=PCM,F=22050,W=32,M=mono,T=Recorder\r\n";

fn described_take() -> Vec<u8> {
    let mut bext = [&[0; 602][..], HISTORY].concat();
    for (at, field) in [(0, &b"Scene 4"[..]), (288, b"ID-OF-TAKE"), (338, b"time"), (346, &[2]), (348, b"UMID-OF-TAKE")]
    {
        bext[at..at + field.len()].copy_from_slice(field);
    }
    bext[412..422].fill(1);
    let ixml = "<BWFXML><SCENE>4</SCENE><FILE_UID>ID-OF-TAKE</FILE_UID><FILE_SET><FAMILY_UID>FAMILY-OF-TAKE</FAMILY_UID>\
        </FILE_SET><LOUDNESS><LOUDNESS_VALUE>-1.25</LOUDNESS_VALUE></LOUDNESS></BWFXML>";
    let (mut tag, mut id3) = (id3::Tag::new(), Vec::new());
    tag.set_title("Title");
    tag.add_frame(id3::frame::ExtendedText { description: "replaygain_track_gain".into(), value: "3 dB".into() });
    tag.write_to(&mut id3, id3::Version::Id3v24).unwrap();
    let [peak, md5, levl, umid] = [b"PEAK", b"MD5 ", b"levl", b"umid"].map(|id| chunk(id, b"OF-TAKE"));
    let (format, audio) =
        (chunk(b"fmt ", &format(3, 1, RATE_HZ, [32, 32])), float_audio(&[&tones(&[997.0], 4.0, -23.0)]));
    let xmp = chunk(b"_PMX", br#"<rdf xmpMM:DocumentID="ID-OF-TAKE" scene="4"/>"#);
    let tail = [md5, levl, chunk(b"iXML", ixml.as_bytes()), umid, xmp, chunk(b"id3 ", &id3)].concat();
    riff(&[&chunk(b"bext", &bext), &format, &peak, &audio, &tail])
}

#[test]
fn what_was_true_only_of_the_original_is_gone_and_the_rest_is_kept() {
    let (desk, file) = (Desk::new(), described_take());
    desk.write("in.wav", &file);
    desk.run("clean in.wav -o out.wav");
    for output in [desk.read("out.wav"), desk.pipe("clean - -o -", &file).stdout] {
        for gone in ["OF-TAKE", "PEAK", "MD5 ", "levl", "-1.25", "replaygain"] {
            assert!(!contains(&output, gone.as_bytes()), "{gone}");
        }
        for kept in ["Scene 4", "time", "<SCENE>4</SCENE>", "<FAMILY_UID>", "scene=\"4\"", "Title"] {
            assert!(contains(&output, kept.as_bytes()), "{kept}");
        }
        assert!(contains(&output, &[HISTORY, b"A=PCM,F=22050,W=32,M=mono,T=Hushmark"].concat()));
        assert_eq!(output[4..8], (output.len() as u32 - 8).to_le_bytes());
    }
    assert_eq!(desk.samples("out.wav").len(), samples(4.0));
    desk.run("clean in.wav -o same.wav --reduction 0");
    assert!(desk.read("same.wav") == file);
}

#[test]
fn loudness_is_measured_anew_or_unset_on_a_pipe() {
    let desk = Desk::new();
    desk.write("in.wav", described_take());
    let figures = |file: &[u8]| [0, 2, 4, 6, 8].map(|at| i16::from_le_bytes([file[432 + at], file[433 + at]]));
    // At 997 Hz a sine's loudness is its level, and its peak is 3 dB more.
    desk.run("clean in.wav -o out.wav --except 0..");
    let measured = figures(&desk.read("out.wav"));
    assert!(measured.iter().zip([-2300, 0, -2000, -2300, -2300]).all(|(a, b)| (a - b).abs() < 20), "{measured:?}");
    assert_eq!(figures(&desk.pipe("clean in.wav -o -", &[]).stdout), [0x7FFF; 5]);
}

#[test]
fn flac_loses_its_replaygain_only_when_its_audio_changes() {
    let mut file = fixture("sweep.flac");
    let at = position(&file, b"encoder=Lavf");
    file[at..at + 17].copy_from_slice(b"REPLAYGAIN_X=+3.0");
    let desk = Desk::new();
    desk.write("in.flac", file);
    for (reduction, has_gain) in [(0, true), (24, false)] {
        desk.run(&format!("clean in.flac -o out.flac -f --reduction {reduction}"));
        let output = desk.read("out.flac");
        assert_eq!((contains(&output, b"REPLAYGAIN"), contains(&output, b"title=Sc")), (has_gain, true));
        desk.run("clean out.flac -o again.flac -f");
    }
}
