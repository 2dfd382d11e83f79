//! Feeds cleaned sound to ffmpeg, which encodes it and puts it in its container while the cleaning goes on.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, anyhow, bail};

use super::decode::Decoded;
use super::probe::Probe;
use super::process::{self, Ending, NotInstalled, Process, add_input, file_url};
use super::streams::Streams;
use crate::audio::container::Muxer;
use crate::audio::{Intent, Spec};

/// Of WAV. ffmpeg's work goes by packets, and its own are an eighth of this.
const PACKET_BYTES: &str = "32768";
const OPUS_DELAY_S: f64 = 0.0065;

pub struct Encoder {
    process: Process,
    muxer: Muxer,
}

impl Encoder {
    /// `original` is the file that the sound came from, unless that was a pipe. Also says what cannot be kept.
    pub fn start(
        output: (&Path, Muxer),
        spec: Spec,
        original: Option<(&Path, Option<&Decoded>)>,
        intent: &Intent,
    ) -> Result<(Self, Vec<String>)> {
        Self::try_start(output, spec, original, intent).map_err(|error| match error.is::<NotInstalled>() {
            true => anyhow!("to write {}, {error}", output.1.name()),
            false => error,
        })
    }

    fn try_start(
        (path, muxer): (&Path, Muxer),
        spec: Spec,
        original: Option<(&Path, Option<&Decoded>)>,
        intent: &Intent,
    ) -> Result<(Self, Vec<String>)> {
        let decoded = original.and_then(|(_, decoded)| decoded);
        let movie = decoded.filter(|it| muxer.holds_picture() && (it.probe.picture().is_some() || it.tracks.len() > 1));
        // We read some files that ffmpeg cannot. Those lose only their tags.
        let probed = original.filter(|_| decoded.is_none()).and_then(|(path, _)| Probe::of(path).ok());
        let probe = decoded.map(|decoded| &decoded.probe).or(probed.as_ref());
        let streams = match movie {
            Some(movie) => Streams::beside_picture(muxer, movie, intent),
            None => Streams::sound_alone(muxer, spec, probe, intent)?,
        };

        let mut command = process::ffmpeg();
        let is_early = muxer == Muxer::WebM && probe.is_some_and(Probe::writes_opus_early);
        let start_s = movie.map_or(0.0, |movie| movie.origin_s) + if is_early { OPUS_DELAY_S } else { 0.0 };
        command.args(["-itsoffset", &format!("{start_s:.6}")]);
        command.args(["-guess_layout_max", "2", "-ignore_length", "1", "-max_size", PACKET_BYTES]);
        command.args(["-f", "wav", "-i", "pipe:0"]);
        if let Some((path, _)) = original.filter(|_| probe.is_some()) {
            (0..=usize::from(streams.has_sparse)).for_each(|_| add_input(&mut command, path));
        }
        // A transport stream's clock starts anywhere, and other containers would open with that much of nothing.
        if let Some(movie) = movie.filter(|movie| movie.probe.format.format_name.starts_with("mpeg")) {
            command.args(["-output_ts_offset", &format!("{:.6}", -movie.probe.start_s().max(movie.origin_s))]);
        }
        command.args(&streams.options).arg(file_url(path));
        Ok((Self { process: Process::start(command)?, muxer }, streams.warnings))
    }

    /// Takes the next bytes of a WAV stream.
    pub fn write_all(&mut self, bytes: &[u8]) -> Result<()> {
        if self.process.input.as_mut().is_some_and(|input| input.write_all(bytes).is_ok()) {
            return Ok(());
        }
        self.finish()?;
        bail!("ffmpeg stopped before it had taken all the sound")
    }

    pub fn finish(&mut self) -> Result<()> {
        let ending = self.process.finish()?;
        if ending.has_succeeded { Ok(()) } else { Err(anyhow!(self.cause(&ending))) }
    }

    fn cause(&self, ending: &Ending) -> String {
        let name = self.muxer.name();
        if ending.mentions(&["Unknown encoder", "Encoder not found"]) {
            format!("this ffmpeg has no encoder for the sound of {name} files; install a full build")
        } else if ending.mentions(&["opening encoder", "channel layout"]) {
            format!("{name} cannot hold these channels at this sample rate; write .wav")
        } else if ending.mentions(&["Could not write header", "Could not find tag"]) {
            format!("{name} cannot hold this file's picture or sound; write .mkv, or .wav for the sound alone")
        } else {
            format!("ffmpeg could not make {name} of this file; write .mkv, or .wav for the sound alone")
        }
    }
}
