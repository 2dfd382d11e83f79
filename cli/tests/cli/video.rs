//! Video in, video out.

use crate::media::*;
use crate::support::*;

#[test]
fn every_container_keeps_its_picture_and_has_every_sound_track_cleaned_in_sync() {
    let Some(desk) = Desk::with_ffmpeg() else { return };
    desk.write("lines.srt", "1\n00:00:01,000 --> 00:00:02,000\nHello\n");
    let timecode = "-timecode 10:00:00:00";
    for (name, options, codecs) in [
        ("a.MOV", format!("-c:v mpeg4 -c:a pcm_s24le {timecode}"), "mpeg4 pcm_s24le pcm_s24le unknown"),
        ("a.mp4", format!("-map 2 -c:v mpeg4 -c:s mov_text {timecode}"), "mpeg4 alac alac mov_text unknown"),
        ("a.mkv", "-map 2 -c:v mpeg4 -c:a:0 ac3 -c:a:1 pcm_s16le -c:s copy".into(), "mpeg4 pcm_s24le pcm_s16le subrip"),
        ("a.webm", "-c:v libvpx -c:a libopus".into(), "vp8 opus opus"),
        ("a.mxf", format!("-c:v mpeg2video -c:a pcm_s16le {timecode}"), "mpeg2video pcm_s16le pcm_s16le"),
    ] {
        let tags = "-metadata title=Scene4 -metadata:s:a:1 language=fra";
        desk.ffmpeg(&format!("{PICTURE} -i voice.wav -i lines.srt -map 0 -map 1 -map 1 {tags} {options} {name}"));
        desk.run(&format!("clean {name} -o out/ --one-pass"));
        let output = format!("out/{name}");
        assert_eq!(desk.probe(&output, "codec_name"), codecs);
        assert!(desk.picture(&output) == desk.picture(name), "{name}");
        for kept in ["scene4", "fra", "10:00:00:00"] {
            assert_eq!(desk.tags(&output).matches(kept).count(), desk.tags(name).matches(kept).count(), "{name}");
        }
        (0..2).for_each(|track| assert_cleaned_in_sync(&desk.track(name, track), &desk.track(&output, track), name));
    }
    assert_eq!(desk.files().iter().filter(|name| name.starts_with("out/")).count(), 5);
}

#[test]
fn sound_that_starts_late_or_early_stays_with_the_picture() {
    let Some(desk) = Desk::with_ffmpeg() else { return };
    desk.ffmpeg(&format!("{PICTURE} -itsoffset 0.5 -i voice.wav -c:v mpeg4 late.mp4"));
    desk.ffmpeg("-itsoffset 0.2 -i late.mp4 -i voice.wav -map 0:v -map 1 -c:v copy early.mp4");
    for (name, picture_start) in [("late.mp4", 0), ("early.mp4", 9600)] {
        desk.run(&format!("clean {name} -o out.mp4 -f"));
        assert_cleaned_in_sync(&desk.track(name, 0), &desk.track("out.mp4", 0), name);

        desk.run(&format!("clean {name} -o with.wav -f --reduction 0"));
        assert_eq!(desk.without_ffmpeg(&format!("clean {name} -o without.wav -f --reduction 0"), 0), "");
        for sound in ["with.wav", "without.wav"].map(|it| desk.samples(it)) {
            let expected = &desk.track(name, 0)[picture_start..][..sound.len()];
            assert!(sound.len() > 130_000 && level_dbfs(&difference(&sound, expected)) < -50.0, "{name}");
        }
    }
}

#[test]
fn tracks_of_different_shapes_keep_them_and_can_be_chosen() {
    let Some(desk) = Desk::with_ffmpeg() else { return };
    let shapes =
        "-c:a:0 pcm_s16be -c:a:1 aac -ar:a:1 44100 -ac:a:1 2 -c:a:2 pcm_s24le -filter:a:2 pan=5.1|FC=c0|LFE=c0";
    desk.ffmpeg(&format!("{PICTURE} -i voice.wav -map 0 -map 1 -map 1 -map 1 -c:v mpeg4 {shapes} in.mov"));
    assert!(desk.run("clean in.mov -o all.mov --one-pass").contains("channel 7: LFE"));
    let shapes = |name| desk.probe(name, "sample_rate,channel_layout,duration");
    assert_eq!(shapes("all.mov"), shapes("in.mov"));
    assert!(channel(&desk.track("all.mov", 2), 3, 6) == channel(&desk.track("in.mov", 2), 3, 6));

    desk.run("clean in.mov -o first.mov --tracks 1");
    assert_eq!(desk.probe("first.mov", "codec_name"), "mpeg4 pcm_s16be aac pcm_s24le");
    assert!((1..3).all(|track| desk.track("first.mov", track) == desk.track("in.mov", track)));

    desk.run("clean in.mov -o sound.wav --tracks 1");
    assert_eq!(desk.samples("sound.wav").len(), 9 * 144_000);
}

