//! Writes audio in the format, and with the metadata, of the file that it came from.

use std::fs::File;
use std::io::{self, Seek, Write};

use anyhow::Result;

use super::chunks::Form;
use super::envelope::Envelope;
use super::quantise::Quantiser;
use super::{Block, Container, Depth, Reader, Spec, aiff, flac, wav};

pub enum Sink {
    File(File, Container),
    /// Always WAV. Its header cannot be mended afterwards.
    StandardOutput,
}

pub struct Writer {
    encoder: Encoder,
    quantiser: Quantiser,
    warnings: Vec<String>,
}

enum Encoder {
    Uncompressed(Uncompressed),
    Flac(Box<flac::Encoder>),
}

impl Writer {
    pub fn like(original: &Reader, sink: Sink) -> Result<Self> {
        let container = if let Sink::File(_, container) = sink { container } else { Container::Wav };
        let envelope = original.envelope().filter(|it| (it.form == Form::Aiff) == (container == Container::Aiff));
        let (mut spec, mut warnings) = (original.spec(), Vec::new());
        let (encoder, keeps_metadata) = match sink {
            Sink::File(file, Container::Flac) => {
                if !matches!(spec.depth, Depth::Integer { .. }) {
                    warnings.push("floating point became 24 bits, as FLAC needs".into());
                    spec = Spec { depth: Depth::FALLBACK, ..spec };
                }
                let tags = original.flac_tags();
                let encoder = flac::Encoder::new(file, spec, tags.cloned().unwrap_or_default())?;
                (Encoder::Flac(Box::new(encoder)), tags.is_some())
            }
            sink => {
                let plain = if container == Container::Aiff { aiff::envelope } else { wav::envelope };
                let audio = Uncompressed::new(sink, envelope.cloned().unwrap_or_else(|| plain(spec)), original)?;
                (Encoder::Uncompressed(Uncompressed { has_tail: envelope.is_some(), ..audio }), envelope.is_some())
            }
        };
        let has_metadata = original.envelope().is_some_and(|envelope| envelope.has_metadata)
            || original.flac_tags().is_some_and(|tags| !tags.is_empty());
        if has_metadata && !keeps_metadata {
            warnings.push("the metadata is left out, because the file type is another".into());
        }
        Ok(Self { encoder, quantiser: Quantiser::new(spec.depth.bits()), warnings })
    }

    pub fn write(&mut self, block: &Block) -> Result<()> {
        match &mut self.encoder {
            Encoder::Uncompressed(audio) => Ok(audio.write(block, &mut self.quantiser)?),
            Encoder::Flac(audio) => audio.write(block, &mut self.quantiser),
        }
    }

    /// Completes the file once `original` has been read to its end, and says what could not be kept.
    pub fn finish(mut self, original: &Reader) -> Result<Vec<String>> {
        match self.encoder {
            Encoder::Uncompressed(audio) => audio.finish(original)?,
            Encoder::Flac(audio) => audio.finish()?,
        }
        if self.quantiser.clipped > 0 {
            self.warnings.push(format!("{} samples passed full scale and were clipped", self.quantiser.clipped));
        }
        Ok(self.warnings)
    }
}

struct Uncompressed {
    sink: Sink,
    envelope: Envelope,
    /// Whether the original's chunks after the audio belong in this file.
    has_tail: bool,
    frames: u64,
    bytes: Vec<u8>,
}

impl Uncompressed {
    fn new(mut sink: Sink, mut envelope: Envelope, original: &Reader) -> Result<Self> {
        envelope.reserve_ds64(original.stated_frames());
        sink.write_all(&match original.stated_frames() {
            Some(frames) => envelope.sized_head(frames)?,
            None => envelope.unsized_head(),
        })?;
        Ok(Self { sink, envelope, has_tail: false, frames: 0, bytes: Vec::new() })
    }

    fn write(&mut self, block: &Block, quantiser: &mut Quantiser) -> io::Result<()> {
        self.envelope.encoding.encode(block, quantiser, &mut self.bytes);
        self.frames += block[0].len() as u64;
        self.sink.write_all(&self.bytes)
    }

    fn finish(mut self, original: &Reader) -> Result<()> {
        // Whatever follows a stream of no stated length would be taken for audio.
        if matches!(self.sink, Sink::StandardOutput) && original.stated_frames() != Some(self.frames) {
            return Ok(());
        }
        self.sink.write_all(self.envelope.pad(self.frames))?;
        if let Some(original) = original.envelope().filter(|_| self.has_tail) {
            self.sink.write_all(&original.tail)?;
            self.envelope.tail_form_bytes = original.tail_form_bytes;
        }
        if let Sink::File(file, _) = &mut self.sink {
            file.rewind()?;
            file.write_all(&self.envelope.sized_head(self.frames)?)?;
        }
        Ok(())
    }
}

impl Sink {
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::File(file, _) => file.write_all(bytes),
            Self::StandardOutput => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        }
    }
}
