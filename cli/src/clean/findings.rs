//! What one microphone's frames have shown.

use hushmark_engine::{Frame, RoomChooser, Timeline};

use super::history::History;
use crate::learn::warning_about;

#[derive(Default)]
pub struct Findings {
    pub timeline: Timeline,
    /// Only for a picture.
    pub history: Option<History>,
    /// Only while a room is being chosen.
    pub chooser: Option<RoomChooser>,
    pub warnings: Vec<&'static str>,
    /// The denoiser's time at the file's start, which is later than 0 after a lead-in.
    origin_s: Option<f64>,
}

impl Findings {
    /// The next frame is the file's first again.
    pub fn restart(&mut self) {
        (self.timeline, self.origin_s) = Default::default();
        self.history.iter_mut().for_each(History::restart);
    }

    pub fn note(&mut self, frame: &Frame) {
        let frame = Frame { time_s: frame.time_s - *self.origin_s.get_or_insert(frame.time_s), ..*frame };
        self.timeline.push(&frame);
        self.history.iter_mut().for_each(|history| history.push(&frame));
        self.chooser.iter_mut().for_each(|chooser| chooser.push(&frame));
        for warning in frame.events.iter().filter_map(warning_about) {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }
}
