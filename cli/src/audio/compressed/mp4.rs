//! Finds an MP4 file's tracks, and the encoder's delay and the true length, which the demuxer leaves to its caller.

use std::fs::File;
use std::io::{Seek, SeekFrom};

use anyhow::Result;
use mp4_atom::{Atom, Elst, Hdlr, Header, Mdhd, Mvhd, ReadAtom, ReadFrom};
use symphonia::core::formats::FormatReader;

/// Far more than the boxes up to the end of the index; it keeps a walk through garbage short.
const MAX_BOXES: usize = 10_000;

/// The stretch of the decoded audio that is meant to be heard.
#[derive(Clone, Copy, Debug)]
pub struct Edit {
    pub start_s: f64,
    pub length_s: f64,
}

pub struct Movie {
    pub has_picture: bool,
    pub sound_tracks: usize,
    /// From the first sound track's edit list (ISO/IEC 14496-12, 8.6.6).
    pub edit: Option<Edit>,
    /// How long after the picture the sound starts.
    pub sound_delay_s: f64,
}

#[derive(Default)]
struct Track {
    handler: Option<Hdlr>,
    media: Option<Mdhd>,
    edits: Elst,
}

impl Movie {
    /// None if the file has no index. Only the boxes that are needed are parsed, so no odd tag can stand in the way.
    pub fn read(file: &mut File) -> Result<Option<Self>> {
        let (mut tracks, mut tick_s, mut index_end, mut at) = (Vec::<Track>::new(), 0.0, None, 0u64);
        let length = file.metadata()?.len();
        for _ in 0..MAX_BOXES {
            if at >= index_end.unwrap_or(length).min(length) {
                break;
            }
            file.seek(SeekFrom::Start(at))?;
            let Ok(header) = Header::read_from(file) else { break };
            let start = file.stream_position()?;
            at = header.size.map_or(length, |size| start.saturating_add(size as u64));
            match (&<[u8; 4]>::from(header.kind), tracks.last_mut()) {
                (b"moov", _) => (index_end, at) = (Some(at), start),
                (b"trak", _) => {
                    tracks.push(Track::default());
                    at = start;
                }
                (b"mdia" | b"edts", _) => at = start,
                (b"mvhd", _) => tick_s = parse::<Mvhd>(&header, file).map_or(0.0, |it| 1.0 / f64::from(it.timescale)),
                (b"hdlr", Some(track)) => track.handler = parse(&header, file),
                (b"mdhd", Some(track)) => track.media = parse(&header, file),
                (b"elst", Some(track)) => track.edits = parse(&header, file).unwrap_or_default(),
                _ => {}
            }
        }
        let all = |kind: &'static [u8; 4]| {
            tracks.iter().filter(move |track| track.handler.as_ref().is_some_and(|it| it.handler == kind.into()))
        };
        let (sound, picture) = (all(b"soun").next(), all(b"vide").next());
        let delay_s = |(sound, picture): (&Track, &Track)| (sound.empty_ticks() - picture.empty_ticks()) * tick_s;
        Ok(index_end.map(|_| Self {
            has_picture: picture.is_some(),
            sound_tracks: all(b"soun").count(),
            edit: sound.and_then(|sound| sound.first_edit(tick_s)),
            sound_delay_s: sound.zip(picture).map_or(0.0, delay_s),
        }))
    }
}

fn parse<T: Atom>(header: &Header, file: &mut File) -> Option<T> {
    T::read_atom(header, file).ok()
}

impl Track {
    /// An edit with no time in the media is a gap.
    fn empty_ticks(&self) -> f64 {
        self.edits.entries.iter().take_while(|it| it.media_time.is_none()).map(|it| it.segment_duration as f64).sum()
    }

    fn first_edit(&self, movie_tick_s: f64) -> Option<Edit> {
        let media = self.media.as_ref()?;
        let media_tick_s = 1.0 / f64::from(media.timescale);
        let (start, ticks) = self.edits.entries.iter().find_map(|it| Some((it.media_time?, it.segment_duration)))?;
        let (start_s, edit_s) = (start as f64 * media_tick_s, ticks as f64 * movie_tick_s);
        // The movie's clock is often in milliseconds, so where the two lengths agree the media's is the exact one.
        let length_s = match media.duration as f64 * media_tick_s - start_s {
            rest_s if (rest_s - edit_s).abs() < movie_tick_s => rest_s,
            _ if edit_s == 0.0 => f64::INFINITY,
            _ => edit_s,
        };
        Some(Edit { start_s, length_s })
    }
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
