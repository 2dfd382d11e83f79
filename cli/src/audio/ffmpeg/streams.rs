//! Decides what becomes of each stream and tag of the original, as options for ffmpeg.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::codecs::{Codec, Sound};
use super::decode::{Decoded, Track};
use super::probe::{Probe, Stream, Tags};
use crate::audio::container::Muxer;
use crate::audio::metadata::is_stale_tag;
use crate::audio::{Fate, Intent, Spec};

/// ffmpeg's inputs, by number. Subtitles and data have one of their own: while ffmpeg looks for their next packet, it
/// would write all the picture on its way ahead of the sound.
const CLEANED: usize = 0;
const ORIGINAL: usize = 1;
const SPARSE: usize = 2;
/// These describe the container, which writes its own.
const BRAND_TAGS: [&str; 3] = ["major_brand", "minor_version", "compatible_brands"];
/// The tags that MOV and MP4 have atoms for. Any other needs the form with free keys, which fewer programs read.
const ATOM_TAGS: &str = "album album_artist artist comment composer copyright creation_time date description encoder \
    genre location timecode title";

/// The encoder refuses any other, such as 5.1 with its surrounds at the sides.
const OPUS_LAYOUTS: &str = "aformat=channel_layouts=7.1|6.1|5.1|5.0|quad|3.0|stereo|mono";

pub struct Streams<'a> {
    pub options: Vec<String>,
    pub warnings: Vec<String>,
    pub has_sparse: bool,
    muxer: Muxer,
    probe: Option<&'a Probe>,
    intent: &'a Intent,
    count: usize,
    has_pcm: bool,
}

impl<'a> Streams<'a> {
    /// The cleaned sound as one track, with the tags and the cover of the original.
    pub fn sound_alone(muxer: Muxer, spec: Spec, probe: Option<&'a Probe>, intent: &'a Intent) -> Result<Self> {
        ensure!(muxer != Muxer::Mp3 || spec.channels <= 2, "MP3 holds at most 2 channels, not {}", spec.channels);
        ensure!(muxer != Muxer::M4a || spec.has_layout(), "M4A cannot hold {} separate microphones", spec.channels);
        let mut streams = Self::new(muxer, probe, intent);
        if matches!(muxer, Muxer::Opus | Muxer::WebM) && spec.channel_mask != 0 {
            streams.set("filter", OPUS_LAYOUTS);
        }
        let original = probe.and_then(|probe| probe.sounds().next());
        streams.encode(0..spec.channels, spec, original);
        streams.count += 1;
        if let (Some(probe), Some(original)) = (probe, original) {
            // Ogg keeps its tags with the stream.
            let is_ogg = probe.format.format_name == "ogg";
            let source = if is_ogg { format!("{ORIGINAL}:s:{}", original.index) } else { ORIGINAL.to_string() };
            streams.add(["-map_metadata", &source]);
            streams.drop_stale_tags("-metadata", if is_ogg { &original.tags } else { &probe.format.tags });
            for cover in probe.streams.iter().filter(|stream| stream.is_cover_art()) {
                if matches!(muxer, Muxer::Mp3 | Muxer::M4a) {
                    streams.copy(ORIGINAL, cover);
                } else {
                    streams.warnings.push("the cover picture is left out".into());
                }
            }
        }
        streams.add_format();
        Ok(streams)
    }

    /// Every stream in its place, with the cleaned sound for the old.
    pub fn beside_picture(muxer: Muxer, decoded: &'a Decoded, intent: &'a Intent) -> Self {
        let probe = &decoded.probe;
        let mut streams = Self::new(muxer, Some(probe), intent);
        let (is_same, mut tracks, mut channel) = (probe.is_written_by(muxer), decoded.tracks.iter(), 0);
        for stream in &probe.streams {
            match (stream.codec_type.as_str(), stream.codec_tag_string.as_str()) {
                ("audio", _) if stream.is_sound() => {
                    let channels = channel..channel + stream.channels;
                    channel = channels.end;
                    let Some(track) = tracks.next() else { continue };
                    let would_shift = stream.codec_name == "opus" && !probe.is_iso() && probe.writes_opus_early();
                    if is_same && !would_shift && !intent.fates[channels.clone()].contains(&Fate::Changed) {
                        streams.has_pcm |= stream.codec_name.starts_with("pcm_");
                        streams.copy(ORIGINAL, stream);
                    } else {
                        streams.replace(stream, channels, track, decoded);
                    }
                }
                ("video", _) => streams.copy(ORIGINAL, stream),
                ("attachment", _) if muxer == Muxer::Mkv => streams.copy(ORIGINAL, stream),
                ("subtitle", _) if is_same || (muxer == Muxer::Mkv && !probe.is_iso()) => streams.copy(SPARSE, stream),
                ("data", "tmcd") if is_same && muxer == Muxer::Mov => streams.copy(SPARSE, stream),
                ("data", "gpmd") if is_same => streams.copy(SPARSE, stream),
                ("data", _) if is_same && muxer == Muxer::Mxf && !stream.codec_name.is_empty() => {
                    streams.copy(ORIGINAL, stream);
                }
                // The muxer writes timecode and chapter tracks anew, from the tags and the chapters.
                ("data", "tmcd" | "text") => {}
                // The reader has told of sound that it cannot decode.
                ("audio", _) => {}
                (kind, _) => {
                    let number = stream.index + 1;
                    streams.warnings.push(format!("stream {number} ({kind}) is left out, since ffmpeg cannot copy it"));
                }
            }
        }
        streams.add(["-map_metadata", &ORIGINAL.to_string()]);
        streams.drop_stale_tags("-metadata", &probe.format.tags);
        streams.add_movie_tags(probe);
        streams.add_format();
        streams
    }

