//! Lets a header be parsed in the same way from a file and from a pipe.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};

use anyhow::{Result, ensure};

use super::MAX_METADATA_BYTES;
use super::pcm::Endian;

const ID3_HEADER_BYTES: u64 = 10;
const ID3_HAS_FOOTER: u8 = 0x10;
const ID3V1_BYTES: u64 = 128;
const ID3V1_EXTENSION_BYTES: u64 = 227;
const APE_FOOTER_BYTES: u64 = 32;
const APE_HAS_HEADER: u8 = 0x80;

pub type Stream = Box<dyn Read + Send + Sync>;

pub enum Source {
    File {
        file: File,
        /// Where offset 0 lies in the file.
        origin: u64,
        len: u64,
    },
    /// Remembers what was looked at, so that it can be read again.
    Pipe { seen: Vec<u8>, rest: Stream },
}

impl Source {
    pub fn pipe(stream: impl Read + Send + Sync + 'static) -> Self {
        Self::Pipe { seen: Vec::new(), rest: Box::new(stream) }
    }

    pub fn file(file: File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        Ok(if metadata.is_file() { Self::File { file, origin: 0, len: metadata.len() } } else { Self::pipe(file) })
    }

    /// A pipe has none.
    pub fn len(&self) -> Option<u64> {
        match self {
            Self::File { len, .. } => Some(*len),
            Self::Pipe { .. } => None,
        }
    }

    /// Up to `count` bytes from offset `at`. Memory follows the bytes that exist, never `count`.
    pub fn peek(&mut self, at: u64, count: u64) -> Result<Vec<u8>> {
        match self {
            Self::File { len, .. } if at >= *len => Ok(Vec::new()),
            Self::File { file, origin, len } => {
                let count = count.min(*len - at);
                check_metadata_size(count)?;
                let mut bytes = vec![0; count as usize];
                file.seek(SeekFrom::Start(*origin + at))?;
                file.read_exact(&mut bytes)?;
                Ok(bytes)
            }
            Self::Pipe { seen, rest } => {
                let end = at.saturating_add(count);
                check_metadata_size(end)?;
                rest.take(end.saturating_sub(seen.len() as u64)).read_to_end(seen)?;
                Ok(seen.get(at as usize..seen.len().min(end as usize)).unwrap_or_default().to_vec())
            }
        }
    }

    /// Exactly `N` bytes from offset `at`, or none if the source ends sooner.
    pub fn array<const N: usize>(&mut self, at: u64) -> Result<Option<[u8; N]>> {
        Ok(self.peek(at, N as u64)?.try_into().ok())
    }

    /// Takes off the ID3v2 tags that some programs put before any kind of file. Offsets then count from after them.
    pub fn take_id3(&mut self) -> Result<Vec<u8>> {
        let mut end = 0;
        while let Some([b'I', b'D', b'3', _, _, flags, size @ ..]) = self.array::<10>(end)? {
            end += seven_bit_size(&size) + ID3_HEADER_BYTES * if flags & ID3_HAS_FOOTER == 0 { 1 } else { 2 };
        }
        let prefix = self.peek(0, end)?;
        match self {
            Self::File { origin, len, .. } => {
                (*origin, *len) = (*origin + prefix.len() as u64, *len - prefix.len() as u64)
            }
            Self::Pipe { seen, .. } => drop(seen.drain(..prefix.len())),
        }
        Ok(prefix)
    }

    /// Where a file ends without the ID3 and APE tags that some programs put after any kind of file.
    fn end_before_tags(&mut self) -> Result<Option<u64>> {
        let Some(mut end) = self.len() else { return Ok(None) };
        loop {
            let tail = self.peek(end.saturating_sub(ID3V1_EXTENSION_BYTES), ID3V1_EXTENSION_BYTES.min(end))?;
            let marked = |bytes: u64, mark: &[u8]| {
                Some(&tail[tail.len().checked_sub(bytes as usize)?..]).filter(|last| last.starts_with(mark))
            };
            let tag_bytes = if let Some(footer) = marked(APE_FOOTER_BYTES, b"APETAGEX") {
                Endian::Little.read(&footer[12..16]) + APE_FOOTER_BYTES * u64::from(footer[23] & APE_HAS_HEADER != 0)
            } else if let Some(footer) = marked(ID3_HEADER_BYTES, b"3DI\x04") {
                seven_bit_size(&footer[6..]) + 2 * ID3_HEADER_BYTES
            } else {
                let tag = marked(ID3V1_BYTES, b"TAG").or(marked(ID3V1_EXTENSION_BYTES, b"TAG+"));
                tag.map_or(0, |tag| tag.len() as u64)
            };
            if !(1..end).contains(&tag_bytes) {
                return Ok(Some(end));
            }
            end -= tag_bytes;
        }
    }

    /// Like `into_stream`, up to any tags that end a file.
    pub fn into_untagged_stream(mut self, at: u64) -> Result<Stream> {
        let bytes = self.end_before_tags()?.map_or(u64::MAX, |end| end.saturating_sub(at));
        Ok(Box::new(self.into_stream(at)?.take(bytes)))
    }

    /// Everything from offset `at`, which a pipe must have been peeked up to.
    pub fn into_stream(self, at: u64) -> io::Result<Stream> {
        match self {
            Self::File { mut file, origin, .. } => {
                file.seek(SeekFrom::Start(origin + at))?;
                Ok(Box::new(file))
            }
            Self::Pipe { seen, rest } => {
                let mut seen = Cursor::new(seen);
                seen.set_position(at);
                Ok(Box::new(seen.chain(rest)))
            }
        }
    }
}

fn seven_bit_size(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |size, &seven_bits| size << 7 | u64::from(seven_bits))
}

pub fn check_metadata_size(bytes: u64) -> Result<()> {
    ensure!(bytes <= MAX_METADATA_BYTES, "it claims more than {} MB of metadata", MAX_METADATA_BYTES >> 20);
    Ok(())
}
