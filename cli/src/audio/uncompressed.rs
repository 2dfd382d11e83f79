//! Reads the audio of a WAV or AIFF file.

use std::io::{Read, Take};

use anyhow::{Result, ensure};

use super::chunks::{Extent, Form, Layout, is_name};
use super::envelope::Envelope;
use super::pcm::Encoding;
use super::source::{Source, Stream, check_metadata_size};
use super::{Block, MAX_METADATA_BYTES, Spec, aiff, wav};

/// Long enough to spread the cost of a system call, and short enough to stay in the cache.
pub const BLOCK_FRAMES: u64 = 8192;
/// Samples with spare bits are inspected in stretches of this many, until one is not silent.
const PROBE_SAMPLES: u64 = 1 << 16;
const MAX_PROBES: u64 = 256;

/// What a format chunk says.
pub struct Format {
    pub spec: Spec,
    pub encoding: Encoding,
    /// From the start of the audio chunk's contents to the first sample.
    pub audio_offset: u64,
    /// Where in the file a count of frames stands.
    pub frame_count_at: Option<u64>,
    /// That count, if it overrules the audio chunk's size.
    pub frames: Option<u64>,
}

pub struct Uncompressed {
    pub spec: Spec,
    /// A pipe's tail is there once its audio has been read.
    pub envelope: Envelope,
    /// As far as it is known beforehand.
    pub frames: Option<u64>,
    pub bytes_read: u64,
    pub extent: Extent,
    audio: Take<Stream>,
    /// For a pipe, the bytes between the last frame and the tail.
    pipe_gap: Option<u64>,
    /// The last block, as it stands in the file.
    pub bytes: Vec<u8>,
}

impl Uncompressed {
    pub fn open(mut source: Source, form: Form) -> Result<Self> {
        let layout = Layout::read(&mut source, form)?;
        let read_format = if form == Form::Aiff { aiff::read_format } else { wav::read_format };
        let Format { spec, encoding, audio_offset, frame_count_at, frames } = read_format(&mut source, &layout)?;
        spec.check_channels()?;
        let (start, frame_bytes) = (layout.audio.start + audio_offset, (spec.channels * encoding.bytes) as u64);
        let head = source.peek(0, start)?;
        ensure!(head.len() as u64 == start && start <= layout.audio.end(), "it ends before its audio starts");

        let whole_frames = (layout.audio.end() - start) / frame_bytes;
        let is_intact = layout.extent == Extent::AsStated;
        let frames = frames.filter(|_| is_intact).unwrap_or(u64::MAX).min(whole_frames);
        let end = start + frames * frame_bytes;
        let encoding = inspect(&mut source, encoding, start..end)?;
        let is_pipe = source.len().is_none();
        let envelope = Envelope {
            form,
            encoding,
            frame_bytes,
            head,
            audio_at: layout.audio.start as usize,
            frame_count_at: frame_count_at.filter(|&at| !is_intact && at < start).map(|at| at as usize),
            tail: if is_pipe { Vec::new() } else { source.peek(layout.tail_start, u64::MAX)? },
            tail_form_bytes: layout.form_end.saturating_sub(layout.tail_start).min(MAX_METADATA_BYTES),
            has_metadata: layout.has_metadata(),
        };
        Ok(Self {
            spec: Spec { depth: encoding.depth, ..spec },
            envelope,
            frames: (is_intact || !is_pipe).then_some(frames),
            bytes_read: 0,
            extent: layout.extent,
            audio: source.into_stream(start)?.take(end - start),
            pipe_gap: (is_pipe && is_intact).then(|| layout.audio.end() - end),
            bytes: Vec::new(),
        })
    }

    pub fn read(&mut self, block: &mut Block) -> Result<()> {
        let wanted = BLOCK_FRAMES * self.envelope.frame_bytes;
        self.bytes.clear();
        self.bytes_read += (&mut self.audio).take(wanted).read_to_end(&mut self.bytes)? as u64;
        self.envelope.encoding.decode(&self.bytes, block);
        if self.bytes.is_empty() && self.extent == Extent::AsStated {
            if self.audio.limit() > 0 {
                (self.extent, self.envelope.tail_form_bytes) = (Extent::CutShort, 0);
            } else if let Some(gap) = self.pipe_gap.take() {
                self.read_pipe_tail(gap as usize)?;
            }
        }
        Ok(())
    }

    fn read_pipe_tail(&mut self, gap: usize) -> Result<()> {
        let mut rest = Vec::new();
        check_metadata_size(self.audio.get_mut().take(MAX_METADATA_BYTES + 1).read_to_end(&mut rest)? as u64)?;
        let mut tail = rest.get(gap..).unwrap_or_default();
        if (self.bytes_read + gap as u64) % 2 == 1 {
            tail = tail.strip_prefix(&[0]).unwrap_or(tail);
        }
        let is_metadata = tail.get(..3).is_none_or(is_name) || tail.iter().all(|&byte| byte == 0);
        ensure!(is_metadata, "it holds more audio than its header says; give it as a file, not through a pipe");
        self.envelope.tail_form_bytes = self.envelope.tail_form_bytes.min(tail.len() as u64);
        self.envelope.tail = tail.to_vec();
        Ok(())
    }
}

fn inspect(source: &mut Source, encoding: Encoding, audio: std::ops::Range<u64>) -> Result<Encoding> {
    let stretch = PROBE_SAMPLES * encoding.bytes as u64;
    let probes = if encoding.spare_bits() == 0 { 0 } else { MAX_PROBES };
    for at in audio.clone().step_by(stretch as usize).take(probes as usize) {
        let bytes = source.peek(at, stretch.min(audio.end - at))?;
        if bytes.iter().any(|&byte| byte != 0) {
            return Ok(encoding.as_found_in(&bytes));
        }
    }
    Ok(encoding)
}
