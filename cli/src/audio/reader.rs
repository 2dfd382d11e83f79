//! Opens any input by what it holds, whatever it is called.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Result, bail};

use super::chunks::{Extent, FORM_HEADER_BYTES, Form};
use super::compressed::Compressed;
use super::envelope::Envelope;
use super::source::Source;
use super::uncompressed::Uncompressed;
use super::{Block, Spec, extension, flac, is_standard_stream};

const ID3_HEADER_BYTES: u64 = 10;
const ID3_HAS_FOOTER: u8 = 0x10;

pub struct Reader {
    decoder: Decoder,
    frames_read: u64,
    starts_with_id3: bool,
}

enum Decoder {
    Uncompressed(Uncompressed),
    Flac(Compressed, flac::Tags),
    Lossy(Compressed),
}

impl Reader {
    /// `-` is the standard input.
    pub fn open(path: &Path) -> Result<Self> {
        let source =
            if is_standard_stream(path) { Source::pipe(io::stdin()) } else { Source::file(File::open(path)?)? };
        Self::new(source, &extension(path))
    }

    pub fn from_stream(stream: impl Read + Send + Sync + 'static) -> Result<Self> {
        Self::new(Source::pipe(stream), "")
    }

    fn new(mut source: Source, extension: &str) -> Result<Self> {
        let id3 = take_id3(&mut source)?;
        let magic = source.peek(0, FORM_HEADER_BYTES)?;
        let decoder = match (Form::of(&magic), magic.as_slice()) {
            (Some(form), _) => Decoder::Uncompressed(Uncompressed::open(source, form)?),
            (_, []) => bail!("it is empty"),
            (_, magic) if magic.starts_with(flac::MARKER) => {
                let (tags, stream) = flac::Tags::split_off(source, id3.clone())?;
                let mut audio = Compressed::flac(stream)?;
                audio.spec.channel_mask = tags.channel_mask().unwrap_or(audio.spec.channel_mask);
                Decoder::Flac(audio, tags)
            }
            (_, [b'O', b'g', b'g', b'S', ..]) => Decoder::Lossy(Compressed::ogg(source.into_stream(0)?)?),
            (_, [_, _, _, _, b'f', b't', b'y', b'p', ..]) => Decoder::Lossy(Compressed::m4a(source)?),
            (_, magic) if extension == "mp3" || is_layer_3_frame(magic) => {
                Decoder::Lossy(Compressed::mp3(source.into_stream(0)?)?)
            }
            _ => bail!("it is not a WAV, AIFF, FLAC, MP3, Ogg Vorbis or M4A file"),
        };
        Ok(Self { decoder, frames_read: 0, starts_with_id3: !id3.is_empty() })
    }

    pub fn spec(&self) -> Spec {
        match &self.decoder {
            Decoder::Uncompressed(audio) => audio.spec,
            Decoder::Flac(audio, _) | Decoder::Lossy(audio) => audio.spec,
        }
    }

    /// The next block; none at the end.
    pub fn read(&mut self) -> Result<Option<Block>> {
        let mut block = vec![Vec::new(); self.spec().channels];
        match &mut self.decoder {
            Decoder::Uncompressed(audio) => audio.read(&mut block)?,
            Decoder::Flac(audio, _) | Decoder::Lossy(audio) => audio.read(&mut block)?,
        }
        self.frames_read += block[0].len() as u64;
        Ok(Some(block).filter(|block| !block[0].is_empty()))
    }

    pub fn seconds_read(&self) -> f64 {
        self.frames_read as f64 / f64::from(self.spec().rate_hz)
    }

    /// How much of the file has been decoded: a measure of progress that needs no length.
    pub fn bytes_read(&self) -> u64 {
        match &self.decoder {
            Decoder::Uncompressed(audio) => audio.bytes_read,
            Decoder::Flac(audio, _) | Decoder::Lossy(audio) => audio.bytes_read,
        }
    }

    /// What was wrong with the file, once it has been read to the end.
    pub fn warnings(&self) -> Vec<String> {
        let (extent, lost_frames) = match &self.decoder {
            Decoder::Uncompressed(audio) => (audio.extent, 0),
            Decoder::Flac(audio, _) | Decoder::Lossy(audio) => {
                (if audio.is_cut_short { Extent::CutShort } else { Extent::AsStated }, audio.lost_frames)
            }
        };
        let (length_s, lost_s) = (self.seconds_read(), lost_frames as f64 / f64::from(self.spec().rate_hz));
        let length = match extent {
            Extent::AsStated | Extent::Unstated => None,
            Extent::CutShort => Some(format!("it is cut short, and was read as far as it goes ({length_s:.2} s)")),
            Extent::Understated => Some(format!(
                "its header was never finished, as when a recording is cut short; all {length_s:.2} s were read"
            )),
        };
        let damage =
            (lost_frames > 0).then(|| format!("{lost_s:.2} s of it are damaged, and were replaced by silence"));
        let id3 = (self.starts_with_id3 && self.envelope().is_some())
            .then(|| "the ID3 tag before its header, where editors accept none, is left out".into());
        length.into_iter().chain(damage).chain(id3).collect()
    }

    pub(super) fn stated_frames(&self) -> Option<u64> {
        if let Decoder::Uncompressed(audio) = &self.decoder { audio.frames } else { None }
    }

    pub(super) fn envelope(&self) -> Option<&Envelope> {
        if let Decoder::Uncompressed(audio) = &self.decoder { Some(&audio.envelope) } else { None }
    }

    pub(super) fn flac_tags(&self) -> Option<&flac::Tags> {
        if let Decoder::Flac(_, tags) = &self.decoder { Some(tags) } else { None }
    }
}

/// Takes off the ID3v2 tags that some programs put before any kind of file.
fn take_id3(source: &mut Source) -> Result<Vec<u8>> {
    let mut at = 0;
    while let Some([b'I', b'D', b'3', _, _, flags, size @ ..]) = source.array::<10>(at)? {
        let size = size.iter().fold(0, |size, &seven_bits| size << 7 | u64::from(seven_bits));
        at += size + ID3_HEADER_BYTES * if flags & ID3_HAS_FOOTER == 0 { 1 } else { 2 };
    }
    source.take_prefix(at)
}

fn is_layer_3_frame(bytes: &[u8]) -> bool {
    matches!(bytes, [0xFF, second, ..] if second & 0xE6 == 0xE2)
}
