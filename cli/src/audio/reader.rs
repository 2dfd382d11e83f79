//! Opens any input by what it holds, whatever it is called.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use memchr::memmem;

use super::chunks::{Extent, FORM_HEADER_BYTES, Form};
use super::compressed::Compressed;
use super::compressed::mp4::Movie;
use super::envelope::Envelope;
use super::ffmpeg::{Decoded, NotInstalled, Purpose};
use super::kind::{self, Foreign};
use super::metadata::{self, Channel};
use super::source::Source;
use super::stack::Stack;
use super::uncompressed::Uncompressed;
use super::{Block, Spec, extension, flac, is_standard_stream};

/// The first pages of an Ogg file, which name all its streams, lie within this.
const OGG_OPENING_BYTES: u64 = 512;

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
    /// `-` is the standard input.
    pub fn open(path: &Path, purpose: Purpose) -> Result<Self> {
        let through_ffmpeg = || {
            let stack = Stack::new(Arc::new(Decoded::new(path, purpose)?))?;
            anyhow::Ok(Self::with(Decoder::Ffmpeg(stack, path.metadata()?.len()), Some(path)))
        };
        let description = match Self::open_ourselves(path) {
            // We can give a plain MP4's sound, but only ffmpeg follows every turn of its clock.
            Ok(reader) if reader.has_picture => match through_ffmpeg() {
                Err(error) if error.is::<NotInstalled>() && purpose.keeps_picture => None,
                Err(error) if error.is::<NotInstalled>() => return Ok(reader),
                opened => return opened,
            },
            Ok(reader) => return Ok(reader),
            Err(error) => error.downcast::<Foreign>()?.0,
        };
        if is_standard_stream(path) || !path.is_file() {
            bail!("{}; through a pipe only PCM WAV, AIFF, FLAC, MP3 and Ogg Vorbis can", Foreign(None));
        }
        let description = description.or_else(|| Some(format!("it is {}", kind::media_name(path)?)));
        through_ffmpeg().map_err(|error| match description {
            Some(description) if error.is::<NotInstalled>() => anyhow!("{description}; to read it, {error}"),
            None if error.is::<NotInstalled>() => anyhow!("{}; for rarer kinds, {error}", Foreign(None)),
            Some(description) if error.is::<Foreign>() => anyhow!("{description}, but is too damaged to be read"),
            _ => error,
        })
    }

    pub fn from_stream(stream: impl Read + Send + Sync + 'static) -> Result<Self> {
        Self::new(Source::pipe(stream), None)
    }

    /// The same audio from its start.
    pub fn reopen(&self) -> Result<Self> {
        let path = self.path().context("a pipe cannot be read twice")?;
        match &self.decoder {
            Decoder::Ffmpeg(stack, bytes) => {
                Ok(Self::with(Decoder::Ffmpeg(Stack::new(Arc::clone(&stack.decoded))?, *bytes), Some(path)))
            }
            _ => Self::open_ourselves(path),
        }
    }

    fn open_ourselves(path: &Path) -> Result<Self> {
        let source =
            if is_standard_stream(path) { Source::pipe(io::stdin()) } else { Source::file(File::open(path)?)? };
        let path = source.len().map(|_| path);
        Self::new(source, path)
    }

    fn new(mut source: Source, path: Option<&Path>) -> Result<Self> {
        let id3 = source.take_id3()?;
        let (magic, mut has_picture) = (source.peek(0, FORM_HEADER_BYTES)?, false);
        let is_named_mp3 = || path.is_some_and(|path| extension(path) == "mp3" && !kind::is_other_than_mp3(path));
        let decoder = match (Form::of(&magic), magic.as_slice()) {
            (Some(form), _) => Decoder::Uncompressed(Uncompressed::open(source, form)?),
            (_, []) => bail!("it is empty"),
            (_, magic) if magic.starts_with(flac::MARKER) => {
                let (tags, stream) = flac::Tags::split_off(source, id3.clone())?;
                let mut audio = Compressed::flac(stream)?;
                audio.spec.channel_mask = tags.channel_mask().unwrap_or(audio.spec.channel_mask);
                Decoder::Flac(audio, tags)
            }
            (_, [b'O', b'g', b'g', b'S', ..]) => {
                if memmem::find_iter(&source.peek(0, OGG_OPENING_BYTES)?, b"OggS\0\x02").count() > 1 {
                    bail!(Foreign(None));
                }
                Decoder::Lossy(Compressed::ogg(source.into_stream(0)?)?)
            }
            (_, [_, _, _, _, b'f', b't', b'y', b'p', ..]) => {
                let Source::File { mut file, .. } = source else {
                    bail!("M4A, MP4 and MOV cannot be read from a pipe")
                };
                let movie = Movie::read(&mut file)?.context("it has no index, as when a recording is cut short")?;
                has_picture = movie.has_picture;
                Decoder::Lossy(Compressed::m4a(&file, &movie)?)
            }
            (_, magic) if is_layer_3_frame(magic) || is_named_mp3() => {
                Decoder::Lossy(Compressed::mp3(source.into_stream(0)?, path)?)
            }
            _ => bail!(Foreign(None)),
        };
        Ok(Self { starts_with_id3: !id3.is_empty(), has_picture, ..Self::with(decoder, path) })
    }

    fn with(decoder: Decoder, path: Option<&Path>) -> Self {
        let (path, ahead, wide_words) = (path.map(Into::into), VecDeque::new(), Vec::new());
        Self { decoder, path, frames_read: 0, starts_with_id3: false, has_picture: false, ahead, wide_words }
    }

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

fn is_layer_3_frame(bytes: &[u8]) -> bool {
    matches!(bytes, [0xFF, second, ..] if second & 0xE6 == 0xE2)
}
