//! Judges what came of a lesson, beyond what the engine says of it.

use hushmark_engine::{AMBIENCE, Frame, HOP_S, Room, RoomChange, StateId};

/// A frame is a pause if its power is this far (11.5 dB) below the mean of its second.
const PAUSE_RATIO: f32 = 0.07;
/// One talker pauses for more of the time than this, even in an echoing room. In a crowd the others fill the pauses.
const TALKER_PAUSE_SHARE: f64 = 0.15;

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    /// A sound that had not been taught before.
    NewSound,
    /// Only the ambience, or sounds that had been taught already.
    NothingNew,
    /// Voices with hardly a pause, which the engine takes for one talker's.
    Crowd,
    Refused(RoomChange),
}

pub struct Lesson {
    taught_before: Vec<StateId>,
    second: Vec<f32>,
    frames: usize,
    pauses: usize,
}

impl Lesson {
    pub fn starting_in(room: &Room) -> Self {
        let states = room.states().map(|(_, state)| state).chain(room.remembered());
        let taught_before = states.filter(|it| it.is_taught()).map(|it| it.id()).collect();
        Self { taught_before, second: Vec::new(), frames: 0, pauses: 0 }
    }

    /// Gives the outcome with the frame that ends the lesson.
    pub fn hear(&mut self, frame: &Frame) -> Option<Outcome> {
        self.second.push(frame.power.iter().sum());
        if self.second.len() as f32 * HOP_S >= 1.0 {
            let mean = self.second.iter().sum::<f32>() / self.second.len() as f32;
            self.frames += self.second.len();
            self.pauses += self.second.drain(..).filter(|&power| power <= PAUSE_RATIO * mean).count();
        }
        let mut outcome = None;
        for &change in frame.changes {
            match change {
                RoomChange::LessonLikeVoice if self.is_crowd() => return Some(Outcome::Crowd),
                RoomChange::LessonLikeVoice | RoomChange::LessonTooShort => return Some(Outcome::Refused(change)),
                RoomChange::Taught { slot, id } if slot != AMBIENCE && !self.taught_before.contains(&id) => {
                    return Some(Outcome::NewSound);
                }
                RoomChange::Taught { .. } => outcome = Some(Outcome::NothingNew),
                _ => {}
            }
        }
        outcome
    }

    fn is_crowd(&self) -> bool {
        (self.pauses as f64) < TALKER_PAUSE_SHARE * self.frames as f64
    }
}
