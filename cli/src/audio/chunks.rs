//! Finds the chunks of a WAV or AIFF file, and where its audio really ends.

use anyhow::{Context, Result, bail};

use super::pcm::Endian;
use super::source::Source;

pub const FORM_HEADER_BYTES: u64 = 12;
pub const CHUNK_HEADER_BYTES: u64 = 8;
/// What a 32-bit size holds when the real one is in `ds64`, or was not known when it was written.
pub const NO_SIZE: u64 = u32::MAX as u64;
/// Far more than any program writes; it keeps a walk through garbage short.
const MAX_CHUNKS: usize = 10_000;
/// One byte repeated up to this length after the audio fills a disk cluster; more is a recording of silence.
const MAX_FILLER_BYTES: u64 = 16 << 20;
/// Anything this short after the audio is some program's scrap. Recorders write far more between header updates.
const MAX_SCRAP_BYTES: u64 = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Riff,
    /// Big-endian WAV.
    Rifx,
    /// WAV with 64-bit sizes in a `ds64` chunk (EBU Tech 3306).
    Rf64,
    Aiff,
}

impl Form {
    pub fn of(header: &[u8]) -> Option<Self> {
        match (header.get(..4)?, header.get(8..12)?) {
            (b"RIFF", b"WAVE") => Some(Self::Riff),
            (b"RIFX", b"WAVE") => Some(Self::Rifx),
            (b"RF64" | b"BW64", b"WAVE") => Some(Self::Rf64),
            (b"FORM", b"AIFF" | b"AIFC") => Some(Self::Aiff),
            _ => None,
        }
    }

    pub fn endian(self) -> Endian {
        if matches!(self, Self::Riff | Self::Rf64) { Endian::Little } else { Endian::Big }
    }

    fn audio_id(self) -> [u8; 4] {
        if self == Self::Aiff { *b"SSND" } else { *b"data" }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Chunk {
    pub id: [u8; 4],
    /// The offset of its contents.
    pub start: u64,
    pub size: u64,
}

impl Chunk {
    pub fn end(self) -> u64 {
        self.start.saturating_add(self.size)
    }
}

/// How the audio chunk's size compares with the audio that is there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    AsStated,
    /// The writer could not go back to fill it in, as on a pipe.
    Unstated,
    /// The file ends sooner.
    CutShort,
    /// The recorder stopped before it updated the header.
    Understated,
}

pub struct Layout {
    pub form: Form,
    /// The other chunks: all of a file's, and those that a pipe gives before the audio.
    chunks: Vec<Chunk>,
    /// With its real size; that of an unsized pipe is `u64::MAX`.
    pub audio: Chunk,
    pub extent: Extent,
    /// Where whatever follows the audio begins.
    pub tail_start: u64,
    /// Where the form ends. Tags and filler may follow it.
    pub form_end: u64,
}

impl Layout {
    pub fn read(source: &mut Source, form: Form) -> Result<Self> {
        let mut walker = Walker { source, endian: form.endian() };
        let (mut chunks, mut at) = (Vec::new(), FORM_HEADER_BYTES);
        let audio = loop {
            match walker.chunk_at(at)? {
                Some(chunk) if chunk.id == form.audio_id() => break chunk,
                Some(chunk) if chunks.len() < MAX_CHUNKS => {
                    chunks.push(chunk);
                    at = walker.after(chunk)?;
                }
                _ => bail!("its header is damaged or cut short: there is no audio chunk"),
            }
        };
        let form_end = CHUNK_HEADER_BYTES + walker.number(4, 4)?;
        let mut layout = Self { form, chunks, audio, extent: Extent::AsStated, tail_start: 0, form_end };
        if form == Form::Rf64 {
            let ds64 = layout.chunks.first().filter(|chunk| &chunk.id == b"ds64" && chunk.size >= 24);
            let start = ds64.context("it is RF64, but has no ds64 chunk")?.start;
            layout.form_end = CHUNK_HEADER_BYTES.saturating_add(walker.number(start, 8)?);
            let size = walker.number(start + 8, 8)?;
            if audio.size == NO_SIZE || size > 0 {
                layout.audio.size = size;
            }
        }
        match walker.source.len() {
            Some(len) => layout.measure_file(&mut walker, len)?,
            None => layout.trust_pipe(),
        }
        Ok(layout)
    }

    pub fn find(&self, id: &[u8; 4]) -> Option<Chunk> {
        self.chunks.iter().copied().find(|chunk| &chunk.id == id)
    }

    pub fn has_metadata(&self) -> bool {
        let structure = [b"fmt ", b"fact", b"ds64", b"JUNK", b"FLLR", b"PEAK", b"COMM", b"FVER"];
        self.chunks.iter().any(|chunk| !structure.contains(&&chunk.id))
    }

