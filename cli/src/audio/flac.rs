//! FLAC's metadata blocks, and writing FLAC with those of another file (RFC 9639, section 8).

use std::fs::File;
use std::io::{BufWriter, Cursor, Read, Seek, SeekFrom, Write};

use anyhow::{Context, Result, ensure};
use flac_codec::encode::{FlacSampleWriter, Options};

use super::metadata::{without_stale_comments, without_stale_frames};
use super::pcm::Endian;
use super::quantise::Quantiser;
use super::source::{Source, Stream, check_metadata_size};
use super::{Block, Spec};

pub const MARKER: &[u8] = b"fLaC";
const BLOCK_HEADER_BYTES: u64 = 4;
/// The marker and the STREAMINFO block.
pub const OPENING_BYTES: usize = 42;
const LAST_BLOCK: u8 = 0x80;
const PADDING: u8 = 1;
const SEEK_TABLE: u8 = 3;
const COMMENTS: u8 = 4;
const MAX_CHANNELS: usize = 8;
const MASK_TAG: &str = "WAVEFORMATEXTENSIBLE_CHANNEL_MASK";

/// What a FLAC file holds beside its audio, as it was written.
#[derive(Clone, Default)]
pub struct Tags {
    /// Some taggers put one before the marker.
    id3: Vec<u8>,
    /// All but the stream's description, seek table and padding, which belong to one encoding.
    blocks: Vec<u8>,
}

impl Tags {
    /// Splits a file into its tags and a stream without them, so that no tag, however malformed, keeps
    /// the audio from being read.
    pub fn split_off(mut source: Source, id3: Vec<u8>) -> Result<(Self, Stream)> {
        const CUT: &str = "it ends before its audio starts";
        let mut tags = Self { id3, blocks: Vec::new() };
        let mut opening = source.array::<OPENING_BYTES>(0)?.context(CUT)?;
        let (mut kind, mut at) = (opening[MARKER.len()], OPENING_BYTES as u64);
        opening[MARKER.len()] |= LAST_BLOCK;
        while kind & LAST_BLOCK == 0 {
            let [next_kind, size @ ..] = source.array::<4>(at)?.context(CUT)?;
            let size = Endian::Big.read(&size);
            kind = next_kind;
            ensure!(kind & !LAST_BLOCK != 0, "its metadata is damaged");
            if !matches!(kind & !LAST_BLOCK, PADDING | SEEK_TABLE) {
                tags.blocks.push(kind & !LAST_BLOCK);
                tags.blocks.extend(source.peek(at + 1, BLOCK_HEADER_BYTES - 1 + size)?);
            }
            at += BLOCK_HEADER_BYTES + size;
            check_metadata_size(at)?;
        }
        ensure!(!source.peek(at, 1)?.is_empty(), "it holds no audio");
        Ok((tags, Box::new(Cursor::new(opening).chain(source.into_untagged_stream(at)?))))
    }

    /// Without what is true only of the original audio.
    pub fn restated(self) -> Self {
        let (mut blocks, mut rest) = (Vec::new(), &self.blocks[..]);
        while let Some(([kind, size @ ..], after)) = rest.split_first_chunk::<4>() {
            let contents;
            (contents, rest) = after.split_at(Endian::Big.read(size) as usize);
            let restated = (*kind == COMMENTS).then(|| without_stale_comments(contents)).flatten();
            let contents = restated.as_deref().unwrap_or(contents);
            blocks.extend([&[*kind], &(contents.len() as u32).to_be_bytes()[1..], contents].concat());
        }
        Self { id3: without_stale_frames(&self.id3).unwrap_or(self.id3), blocks }
    }

    pub fn is_empty(&self) -> bool {
        self.id3.is_empty() && self.blocks.is_empty()
    }

    pub fn channel_mask(&self) -> Option<u32> {
        let text = String::from_utf8_lossy(&self.blocks).to_ascii_uppercase();
        let (_, value) = text.split_once(&format!("{MASK_TAG}=0X"))?;
        // A tag's length stands in the four bytes before it.
        let length = usize::from(text.as_bytes()[(text.len() - value.len()).checked_sub(MASK_TAG.len() + 7)?]);
        u32::from_str_radix(value.get(..length.checked_sub(MASK_TAG.len() + 3)?)?, 16).ok()
    }
}

pub struct Encoder {
    encoder: FlacSampleWriter<BufWriter<File>>,
    file: File,
    tags: Tags,
    interleaved: Vec<i32>,
}

impl Encoder {
    /// The library writes only blocks that it can parse, so it is started past a gap that `finish` puts ours in.
    pub fn new(mut file: File, spec: Spec, tags: Tags) -> Result<Self> {
        ensure!(spec.channels <= MAX_CHANNELS, "FLAC holds at most {MAX_CHANNELS} channels, not {}", spec.channels);
        file.seek(SeekFrom::Start((tags.id3.len() + tags.blocks.len()) as u64))?;
        let mut options = Options::default();
        // Without the tag, FLAC calls more than two channels surround.
        if tags.is_empty() && (spec.channel_mask != 0 || spec.channels > 2) {
            options = options.tag(MASK_TAG, format!("0x{:X}", spec.channel_mask));
        }
        let (output, channels) = (BufWriter::new(file.try_clone()?), spec.channels as u8);
        let encoder =
            FlacSampleWriter::new(output, options, spec.rate_hz, spec.depth.bits(), channels, None).map_err(explain)?;
        Ok(Self { encoder, file, tags, interleaved: Vec::new() })
    }

    pub fn write(&mut self, block: &Block, quantiser: &mut Quantiser) -> Result<()> {
        self.interleaved.resize(block.len() * block[0].len(), 0);
        for (channel, samples) in block.iter().enumerate() {
            let frames = self.interleaved.chunks_exact_mut(block.len());
            frames.zip(quantiser.round(samples)).for_each(|(frame, &integer)| frame[channel] = integer);
        }
        self.encoder.write(&self.interleaved).map_err(explain)
    }

    pub fn finish(mut self) -> Result<()> {
        match self.encoder.finalize() {
            Ok(()) | Err(flac_codec::Error::NoSamples) => {}
            Err(error) => return Err(explain(error)),
        }
        let mut opening = [0; OPENING_BYTES];
        self.file.seek(SeekFrom::Start((self.tags.id3.len() + self.tags.blocks.len()) as u64))?;
        self.file.read_exact(&mut opening)?;
        self.file.rewind()?;
        Ok(self.file.write_all(&[&self.tags.id3[..], &opening, &self.tags.blocks].concat())?)
    }
}

fn explain(error: flac_codec::Error) -> anyhow::Error {
    match error {
        flac_codec::Error::Io(error) => error.into(),
        _ => anyhow::anyhow!("FLAC cannot hold audio of this rate, depth or length"),
    }
}
