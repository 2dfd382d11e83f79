//! Opens any input by what it holds, whatever it is called.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use memchr::memmem;

use super::{Decoder, Reader};
use crate::audio::chunks::{FORM_HEADER_BYTES, Form};
use crate::audio::compressed::Compressed;
use crate::audio::compressed::mp4::Movie;
use crate::audio::ffmpeg::{Decoded, NotInstalled, Purpose};
use crate::audio::kind::{self, Foreign};
use crate::audio::source::Source;
use crate::audio::stack::Stack;
use crate::audio::uncompressed::Uncompressed;
use crate::audio::{extension, flac, is_standard_stream};

/// The first pages of an Ogg file, which name all its streams, lie within this.
const OGG_OPENING_BYTES: u64 = 512;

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
            bail!("it is not a WAV (PCM), AIFF, FLAC, MP3 or Ogg Vorbis stream; give any other kind as a file");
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
                Decoder::Lossy(Compressed::mp3(source.into_untagged_stream(0)?, path)?)
            }
            _ => bail!(Foreign(None)),
        };
        Ok(Self { starts_with_id3: !id3.is_empty(), has_picture, ..Self::with(decoder, path) })
    }

    fn with(decoder: Decoder, path: Option<&Path>) -> Self {
        let (path, ahead, wide_words) = (path.map(Into::into), VecDeque::new(), Vec::new());
        Self { decoder, path, frames_read: 0, starts_with_id3: false, has_picture: false, ahead, wide_words }
    }
}

fn is_layer_3_frame(bytes: &[u8]) -> bool {
    matches!(bytes, [0xFF, second, ..] if second & 0xE6 == 0xE2)
}
