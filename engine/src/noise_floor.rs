//! The level of the pauses, before cleaning and after.

use crate::dsp::frames;
use crate::mix::PausePowers;

/// The start of a pause may be a fricative or an echo.
const SKIPPED_FRAMES: u32 = frames(0.15) as u32;
/// Pauses are measured in stretches of this length.
const STRETCH_FRAMES: u32 = frames(0.25) as u32;

/// RMS levels, where a full-scale square wave is 0, as audiobook publishers measure them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Floors {
    /// Of the input.
    pub before_dbfs: f32,
    /// Of the cleaned sound.
    pub after_dbfs: f32,
}

/// Gathers the pauses' levels. It allocates, so it is not for the audio thread.
#[derive(Clone, Debug, Default)]
pub struct FloorMeter {
    stretches: Vec<PausePowers>,
    total: PausePowers,
    counted_frames: u32,
    pause_frames: u32,
}

impl FloorMeter {
    /// Takes each frame's [`pause`](crate::Frame::pause).
    pub fn push(&mut self, pause: Option<PausePowers>) {
        self.pause_frames = pause.map_or(0, |_| self.pause_frames.saturating_add(1));
        let Some(pause) = pause.filter(|_| self.pause_frames > SKIPPED_FRAMES) else { return };
        self.total = PausePowers { before: self.total.before + pause.before, after: self.total.after + pause.after };
        self.counted_frames = (self.counted_frames + 1) % STRETCH_FRAMES;
        if self.counted_frames == 0 {
            self.stretches.push(std::mem::take(&mut self.total));
        }
    }

    /// Forgets all but the last `pauses_s` of pause.
    pub fn keep_last(&mut self, pauses_s: f32) {
        let count = frames(pauses_s) as usize / STRETCH_FRAMES as usize;
        self.stretches.drain(..self.stretches.len().saturating_sub(count));
    }

    /// The medians, which a breath or a sound with no state does not move. `None` before a quarter second of pause.
    pub fn floors(&self) -> Option<Floors> {
        let median_dbfs = |of: fn(&PausePowers) -> f32| {
            let mut totals: Vec<f32> = self.stretches.iter().map(of).collect();
            totals.sort_by(f32::total_cmp);
            Some(10.0 * (totals.get(totals.len() / 2)? / STRETCH_FRAMES as f32 + f32::MIN_POSITIVE).log10())
        };
        Some(Floors { before_dbfs: median_dbfs(|it| it.before)?, after_dbfs: median_dbfs(|it| it.after)? })
    }
}
