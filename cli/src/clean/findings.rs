//! What one microphone's frames have shown.

use hushmark_engine::{FloorMeter, Frame, HOP_S, RoomChange, RoomChooser, Timeline};

use super::history::History;
use crate::console::warning_about;
use crate::lesson::{Lesson, Outcome};

#[derive(Default)]
pub struct Findings {
    pub timeline: Timeline,
    /// Only for a picture.
    pub history: Option<History>,
    /// Only while a room is being chosen.
    pub chooser: Option<RoomChooser>,
    /// Only from the start of a lesson until its outcome.
    pub lesson: Option<Lesson>,
    pub warnings: Vec<&'static str>,
    pub hum: Option<HumFound>,
    /// Only if all of the output is the cleaned sound.
    pub floor: Option<FloorMeter>,
    pub decay_s: Option<f32>,
    pub echoing: bool,
    /// How long the channels were cleaned apart.
    pub separate_s: f64,
}

/// Mains hum, over all the frames that had it.
#[derive(Clone, Copy)]
pub struct HumFound {
    pub first_s: f64,
    pub sounding_s: f64,
    /// Means over that time.
    pub frequency_hz: f64,
    pub level_dbfs: f64,
}

impl Findings {
    /// The next frame is the file's first again.
    pub fn restart(&mut self) {
        (self.timeline, self.hum, self.separate_s) = Default::default();
        self.floor = self.floor.take().map(|_| FloorMeter::default());
        self.history.iter_mut().for_each(History::restart);
    }

    pub fn note(&mut self, frame: &Frame) {
        let hop_s = f64::from(HOP_S);
        self.separate_s += if frame.linked { 0.0 } else { hop_s };
        if let Some(hum) = frame.hum {
            let first = HumFound { first_s: frame.time_s, sounding_s: 0.0, frequency_hz: 0.0, level_dbfs: 0.0 };
            let found = self.hum.get_or_insert(first);
            found.sounding_s += hop_s;
            found.frequency_hz += (f64::from(hum.frequency_hz) - found.frequency_hz) * hop_s / found.sounding_s;
            found.level_dbfs += (f64::from(hum.level_dbfs) - found.level_dbfs) * hop_s / found.sounding_s;
        }
        self.floor.iter_mut().for_each(|floor| floor.push(frame.pause));
        (self.decay_s, self.echoing) = (frame.decay_s, frame.echoing);
        self.timeline.push(frame);
        self.history.iter_mut().for_each(|history| history.push(frame));
        self.chooser.iter_mut().for_each(|chooser| chooser.push(frame));
        let outcome = self.lesson.as_mut().and_then(|lesson| lesson.hear(frame));
        self.lesson.take_if(|_| outcome.is_some());
        let lesson = match outcome {
            Some(Outcome::NothingNew) => {
                Some("--learn taught nothing new: it held only the ambience, or sounds taught before")
            }
            Some(Outcome::Crowd) => {
                Some("--learn taught nothing new: it held a crowd, or the speaker's own voice in noise")
            }
            _ => None,
        };
        let is_crowd =
            |change: &&RoomChange| outcome == Some(Outcome::Crowd) && **change == RoomChange::LessonLikeVoice;
        for warning in frame.changes.iter().filter(|change| !is_crowd(change)).filter_map(warning_about).chain(lesson) {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }
}
