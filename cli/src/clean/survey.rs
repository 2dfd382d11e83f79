//! What must be known of a file's sound before the first pass.

use anyhow::{Result, ensure};

use super::args::Args;
use crate::audio::timecode::Detector;
use crate::audio::{Block, Reader};
use crate::console::clock;

/// How much of a pipe is held back to look for timecode in.
const PIPE_SURVEY_S: f64 = 0.5;
/// Timecode this far below another channel's has only leaked from there.
const LEAK_DB: f64 = 20.0;

/// For each channel, whether it is timecode.
pub fn timecode_channels(reader: &mut Reader) -> Result<Vec<bool>> {
    let spec = reader.spec();
    let mut detectors: Vec<_> = (0..spec.channels).map(|_| Detector::new(spec.rate_hz)).collect();
    // Gives whether any channel is still in question.
    let mut hear = |block: &Block| {
        let open = detectors.iter_mut().zip(block).filter(|(detector, _)| !detector.is_ruled_out());
        open.map(|(detector, samples)| detector.hear(samples)).count() > 0
    };
    if reader.path().is_some() {
        let mut reader = reader.reopen()?;
        while reader.read()?.is_some_and(|block| hear(&block)) {}
    } else {
        reader.look_ahead(PIPE_SURVEY_S)?.for_each(|block| _ = hear(block));
    }
    let levels_dbfs: Vec<_> = detectors.iter().map(Detector::level_dbfs).collect();
    let loudest_dbfs = levels_dbfs.iter().flatten().copied().fold(f64::NEG_INFINITY, f64::max);
    Ok(levels_dbfs.iter().map(|level| level.is_some_and(|level_dbfs| level_dbfs > loudest_dbfs - LEAK_DB)).collect())
}

/// Refuses a stretch that starts after the end. A file that states no sure length is decoded that far.
pub fn check_stretches(reader: &Reader, args: &Args) -> Result<()> {
    if let Some(frames) = reader.stated_frames() {
        return check_stretches_within(frames as f64 / f64::from(reader.spec().rate_hz), args);
    }
    let latest_s = args.controls.learn.iter().chain(&args.only).map(|stretch| stretch.start).reduce(f64::max);
    let Some(latest_s) = latest_s.filter(|_| reader.path().is_some()) else { return Ok(()) };
    let mut reader = reader.reopen()?;
    while reader.seconds_read() <= latest_s && reader.read()?.is_some() {}
    check_stretches_within(reader.seconds_read(), args)
}

pub fn check_stretches_within(length_s: f64, args: &Args) -> Result<()> {
    for (option, stretches) in [("--learn", &args.controls.learn), ("--only", &args.only)] {
        let is_inside = stretches.iter().all(|stretch| stretch.start < length_s);
        ensure!(is_inside, "{option} starts after its end, which is at {}", clock(length_s));
    }
    Ok(())
}
