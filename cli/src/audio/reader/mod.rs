//! Reads blocks from any input, and tells what was wrong with it.

mod open;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::chunks::Extent;
use super::compressed::Compressed;
use super::envelope::Envelope;
use super::ffmpeg::Decoded;
use super::metadata::{self, Channel};
use super::stack::Stack;
use super::uncompressed::Uncompressed;
use super::{Block, Spec, flac};

pub struct Reader {
    decoder: Decoder,
    /// None for a pipe.
    path: Option<PathBuf>,
    frames_read: u64,
    starts_with_id3: bool,
    has_picture: bool,
    /// Blocks that have been looked at and not yet read, each with its `wide_words`.
    ahead: VecDeque<(Block, Vec<u8>)>,
    wide_words: Vec<u8>,
}

enum Decoder {
    Uncompressed(Uncompressed),
    Flac(Compressed, flac::Tags),
    Lossy(Compressed),
    /// With the size of the original file.
    Ffmpeg(Stack, u64),
}

impl Reader {
    pub fn spec(&self) -> Spec {
        match &self.decoder {
            Decoder::Uncompressed(audio) => audio.spec,
            Decoder::Flac(audio, _) | Decoder::Lossy(audio) => audio.spec,
            Decoder::Ffmpeg(stack, _) => stack.decoded.spec,
        }
    }

    pub fn channels(&self) -> Vec<Channel> {
        self.decoded().map_or_else(|| metadata::in_file(self.spec(), self.envelope()), metadata::in_decoded)
    }

    /// The next block; none at the end.
    pub fn read(&mut self) -> Result<Option<Block>> {
        let block;
        (block, self.wide_words) = self.ahead.pop_front().map_or_else(|| self.decode(), Ok)?;
        self.frames_read += block[0].len() as u64;
        Ok(Some(block).filter(|block| !block[0].is_empty()))
    }

    /// The next blocks, for about that long. They are still to be read.
    pub fn look_ahead(&mut self, length_s: f64) -> Result<impl Iterator<Item = &Block>> {
        let mut frames = 0;
        while (frames as f64) < length_s * f64::from(self.spec().rate_hz) {
            let (block, words) = self.decode()?;
            if block[0].is_empty() {
                break;
            }
            frames += block[0].len();
            self.ahead.push_back((block, words));
        }
        Ok(self.ahead.iter().map(|(block, _)| block))
    }

    fn decode(&mut self) -> Result<(Block, Vec<u8>)> {
        let mut block = vec![Vec::new(); self.spec().channels];
        match &mut self.decoder {
            Decoder::Uncompressed(audio) => audio.read(&mut block)?,
            Decoder::Flac(audio, _) | Decoder::Lossy(audio) => audio.read(&mut block)?,
            Decoder::Ffmpeg(stack, _) => stack.read(&mut block)?,
        }
        Ok((block, self.wide_audio().map(|audio| audio.bytes.clone()).unwrap_or_default()))
    }

    pub fn seconds_read(&self) -> f64 {
        self.frames_read as f64 / f64::from(self.spec().rate_hz)
    }

    /// How much of the file has been decoded: a measure of progress that needs no length.
    pub fn bytes_read(&self) -> u64 {
        match &self.decoder {
            Decoder::Uncompressed(audio) => audio.bytes_read,
            Decoder::Flac(audio, _) | Decoder::Lossy(audio) => audio.bytes_read,
            Decoder::Ffmpeg(stack, bytes) => {
                (*bytes as f64 * self.frames_read as f64 / stack.decoded.frames() as f64) as u64
            }
        }
    }

    /// What was wrong with the file, once it has been read to the end.
    pub fn warnings(&self) -> Vec<String> {
        let cut = |is_cut_short| if is_cut_short { Extent::CutShort } else { Extent::AsStated };
        let (extent, damage) = match &self.decoder {
            Decoder::Uncompressed(audio) => (audio.extent, None),
            Decoder::Flac(audio, _) | Decoder::Lossy(audio) => {
                let lost_s = audio.lost_frames as f64 / f64::from(audio.spec.rate_hz);
                (cut(audio.is_cut_short), (audio.lost_frames > 0).then(|| format!("{lost_s:.2} s")))
            }
            Decoder::Ffmpeg(stack, _) => {
                (cut(stack.decoded.is_cut_short), stack.decoded.is_damaged.then(|| "parts".into()))
            }
        };
        let length_s = self.seconds_read();
        let length = match extent {
            Extent::AsStated | Extent::Unstated => None,
            Extent::CutShort => Some(format!("it is cut short, and was read as far as it goes ({length_s:.2} s)")),
            Extent::Understated => Some(format!(
                "its header was never finished, as when a recording is cut short; all {length_s:.2} s were read"
            )),
        };
        let damage = damage.map(|amount| format!("{amount} of it are damaged, and were replaced by silence"));
        let id3 = (self.starts_with_id3 && self.envelope().is_some())
            .then(|| "the ID3 tag before its header, where editors accept none, is left out".into());
        let streams = self.decoded().into_iter().flat_map(|decoded| &decoded.probe.streams);
        let unread = streams.filter(|stream| stream.codec_type == "audio" && !stream.is_sound());
        let unread =
            unread.map(|it| format!("stream {} is sound that ffmpeg cannot decode, and is left out", it.index + 1));
        length.into_iter().chain(damage).chain(id3).chain(unread).collect()
    }

    /// The length, where it is sure before the audio has been read.
    pub fn stated_frames(&self) -> Option<u64> {
        match &self.decoder {
            Decoder::Uncompressed(audio) => audio.frames,
            _ => self.decoded().map(Decoded::frames),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub(super) fn envelope(&self) -> Option<&Envelope> {
        if let Decoder::Uncompressed(audio) = &self.decoder { Some(&audio.envelope) } else { None }
    }

    pub(super) fn flac_tags(&self) -> Option<&flac::Tags> {
        if let Decoder::Flac(_, tags) = &self.decoder { Some(tags) } else { None }
    }

    pub(super) fn decoded(&self) -> Option<&Decoded> {
        if let Decoder::Ffmpeg(stack, _) = &self.decoder { Some(&stack.decoded) } else { None }
    }

    /// The audio, if its samples have more bits than a block's.
    pub(super) fn wide_audio(&self) -> Option<&Uncompressed> {
        match &self.decoder {
            Decoder::Uncompressed(audio) => Some(audio),
            Decoder::Ffmpeg(stack, _) if stack.tracks.len() == 1 => stack.tracks.first(),
            _ => None,
        }
        .filter(|audio| audio.spec.depth.is_wider_than_block())
    }

    /// The last block as it stands in `wide_audio`.
    pub(super) fn wide_words(&self) -> &[u8] {
        &self.wide_words
    }
}
