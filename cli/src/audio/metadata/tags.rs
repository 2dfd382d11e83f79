//! Drops the tags that are true only of the original.

use std::io::Cursor;

use id3::{Content, Frame, Tag, TagLike};

use crate::audio::pcm::Endian;

/// Parts of the names, in capitals, of loudness figures, checksums, one encoding's statistics and unique IDs.
const STALE_PARTS: [&str; 12] = [
    "REPLAYGAIN",
    "R128_",
    "MP3GAIN",
    "LOUDNESS",
    "ITUNNORM",
    "ITUNSMPB",
    "MD5",
    "CHECKSUM",
    "_STATISTICS_",
    "NUMBER_OF_",
    "UMID",
    "ORIGINATOR_REFERENCE",
];

pub fn is_stale_tag(key: &str) -> bool {
    let key = key.to_uppercase();
    // Matroska adds a language after a hyphen.
    let is_named = matches!(key.split('-').next(), Some("BPS" | "UID" | "GENERATION_UID"));
    is_named || STALE_PARTS.iter().any(|part| key.contains(part) && !key.contains("HUMID"))
}

/// The contents of a Vorbis comment block; none if they are malformed.
pub fn without_stale_comments(block: &[u8]) -> Option<Vec<u8>> {
    let sized = |at: usize| block.get(at..(at + 4).checked_add(Endian::Little.read(block.get(at..at + 4)?) as usize)?);
    let vendor = sized(0)?;
    let (mut kept, mut at) = (Vec::new(), vendor.len() + 4);
    for _ in 0..Endian::Little.read(block.get(vendor.len()..at)?) {
        let comment = sized(at)?;
        at += comment.len();
        if !is_stale_tag(&String::from_utf8_lossy(comment[4..].split(|&byte| byte == b'=').next()?)) {
            kept.push(comment);
        }
    }
    Some([vendor, &(kept.len() as u32).to_le_bytes(), &kept.concat()].concat())
}

/// An ID3 tag; none if it needs no change, or cannot be parsed.
pub fn without_stale_frames(id3: &[u8]) -> Option<Vec<u8>> {
    let is_stale = |frame: &Frame| match frame.content() {
        Content::ExtendedText(text) => is_stale_tag(&text.description),
        Content::Comment(comment) => is_stale_tag(&comment.description),
        _ => matches!(frame.id(), "RVA2" | "RVAD" | "RGAD"),
    };
    let tag = Tag::read_from2(Cursor::new(id3)).ok().filter(|tag| tag.frames().any(is_stale))?;
    let (mut kept, mut bytes) = (Tag::new(), Vec::new());
    tag.frames().filter(|frame| !is_stale(frame)).for_each(|frame| drop(kept.add_frame(frame.clone())));
    kept.write_to(&mut bytes, tag.version()).ok()?;
    Some(bytes)
}
