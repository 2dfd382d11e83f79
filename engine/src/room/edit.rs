//! What a user can do to the states.

use super::model::Room;
use super::slot::{AMBIENCE, SLOTS};
use super::state::{Name, State, StateId};

/// A change to a [`Room`]. To undo one, load a copy of the room from before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Names a live state. A name that is taken gets a number, and an empty one brings back the description.
    /// See [`Edit::rename`].
    Rename(StateId, Name),
    /// Keeps a live state from being adapted, merged or replaced.
    Lock(StateId),
    /// Lets a live state change again.
    Unlock(StateId),
    /// Makes two live events one, which answers to both sounds.
    Merge {
        /// The event whose slot is freed.
        from: StateId,
        /// The event that takes it in.
        into: StateId,
    },
    /// Drops a state, live or remembered. The ambience is learned anew.
    Forget(StateId),
    /// Drops every state, locked and remembered ones too.
    ForgetAll,
}

/// Why an [`Edit`] changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    /// No live state has that ID.
    #[error("that state is no longer there")]
    Gone,
    /// A merge named a locked state.
    #[error("a locked state cannot be merged; unlock it first")]
    Locked,
    /// A merge named the ambience, or one state twice.
    #[error("only two different events can be merged")]
    NotTwoEvents,
}

impl Edit {
    /// A rename to as much of `text` as a [`Name`] holds, on one line.
    pub fn rename(id: StateId, text: &str) -> Self {
        Self::Rename(id, name_from(text))
    }
}

pub(super) fn name_from(text: &str) -> Name {
    let mut name = Name::new();
    for character in text.trim().chars() {
        if name.try_push(if character.is_control() { ' ' } else { character }).is_err() {
            break;
        }
    }
    name
}

impl Room {
    /// Makes a change, or none at all. Never allocates.
    pub fn apply(&mut self, edit: Edit) -> Result<(), EditError> {
        match edit {
            Edit::Rename(id, name) => {
                let (slot, state) = self.find(id)?;
                state.renamed = !name.is_empty();
                self.name(slot, name);
                self.describe(slot);
            }
            Edit::Lock(id) => self.find(id)?.1.locked = true,
            Edit::Unlock(id) => self.find(id)?.1.locked = false,
            Edit::Merge { from, into } => {
                let (from, into) = (self.mergeable(from)?, self.mergeable(into)?);
                if from == into {
                    return Err(EditError::NotTwoEvents);
                }
                let mut sounds = [into, from].into_iter().flat_map(|slot| self.state(slot)).flat_map(State::sounds);
                let parts = std::array::from_fn(|_| sounds.next());
                drop(sounds);
                self.merge(from, into, &std::array::from_fn(|slot| f32::from(slot == into)));
                self.state_mut(into).ok_or(EditError::Gone)?.parts = parts;
            }
            Edit::Forget(id) => match self.remembered.iter().position(|state| state.id == id) {
                Some(index) => drop(self.remembered.drain(index..=index)),
                None => self.forget(self.slot_of(id).ok_or(EditError::Gone)?),
            },
            Edit::ForgetAll => {
                (0..SLOTS).for_each(|slot| self.forget(slot));
                self.remembered.clear();
            }
        }
        Ok(())
    }

    fn find(&mut self, id: StateId) -> Result<(usize, &mut State), EditError> {
        let slot = self.slot_of(id).ok_or(EditError::Gone)?;
        Ok((slot, self.state_mut(slot).ok_or(EditError::Gone)?))
    }

    fn mergeable(&mut self, id: StateId) -> Result<usize, EditError> {
        match self.find(id)? {
            (AMBIENCE, _) => Err(EditError::NotTwoEvents),
            (_, state) if state.locked => Err(EditError::Locked),
            (slot, _) => Ok(slot),
        }
    }

    pub(crate) fn forget(&mut self, slot: usize) {
        let id = self.ambience().id;
        self.slots[slot] = (slot == AMBIENCE).then(|| State::ambience().with_id(id));
        self.hum = self.hum.filter(|_| slot != AMBIENCE);
        self.transitions.clear(slot);
    }
}