    /// Whether the size is one that ffmpeg, SoX or arecord write in place of one that they do not know.
    fn is_placeholder(&self) -> bool {
        let size = self.audio.size;
        let narrow = matches!(size, 0x7F00_0000..=0x7F00_0008 | 0x7FFF_0000..=0x8000_0000 | 0xFFFF_0000..=NO_SIZE);
        if self.form == Form::Rf64 { size >= i64::MAX as u64 } else { narrow }
    }

    fn trust_pipe(&mut self) {
        if self.audio.size == 0 || self.is_placeholder() {
            (self.audio.size, self.extent) = (u64::MAX, Extent::Unstated);
        }
        self.tail_start = self.audio.end().saturating_add(self.audio.size % 2);
    }

    fn measure_file(&mut self, walker: &mut Walker, len: u64) -> Result<()> {
        // Some programs write plain WAV past 4 GB and let its size wrap around.
        let wraps = if self.form == Form::Rf64 { 0 } else { len.saturating_sub(self.audio.end()) >> 32 };
        let audio = Chunk { size: self.audio.size + (wraps << 32), ..self.audio };
        self.form_end += wraps << 32;
        if audio.end() <= len {
            let tail_start = walker.after(audio)?.min(len);
            if let Some(end) = self.walk_tail(walker, tail_start, len)? {
                let form_end = if (end..=len).contains(&self.form_end) { self.form_end } else { end };
                (self.audio, self.tail_start, self.form_end) = (audio, tail_start, form_end);
                return Ok(());
            }
        }
        self.extent = match self.is_placeholder() {
            true => Extent::Unstated,
            false if audio.end() > len => Extent::CutShort,
            false => Extent::Understated,
        };
        (self.audio.size, self.tail_start, self.form_end) = (len - audio.start, len, len);
        Ok(())
    }

    /// Notes the chunks from `start` on and gives their end; none if what stands there is more audio.
    fn walk_tail(&mut self, walker: &mut Walker, start: u64, len: u64) -> Result<Option<u64>> {
        let (mut tail, mut at) = (Vec::new(), start);
        // The file may be cut within a chunk that the form has room for.
        let limit = if self.form_end > start + CHUNK_HEADER_BYTES { self.form_end.max(len) } else { len };
        while tail.len() < MAX_CHUNKS
            && let Some(chunk) = walker.named_chunk_at(at, limit)?
        {
            tail.push(chunk);
            at = walker.after(chunk)?.min(len);
        }
        // Loud audio can spell one chunk by chance, but hardly one that ends where the form or the file does.
        let is_in_form = at > start && at <= self.form_end.saturating_add(1) && self.audio.size > 0;
        let is_metadata = is_in_form || at == len || (self.audio.size > 0 && walker.is_trailer(at, len)?);
        self.chunks.extend(tail.into_iter().filter(|_| is_metadata));
        Ok(is_metadata.then_some(at))
    }
}

struct Walker<'a> {
    source: &'a mut Source,
    endian: Endian,
}

impl Walker<'_> {
    fn number(&mut self, at: u64, bytes: u64) -> Result<u64> {
        Ok(self.endian.read(&self.source.peek(at, bytes)?))
    }

    fn chunk_at(&mut self, at: u64) -> Result<Option<Chunk>> {
        Ok(self.source.array::<8>(at)?.map(|[a, b, c, d, size @ ..]| Chunk {
            id: [a, b, c, d],
            start: at + CHUNK_HEADER_BYTES,
            size: self.endian.read(&size),
        }))
    }

    /// The chunk at `at`, if its name is text and it ends by `limit`.
    fn named_chunk_at(&mut self, at: u64, limit: u64) -> Result<Option<Chunk>> {
        Ok(self.chunk_at(at)?.filter(|chunk| is_name(&chunk.id) && chunk.end() <= limit.saturating_add(1)))
    }

    /// Where the next chunk starts. An odd chunk should be padded, but some writers leave the pad out.
    fn after(&mut self, chunk: Chunk) -> Result<u64> {
        let (end, limit) = (chunk.end(), self.source.len().unwrap_or(u64::MAX));
        if chunk.size.is_multiple_of(2) {
            return Ok(end);
        }
        let (unpadded, padded) = (self.chunk_at(end)?, self.named_chunk_at(end + 1, limit)?);
        let lacks_pad = unpadded.is_some_and(|next| is_name(&next.id) && (padded.is_none() || &next.id == b"data"));
        Ok(if lacks_pad { end } else { end + 1 })
    }

    /// Whether the rest of the file is a tag, filler or a scrap.
    fn is_trailer(&mut self, at: u64, len: u64) -> Result<bool> {
        let rest = self.source.peek(at, MAX_FILLER_BYTES)?;
        let is_tag = [&b"ID3"[..], b"TAG", b"APETAGEX"].iter().any(|tag| rest.starts_with(tag));
        let is_filler = len - at <= MAX_FILLER_BYTES && rest.iter().all(|&byte| byte == rest[0]);
        Ok(is_tag || is_filler || len - at <= MAX_SCRAP_BYTES)
    }
}

pub fn is_name(id: &[u8]) -> bool {
    id.iter().all(|byte| (b' '..=b'~').contains(byte))
}
