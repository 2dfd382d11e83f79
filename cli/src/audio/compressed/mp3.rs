//! Finds the frames that an MP3 file has lost. It has no timestamps, so they are counted from the bytes between frames.

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use memchr::memmem;
use symphonia::core::formats::{FormatOptions, FormatReader};
use symphonia::default::formats::MpaReader;

use super::tap::Tap;
use crate::audio::source::Source;

/// A run of this many frames of another format is no chance pattern in damaged bytes.
const MAX_STRAYS: usize = 8;
/// Where files were joined, these mark what stands between their frames.
const JOINT_MARKS: [&[u8]; 6] = [b"ID3", b"TAG", b"APETAGEX", b"Xing", b"Info", b"VBRI"];
/// A stated length is trusted to explain the damage up to this many times what the mean bit rate suggests.
const MAX_RATE_RATIO: f64 = 10.0;

#[derive(Default)]
pub struct Frames {
    tap: Tap,
    /// Where the whole file can be counted.
    path: Option<PathBuf>,
    format: Option<[u8; 3]>,
    count: u64,
    bytes: u64,
    strays: usize,
    /// Since the last good frame, and before it.
    skipped_bytes: u64,
    lost_bytes: u64,
    lost_count: u64,
    lost_per_byte: Option<f64>,
}

impl Frames {
    pub fn new(tap: Tap, path: Option<PathBuf>) -> Self {
        Self { tap, path, ..Self::default() }
    }

    /// How many frames are missing before this one; none if it is no frame of this file.
    pub fn lost_before(&mut self, frame: &[u8]) -> Result<Option<u64>> {
        let skipped = self.tap.skipped_before(frame);
        // Version and layer, sample rate, and whether it is mono.
        let format = [frame[1] & 0x1E, frame[2] & 0x0C, u8::from(frame[3] >> 6 == 3)];
        if self.format.is_some() && !is_joint(&skipped) {
            self.skipped_bytes += skipped.len() as u64;
        }
        if *self.format.get_or_insert(format) != format {
            self.strays = if skipped.is_empty() { self.strays + 1 } else { 1 };
            ensure!(self.strays < MAX_STRAYS, "its sample rate or its channels change part of the way through");
            self.skipped_bytes += frame.len() as u64;
            return Ok(None);
        }
        (self.count, self.bytes, self.strays) = (self.count + 1, self.bytes + frame.len() as u64, 0);
        if self.skipped_bytes == 0 {
            return Ok(Some(0));
        }
        self.lost_bytes += std::mem::take(&mut self.skipped_bytes);
        if let Some(path) = self.path.take() {
            self.lost_per_byte = stated_loss_per_byte(File::open(path)?);
        }
        let per_byte = self.lost_per_byte.unwrap_or(self.count as f64 / self.bytes as f64);
        let lost = ((self.lost_bytes as f64 * per_byte).round() as u64).saturating_sub(self.lost_count);
        self.lost_count += lost;
        Ok(Some(lost))
    }

    /// Once all frames have been read.
    pub fn ends_within_frame(&self) -> bool {
        matches!(self.tap.bytes()[..], [0xFF, 0xE0..=0xFF, third, ..] if third != 0xFF)
    }
}

/// Its mark stands within a frame header's length of its start.
fn is_joint(bytes: &[u8]) -> bool {
    !bytes.is_empty() && JOINT_MARKS.iter().any(|mark| memmem::find(&bytes[..bytes.len().min(48)], mark).is_some())
}

/// At a variable bit rate only the header's count of frames tells how many the damaged bytes held.
fn stated_loss_per_byte(file: File) -> Option<f64> {
    let mut source = Source::file(file).ok()?;
    source.take_id3().ok()?;
    let (tap, stream) = Tap::on(source.into_untagged_stream(0).ok()?);
    let mut demuxer = MpaReader::try_new(stream, FormatOptions::default()).ok()?;
    let track = demuxer.tracks().first()?;
    let stated_samples = track.num_frames? + u64::from(track.delay.unwrap_or(0) + track.padding.unwrap_or(0));
    let mut frames = Frames::new(tap, None);
    while let Some(packet) = demuxer.next_packet().ok()? {
        frames.lost_before(&packet.data).ok()?;
    }
    let is_mpeg_1 = frames.format?[0] & 0x18 == 0x18;
    let missing = (stated_samples / if is_mpeg_1 { 1152 } else { 576 }).checked_sub(frames.count)?;
    let (per_byte, mean) = (missing as f64 / frames.lost_bytes as f64, frames.count as f64 / frames.bytes as f64);
    (!frames.ends_within_frame() && per_byte < MAX_RATE_RATIO * mean).then_some(per_byte)
}