#[test]
fn no_reduction_gives_the_same_bytes_and_lossy_gives_aac() {
    let Some(desk) = Desk::with_ffmpeg() else { return };
    desk.ffmpeg(&format!("{PICTURE} -i voice.wav -c:v mpeg4 in.mp4"));
    desk.run("clean in.mp4 -o same.mp4 --reduction 0");
    assert!(desk.read("same.mp4") == desk.read("in.mp4"));
    desk.run("clean in.mp4 -o lossy.mp4 --lossy");
    assert_eq!(desk.probe("lossy.mp4", "codec_name"), "mpeg4 aac");
    assert_cleaned_in_sync(&desk.track("in.mp4", 0), &desk.track("lossy.mp4", 0), "lossy.mp4");
}

#[test]
fn a_card_gives_up_its_videos_or_says_why_not() {
    let Some(desk) = Desk::with_ffmpeg() else { return };
    desk.write("card/notes.txt", "notes");
    desk.ffmpeg(&format!("{PICTURE} -i voice.wav -c:v mpeg2video -c:a ac3 -f mpegts card/00001.MTS"));
    desk.ffmpeg(&format!("{PICTURE} -i voice.wav -c:v mpeg4 -c:a pcm_s16le card/clip.mov"));
    let said = desk.without_ffmpeg("clean card -o none", 1);
    assert!(said.contains("clip.mov: it is Apple QuickTime (MOV); to read it, install ffmpeg"), "{said}");
    desk.ffmpeg(&format!("{PICTURE} -c:v mpeg4 card/mute.mov"));
    let said = ended_with(&desk.command("clean card -o out --one-pass").output().unwrap(), 1);
    assert_eq!(said.replace('\\', "/"), "error: card/mute.mov: it has no sound track\n");
    assert_eq!(desk.probe("out/00001.mov", "codec_name"), "mpeg2video pcm_s24le");
    desk.refuses("clean card/clip.mov -o clip.webm", "WebM cannot hold this file's picture");
}

#[cfg(target_os = "linux")]
#[test]
fn killing_either_process_leaves_no_file_and_no_child() {
    use std::fs;

    let Some(desk) = Desk::with_ffmpeg() else { return };
    desk.ffmpeg("-f lavfi -i color=s=16x16:r=1 -stream_loop -1 -i voice.wav -t 120 -c:v mpeg4 -c:a pcm_s16le in.mov");
    let command_line = |id: u32| fs::read_to_string(format!("/proc/{id}/cmdline")).unwrap_or_default();
    for (name, kills_ffmpeg) in [("KILL", true), ("TERM", true), ("TERM", false), ("KILL", false)] {
        let child = desk.command("clean in.mov -o out/").spawn().unwrap();
        let is_muxer = |id: &u32| {
            fs::read_link(format!("/proc/{id}/cwd")).is_ok_and(|it| it == desk.path("").canonicalize().unwrap())
                && command_line(*id).contains("pipe:0")
        };
        let ids = || fs::read_dir("/proc").unwrap().flatten().filter_map(|it| it.file_name().to_str()?.parse().ok());
        let mut muxer = None;
        assert!(eventually(|| {
            muxer = ids().find(is_muxer);
            muxer.is_some()
        }));
        signal(name, if kills_ffmpeg { muxer.unwrap() } else { child.id() });
        let output = child.wait_with_output().unwrap();
        if kills_ffmpeg {
            assert!(ended_with(&output, 1).contains("ffmpeg was stopped"));
        }
        assert!(eventually(|| desk.is_empty("out") && command_line(muxer.unwrap()).is_empty()), "{name}");
    }
}
