//! What the user can do to the room, and how each deed is undone.

use std::path::PathBuf;

use hushmark_engine::{AMBIENCE, Edit, EditError, Room, SLOTS, StateId};
use nice_plug::prelude::{Param, ParamSetter};

use super::files::DialogKind;
use super::widgets::gesture;
use crate::params::PERCENT;
use crate::shared::Shared;
use crate::undo::Checkpoint;

/// The panels ask for these, and the view carries them out when the frame is drawn.
pub enum Action {
    Edit(Edit),
    Undo,
    /// Marks the room for Undo, as Learn is pressed.
    BeginLesson,
    /// Opens a file dialog, whose answer is one of the three below.
    Browse(DialogKind),
    Load(PathBuf),
    Save(PathBuf),
    ChooseFrom(PathBuf),
    FinishChoosing,
    StopChoosing,
    /// Loads the chosen room that was offered, although it replaces pinned states.
    AcceptOffer,
}

/// Changes the room, and keeps the Keep amounts and the undo stack in step with it.
pub struct RoomActions<'a> {
    pub shared: &'a Shared,
    pub setter: ParamSetter<'a>,
}

impl RoomActions<'_> {
    pub fn edit(&self, edit: Edit) -> Result<(), EditError> {
        let before = self.shared.room();
        self.shared.rooms.lock().edit(edit)?;
        let after = self.shared.room();
        let emptied = |slot| edit == Edit::ForgetAll || before.state(slot).is_some() && after.state(slot).is_none();
        let mut keep = self.release_slots(emptied);
        // A sound that was kept stays so in the state that takes it in.
        if let Edit::Merge { from, into } = edit
            && let Some((percent, heir)) = before.slot_of(from).and_then(|slot| keep[slot]).zip(after.slot_of(into))
        {
            keep[heir] =
                self.set_keep(heir, percent.max(self.shared.params.slots[heir].keep.unmodulated_plain_value()));
        }
        self.remember(describe(edit, &before), before, keep);
        if edit == Edit::ForgetAll {
            *self.shared.room_name.lock() = None;
        }
        self.mark_project_changed();
        Ok(())
    }

    /// Each Keep goes to where it was when the room was saved.
    pub fn load(&self, room: &Room, name: &str) {
        let keep = std::array::from_fn(|slot| self.set_keep(slot, room.keep()[slot] * PERCENT));
        self.remember(format!("loading “{name}”"), self.shared.room(), keep);
        self.shared.rooms.lock().load(room);
        *self.shared.room_name.lock() = Some(name.into());
        self.mark_project_changed();
    }

    pub fn begin_lesson(&self) {
        self.remember("the last lesson".into(), self.shared.room(), [None; SLOTS]);
        self.shared.reclaim_learn();
    }

    pub fn undo(&self) {
        let Some(Checkpoint { room, room_name, keep, .. }) = self.shared.undo.lock().pop() else { return };
        let now = self.shared.room();
        let id_in = |room: &Room, slot| room.state(slot).map(|state| state.id());
        self.release_slots(|slot| keep[slot].is_none() && id_in(&now, slot) != id_in(&room, slot));
        self.shared.rooms.lock().load(&room);
        *self.shared.room_name.lock() = room_name;
        for (slot, keep) in keep.into_iter().enumerate() {
            keep.and_then(|keep| self.set_keep(slot, keep));
        }
        self.mark_project_changed();
    }

    fn remember(&self, deed: String, room: Box<Room>, keep: [Option<f32>; SLOTS]) {
        let room_name = self.shared.room_name.lock().clone();
        self.shared.undo.lock().push(Checkpoint { deed, room, room_name, keep });
        *self.shared.refused.lock() = None;
    }

    fn mark_project_changed(&self) {
        let flag = &self.shared.params.room_edited;
        gesture::set(&self.setter, flag, !flag.value());
    }

    /// Clears Keep in the event slots that have lost their sounds, lest it land on the next. Gives what it cleared.
    fn release_slots(&self, lost: impl Fn(usize) -> bool) -> [Option<f32>; SLOTS] {
        std::array::from_fn(|slot| (slot != AMBIENCE && lost(slot)).then(|| self.set_keep(slot, 0.0)).flatten())
    }

    /// Gives what it was, if that is a change.
    fn set_keep(&self, slot: usize, percent: f32) -> Option<f32> {
        let keep = &self.shared.params.slots[slot].keep;
        Some(keep.unmodulated_plain_value())
            .filter(|&was| was != percent)
            .inspect(|_| gesture::set(&self.setter, keep, percent))
    }
}

fn describe(edit: Edit, room: &Room) -> String {
    let state = |id: StateId| room.slot_of(id).map_or("a state".into(), |slot| format!("state {}", slot + 1));
    match edit {
        Edit::Rename(id, _) => format!("renaming {}", state(id)),
        Edit::Lock(id) => format!("locking {}", state(id)),
        Edit::Unlock(id) => format!("unlocking {}", state(id)),
        Edit::Merge { from, into } => format!("merging {} into {}", state(from), state(into)),
        Edit::Forget(id) => format!("forgetting {}", state(id)),
        Edit::ForgetAll => "forgetting them all".into(),
    }
}
