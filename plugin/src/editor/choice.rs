//! Room selection: listens to the pauses in what plays, then picks the likeliest room in a folder.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use hushmark_engine::{Room, RoomChooser};

use super::files;
use crate::feed::Snapshot;

/// They are read and compared between two of the editor's frames, at a few milliseconds each.
const MOST_ROOMS: usize = 500;

pub struct Choice {
    rooms: Vec<(String, Box<Room>)>,
    chooser: RoomChooser,
}

impl Choice {
    /// One unreadable room refuses the folder, because it may have been the right one.
    pub fn among(folder: &Path) -> Result<Self> {
        let paths = files::rooms_in(folder)?;
        ensure!(!paths.is_empty(), "there are no .room files in {}", files::name_of(folder));
        ensure!(paths.len() <= MOST_ROOMS, "{} holds more than {MOST_ROOMS} rooms", files::name_of(folder));
        let rooms =
            paths.iter().map(|path| Ok((files::room_name_of(path), files::read(path).context(files::name_of(path))?)));
        Ok(Self { rooms: rooms.collect::<Result<_>>()?, chooser: RoomChooser::default() })
    }

    pub fn hear(&mut self, snapshot: &Snapshot) {
        self.chooser.hear(&snapshot.power, snapshot.speech_share);
    }

    pub fn has_heard_enough(&self) -> bool {
        self.chooser.has_heard_enough()
    }

    /// The room, with its file's name.
    pub fn likeliest(&self) -> Result<(&str, &Room)> {
        let index = self.chooser.likeliest(self.rooms.iter().map(|(_, room)| &**room));
        let (name, room) = &self.rooms[index.context("none of those rooms fits what is playing")?];
        Ok((name, room))
    }
}
