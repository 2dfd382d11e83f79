//! Writes audio in the format, and with the metadata, of the file that it came from.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::Result;

use super::pcm_writer::{Outlet, PcmWriter};
use super::quantise::Quantiser;
use super::{Block, Container, Depth, Intent, Reader, Spec, ffmpeg, flac};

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
    Uncompressed(Box<PcmWriter>),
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
        let (mut spec, mut warnings) = (original.spec(), Vec::new());
        let pcm = |outlet| {
            let audio = PcmWriter::new(outlet, container, original, intent)?;
            let keeps_metadata = audio.has_original_chunks;
            anyhow::Ok((Encoder::Uncompressed(Box::new(audio)), keeps_metadata))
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
                        let source = original.path().map(|path| (path, original.decoded()));
                        let (encoder, left_out) = ffmpeg::Encoder::start((path, muxer), spec, source, intent)?;
                        warnings.extend(left_out);
                        (pcm(Outlet::Ffmpeg(encoder))?.0, source.is_some())
                    }
                }
            }
            Sink::File(file, ..) => pcm(Outlet::File(file))?,
            Sink::StandardOutput => pcm(Outlet::StandardOutput)?,
        };
        if !keeps_metadata && has_metadata(original) {
            warnings.push("the metadata is left out, because the file type is another".into());
        }
        Ok(Self { encoder, quantiser: Quantiser::new(spec.depth.bits()), warnings })
    }

    /// Must see `original` after each block that is read from it, and before that block's result is written.
    pub fn follow(&mut self, original: &Reader) {
        if let Encoder::Uncompressed(audio) = &mut self.encoder {
            audio.follow(original);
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
