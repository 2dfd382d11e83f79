//! Chooses a codec for cleaned sound that is no worse than the one it came in.

use super::probe::Stream;
use crate::audio::Depth;
use crate::audio::container::Muxer;

/// Per channel, well above what cameras and phones use.
const AAC_BITS_PER_S: usize = 128_000;
const OPUS_BITS_PER_S: usize = 96_000;
/// Per channel, what the encoders accept.
const MAX_OPUS_BITS_PER_S: usize = 256_000;
const MAX_AAC_BITS_PER_SAMPLE: usize = 6;
const MAX_PACKED_CHANNELS: usize = 8;

/// A sound track to be encoded.
pub struct Sound<'a> {
    pub channels: usize,
    /// Whether the channels are known speakers. Lossy codecs would guess, and cut one down to an LFE.
    pub has_layout: bool,
    pub rate_hz: u32,
    pub depth: Depth,
    pub original: Option<&'a Stream>,
    /// Whether the original is in the same kind of container.
    pub stays_in_container: bool,
    pub prefers_lossy: bool,
}

pub struct Codec {
    pub name: String,
    pub options: Vec<(&'static str, String)>,
    pub is_lossless: bool,
}

impl Codec {
    pub fn choose(sound: &Sound, muxer: Muxer) -> Self {
        let original = sound.original.map_or("", |stream| stream.codec_name.as_str());
        let is_linear_pcm = ["pcm_s", "pcm_f", "pcm_u"].iter().any(|start| original.starts_with(start));
        let is_packable = sound.channels <= MAX_PACKED_CHANNELS && sound.depth.bits() <= 24;
        // The fastest packing keeps the encoder well ahead of the cleaning.
        let packed = |name: &str| Self::lossless(name, vec![("compression_level", "1".into())]);
        let bits_per_s = |least: usize, most: usize| {
            let original = sound.original.map_or(0, Stream::bits_per_s);
            ("b", (original + original / 4).max(least * sound.channels).min(most * sound.channels).to_string())
        };
        let aac = || {
            let most = MAX_AAC_BITS_PER_SAMPLE * sound.rate_hz as usize;
            Self::lossy("aac", vec![bits_per_s(AAC_BITS_PER_S, most), ("aac_coder", "fast".into())])
        };
        match muxer {
            Muxer::Mp3 => Self::lossy("libmp3lame", vec![("b", "320k".into())]),
            Muxer::Opus | Muxer::WebM => {
                let discrete = (!sound.has_layout).then(|| ("mapping_family", "255".into()));
                Self::lossy(
                    "libopus",
                    discrete.into_iter().chain([bits_per_s(OPUS_BITS_PER_S, MAX_OPUS_BITS_PER_S)]).collect(),
                )
            }
            Muxer::M4a if original == "alac" => packed("alac"),
            Muxer::M4a => aac(),
            Muxer::Mp4 | Muxer::Mov if sound.prefers_lossy && sound.has_layout => aac(),
            _ if sound.stays_in_container && is_linear_pcm => Self::lossless(original, Vec::new()),
            _ if sound.stays_in_container && matches!(original, "alac" | "flac") => packed(original),
            // ALAC has a layout of its own for each number of channels, and ffmpeg would remix into it.
            Muxer::Mp4 if is_packable && (sound.channels <= 2 || sound.is_5_1()) => {
                // Packing would halve the size, but take a third as long again as the cleaning.
                Self::lossless("alac", vec![("compression_level", "0".into())])
            }
            // PCM in Matroska has no speaker positions.
            Muxer::Mkv if is_packable && sound.channels > 2 && sound.has_layout => packed("flac"),
            Muxer::Mxf if sound.depth.bits() != 16 => Self::lossless(pcm(Depth::FALLBACK), Vec::new()),
            _ => Self::lossless(pcm(sound.depth), Vec::new()),
        }
    }

    fn lossless(name: &str, options: Vec<(&'static str, String)>) -> Self {
        Self { name: name.into(), options, is_lossless: true }
    }

    fn lossy(name: &str, options: Vec<(&'static str, String)>) -> Self {
        Self { name: name.into(), options, is_lossless: false }
    }
}

impl Sound<'_> {
    fn is_5_1(&self) -> bool {
        self.original.is_some_and(|stream| stream.channel_layout == "5.1")
    }
}

pub fn pcm(depth: Depth) -> &'static str {
    match depth {
        Depth::Integer { bits: ..=16 } => "pcm_s16le",
        Depth::Integer { bits: ..=24 } => "pcm_s24le",
        Depth::Integer { .. } => "pcm_s32le",
        Depth::Float32 => "pcm_f32le",
        Depth::Float64 => "pcm_f64le",
    }
}
