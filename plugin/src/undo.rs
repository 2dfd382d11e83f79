//! Earlier rooms to go back to. They outlast the editor's window, and are not saved.

use std::collections::VecDeque;

use hushmark_engine::{Room, SLOTS};

const DEPTH: usize = 16;

pub struct Checkpoint {
    /// What was done next, such as "forget state 3".
    pub deed: String,
    pub room: Box<Room>,
    pub room_name: Option<String>,
    /// The Keep values that the deed changed.
    pub keep: [Option<f32>; SLOTS],
}

#[derive(Default)]
pub struct UndoStack(VecDeque<Checkpoint>);

impl UndoStack {
    pub fn push(&mut self, checkpoint: Checkpoint) {
        self.0.truncate(DEPTH - 1);
        self.0.push_front(checkpoint);
    }

    pub fn pop(&mut self) -> Option<Checkpoint> {
        self.0.pop_front()
    }

    pub fn last_deed(&self) -> Option<&str> {
        self.0.front().map(|checkpoint| checkpoint.deed.as_str())
    }
}
