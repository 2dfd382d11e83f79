//! A room: the states in their slots, and those that are remembered.

use arrayvec::ArrayVec;

use super::naming;
use super::slot::{AMBIENCE, SLOTS};
use super::state::{State, StateId};
use super::transitions::Transitions;
use crate::dsp::BIN_HZ;

pub(super) const REMEMBERED_STATES: usize = 16;

/// The states of the noise model, their transitions, and the states that have lost their slots.
///
/// It holds nothing on the heap, so [`clone_from`](Clone::clone_from) suits the audio thread. At about 250 kB it
/// belongs in a `Box`.
#[derive(Debug, PartialEq)]
pub struct Room {
    pub(super) bin_hz: f32,
    /// The ambience's is never empty.
    pub(super) slots: [Option<State>; SLOTS],
    /// The longest gone first.
    pub(super) remembered: ArrayVec<State, REMEMBERED_STATES>,
    pub(crate) transitions: Transitions,
    pub(super) next_id: StateId,
}

impl Room {
    /// The distance between the bins of its states' spectra.
    pub fn bin_hz(&self) -> f32 {
        self.bin_hz
    }

    /// The state in a slot, if there is one.
    pub fn state(&self, slot: usize) -> Option<&State> {
        self.slots.get(slot)?.as_ref()
    }

    /// The live states with their slots, the ambience first.
    pub fn states(&self) -> impl Iterator<Item = (usize, &State)> + Clone {
        self.slots.iter().enumerate().filter_map(|(slot, state)| Some((slot, state.as_ref()?)))
    }

    /// The noise that is always there.
    pub fn ambience(&self) -> &State {
        self.state(AMBIENCE).expect("a room always has its ambience")
    }

    /// The states that were pushed out of their slots, and come back when their sounds do.
    pub fn remembered(&self) -> &[State] {
        &self.remembered
    }

    /// Where a live state is.
    pub fn slot_of(&self, id: StateId) -> Option<usize> {
        self.states().find(|(_, state)| state.id == id).map(|(slot, _)| slot)
    }

    /// The share of the time, from 0 to 1, for which a slot's state has sounded.
    pub fn share_of_time(&self, slot: usize) -> f32 {
        let total_s: f32 = self.states().map(|(_, state)| state.heard_s()).sum();
        self.state(slot).map_or(0.0, |state| state.heard_s() / total_s.max(f32::MIN_POSITIVE))
    }

    /// Whether every event slot is pinned, so that no state can be created.
    pub fn is_full(&self) -> bool {
        self.events().filter(|(_, state)| state.is_pinned()).count() == SLOTS - 1
    }

    pub(crate) fn events(&self) -> impl Iterator<Item = (usize, &State)> + Clone {
        self.states().skip(1)
    }

    pub(crate) fn live(&self) -> [bool; SLOTS] {
        self.slots.each_ref().map(Option::is_some)
    }

    pub(crate) fn state_mut(&mut self, slot: usize) -> Option<&mut State> {
        self.slots[slot].as_mut()
    }

    pub(crate) fn ambience_mut(&mut self) -> &mut State {
        self.state_mut(AMBIENCE).expect("a room always has its ambience")
    }

    /// Starts the ambience afresh, under the same name.
    pub(crate) fn unlearn_ambience(&mut self) {
        let ambience = self.ambience_mut();
        let mut fresh = State::ambience().with_id(ambience.id);
        (fresh.name, fresh.renamed, fresh.kept) = (ambience.name, ambience.renamed, ambience.kept);
        *ambience = fresh;
        self.transitions.clear(AMBIENCE);
    }

    /// Puts a new state in an empty slot, under a new ID and a name that describes it.
    pub(crate) fn admit(&mut self, slot: usize, state: &State) -> StateId {
        let mut id = self.next_id;
        // Once the count has wrapped round, an old state may hold it.
        while self.slots.iter().flatten().chain(&self.remembered).any(|state| state.id == id) {
            id.0 = id.0.wrapping_add(1);
        }
        self.next_id.0 = id.0.wrapping_add(1);
        self.slots[slot] = Some(state.with_id(id));
        self.describe(slot);
        id
    }

    /// Puts a remembered state back, in an empty slot.
    pub(crate) fn reinstate(&mut self, slot: usize, state: &State) {
        self.slots[slot].insert(*state).idle_frames = 0;
    }

    pub(crate) fn take_remembered(&mut self, index: usize) -> State {
        self.remembered.remove(index)
    }

    /// Empties an event's slot and remembers its state. A full memory gives up states without a user's name first.
    pub(crate) fn displace(&mut self, slot: usize) {
        let Some(state) = self.slots[slot].take() else { return };
        self.transitions.clear(slot);
        if self.remembered.is_full() {
            self.remembered.remove(self.remembered.iter().position(|state| !state.renamed).unwrap_or(0));
        }
        self.remembered.push(state);
    }

    /// Empties an event's slot into another's. Its transitions go to each state by its share.
    pub(crate) fn merge(&mut self, slot: usize, into: usize, shares: &[f32; SLOTS]) {
        let [frames, heir_frames] = [slot, into].map(|slot| self.transitions.occupancy_frames(slot));
        if let (Some(state), Some(heir)) = (self.slots[slot].take(), &mut self.slots[into]) {
            heir.absorb(&state, frames / (frames + heir_frames));
        }
        self.transitions.share_out(slot, shares);
    }

    /// Names an event after what it sounds like, unless the user has named it.
    pub(crate) fn describe(&mut self, slot: usize) {
        if let Some(state) = self.slots[slot].as_mut().filter(|state| slot != AMBIENCE && !state.renamed) {
            state.name = naming::describe(state, self.bin_hz);
        }
    }

    /// Moves the spectra to another sample rate's bins.
    pub(crate) fn retune(&mut self, bin_hz: f32) {
        if bin_hz != self.bin_hz {
            for state in self.slots.iter_mut().flatten().chain(&mut self.remembered) {
                state.retune(bin_hz / self.bin_hz);
            }
            self.bin_hz = bin_hz;
        }
    }
}

/// A room of which nothing is known.
impl Default for Room {
    fn default() -> Self {
        let mut slots = [None; SLOTS];
        slots[AMBIENCE] = Some(State::ambience());
        let (remembered, transitions) = Default::default();
        Self { bin_hz: BIN_HZ, slots, remembered, transitions, next_id: StateId(1) }
    }
}

impl Clone for Room {
    fn clone(&self) -> Self {
        Self { remembered: self.remembered.clone(), ..*self }
    }

    /// Copies only the states that exist, and puts nothing large on the stack.
    fn clone_from(&mut self, source: &Self) {
        for (ours, theirs) in self.slots.iter_mut().zip(&source.slots) {
            ours.clone_from(theirs);
        }
        self.remembered.clone_from(&source.remembered);
        (self.bin_hz, self.transitions, self.next_id) = (source.bin_hz, source.transitions, source.next_id);
    }
}
