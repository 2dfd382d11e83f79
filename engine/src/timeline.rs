//! When each event state sounded.

use std::collections::HashMap;

use crate::dsp::HOP_S;
use crate::frame::Frame;
use crate::room::{Name, Room, RoomChange, State, StateId};

/// Sound on both sides of a shorter gap is one occurrence: a ring and its echo, or a run of footsteps.
const LONGEST_GAP_S: f64 = 0.5;
/// An occurrence starts with its first frame, and ends with its last, that has these shares of its peak power.
const STARTING_SHARE: f32 = 0.07;
const ENDING_SHARE: f32 = 0.02;
/// A stretch that never has this share of the state's mean power is some other, fainter noise.
const LEAST_PRESENCE: f32 = 0.15;

/// One stretch in which an event state sounded.
#[derive(Clone, Debug, PartialEq)]
pub struct Occurrence {
    /// When it began, counted like [`Frame::time_s`].
    pub start_s: f64,
    /// When it ended.
    pub end_s: f64,
    /// The slot that the state had then.
    pub slot: usize,
    /// The state.
    pub id: StateId,
    /// The state's latest name.
    pub name: Name,
}

/// Gathers frames into occurrences. It allocates, so it is not for the audio thread.
#[derive(Default)]
pub struct Timeline {
    stretches: Vec<Stretch>,
    /// Per state, the index of its last stretch.
    latest: HashMap<StateId, usize>,
}

struct Stretch {
    occurrence: Occurrence,
    /// The time and power of each frame louder than all before it, and still loud against the last of them.
    rises: Vec<(f64, f32)>,
}

impl Timeline {
    /// Takes the next frame.
    pub fn push(&mut self, frame: &Frame<'_>) {
        for (slot, state) in frame.room.events().filter(|(slot, _)| frame.presences[*slot] > 0.0) {
            self.push_event(frame, slot, state);
        }
        self.take_names(frame.room);
        // A state that settles and is not remembered was only a new scene.
        for change in frame.changes {
            if let RoomChange::Settled { id, .. } = change
                && frame.room.remembered().iter().all(|state| state.id() != *id)
            {
                self.latest.remove(id);
            }
        }
    }

    /// Takes the states' names as they now stand. A state is named some time after it first sounds.
    pub fn take_names(&mut self, room: &Room) {
        for state in room.states().map(|(_, state)| state).chain(room.remembered()) {
            if let Some(&index) = self.latest.get(&state.id()) {
                self.stretches[index].occurrence.name = state.name();
            }
        }
    }

    fn push_event(&mut self, frame: &Frame<'_>, slot: usize, state: &State) {
        let half_hop_s = f64::from(HOP_S) / 2.0;
        let (start_s, end_s) = ((frame.time_s - half_hop_s).max(0.0), frame.time_s + half_hop_s);
        let occurrence = Occurrence { start_s, end_s, slot, id: state.id(), name: state.name() };

        match self.latest.get(&state.id()).map(|&index| &mut self.stretches[index]) {
            Some(last) if start_s - last.occurrence.end_s < LONGEST_GAP_S => {
                last.extend(occurrence, frame.presences[slot])
            }
            _ => {
                self.latest.insert(state.id(), self.stretches.len());
                self.stretches.push(Stretch { occurrence, rises: vec![(start_s, frame.presences[slot])] });
            }
        }
    }

    /// The occurrences so far, in order of their starts.
    pub fn occurrences(&self) -> Vec<Occurrence> {
        let named = |Stretch { occurrence, .. }: &Stretch| Occurrence {
            name: self.stretches[self.latest[&occurrence.id]].occurrence.name,
            ..*occurrence
        };
        let loud = self
            .stretches
            .iter()
            .filter(|it| it.peak() >= LEAST_PRESENCE && self.latest.contains_key(&it.occurrence.id));
        let mut occurrences: Vec<_> = loud.map(named).collect();
        occurrences.sort_by(|a, b| a.start_s.total_cmp(&b.start_s));
        occurrences
    }
}

impl Stretch {
    fn peak(&self) -> f32 {
        self.rises.last().map_or(0.0, |(_, power)| *power)
    }

    fn extend(&mut self, frame: Occurrence, power: f32) {
        if power > self.peak() {
            self.rises.retain(|(_, earlier)| *earlier >= STARTING_SHARE * power);
            self.rises.push((frame.start_s, power));
        }
        if power >= ENDING_SHARE * self.peak() {
            self.occurrence = Occurrence { start_s: self.rises[0].0, ..frame };
        }
    }
}
