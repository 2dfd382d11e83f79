//! A room: the states in their slots, and those that are remembered.

use arrayvec::ArrayVec;

use super::naming;
use super::slot::{AMBIENCE, SLOTS};
use super::state::{Name, State, StateId};
use super::transitions::Transitions;
use crate::dsp::{BIN_HZ, Spectrum, vectorised};

pub(super) const REMEMBERED_STATES: usize = 16;
pub(crate) const HUM_HARMONICS: usize = 128;

/// The power of each harmonic of the mains.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct HumLines {
    pub frequency_hz: f32,
    pub powers: [f32; HUM_HARMONICS],
}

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
    /// The mains hum that is there beside the ambience.
    pub(crate) hum: Option<HumLines>,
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

    /// Per slot, the Keep that the room was saved with: the value for [`Settings::keep`](crate::Settings::keep) that
    /// gives the same mix again.
    pub fn keep(&self) -> [f32; SLOTS] {
        self.slots.each_ref().map(|state| state.as_ref().map_or(0.0, |state| state.keep))
    }

    /// Notes each live state's Keep, before the room is saved.
    pub fn set_keep(&mut self, keep: [f32; SLOTS]) {
        for (state, keep) in self.slots.iter_mut().zip(keep).filter_map(|(state, keep)| Some((state.as_mut()?, keep))) {
            state.keep = if keep > 0.0 { keep.min(1.0) } else { 0.0 };
            state.kept |= keep > 0.0;
        }
    }

    /// Whether every event slot is pinned, so that no state can be created.
    pub fn is_full(&self) -> bool {
        self.events().filter(|(_, state)| state.is_pinned()).count() == SLOTS - 1
    }

    pub(crate) fn events(&self) -> impl Iterator<Item = (usize, &State)> + Clone {
        self.states().skip(1)
    }

    pub(crate) fn event(&self, slot: usize) -> Option<&State> {
        self.state(slot).filter(|_| slot != AMBIENCE)
    }

    /// Adds each event's spectrum, times its slot's level.
    pub(crate) fn add_events(&self, levels: &[f32; SLOTS], total: &mut Spectrum) {
        for (slot, event) in self.events().filter(|(slot, _)| levels[*slot] > 0.0) {
            vectorised!(total.iter_mut().zip(event.spectrum()).for_each(|(sum, power)| *sum += levels[slot] * power));
        }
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

    /// Puts a new state in an empty slot, under a new ID. Only a taught one has shown enough to be named.
    pub(crate) fn admit(&mut self, slot: usize, state: &State) -> StateId {
        let mut id = self.next_id;
        // Once the count has wrapped round, an old state may hold it.
        while self.slots.iter().flatten().chain(&self.remembered).any(|state| state.id == id) {
            id.0 = id.0.wrapping_add(1);
        }
        self.next_id.0 = id.0.wrapping_add(1);
        self.slots[slot] = Some(state.with_id(id));
        if state.taught {
            self.describe(slot);
        } else {
            self.name(slot, Name::from(naming::NEW_SOUND).expect("it is short"));
            self.state_mut(slot).into_iter().for_each(|state| state.unnamed_frames = Some(0));
        }
        id
    }

    /// Puts a remembered state back, in an empty slot.
    pub(crate) fn reinstate(&mut self, slot: usize, state: &State) {
        self.slots[slot].insert(*state).idle_frames = 0;
        // Freeing the slot may have given its name to another.
        self.name(slot, state.name);
    }

    pub(crate) fn take_remembered(&mut self, index: usize) -> State {
        self.remembered.remove(index)
    }

    /// Empties an event's slot and remembers its state. A full memory gives up states without a user's name first.
    pub(crate) fn displace(&mut self, slot: usize) {
        if self.state(slot).is_some_and(|state| state.unnamed_frames.is_some()) {
            self.describe(slot);
        }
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

    /// Names a state after what it sounds like, unless the user has named it.
    pub(crate) fn describe(&mut self, slot: usize) {
        if let Some(state) = self.state(slot).filter(|state| !state.renamed) {
            self.name(
                slot,
                if slot == AMBIENCE { State::ambience().name } else { naming::describe(state, self.bin_hz) },
            );
        }
    }

    /// Gives a live state a name, with a number after it if another has it already.
    pub(super) fn name(&mut self, slot: usize, name: Name) {
        let others =
            || self.states().filter(|(other, _)| *other != slot).map(|(_, state)| state).chain(&self.remembered);
        let name = naming::unique(name, |name| others().any(|other| other.name.eq_ignore_ascii_case(name)));
        if let Some(state) = self.state_mut(slot) {
            (state.name, state.unnamed_frames) = (name, None);
        }
    }

    /// Numbers each name that an earlier state has too, as in a room that was saved when names could clash.
    pub(super) fn number_like_names(&mut self) {
        let mut taken = ArrayVec::<Name, { SLOTS + REMEMBERED_STATES }>::new();
        for state in self.slots.iter_mut().flatten().chain(&mut self.remembered) {
            state.name = naming::unique(state.name, |name| taken.iter().any(|other| other.eq_ignore_ascii_case(name)));
            taken.push(state.name);
        }
    }

    /// Names the states that are still waiting for it, by what they have shown so far.
    pub(crate) fn name_new_sounds(&mut self) {
        for slot in 0..SLOTS {
            if self.state(slot).is_some_and(|state| state.unnamed_frames.is_some()) {
                self.describe(slot);
            }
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
        Self { bin_hz: BIN_HZ, slots, remembered, transitions, next_id: StateId(1), hum: None }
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
        self.hum = source.hum;
        (self.bin_hz, self.transitions, self.next_id) = (source.bin_hz, source.transitions, source.next_id);
    }
}
