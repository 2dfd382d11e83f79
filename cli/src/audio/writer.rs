//! Writes audio in the format, and with the metadata, of the file that it came from.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;

use anyhow::Result;

use super::chunks::Form;
use super::envelope::Envelope;
use super::metadata::Restatement;
use super::quantise::Quantiser;
use super::wide::WideWords;
use super::{Block, Container, Depth, Intent, Reader, Spec, aiff, ffmpeg, flac, wav};

pub enum Sink<'a> {
    /// An empty file, open and by name.
    File(File, &'a Path, Container),
    /// Always WAV. Its header cannot be mended afterwards.
    StandardOutput,
}

pub struct Writer {
    encoder: Encoder,
    quantiser: Quantiser,
    warnings: Vec<String>,
}

enum Encoder {
    Uncompressed(Box<Uncompressed>),
    Flac(Box<flac::Encoder>),
    /// The original's own bytes are written, since nothing changes and encoding again would.
    Copy {
        from: File,
        to: File,
    },
}

impl Writer {
    pub fn like(original: &Reader, sink: Sink, intent: &Intent) -> Result<Self> {
        let container = if let Sink::File(_, _, container) = sink { container } else { Container::Wav };
        let envelope = original.envelope().filter(|it| (it.form == Form::Aiff) == (container == Container::Aiff));
        let (mut spec, mut warnings) = (original.spec(), Vec::new());
        let uncompressed = |outlet, envelope: Option<&Envelope>| {
            let plain = if container == Container::Aiff { aiff::envelope } else { wav::envelope };
            let audio =
                Uncompressed::new(outlet, envelope.cloned().ok_or_else(|| plain(original.spec())), original, intent)?;
            anyhow::Ok(Encoder::Uncompressed(Box::new(audio)))
        };
        let (encoder, keeps_metadata) = match sink {
            Sink::File(file, _, Container::Flac) => {
                if !matches!(spec.depth, Depth::Integer { .. }) {
                    warnings.push("floating point became 24 bits, as FLAC needs".into());
                    spec = Spec { depth: Depth::FALLBACK, ..spec };
                }
                let tags =
                    original.flac_tags().cloned().map(|it| if intent.changes_audio() { it.restated() } else { it });
                let keeps_tags = tags.is_some();
                (Encoder::Flac(Box::new(flac::Encoder::new(file, spec, tags.unwrap_or_default())?)), keeps_tags)
            }
            Sink::File(file, path, Container::Muxed(muxer)) => {
                let is_same_type = |path: &&Path| Container::named_by(path) == Some(container);
                match original.path().filter(is_same_type).filter(|_| !intent.changes_audio() && !intent.prefers_lossy)
                {
                    Some(original) => (Encoder::Copy { from: File::open(original)?, to: file }, true),
                    None => {
                        let (source, encoder) =
                            (original.path().map(|path| (path, original.decoded())), ffmpeg::Encoder::start);
                        let (encoder, left_out) = encoder((path, muxer), spec, source, intent)?;
                        warnings.extend(left_out);
                        (uncompressed(Outlet::Ffmpeg(encoder), None)?, source.is_some())
                    }
                }
            }
            Sink::File(file, ..) => (uncompressed(Outlet::File(file), envelope)?, envelope.is_some()),
            Sink::StandardOutput => (uncompressed(Outlet::StandardOutput, envelope)?, envelope.is_some()),
        };
        if !keeps_metadata && has_metadata(original) {
            warnings.push("the metadata is left out, because the file type is another".into());
        }
        Ok(Self { encoder, quantiser: Quantiser::new(spec.depth.bits()), warnings })
    }

    /// Must see `original` after each block that is read from it, and before that block's result is written.
    pub fn follow(&mut self, original: &Reader) {
        if let Encoder::Uncompressed(audio) = &mut self.encoder {
            audio.wide_words.iter_mut().for_each(|words| words.note(original.wide_words()));
        }
    }

    pub fn write(&mut self, block: &Block) -> Result<()> {
        match &mut self.encoder {
            Encoder::Uncompressed(audio) => audio.write(block, &mut self.quantiser),
            Encoder::Flac(audio) => audio.write(block, &mut self.quantiser),
            Encoder::Copy { .. } => Ok(()),
        }
    }

    /// Completes the file once `original` has been read to its end, and says what could not be kept.
    pub fn finish(mut self, original: &Reader) -> Result<Vec<String>> {
        match self.encoder {
            Encoder::Uncompressed(audio) => audio.finish(original)?,
            Encoder::Flac(audio) => audio.finish()?,
            Encoder::Copy { mut from, mut to } => drop(io::copy(&mut from, &mut to)?),
        }
        if self.quantiser.clipped > 0 {
            self.warnings.push(format!("{} samples passed full scale and were clipped", self.quantiser.clipped));
        }
        Ok(self.warnings)
    }
}

