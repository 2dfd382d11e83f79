//! Checks the pages of an Ogg stream for those that are lost, and for its end (RFC 3533).

use std::collections::{HashMap, VecDeque};
use std::io::{self, Read};
use std::ops::Range;

use memchr::memmem;
use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

use crate::audio::pcm::Endian;

const MARKER: &[u8] = b"OggS";
const HEADER_BYTES: usize = 27;
const FIRST_PAGE: u8 = 2;
const LAST_PAGE: u8 = 4;
const CHECKSUM: Range<usize> = 22..26;

/// Lost pages, and the first page after them.
pub struct Gap {
    pub serial: u32,
    /// The frames that these held together.
    pub frames: Range<i64>,
}

#[derive(Default)]
pub struct Pages {
    pub gaps: VecDeque<Gap>,
    /// By serial number, the streams that have not ended.
    open: HashMap<u32, Position>,
    /// Whether bytes that are no page follow the last good one.
    has_remnant: bool,
}

#[derive(Clone, Copy)]
struct Position {
    next_page: u64,
    frame: i64,
    follows_loss: bool,
}

impl Pages {
    pub fn of(mut file: impl Read) -> io::Result<Self> {
        let (mut pages, mut bytes) = (Self::default(), Vec::new());
        while file.by_ref().take(1 << 16).read_to_end(&mut bytes)? > 0 {
            pages.take_from(&mut bytes);
        }
        Ok(pages)
    }

    pub fn lacks_last_page(&self) -> bool {
        !self.open.is_empty()
    }

    /// Messengers never mark the last page of their Opus, so there only half a page proves a cut.
    pub fn ends_within_page(&self) -> bool {
        self.lacks_last_page() && self.has_remnant
    }

    pub fn has_gaps(&self) -> bool {
        !self.gaps.is_empty()
    }

    /// Leaves in `bytes` what may be the start of a page.
    pub fn take_from(&mut self, bytes: &mut Vec<u8>) {
        let mut at = 0;
        while let Some(offset) = memmem::find(&bytes[at..], MARKER) {
            at += offset;
            let Some(page) = whole_page(&bytes[at..]) else { break };
            self.has_remnant = !is_intact(page);
            if self.has_remnant {
                at += MARKER.len();
            } else {
                self.note(page);
                at += page.len();
            }
        }
        bytes.drain(..at);
        self.has_remnant |= !bytes.is_empty();
    }

    fn note(&mut self, page: &[u8]) {
        let field = |at: Range<usize>| Endian::Little.read(&page[at]);
        let (flags, frame, serial, number) = (page[5], field(6..14) as i64, field(14..18) as u32, field(18..22));
        let known = self.open.remove(&serial).filter(|_| flags & FIRST_PAGE == 0);
        let mut position = known.unwrap_or(Position { next_page: number, frame: 0, follows_loss: false });
        position.follows_loss |= number > position.next_page;
        position.next_page = number + 1;
        // A page on which no packet ends has no time.
        if frame >= 0 {
            if std::mem::take(&mut position.follows_loss) {
                self.gaps.push_back(Gap { serial, frames: position.frame..frame });
            }
            position.frame = frame;
        }
        if flags & LAST_PAGE == 0 {
            self.open.insert(serial, position);
        }
    }
}

fn whole_page(bytes: &[u8]) -> Option<&[u8]> {
    let sizes = bytes.get(HEADER_BYTES..HEADER_BYTES + usize::from(*bytes.get(HEADER_BYTES - 1)?))?;
    bytes.get(..HEADER_BYTES + sizes.len() + sizes.iter().map(|&size| usize::from(size)).sum::<usize>())
}

fn is_intact(page: &[u8]) -> bool {
    let mut crc = Crc32::new(0);
    [&page[..CHECKSUM.start], &[0; 4], &page[CHECKSUM.end..]].iter().for_each(|part| crc.process_buf_bytes(part));
    crc.crc().to_le_bytes() == page[CHECKSUM]
}
