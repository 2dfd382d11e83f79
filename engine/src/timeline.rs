//! When each event state sounded.

use std::collections::HashMap;

use crate::frame::Frame;
use crate::math::argmax;
use crate::room::{AMBIENCE, Name, StateId};
use crate::spectrum::HOP_S;

/// Sound on both sides of a shorter gap is one occurrence: a ring and its echo, or a run of footsteps.
const LONGEST_GAP_S: f64 = 0.5;
/// A state that leads for less than this in all has only flickered.
const LEAST_FRAMES: u32 = 4;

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
    /// Each with the number of frames that its state led.
    stretches: Vec<(Occurrence, u32)>,
    /// Per state, the index of its last stretch.
    latest: HashMap<StateId, usize>,
}

impl Timeline {
    /// Takes the next frame.
    pub fn push(&mut self, frame: &Frame<'_>) {
        let slot = argmax(&frame.posterior);
        let Some(state) = frame.room.state(slot).filter(|_| slot != AMBIENCE) else { return };
        let half_hop_s = f64::from(HOP_S) / 2.0;
        let (start_s, end_s) = ((frame.time_s - half_hop_s).max(0.0), frame.time_s + half_hop_s);
        let (id, name) = (state.id(), state.name());
        match self.latest.get(&id).map(|&index| &mut self.stretches[index]) {
            Some((last, frames)) if start_s - last.end_s < LONGEST_GAP_S => {
                (last.end_s, last.name) = (end_s, name);
                *frames += 1;
            }
            _ => {
                self.latest.insert(id, self.stretches.len());
                self.stretches.push((Occurrence { start_s, end_s, slot, id, name }, 1));
            }
        }
    }

    /// The occurrences so far, in order of their starts.
    pub fn occurrences(&self) -> Vec<Occurrence> {
        let lasting = self.stretches.iter().filter(|(_, frames)| *frames >= LEAST_FRAMES);
        let name_now = |id| self.stretches[self.latest[id]].0.name;
        lasting.map(|(stretch, _)| Occurrence { name: name_now(&stretch.id), ..*stretch }).collect()
    }
}
