//! Streams audio files in and out, keeping everything in them that is not audio.

mod aiff;
mod chunks;
mod compressed;
mod container;
mod envelope;
mod ffmpeg;
mod flac;
pub mod kind;
mod metadata;
mod pcm;
mod pcm_writer;
mod quantise;
mod reader;
mod source;
mod stack;
pub mod timecode;
mod uncompressed;
mod wav;
mod wide;
mod writer;

use std::path::Path;

use anyhow::{Result, ensure};

pub use container::Container;
pub use ffmpeg::Purpose;
pub use metadata::{Bond, Channel};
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
    fn has_layout(self) -> bool {
        self.channels <= 2 || self.channel_mask != 0
    }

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

    fn is_wider_than_block(self) -> bool {
        self != Self::Float32 && self.bits() > 24
    }
}

/// What is done to a channel on its way to an output.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Changed,
    /// Left alone, though a lossy codec may have it.
    Spared,
    /// Meant to arrive bit for bit.
    Copied,
}

/// What a writer must know before the first sample.
pub struct Intent {
    /// One for each channel.
    pub fates: Vec<Fate>,
    /// Whether a video's sound is to be AAC.
    pub prefers_lossy: bool,
}

impl Intent {
    pub fn changing_all(spec: Spec) -> Self {
        Self { fates: vec![Fate::Changed; spec.channels], prefers_lossy: false }
    }

    fn changes_audio(&self) -> bool {
        self.fates.contains(&Fate::Changed)
    }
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
