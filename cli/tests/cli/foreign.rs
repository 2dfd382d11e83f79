//! Audio that ffmpeg reads or writes for us, and damage in files that only it can make.

use crate::media::*;
use crate::support::*;

#[test]
fn rarer_kinds_are_cleaned_with_ffmpeg_and_named_without_it() {
    let Some(desk) = Desk::with_ffmpeg() else { return };
    for (name, codec, kind) in [
        ("note.ogg", "libopus", "Opus"),
        ("a.caf", "pcm_s24be", "CAF"),
        ("b.w64", "pcm_f32le", "Wave64"),
        ("c.ac3", "ac3", "AC-3"),
        ("d.wav", "pcm_mulaw", "mu-law"),
        ("e.wav", "pcm_alaw", "A-law"),
        ("f.wav", "adpcm_ms", "ADPCM"),
    ] {
        desk.ffmpeg(&format!("-i voice.wav -c:a {codec} {name}"));
        let said = desk.without_ffmpeg(&format!("clean {name} -o out.wav -f"), 1);
        assert!(said.contains(kind) && said.contains("install ffmpeg"), "{said}");
        desk.run(&format!("clean {name} -o out.wav -f --one-pass"));
        assert_cleaned_in_sync(&desk.track(name, 0), &desk.samples("out.wav"), name);
    }
    // Fifty silent frames of AMR at 12.2 kbit/s.
    desk.write("memo.amr", [&b"#!AMR\n"[..], &[&[0x3C][..], &[0; 31]].concat().repeat(50)].concat());
    desk.run("clean memo.amr -o memo.wav");
    assert_eq!(desk.samples("memo.wav").len(), 8000);
}

#[test]
fn what_needs_ffmpeg_says_so() {
    let desk = Desk::new();
    desk.write("in.wav", take(1));
    desk.write("phone.wav", riff(&[&chunk(b"fmt ", &format(7, 1, 8000, [8, 8])), &chunk(b"data", &[1; 600])]));
    assert!(desk.without_ffmpeg("clean in.wav -o out.mp3", 1).contains("to write MP3, install ffmpeg"));
    assert!(desk.without_ffmpeg("clean phone.wav -o out.wav", 1).contains("mu-law; to read it, install ffmpeg"));
    assert_eq!(desk.files(), ["in.wav", "phone.wav"]);
}

#[test]
fn lossy_outputs_keep_their_timing_and_their_true_tags() {
    let Some(desk) = Desk::with_ffmpeg() else { return };
    let tags = "-metadata title=Scene4 -metadata REPLAYGAIN_TRACK_GAIN=3 -metadata R128_TRACK_GAIN=3";
    for (input, output) in [("in.flac", "out.mp3"), ("in.opus", "out.m4a"), ("in.mp3", "out.opus")] {
        desk.ffmpeg(&format!("-i voice.wav {tags} {input}"));
        desk.run(&format!("clean {input} -o {output} --one-pass"));
        let tags = desk.tags(output);
        assert!(tags.contains("scene4") && !tags.contains("gain"), "{tags}");
        desk.ffmpeg(&format!("-i {output} played.wav"));
        assert_cleaned_in_sync(&desk.samples("voice.wav"), &desk.samples("played.wav"), output);
    }
}

#[test]
fn no_lossy_output_makes_an_lfe_of_a_microphone() {
    let Some(desk) = Desk::with_ffmpeg() else { return };
    let hiss = white_noise(1, 0.5, -30.0);
    desk.write("poly.wav", float_wav(&[&hiss[..]; 6]));
    desk.refuses("clean poly.wav -o out.m4a", "M4A cannot hold 6 separate microphones");
    desk.run("clean poly.wav -o poly.opus --reduction 0");
    let played = desk.track("poly.opus", 0);
    assert!((0..6).all(|index| level_dbfs(&channel(&played, index, 6)) > -33.0));

    desk.write("side.wav", riff(&[&extensible(3, 6, 32, 32, 0x60F), &float_audio(&[&hiss[..]; 6])]));
    desk.run("clean side.wav -o side.opus --reduction 0");
    assert_eq!(desk.probe("side.opus", "channel_layout"), "5.1");
}

#[cfg(unix)]
#[test]
fn names_are_only_names() {
    let Some(desk) = Desk::with_ffmpeg() else { return };
    desk.ffmpeg("-i voice.wav -t 0.5 plain.caf");
    for name in ["-i.caf", "concat:voice.wav|voice.wav", "pipe:0", "50%d~'take'.caf"] {
        desk.write(&name.replace('~', " "), desk.read("plain.caf"));
        assert!(desk.run(&format!("clean --output={name}.opus -- {name}")).contains("(0:00.5,"), "{name}");
    }
    desk.write("list.mov", "ffconcat version 1.0\nfile voice.wav\n");
    desk.refuses("clean list.mov -o out.wav", "it is a list of other files");
}

#[test]
fn a_hole_becomes_silence_and_a_cut_is_called_a_cut() {
    let Some(desk) = Desk::with_ffmpeg() else { return };
    for (name, options) in [
        ("constant.mp3", "-b:a 128k"),
        ("variable.mp3", "-q:a 2"),
        ("vorbis.ogg", "-c:a libvorbis -page_duration 300000"),
        ("opus.ogg", "-c:a libopus -page_duration 300000"),
        ("a.flac", "-c:a flac"),
        ("a.ac3", "-c:a ac3"),
        ("a.mka", "-c:a flac -frame_size 4800 -cluster_time_limit 200"),
    ] {
        desk.ffmpeg(&format!("-i voice.wav {options} -bitexact {name}"));
        let (mut file, words) = (desk.read(name), format!("clean {name} -o out.wav -f --reduction 0"));
        let run = |file: &[u8]| {
            desk.write(name, file);
            let said = ended_with(&desk.command(&words).output().unwrap(), 0);
            (desk.samples("out.wav"), [said.contains("damaged"), said.contains("cut short")])
        };
        let (whole, warnings) = run(&file);
        assert_eq!(warnings, [false, false], "{name}");
        assert_eq!(run(&file[..file.len() * 2 / 3 + 1]).1, [false, true], "{name}");

        let middle = file.len() / 2;
        file[middle..middle + 4096].fill(0);
        let (holed, warnings) = run(&file);
        assert_eq!((warnings, holed.len()), ([true, false], whole.len()), "{name}");
        assert!(holed[50_000..100_000].windows(2000).any(|it| level_dbfs(&it[..50]) < -140.0), "{name}");
        for part in [0..30_000, 130_000..140_000] {
            let error_db =
                level_dbfs(&difference(&holed[part.clone()], &whole[part.clone()])) - level_dbfs(&whole[part]);
            assert!(error_db < -20.0, "{name}: {error_db} dB");
        }
    }
    for (name, codec) in [("a.caf", "pcm_s16le"), ("a.w64", "pcm_s16le"), ("a.wav", "pcm_alaw"), ("a.aac", "aac")] {
        desk.ffmpeg(&format!("-i voice.wav -c:a {codec} {name}"));
        let file = desk.read(name);
        desk.write(name, &file[..file.len() / 2 + 1]);
        desk.warns(&format!("clean {name} -o out.wav -f --reduction 0"), "cut short");
    }
}
