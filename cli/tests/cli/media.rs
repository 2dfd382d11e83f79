//! Makes and inspects files with ffmpeg, where it is installed.

use std::process::Command;

use serde_json::Value;

use crate::support::*;

/// Three seconds of a tiny picture, as an input.
pub const PICTURE: &str = "-f lavfi -i testsrc=s=64x64:r=25:d=3";

impl Desk {
    /// With `voice.wav` on it, at 48 kHz. None where ffmpeg is missing, so that its tests are skipped.
    pub fn with_ffmpeg() -> Option<Self> {
        Command::new("ffmpeg").arg("-version").output().ok()?;
        let desk = Self::new();
        desk.write("noisy.wav", float_wav(&[&noisy(1)]));
        desk.ffmpeg("-i noisy.wav -ar 48000 -bitexact voice.wav");
        Some(desk)
    }

    /// Gives the standard error.
    #[track_caller]
    pub fn without_ffmpeg(&self, words: &str, status: i32) -> String {
        ended_with(&self.command(words).env("PATH", self.path("nothing")).output().unwrap(), status)
    }

    #[track_caller]
    pub fn ffmpeg(&self, words: &str) -> Vec<u8> {
        self.tool("ffmpeg", &format!("-y -nostdin {words}"))
    }

    /// Each stream's `fields`, such as `codec_name,duration`, parted by spaces. One that it lacks is `unknown`.
    pub fn probe(&self, name: &str, fields: &str) -> String {
        let json: Value =
            serde_json::from_slice(&self.tool("ffprobe", &format!("-of json -show_streams {name}"))).unwrap();
        let streams = json["streams"].as_array().unwrap().iter();
        let values =
            streams.flat_map(|stream| fields.split(',').map(|field| stream[field].as_str().unwrap_or("unknown")));
        values.collect::<Vec<_>>().join(" ")
    }

    pub fn tags(&self, name: &str) -> String {
        let json = self.tool("ffprobe", &format!("-of json -show_entries stream_tags:format_tags {name}"));
        serde_json::from_slice::<Value>(&json).unwrap().to_string().to_lowercase()
    }

    /// A sound track as ffmpeg plays it from time 0, interleaved.
    pub fn track(&self, name: &str, index: usize) -> Vec<f32> {
        let filter = "aresample=min_comp=0.000001:first_pts=0";
        let bytes = self.ffmpeg(&format!("-copyts -i {name} -map 0:a:{index} -af {filter} -f f32le -"));
        bytes.as_chunks().0.iter().map(|&sample| f32::from_le_bytes(sample)).collect()
    }

    /// The times and checksums of the packets of picture and subtitles.
    pub fn picture(&self, name: &str) -> Vec<String> {
        let list = self.ffmpeg(&format!("-copyts -i {name} -map 0:v -map 0:s? -c copy -f framemd5 -"));
        String::from_utf8(list).unwrap().lines().filter(|line| !line.starts_with('#')).map(Into::into).collect()
    }

    #[track_caller]
    fn tool(&self, program: &str, words: &str) -> Vec<u8> {
        let mut command = Command::new(program);
        let output = command.args(["-v", "error"]).args(words.split(' ')).current_dir(self.path("")).output().unwrap();
        ended_with(&output, 0);
        output.stdout
    }
}

/// Of two versions of `voice.wav`: the second is in step with the first to the sample, and has less hiss.
#[track_caller]
pub fn assert_cleaned_in_sync(before: &[f32], after: &[f32], name: &str) {
    let likeness =
        |shift: usize| before[40_000..80_000].iter().zip(&after[40_000 + shift - 400..]).map(|(a, b)| a * b).sum();
    let likenesses: Vec<f32> = (0..800usize)
        .map(|shift| if shift % 20 == 0 || shift.abs_diff(400) < 20 { likeness(shift) } else { 0.0 })
        .collect();
    assert!(likenesses.iter().all(|&other| other <= likenesses[400]), "{name} is out of sync");
    let pause = before.iter().position(|&sample| sample != 0.0).unwrap() + 110_000;
    let [before_db, after_db] = [before, after].map(|it| level_dbfs(&it[pause..pause + 10_000]));
    assert!(after_db < before_db - 12.0, "{name}: {before_db} dB became {after_db} dB");
}
