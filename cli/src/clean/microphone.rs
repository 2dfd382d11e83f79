//! One denoiser and the channels that it cleans: a lone microphone, a pair, or a linked set.

use std::ops::Range;
use std::path::PathBuf;

use anyhow::Result;
use hushmark_engine::{Denoiser, FloorMeter, Room, RoomChooser, Settings};

use super::args::{Args, all_in_samples};
use super::findings::Findings;
use super::mixer::Mixer;
use super::selection::{Group, Selection};
use crate::lesson::Lesson;
use crate::room::StoredRoom;

/// A state that is kept by name gets its Keep this soon after its birth.
const MIXER_STEP_SAMPLES: usize = 512;

pub struct Microphone {
    pub channels: Vec<usize>,
    pub mixer: Mixer,
    pub denoiser: Denoiser,
    pub findings: Findings,
    /// The file that its states started from.
    pub room_file: Option<PathBuf>,
    /// The stretches, in samples, during which Learn is held.
    lessons: Vec<Range<u64>>,
    /// Samples given to the denoiser so far.
    position: u64,
}

impl Microphone {
    pub fn all_in(selection: &Selection, rate_hz: u32, args: &Args) -> Result<Vec<Self>> {
        let microphone = |group: &Group| {
            Ok(Self {
                channels: group.channels.clone(),
                mixer: Mixer::new(&args.controls, group.linking),
                denoiser: Denoiser::new(rate_hz, group.channels.len())?,
                findings: Findings { floor: args.cleans_throughout().then(FloorMeter::default), ..Findings::default() },
                room_file: None,
                lessons: all_in_samples(&args.controls.learn, rate_hz),
                position: 0,
            })
        };
        selection.groups.iter().map(microphone).collect()
    }

    pub fn room(&self) -> &Room {
        self.denoiser.room()
    }

    pub fn start_from(&mut self, stored: &StoredRoom) {
        self.denoiser.load_room(&stored.room);
        self.room_file = Some(stored.path.clone());
    }

    /// Listens for pauses to choose a room by, and to no lesson.
    pub fn scout(&mut self) {
        self.findings.chooser = Some(RoomChooser::default());
        self.end_lessons();
    }

    /// Starts again with what has been learned.
    pub fn rewind(&mut self, opening: &mut [Vec<f32>]) {
        self.denoiser.rewind(opening, &self.mixer.settings(self.denoiser.room()));
        self.findings.restart();
    }

    /// Cleans the next samples in place. They come out late by the denoiser's latency.
    pub fn process(&mut self, channels: &mut [Vec<f32>]) {
        let (mut done, length) = (0, channels[0].len());
        while done < length {
            let edges = self.lessons.iter().flat_map(|lesson| [lesson.start, lesson.end]);
            let to_edges = edges.filter(|&edge| edge > self.position).map(|edge| edge - self.position);
            let count = to_edges.fold((length - done).min(MIXER_STEP_SAMPLES) as u64, u64::min);
            let learn = self.lessons.iter().any(|lesson| lesson.contains(&self.position));
            if learn && self.findings.lesson.is_none() {
                self.findings.lesson = Some(Lesson::starting_in(self.denoiser.room()));
            }
            let settings = Settings { learn, ..self.mixer.settings(self.denoiser.room()) };
            let mut part: Vec<_> = channels.iter_mut().map(|it| &mut it[done..][..count as usize]).collect();
            self.denoiser.process_watched(&mut part, &settings, |frame| self.findings.note(frame));
            (done, self.position) = (done + count as usize, self.position + count);
        }
    }

    /// Names the last new sounds, and notes each state's Keep in the room.
    pub fn finish(&mut self) {
        self.denoiser.reset();
        let mut room = self.room().clone();
        room.set_keep(self.mixer.settings(&room).keep);
        self.findings.timeline.take_names(&room);
        self.denoiser.load_room(&room);
    }

    /// Releases Learn, should the file have ended while it was held.
    pub fn end_lessons(&mut self) {
        self.lessons.clear();
    }
}
