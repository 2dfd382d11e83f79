//! Judges what came of a lesson, beyond what the engine says of it.

use hushmark_engine::{AMBIENCE, Frame, Room, RoomChange, StateId, power_to_dbfs};

/// One talker falls further than this between words. In a crowd the others fill the pauses.
const CROWD_SPREAD_DB: usize = 12;
/// The spread is taken between the levels that this share of the frames lies above, and below.
const OUTLYING_SHARE: f64 = 0.1;

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    /// A sound that had not been taught before.
    NewSound,
    /// Only the ambience, or sounds that had been taught already.
    NothingNew,
    /// Voices without a pause, which the engine takes for one talker's.
    Crowd,
    Refused(RoomChange),
}

pub struct Lesson {
    taught_before: Vec<StateId>,
    /// By whole decibels below full scale.
    frames_by_level: [u32; 160],
}

impl Lesson {
    pub fn starting_in(room: &Room) -> Self {
        let states = room.states().map(|(_, state)| state).chain(room.remembered());
        Self { taught_before: states.filter(|it| it.is_taught()).map(|it| it.id()).collect(), frames_by_level: [0; _] }
    }

    /// Gives the outcome with the frame that ends the lesson.
    pub fn hear(&mut self, frame: &Frame) -> Option<Outcome> {
        let depth_db = -power_to_dbfs(frame.power.iter().sum()) as usize;
        self.frames_by_level[depth_db.min(self.frames_by_level.len() - 1)] += 1;
        let mut outcome = None;
        for &change in frame.changes {
            match change {
                RoomChange::LessonLikeVoice if self.spread_db() <= CROWD_SPREAD_DB => return Some(Outcome::Crowd),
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

    fn spread_db(&self) -> usize {
        let total = f64::from(self.frames_by_level.iter().sum::<u32>());
        let depth_db = |share: f64| {
            let mut louder = 0;
            self.frames_by_level
                .iter()
                .take_while(|&&frames| {
                    louder += frames;
                    f64::from(louder) < share * total
                })
                .count()
        };
        depth_db(1.0 - OUTLYING_SHARE) - depth_db(OUTLYING_SHARE)
    }
}
