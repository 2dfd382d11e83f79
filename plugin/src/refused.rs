//! A project's state that is newer or damaged. Saving writes it back, so that opening a project loses nothing.

use std::collections::BTreeMap;

use hushmark_engine::{Room, Settings};

pub type Fields = BTreeMap<String, String>;

pub struct Refused {
    fields: Fields,
    work: Work,
}

/// What the user can change from the host, with no editor: the controls that shape the sound, and the lessons.
#[derive(PartialEq)]
pub struct Work(Settings, usize);

impl Work {
    pub fn new(settings: Settings, room: &Room) -> Self {
        let lasting = Settings { learn: false, listen: false, bypass: false, solo: None, ..settings };
        Self(lasting, room.states().filter(|(_, state)| state.is_taught()).count())
    }
}

impl Refused {
    /// `None` for a state that holds nothing of ours.
    pub fn new(fields: &Fields, work: Work) -> Option<Self> {
        (fields.contains_key("room") || fields.contains_key("version")).then(|| Self { fields: fields.clone(), work })
    }

    /// Its fields, unless the user has gone on to other work.
    pub fn fields_unless_changed(&self, work: &Work) -> Option<Fields> {
        (self.work == *work).then(|| self.fields.clone())
    }
}
