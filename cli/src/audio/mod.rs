//! Streams audio files in and out, keeping everything in them that is not audio.

mod aiff;
mod chunks;
mod compressed;
mod envelope;
mod flac;
mod mp4;
mod pcm;
mod quantise;
mod reader;
mod source;
mod uncompressed;
mod wav;
mod writer;

use std::path::Path;

use anyhow::{Result, ensure};

pub use reader::Reader;
pub use writer::{Sink, Writer};

/// Consecutive samples, one vector per channel. Full scale is 1.
pub type Block = Vec<Vec<f32>>;

/// Each channel may get its own engine, so this bounds the memory that a header can ask for.
const MAX_CHANNELS: usize = 256;
const MAX_METADATA_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spec {
    pub rate_hz: u32,
    pub channels: usize,
    pub depth: Depth,
    /// Speaker positions as WAVE_FORMAT_EXTENSIBLE numbers them; 0 where none are given.
    pub channel_mask: u32,
}

impl Spec {
    fn check_channels(self) -> Result<()> {
        let channels = self.channels;
        ensure!((1..=MAX_CHANNELS).contains(&channels), "it has {channels} channels; 1 to {MAX_CHANNELS} can be read");
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Depth {
    Integer { bits: u32 },
    Float32,
    Float64,
}

impl Depth {
    /// What audio is written as when it has no depth of its own, or one that the output cannot hold.
    const FALLBACK: Self = Self::Integer { bits: 24 };

    fn bits(self) -> u32 {
        match self {
            Self::Integer { bits } => bits,
            Self::Float32 => 32,
            Self::Float64 => 64,
        }
    }
}

/// The kinds of file that can be written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Container {
    Wav,
    Aiff,
    Flac,
}

impl Container {
    pub fn named_by(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            "wav" | "wave" | "bwf" | "rf64" => Some(Self::Wav),
            "aif" | "aiff" | "aifc" => Some(Self::Aiff),
            "flac" => Some(Self::Flac),
            _ => None,
        }
    }
}

/// Whether the name is that of a file that can be read.
pub fn is_audio(path: &Path) -> bool {
    Container::named_by(path).is_some() || matches!(extension(path).as_str(), "mp3" | "ogg" | "oga" | "m4a")
}

/// Whether the name is that of a recording that cannot be read, and must not be passed by in silence.
pub fn is_unreadable_audio(path: &Path) -> bool {
    matches!(extension(path).as_str(), "w64" | "caf" | "aac" | "opus" | "wma" | "wv" | "ape" | "au" | "sd2")
}

/// In lower case, since recorders write `.WAV`; empty if there is none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether the name is `-`, which stands for the standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Hidden files include the `._` companions that macOS leaves on cards, and our own unfinished outputs.
pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