    fn new(muxer: Muxer, probe: Option<&'a Probe>, intent: &'a Intent) -> Self {
        Self { options: vec![], warnings: vec![], has_sparse: false, muxer, probe, intent, count: 0, has_pcm: false }
    }

    fn add<const N: usize>(&mut self, options: [&str; N]) {
        self.options.extend(options.map(String::from));
    }

    /// Sets an option of the stream that is being added.
    fn set(&mut self, option: &str, value: &str) {
        self.add([&format!("-{option}:{}", self.count), value]);
    }

    fn copy(&mut self, input: usize, stream: &Stream) {
        self.has_sparse |= input == SPARSE;
        self.add(["-map", &format!("{input}:{}", stream.index)]);
        self.set("c", "copy");
        self.close_like(stream);
    }

    fn replace(&mut self, stream: &Stream, channels: Range<usize>, track: &Track, decoded: &Decoded) {
        if decoded.tracks.len() > 1 {
            let is_named = !matches!(stream.channel_layout.as_str(), "" | "unknown");
            let layout = match stream.channel_layout.split_once(" channels (") {
                Some((_, speakers)) => speakers.trim_end_matches(')').into(),
                None if is_named => stream.channel_layout.clone(),
                None if stream.channels <= 2 => format!("{}c", stream.channels),
                None => format!("{}C", stream.channels),
            };
            let routes: String = channels.clone().enumerate().map(|(to, from)| format!("|c{to}=c{from}")).collect();
            self.set("filter", &format!("atrim=end_sample={},pan={layout}{routes}", track.frames));
        }
        if stream.rate_hz() != decoded.spec.rate_hz && self.muxer != Muxer::WebM {
            self.set("ar", &stream.rate_hz().to_string());
        }
        self.encode(
            channels,
            Spec {
                rate_hz: stream.rate_hz(),
                channels: stream.channels,
                channel_mask: track.channel_mask,
                ..decoded.spec
            },
            Some(stream),
        );
        self.drop_stale_tags(&format!("-metadata:s:{}", self.count), &stream.tags);
        self.close_like(stream);
    }

    fn encode(&mut self, channels: Range<usize>, spec: Spec, original: Option<&Stream>) {
        let has_copies = self.intent.fates[channels.clone()].contains(&Fate::Copied);
        let sound = Sound {
            channels: channels.len(),
            has_layout: spec.has_layout(),
            rate_hz: spec.rate_hz,
            depth: spec.depth,
            original,
            stays_in_container: self.probe.is_some_and(|probe| probe.is_written_by(self.muxer)),
            prefers_lossy: self.intent.prefers_lossy,
        };
        let codec = Codec::choose(&sound, self.muxer);
        if has_copies && !codec.is_lossless {
            self.warnings.push("the channels that were not cleaned are not exact, since the codec is lossy".into());
        }
        self.has_pcm |= codec.name.starts_with("pcm_");
        self.add(["-map", &format!("{CLEANED}:0")]);
        self.set("c", &codec.name);
        codec.options.iter().for_each(|(option, value)| self.set(option, value));
    }

    /// Gives the stream that is being added the tags and flags of `stream`.
    fn close_like(&mut self, stream: &Stream) {
        self.set("map_metadata:s", &format!("{ORIGINAL}:s:{}", stream.index));
        let flags: Vec<_> =
            stream.disposition.iter().filter(|(_, set)| **set == 1).map(|(it, _)| it.as_str()).collect();
        self.set("disposition", &if flags.is_empty() { "0".into() } else { flags.join("+") });
        self.count += 1;
    }

    fn drop_stale_tags(&mut self, option: &str, tags: &Tags) {
        for key in tags.keys().filter(|key| is_stale_tag(key) || BRAND_TAGS.contains(&key.as_str())) {
            self.add([option, &format!("{key}=")]);
        }
    }

    fn add_movie_tags(&mut self, probe: &Probe) {
        let timecode = probe.streams.iter().find_map(|stream| stream.tags.get("timecode"));
        let is_on_picture = probe.picture().is_some_and(|picture| picture.tags.contains_key("timecode"));
        if let Some(timecode) = timecode.filter(|_| !(is_on_picture && probe.is_written_by(self.muxer))) {
            self.add(["-metadata", &format!("timecode={timecode}")]);
        }
        // ffmpeg takes these for its own, and copies them only when told.
        for (key, value) in &probe.format.tags {
            if matches!(key.as_str(), "creation_time" | "company_name" | "product_name" | "product_version") {
                self.add(["-metadata", &format!("{key}={value}")]);
            }
        }
        let has_atom = |key: &String| {
            let name = key.split('-').next().unwrap_or(key).to_lowercase();
            ATOM_TAGS.split(' ').chain(BRAND_TAGS).any(|known| known == name) || is_stale_tag(key)
        };
        if matches!(self.muxer, Muxer::Mov | Muxer::Mp4) && !probe.format.tags.keys().all(has_atom) {
            self.add(["-movflags", "use_metadata_tags"]);
        }
    }

    fn add_format(&mut self) {
        let format = match self.muxer {
            Muxer::Mp3 => "mp3",
            Muxer::M4a => "ipod",
            Muxer::Opus => "opus",
            Muxer::Mov => "mov",
            // Cameras put PCM in MP4, but before version 6.1 ffmpeg writes it only with its MOV muxer.
            Muxer::Mp4 if self.has_pcm => {
                self.add(["-brand", "mp42"]);
                "mov"
            }
            Muxer::Mp4 => "mp4",
            Muxer::Mkv => "matroska",
            Muxer::WebM => "webm",
            Muxer::Mxf => "mxf",
        };
        self.add(["-strict", "experimental", "-f", format]);
    }
}
