//! Decodes every sound track to a temporary WAV file, so that a large video is read once and not once per pass.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use super::codecs;
use super::damage::{BareStream, ends_before_header_says};
use super::probe::{Probe, Stream};
use super::process::{self, Ending, Process, add_input, file_url};
use crate::audio::chunks::Form;
use crate::audio::compressed::ogg;
use crate::audio::source::Source;
use crate::audio::uncompressed::Uncompressed;
use crate::audio::{Depth, Spec};
use crate::unfinished;

/// A jump in the timestamps of more than this, about a frame of picture, is followed. Less is a clock's jitter.
const JUMP_S: f64 = 0.04;
/// The same in a damaged file, where one lost packet must count.
const DAMAGED_JUMP_S: f64 = 0.002;
/// The most that a codec adds to fill its last packet.
const MAX_PADDING_FRAMES: u64 = 4096;
/// A cut breaks the last packet of each track, and ffmpeg logs that more than once.
const MAX_ERRORS_PER_PACKET: usize = 3;
/// Headers round lengths, and may count a codec's delay in them.
const LENGTH_TOLERANCE_S: f64 = 0.15;

/// What a file is opened for.
#[derive(Clone, Copy)]
pub struct Purpose<'a> {
    /// Whether the sound goes back beside its picture. Otherwise it starts where the picture does.
    pub keeps_picture: bool,
    /// Where there is room for the decoded sound.
    pub scratch_folder: &'a Path,
}

/// All sound tracks side by side, from one moment and at one rate.
pub struct Decoded {
    pub probe: Probe,
    pub spec: Spec,
    pub tracks: Vec<Track>,
    /// The time of the first sample, on the file's clock.
    pub origin_s: f64,
    pub is_cut_short: bool,
    pub is_damaged: bool,
}

pub struct Track {
    pub frames: u64,
    pub channel_mask: u32,
    file: NamedTempFile,
}

impl Decoded {
    pub fn new(path: &Path, purpose: Purpose) -> Result<Self> {
        let probe = Probe::of(path)?;
        let has_sound = probe.streams.iter().any(|stream| stream.codec_type == "audio");
        ensure!(has_sound, "it has no sound track");
        let rate_hz = probe.sounds().map(Stream::rate_hz).max().context("ffmpeg has no decoder for its sound")?;
        let depths = probe.sounds().map(|sound| sound.depth().unwrap_or(Depth::FALLBACK));
        let depth = depths.max_by_key(|&depth| (depth.bits(), depth == Depth::Float32)).unwrap_or(Depth::FALLBACK);
        let spec = Spec { rate_hz, channels: probe.sounds().map(|sound| sound.channels).sum(), depth, channel_mask: 0 };
        spec.check_channels()?;

        let sound_start_s = probe.sounds().map(Stream::start_s).fold(f64::INFINITY, f64::min).max(0.0);
        let origin_s = match probe.picture().map(Stream::start_s) {
            Some(start_s) if purpose.keeps_picture => start_s.min(sound_start_s),
            start_s => start_s.unwrap_or(sound_start_s),
        };
        let track = |_| {
            let file = unfinished::lock().create_in(purpose.scratch_folder);
            let file = file.with_context(|| format!("cannot write in {}", purpose.scratch_folder.display()))?;
            Ok(Track { frames: 0, channel_mask: 0, file })
        };
        let tracks = probe.sounds().map(track).collect::<Result<_>>()?;
        let mut decoded = Self { probe, spec, tracks, origin_s, is_cut_short: false, is_damaged: false };

        decoded.decode(path)?;
        Ok(decoded)
    }

    fn decode(&mut self, path: &Path) -> Result<()> {
        let ending = self.run(path, "", JUMP_S)?;
        let complaints: Vec<_> = ending.errors.iter().filter(|line| self.is_about_sound(line)).collect();
        let errors = complaints.iter().filter(|line| !tells_of_cut(line)).count();
        let pages = (self.probe.format.format_name == "ogg").then(|| ogg::Pages::of(File::open(path)?)).transpose()?;
        let bare = if errors > 0 { BareStream::of(path, &self.probe)? } else { None };
        let has_holes =
            pages.as_ref().is_some_and(ogg::Pages::has_gaps) || bare.iter().any(|it| !it.holes_s.is_empty());
        if errors > 0 || has_holes {
            self.run(path, &bare.as_ref().map(BareStream::filter).unwrap_or_default(), DAMAGED_JUMP_S)?;
        }
        self.is_cut_short = self.measure()?
            || errors < complaints.len()
            || pages.is_some_and(|pages| pages.ends_within_page())
            || bare.is_some_and(|bare| bare.length_s > self.frames() as f64 / f64::from(self.spec.rate_hz) + 0.01)
            || ends_before_header_says(path)?;
        let errors_of_cut = if self.is_cut_short { MAX_ERRORS_PER_PACKET * self.tracks.len() } else { 0 };
        self.is_damaged = has_holes || errors > errors_of_cut;
        Ok(())
    }

