//! What the tracker tells of its work.

use super::state::StateId;

/// Something that the tracker did to the room, or declined to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RoomChange {
    /// A new sound got a state.
    Born {
        /// Where the state lives.
        slot: usize,
        /// The new state.
        id: StateId,
    },
    /// A remembered sound returned, and its state with it.
    Recalled {
        /// Where the state lives now.
        slot: usize,
        /// The remembered state.
        id: StateId,
    },
    /// Two like states became one, to free a slot.
    Merged {
        /// The slot that was freed.
        slot: usize,
        /// The state that is gone.
        id: StateId,
        /// The slot of the state that took it in.
        into: usize,
    },
    /// A state that had long been quiet gave up its slot, and is remembered.
    Displaced {
        /// The slot that was freed.
        slot: usize,
        /// The state that is now remembered.
        id: StateId,
    },
    /// A sound went on so long that it became part of the ambience. Its state is remembered.
    Settled {
        /// The slot that was freed.
        slot: usize,
        /// The state that is now remembered.
        id: StateId,
    },
    /// Z passed the threshold, but a tentative state was too quiet or explained too little.
    Refused,
    /// A sound deserved a state, but every slot is pinned.
    Full,
    /// A lesson added a state, or marked a known one as taught.
    Taught {
        /// Where the state lives.
        slot: usize,
        /// The taught state.
        id: StateId,
    },
    /// The lesson just ended seems to be the speaker's own voice, so it taught nothing.
    LessonLikeVoice,
    /// The lesson just ended was too short, or silent, and taught nothing.
    LessonTooShort,
}