/// Lossy files and videos are not expected to pass theirs on to a WAV.
fn has_metadata(original: &Reader) -> bool {
    let is_tagged_pcm = |probe: &ffmpeg::Probe| {
        probe.picture().is_none()
            && probe.sounds().any(|sound| sound.codec_name.starts_with("pcm_"))
            && probe.format.tags.keys().any(|key| !key.eq_ignore_ascii_case("encoder"))
    };
    original.envelope().is_some_and(|envelope| envelope.has_metadata)
        || original.flac_tags().is_some_and(|tags| !tags.is_empty())
        || original.decoded().is_some_and(|decoded| is_tagged_pcm(&decoded.probe))
}

struct Uncompressed {
    outlet: Outlet,
    /// As the original has it.
    envelope: Envelope,
    /// Whether the original's chunks belong in this file.
    has_original_chunks: bool,
    restatement: Option<Restatement>,
    wide_words: Option<WideWords>,
    frames: u64,
    bytes: Vec<u8>,
}

enum Outlet {
    File(File),
    StandardOutput,
    Ffmpeg(ffmpeg::Encoder),
}

impl Uncompressed {
    /// The envelope is the original's, or else a plain one.
    fn new(outlet: Outlet, envelope: Result<Envelope, Envelope>, original: &Reader, intent: &Intent) -> Result<Self> {
        let has_original_chunks = envelope.is_ok();
        let (Ok(envelope) | Err(envelope)) = envelope;
        let restatement = (has_original_chunks && intent.changes_audio())
            .then(|| Restatement::new(&envelope, original.spec(), !matches!(outlet, Outlet::File(_))));
        let is_alike = original.wide_audio().is_some_and(|audio| audio.envelope.encoding == envelope.encoding);
        let wide_words = is_alike.then(|| WideWords::new(envelope.encoding));
        let mut audio =
            Self { outlet, envelope, has_original_chunks, restatement, wide_words, frames: 0, bytes: vec![] };
        let envelope = audio.restated(original);
        audio.outlet.write_all(&match original.stated_frames() {
            Some(frames) => envelope.sized_head(frames)?,
            None => envelope.unsized_head(),
        })?;
        Ok(audio)
    }

    fn restated(&self, original: &Reader) -> Envelope {
        let mut envelope = self.envelope.clone();
        // Before the restatement, so that it is the same at the start and at the end.
        envelope.reserve_ds64(original.stated_frames());
        // A pipe's tail is known only at its end.
        if let Some(original) = original.envelope().filter(|_| self.has_original_chunks) {
            (envelope.tail, envelope.tail_form_bytes) = (original.tail.clone(), original.tail_form_bytes);
        }
        self.restatement.iter().for_each(|restatement| restatement.apply_to(&mut envelope));
        envelope
    }

    fn write(&mut self, block: &Block, quantiser: &mut Quantiser) -> Result<()> {
        self.envelope.encoding.encode(block, quantiser, &mut self.bytes);
        self.wide_words.iter_mut().for_each(|words| words.restore(block, &mut self.bytes));
        self.restatement.iter_mut().try_for_each(|restatement| restatement.hear(block))?;
        self.frames += block[0].len() as u64;
        self.outlet.write_all(&self.bytes)
    }

    fn finish(mut self, original: &Reader) -> Result<()> {
        let mut envelope = self.restated(original);
        match &mut self.outlet {
            Outlet::Ffmpeg(encoder) => encoder.finish(),
            // Whatever follows a stream of no stated length would be taken for audio.
            Outlet::StandardOutput if original.stated_frames() != Some(self.frames) => Ok(()),
            Outlet::StandardOutput => {
                // Its header has promised the size of a tail that it had not yet seen.
                if original.path().is_none() {
                    envelope.fill_tail_to(original.envelope().map_or(0, |it| it.tail_form_bytes));
                }
                self.outlet.write_all(&[envelope.pad(self.frames), &envelope.tail].concat())
            }
            Outlet::File(file) => {
                file.write_all(&[envelope.pad(self.frames), &envelope.tail].concat())?;
                file.rewind()?;
                Ok(file.write_all(&envelope.sized_head(self.frames)?)?)
            }
        }
    }
}

impl Outlet {
    fn write_all(&mut self, bytes: &[u8]) -> Result<()> {
        match self {
            Self::File(file) => Ok(file.write_all(bytes)?),
            Self::StandardOutput => Ok(io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())?),
            Self::Ffmpeg(encoder) => encoder.write_all(bytes),
        }
    }
}
