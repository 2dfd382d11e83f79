//! The kinds of file that can be written.

use std::path::Path;

use super::extension;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Container {
    Wav,
    Aiff,
    Flac,
    Muxed(Muxer),
}

/// Those that ffmpeg writes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Muxer {
    Mp3,
    M4a,
    Opus,
    Mov,
    Mp4,
    Mkv,
    WebM,
    Mxf,
}

impl Container {
    pub const ENDINGS: &str = ".wav, .aiff, .flac, .mp3, .m4a, .opus, .mov, .mp4, .mkv, .webm or .mxf";

    pub fn named_by(path: &Path) -> Option<Self> {
        Some(match extension(path).as_str() {
            "wav" | "wave" | "bwf" | "rf64" => Self::Wav,
            "aif" | "aiff" | "aifc" => Self::Aiff,
            "flac" => Self::Flac,
            "mp3" => Self::Muxed(Muxer::Mp3),
            "m4a" => Self::Muxed(Muxer::M4a),
            "opus" => Self::Muxed(Muxer::Opus),
            "mov" | "qt" => Self::Muxed(Muxer::Mov),
            "mp4" | "m4v" => Self::Muxed(Muxer::Mp4),
            "mkv" => Self::Muxed(Muxer::Mkv),
            "webm" => Self::Muxed(Muxer::WebM),
            "mxf" => Self::Muxed(Muxer::Mxf),
            _ => return None,
        })
    }

    pub fn holds_picture(self) -> bool {
        matches!(self, Self::Muxed(muxer) if muxer.holds_picture())
    }
}

impl Muxer {
    pub fn holds_picture(self) -> bool {
        !matches!(self, Self::Mp3 | Self::M4a | Self::Opus)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Mp3 => "MP3",
            Self::M4a => "M4A",
            Self::Opus => "Opus",
            Self::Mov => "MOV",
            Self::Mp4 => "MP4",
            Self::Mkv => "MKV",
            Self::WebM => "WebM",
            Self::Mxf => "MXF",
        }
    }
}