    pub fn frames(&self) -> u64 {
        self.tracks.iter().map(|track| track.frames).max().unwrap_or(0)
    }

    fn run(&self, path: &Path, first_filter: &str, jump_s: f64) -> Result<Ending> {
        let needs_origin = self.probe.picture().is_some() || self.tracks.len() > 1;
        let mut command = process::ffmpeg();
        // A guessed layout would make a fourth microphone an LFE.
        command.args(["-guess_layout_max", "0"]);
        if needs_origin {
            // A filter that was made anew in mid-file would fill up from the origin again.
            command.args(["-reinit_filter", "0"]);
        }
        add_input(&mut command, path);
        for (sound, track) in self.probe.sounds().zip(&self.tracks) {
            let mut filter =
                format!("{first_filter}aresample={}:min_comp=0.000001:min_hard_comp={jump_s}", self.spec.rate_hz);
            if needs_origin {
                filter += &format!(":first_pts={}", (self.origin_s * f64::from(sound.rate_hz())).round());
            }
            let codec = codecs::pcm(sound.depth().unwrap_or(Depth::Float32));
            command.args(["-map", &format!("0:{}", sound.index), "-af", &filter, "-c:a", codec]);
            command.args(["-map_metadata", "-1", "-map_chapters", "-1", "-rf64", "auto", "-f", "wav"]);
            command.arg(file_url(track.file.path()));
        }
        let ending = Process::start(command)?.finish()?;
        ensure!(!ending.mentions(&["on the fly"]), "its sample rate or its channels change part of the way through");
        ensure!(ending.has_succeeded, "its sound is too damaged to decode, or of a kind that this ffmpeg cannot read");
        Ok(ending)
    }

    /// ffmpeg also complains of pictures, and of tags, that it looks at on its way.
    fn is_about_sound(&self, line: &str) -> bool {
        let speaker = line.strip_prefix('[').and_then(|rest| rest.split_once(" @ ")).map(|(name, _)| name);
        // Since version 7 the input's number comes first, as in `in#0/ogg`.
        let speaker = speaker.and_then(|name| name.rsplit('/').next());
        let is_decoder = |name: &str| self.probe.sounds().any(|sound| name.contains(&sound.codec_name));
        let is_of_structure = ["CRC", "EBML", "partial file", "prematurely", "exceeds containing", "Invalid length"];
        match speaker {
            Some(name) if name == self.probe.format.format_name && !is_decoder(name) => {
                is_of_structure.iter().any(|phrase| line.contains(phrase))
            }
            Some(name) => is_decoder(name) && !line.contains("dts"),
            None => line.contains("Error while decoding"),
        }
    }

    /// Notes the tracks' lengths, and gives whether one falls short of what the header states.
    fn measure(&mut self) -> Result<bool> {
        // Other formats' lengths are estimates.
        let states_length = self.probe.is_iso() || self.probe.format.format_name == "mxf";
        let (rate_hz, mut is_short) = (f64::from(self.spec.rate_hz), false);
        for (sound, track) in self.probe.sounds().zip(&mut self.tracks) {
            let audio = track.open()?;
            ensure!(audio.spec.channels == sound.channels, "its channels change part of the way through");
            (track.frames, track.channel_mask) = (audio.frames.unwrap_or(0), audio.spec.channel_mask);
            if let Some(end_s) = sound.end_s().filter(|_| states_length) {
                let stated_frames = ((end_s - self.origin_s) * rate_hz).round() as u64;
                is_short |= stated_frames.saturating_sub(track.frames) as f64 > LENGTH_TOLERANCE_S * rate_hz;
                if sound.depth().is_none() && track.frames.saturating_sub(stated_frames) < MAX_PADDING_FRAMES {
                    track.frames = track.frames.min(stated_frames);
                }
            }
        }
        if let [only] = &self.tracks[..]
            && self.spec.channels > 2
        {
            self.spec.channel_mask = only.channel_mask;
        }
        ensure!(self.frames() > 0, "none of its audio can be decoded");
        Ok(is_short)
    }
}

impl Track {
    pub fn open(&self) -> Result<Uncompressed> {
        let mut source = Source::file(self.file.reopen()?)?;
        let form = Form::of(&source.peek(0, 12)?).context("none of its audio can be decoded")?;
        Uncompressed::open(source, form)
    }
}

fn tells_of_cut(line: &str) -> bool {
    ["partial file", "prematurely", "incomplete frame"].iter().any(|phrase| line.contains(phrase))
}
