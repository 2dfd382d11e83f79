//! Finds the damage that ffmpeg's log does not tell of, or does not place.

use std::fs::File;
use std::path::Path;

use anyhow::Result;

use super::probe::{Probe, ask};
use crate::audio::chunks::{Extent, Form, Layout};
use crate::audio::pcm::Endian;
use crate::audio::source::Source;

/// A packet this much larger than nearly all the others has taken in damaged bytes.
const OUTSIZE_RATIO: f64 = 1.5;
/// ffmpeg's expressions cannot be much longer.
const MAX_HOLES: usize = 90;

/// Whether a WAV, AIFF, Wave64 or CAF file is shorter than its header says.
pub fn ends_before_header_says(path: &Path) -> Result<bool> {
    let mut source = Source::file(File::open(path)?)?;
    let (length, magic) = (source.len().unwrap_or(0), source.peek(0, 24)?);
    // A size that was not known when it was written has all its bits set.
    let is_beyond = |end: u64| end > length && end < i64::MAX as u64;
    if let Some(form) = Form::of(&magic) {
        return Ok(Layout::read(&mut source, form).is_ok_and(|layout| layout.extent == Extent::CutShort));
    }
    if magic.starts_with(b"riff") {
        return Ok(magic.get(16..24).is_some_and(|size| is_beyond(Endian::Little.read(size))));
    }
    let mut at = 8;
    while magic.starts_with(b"caff")
        && let Some([a, b, c, d, size @ ..]) = source.array::<12>(at)?
    {
        at = (at + 12).saturating_add(Endian::Big.read(&size));
        if &[a, b, c, d] == b"data" {
            return Ok(is_beyond(at));
        }
    }
    Ok(false)
}

/// A bare stream of packets, such as AC-3, has no timestamps. Only its bytes tell how much a hole held.
#[derive(Default)]
pub struct BareStream {
    /// When each hole comes on ffmpeg's clock, which skips it, and how long it is.
    pub holes_s: Vec<(f64, f64)>,
    /// The length of all packets and holes.
    pub length_s: f64,
}

impl BareStream {
    /// None for any other kind of file.
    pub fn of(path: &Path, probe: &Probe) -> Result<Option<Self>> {
        if !matches!(probe.format.format_name.as_str(), "aac" | "ac3" | "eac3" | "amr" | "dts" | "loas" | "mp3") {
            return Ok(None);
        }
        // The AAC demuxer skips damage itself, and its parser would then count positions as if it had not.
        let flags = if probe.format.format_name == "aac" { "+noparse" } else { "-noparse" };
        let entries = "packet=pts_time,duration_time,pos";
        let options = ["-fflags", flags, "-select_streams", "a:0", "-show_entries", entries, "-of", "csv=p=0"];
        let row = |line: &str| line.split(',').map_while(|it| it.parse().ok()).collect::<Vec<f64>>().try_into().ok();
        let packets: Vec<[f64; 3]> = ask(&options, path)?.unwrap_or_default().lines().filter_map(row).collect();
        let sizes = || packets.windows(2).map(|pair| pair[1][2] - pair[0][2]);
        let mut sorted: Vec<f64> = sizes().collect();
        sorted.sort_by(f64::total_cmp);
        let (Some(large), Some(median)) = (sorted.get(sorted.len() * 19 / 20), sorted.get(sorted.len() / 2)) else {
            return Ok(None);
        };
        let holes = sizes().zip(&packets[1..]).filter(|(size, _)| *size > OUTSIZE_RATIO * large).take(MAX_HOLES);
        let holes_s: Vec<_> = holes
            .map(|(size, [start_s, packet_s, _])| {
                (start_s - packet_s / 2.0, ((size / median).round() - 1.0) * packet_s)
            })
            .collect();
        let length_s = packets.iter().map(|packet| packet[1]).chain(holes_s.iter().map(|hole| hole.1)).sum();
        Ok(Some(Self { holes_s, length_s }))
    }

    /// Opens the holes in the timestamps.
    pub fn filter(&self) -> String {
        let shifts = self.holes_s.iter().map(|(at_s, length_s)| format!("+gt(T,{at_s})*round({length_s}/TB)"));
        format!("asetpts='PTS{}',", shifts.collect::<String>())
    }
}
