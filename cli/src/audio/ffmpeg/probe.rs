//! What ffprobe says of a file.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use ffmpeg_sidecar::ffprobe::ffprobe_path;
use serde::Deserialize;

use super::process::{Process, add_input};
use crate::audio::Depth;
use crate::audio::container::Muxer;
use crate::audio::kind::Foreign;

/// Of 100. Below this ffmpeg itself calls the format a guess.
const LEAST_SCORE: u32 = 25;

pub type Tags = BTreeMap<String, String>;

#[derive(Deserialize)]
pub struct Probe {
    pub streams: Vec<Stream>,
    pub format: Format,
    library_versions: Vec<Library>,
}

#[derive(Deserialize)]
struct Library {
    name: String,
    major: u32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Format {
    pub format_name: String,
    pub tags: Tags,
    start_time: String,
    probe_score: u32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Stream {
    pub index: usize,
    pub codec_type: String,
    pub codec_name: String,
    pub codec_tag_string: String,
    pub channels: usize,
    pub channel_layout: String,
    pub disposition: BTreeMap<String, u8>,
    pub tags: Tags,
    sample_fmt: String,
    sample_rate: String,
    bit_rate: String,
    bits_per_raw_sample: String,
    time_base: String,
    start_pts: i64,
    duration_ts: Option<i64>,
}

/// None if ffprobe cannot read the file.
pub fn ask(options: &[&str], path: &Path) -> Result<Option<String>> {
    let mut command = Command::new(ffprobe_path());
    command.args(["-loglevel", "error"]).args(options);
    add_input(&mut command, path);
    let (mut process, mut answer) = (Process::start(command)?, Vec::new());
    process.output.take().context("ffprobe gave no answer")?.read_to_end(&mut answer)?;
    Ok(process.finish()?.has_succeeded.then(|| String::from_utf8_lossy(&answer).into()))
}

impl Probe {
    pub fn of(path: &Path) -> Result<Self> {
        let json = ask(&["-of", "json", "-show_streams", "-show_format", "-show_library_versions"], path)?;
        let probe = json.and_then(|json| serde_json::from_str::<Self>(&json).ok());
        let Some(probe) = probe.filter(|it| it.format.probe_score >= LEAST_SCORE) else { bail!(Foreign(None)) };
        let is_list = matches!(probe.format.format_name.as_str(), "concat" | "hls" | "dash" | "imf");
        ensure!(!is_list, "it is a list of other files; give the files themselves");
        Ok(probe)
    }

    /// The sound tracks that ffmpeg can decode.
    pub fn sounds(&self) -> impl Iterator<Item = &Stream> + Clone {
        self.streams.iter().filter(|stream| stream.is_sound())
    }

    pub fn picture(&self) -> Option<&Stream> {
        self.streams.iter().find(|stream| stream.codec_type == "video" && !stream.is_cover_art())
    }

    pub fn start_s(&self) -> f64 {
        self.format.start_time.parse().unwrap_or(0.0)
    }

    /// Before version 6, ffmpeg takes Opus's delay off the timestamps in Matroska, but does not put it on.
    pub fn writes_opus_early(&self) -> bool {
        self.library_versions.iter().any(|library| library.name == "libavformat" && library.major < 60)
    }

    /// MOV, MP4 and their relatives.
    pub fn is_iso(&self) -> bool {
        self.format.format_name.starts_with("mov,")
    }

    /// Whether `muxer` writes this file's own container, which surely can hold its streams.
    pub fn is_written_by(&self, muxer: Muxer) -> bool {
        let is_quicktime = self.format.tags.get("major_brand").is_none_or(|brand| brand.starts_with("qt"));
        match muxer {
            Muxer::Mov => self.is_iso() && is_quicktime,
            Muxer::Mp4 | Muxer::M4a => self.is_iso() && !is_quicktime,
            Muxer::Mkv => self.format.format_name.starts_with("matroska"),
            Muxer::WebM => {
                self.format.format_name.starts_with("matroska")
                    && self.sounds().all(|sound| matches!(sound.codec_name.as_str(), "opus" | "vorbis"))
            }
            Muxer::Mxf => self.format.format_name == "mxf",
            Muxer::Mp3 => self.format.format_name == "mp3",
            Muxer::Opus => self.format.format_name == "ogg" && self.sounds().all(|sound| sound.codec_name == "opus"),
        }
    }
}

impl Stream {
    pub fn is_sound(&self) -> bool {
        self.codec_type == "audio" && !self.codec_name.is_empty() && self.channels > 0 && self.rate_hz() > 0
    }

    pub fn is_cover_art(&self) -> bool {
        self.disposition.get("attached_pic") == Some(&1)
    }

    pub fn rate_hz(&self) -> u32 {
        self.sample_rate.parse().unwrap_or(0)
    }

    pub fn bits_per_s(&self) -> usize {
        self.bit_rate.parse().unwrap_or(0)
    }

    pub fn start_s(&self) -> f64 {
        self.start_pts as f64 * self.tick_s()
    }

    pub fn end_s(&self) -> Option<f64> {
        self.duration_ts.map(|ticks| self.start_s() + ticks as f64 * self.tick_s())
    }

    pub fn title(&self) -> Option<&String> {
        self.tags.iter().find(|(key, _)| matches!(key.to_lowercase().as_str(), "title" | "name")).map(|(_, it)| it)
    }

    /// None for a lossy codec that decodes to floats, and so has no depth of its own.
    pub fn depth(&self) -> Option<Depth> {
        match self.sample_fmt.trim_end_matches('p') {
            "u8" | "s16" => Some(Depth::Integer { bits: 16 }),
            "s32" if matches!(self.bits_per_raw_sample.parse(), Ok(1..=24)) => Some(Depth::Integer { bits: 24 }),
            "s32" => Some(Depth::Integer { bits: 32 }),
            "dbl" | "s64" => Some(Depth::Float64),
            _ => (self.codec_name.starts_with("pcm_") || self.codec_name == "wavpack").then_some(Depth::Float32),
        }
    }

    fn tick_s(&self) -> f64 {
        let ratio = |(top, bottom): (&str, &str)| Some(top.parse::<f64>().ok()? / bottom.parse::<f64>().ok()?);
        self.time_base.split_once('/').and_then(ratio).filter(|tick_s| tick_s.is_finite()).unwrap_or(0.0)
    }
}
