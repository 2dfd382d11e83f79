//! Finds the encoder's delay and the true length of an M4A file, which the demuxer leaves to its caller.

use std::ops::Range;

use anyhow::Result;
use symphonia::core::formats::FormatReader;

use super::pcm::Endian;
use super::source::Source;

/// Far more than any one box holds; it keeps a walk through garbage short.
const MAX_BOXES: usize = 10_000;
/// Enough of an edit list for an empty edit and the one that follows it.
const FIELD_BYTES: u64 = 48;

/// The stretch of the decoded audio that is meant to be heard.
#[derive(Clone, Copy, Debug)]
pub struct Edit {
    pub start_s: f64,
    pub length_s: f64,
}

/// From the first sound track's edit list (ISO/IEC 14496-12, 8.6.6).
pub fn read_edit(source: &mut Source) -> Result<Option<Edit>> {
    let Some(movie) = children(source, 0..source.len().unwrap_or(0), b"moov")?.pop() else { return Ok(None) };
    for track in children(source, movie.clone(), b"trak")? {
        if fields(source, track.clone(), &[b"mdia", b"hdlr"])?.get(8..12) == Some(b"soun") {
            let movie_header = fields(source, movie, &[b"mvhd"])?;
            let media_header = fields(source, track.clone(), &[b"mdia", b"mdhd"])?;
            return Ok(first_edit(&movie_header, &media_header, &fields(source, track, &[b"edts", b"elst"])?));
        }
    }
    Ok(None)
}

/// From the tag that Apple's encoders write instead: hexadecimal numbers of samples.
pub fn read_itunes_edit(demuxer: &mut dyn FormatReader, rate_hz: u32) -> Option<Edit> {
    let mut metadata = demuxer.metadata();
    let tag = metadata.skip_to_latest()?.media.tags.iter().find(|tag| tag.raw.key.ends_with("iTunSMPB"))?;
    let text = tag.raw.value.to_string();
    let seconds = |index| {
        let samples = u64::from_str_radix(text.split_whitespace().nth(index)?, 16).ok()?;
        Some(samples as f64 / f64::from(rate_hz))
    };
    Some(Edit { start_s: seconds(1)?, length_s: seconds(3).filter(|&length_s| length_s > 0.0)? })
}

fn first_edit(movie_header: &[u8], media_header: &[u8], edits: &[u8]) -> Option<Edit> {
    let (movie_tick_s, _) = clock(movie_header)?;
    let (media_tick_s, media_s) = clock(media_header)?;
    let width = time_bytes(edits)?;
    let entries = edits.get(8..)?.chunks_exact(2 * width + 4);
    // An edit that starts at -1 is a gap before the sound.
    let entry = entries.into_iter().find(|entry| entry[width] != u8::MAX)?;
    let edit_s = Endian::Big.read(&entry[..width]) as f64 * movie_tick_s;
    let start_s = Endian::Big.read(&entry[width..2 * width]) as f64 * media_tick_s;
    // The movie's clock is often in milliseconds, so where the two lengths agree the media's is the exact one.
    let length_s = match media_s - start_s {
        rest_s if (rest_s - edit_s).abs() < movie_tick_s => rest_s,
        _ if edit_s == 0.0 => f64::INFINITY,
        _ => edit_s,
    };
    Some(Edit { start_s, length_s })
}

/// The tick and the duration in a movie or media header, in seconds.
fn clock(header: &[u8]) -> Option<(f64, f64)> {
    let width = time_bytes(header)?;
    let (ticks_per_s, duration) = header.get(4 + 2 * width..8 + 3 * width)?.split_at(4);
    let tick_s = 1.0 / Endian::Big.read(ticks_per_s) as f64;
    Some((tick_s, Endian::Big.read(duration) as f64 * tick_s))
}

fn time_bytes(versioned_box: &[u8]) -> Option<usize> {
    Some(if *versioned_box.first()? == 0 { 4 } else { 8 })
}

/// The opening bytes of the box at the end of `path`; empty if there is none.
fn fields(source: &mut Source, mut within: Range<u64>, path: &[&[u8; 4]]) -> Result<Vec<u8>> {
    for name in path {
        within = children(source, within, name)?.pop().unwrap_or_default();
    }
    source.peek(within.start, FIELD_BYTES.min(within.end.saturating_sub(within.start)))
}

/// The contents of the boxes called `name` directly inside `parent`.
fn children(source: &mut Source, parent: Range<u64>, name: &[u8; 4]) -> Result<Vec<Range<u64>>> {
    let (mut found, mut at) = (Vec::new(), parent.start);
    for _ in 0..MAX_BOXES {
        let Some(header) = source.array::<16>(at)?.filter(|_| at < parent.end) else { break };
        let (header_bytes, size) = match Endian::Big.read(&header[..4]) {
            0 => (8, parent.end - at),
            1 => (16, Endian::Big.read(&header[8..])),
            size => (8, size),
        };
        let end = at.saturating_add(size.max(header_bytes)).min(parent.end);
        if &header[4..8] == name {
            found.push(at + header_bytes..end);
        }
        at = end;
    }
    Ok(found)
}
