//! Writes WAV or AIFF to a file, to the standard output or to ffmpeg.

use std::fs::File;
use std::io::{self, Seek, Write};

use anyhow::Result;

use super::chunks::Form;
use super::envelope::Envelope;
use super::metadata::Restatement;
use super::quantise::Quantiser;
use super::wide::WideWords;
use super::{Block, Container, Intent, Reader, aiff, ffmpeg, wav};

pub struct PcmWriter {
    outlet: Outlet,
    /// As the original has it.
    envelope: Envelope,
    /// Whether the original's chunks belong in this file.
    pub has_original_chunks: bool,
    restatement: Option<Restatement>,
    wide_words: Option<WideWords>,
    frames: u64,
    bytes: Vec<u8>,
}

pub enum Outlet {
    File(File),
    StandardOutput,
    Ffmpeg(ffmpeg::Encoder),
}

impl PcmWriter {
    /// `container` is what the outlet holds in the end.
    pub fn new(outlet: Outlet, container: Container, original: &Reader, intent: &Intent) -> Result<Self> {
        let holds = |it: &&Envelope| container == if it.form == Form::Aiff { Container::Aiff } else { Container::Wav };
        let kept = original.envelope().filter(holds);
        let plain = if container == Container::Aiff { aiff::envelope } else { wav::envelope };
        let (has_original_chunks, envelope) = (kept.is_some(), kept.cloned().unwrap_or_else(|| plain(original.spec())));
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

    pub fn follow(&mut self, original: &Reader) {
        self.wide_words.iter_mut().for_each(|words| words.note(original.wide_words()));
    }

    pub fn write(&mut self, block: &Block, quantiser: &mut Quantiser) -> Result<()> {
        self.envelope.encoding.encode(block, quantiser, &mut self.bytes);
        self.wide_words.iter_mut().for_each(|words| words.restore(block, &mut self.bytes));
        self.restatement.iter_mut().try_for_each(|restatement| restatement.hear(block))?;
        self.frames += block[0].len() as u64;
        self.outlet.write_all(&self.bytes)
    }

    pub fn finish(mut self, original: &Reader) -> Result<()> {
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
