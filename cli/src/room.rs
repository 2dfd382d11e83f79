//! `hushmark room`, and the `.room` files that the other commands read and write.

use std::fmt::{self, Display};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use hushmark_engine::{Edit, Room, SLOTS, State, StateId};

use crate::audio::{extension, is_hidden};
use crate::console::Channel;
use crate::output::{Existing, Pending, resolve};

/// States are chosen by number or by name. Edits change the file in place.
#[derive(clap::Subcommand)]
pub enum Args {
    /// Show the states
    List {
        room: PathBuf,
        /// Print them as JSON
        #[arg(long)]
        json: bool,
    },
    /// Name a state; an empty name brings back its description
    Rename { room: PathBuf, state: StateChoice, name: String },
    /// Keep a state from being adapted, merged or replaced
    Lock { room: PathBuf, state: StateChoice },
    /// Let a state change again
    Unlock { room: PathBuf, state: StateChoice },
    /// Make one state part of another
    Merge { room: PathBuf, state: StateChoice, into: StateChoice },
    /// Drop a state, or all of them
    Forget {
        room: PathBuf,
        #[arg(required_unless_present = "all")]
        state: Option<StateChoice>,
        /// Drop every state, locked and remembered ones too
        #[arg(long, conflicts_with = "state")]
        all: bool,
    },
}

pub fn run(args: &Args) -> Result<()> {
    match args {
        Args::List { room, json: true } => {
            let room = load(room)?;
            Channel::Stdout.print_json(&Row::all_of(&room).collect::<Vec<_>>())
        }
        Args::List { room, json: false } => load(room).map(|room| print(&room)),
        Args::Rename { room, state, name } => edit(room, |room| Ok(Edit::rename(state.find(room)?, name))),
        Args::Lock { room, state } => edit(room, |room| Ok(Edit::Lock(state.find(room)?))),
        Args::Unlock { room, state } => edit(room, |room| Ok(Edit::Unlock(state.find(room)?))),
        Args::Merge { room, state, into } => {
            edit(room, |room| Ok(Edit::Merge { from: state.find(room)?, into: into.find(room)? }))
        }
        Args::Forget { room, state: Some(state), .. } => edit(room, |room| Ok(Edit::Forget(state.find(room)?))),
        Args::Forget { room, state: None, .. } => edit(room, |_| Ok(Edit::ForgetAll)),
    }
}

fn edit(path: &Path, choose: impl FnOnce(&Room) -> Result<Edit>) -> Result<()> {
    let mut room = load(path)?;
    choose(&room).and_then(|edit| Ok(room.apply(edit)?)).with_context(|| path.display().to_string())?;
    // Through a link to the file itself, so that all who share it see the change.
    let pending = Pending::create(&resolve(path), Existing::Replace)?;
    pending.fill(|file| Ok(file.set_permissions(fs::metadata(path)?.permissions())?))?;
    write(&room, &pending)?;
    Pending::commit([pending])?;
    print(&room);
    Ok(())
}

pub struct StoredRoom {
    pub path: PathBuf,
    pub room: Box<Room>,
}

/// The room in a file, or those in a folder.
pub fn load_all(path: &Path) -> Result<Vec<StoredRoom>> {
    let mut paths = vec![path.to_owned()];
    if path.is_dir() {
        let entries = fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        paths = entries.with_context(|| path.display().to_string())?;
        paths.retain(|it| extension(it) == "room" && !is_hidden(it));
        paths.sort();
        ensure!(!paths.is_empty(), "{}: there are no .room files in this folder", path.display());
    }
    paths.into_iter().map(|path| Ok(StoredRoom { room: load(&path)?, path })).collect()
}

pub fn load(path: &Path) -> Result<Box<Room>> {
    File::open(path).and_then(Room::read).with_context(|| path.display().to_string())
}

pub fn write(room: &Room, pending: &Pending) -> Result<()> {
    pending.fill(|mut file| Ok(file.write_all(room.to_json().as_bytes())?))
}

pub fn print(room: &Room) {
    Row::all_of(room).for_each(|row| Channel::Stdout.print(row));
}

#[derive(serde::Serialize)]
struct Row {
    /// None for a state that is only remembered.
    state: Option<usize>,
    name: String,
    level_dbfs: f32,
    heard_s: f32,
    locked: bool,
    taught: bool,
    keep_percent: f32,
}

impl Row {
    fn all_of(room: &Room) -> impl Iterator<Item = Self> {
        live_and_remembered(room).map(|(slot, state)| Self {
            state: slot.map(|slot| slot + 1),
            name: state.name().to_string(),
            level_dbfs: state.level_dbfs(),
            heard_s: state.heard_s(),
            locked: state.is_locked(),
            taught: state.is_taught(),
            keep_percent: slot.map_or(0.0, |slot| (100.0 * room.keep()[slot]).round()),
        })
    }
}

impl Display for Row {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let state = self.state.map_or("remembered".into(), |state| format!("state {state}"));
        write!(out, "{state:<10}  {:<20}  {:>4.0} dBFS  heard for {:.1} s", self.name, self.level_dbfs, self.heard_s)?;
        if self.keep_percent > 0.0 {
            write!(out, ", keep {}%", self.keep_percent)?;
        }
        let marks = [(self.taught, "taught"), (self.locked, "locked")];
        marks.iter().filter(|(is_set, _)| *is_set).try_for_each(|(_, mark)| write!(out, ", {mark}"))
    }
}

fn live_and_remembered(room: &Room) -> impl Iterator<Item = (Option<usize>, &State)> {
    room.states().map(|(slot, state)| (Some(slot), state)).chain(room.remembered().iter().map(|state| (None, state)))
}

/// A state as the user calls it: by its number, from 1, or by its name in any case.
#[derive(Clone, PartialEq)]
pub enum StateChoice {
    Slot(usize),
    Name(String),
}

impl StateChoice {
    pub fn matches(&self, slot: Option<usize>, state: &State) -> bool {
        match self {
            Self::Slot(chosen) => slot == Some(*chosen),
            Self::Name(name) => name.to_lowercase() == state.name().to_lowercase(),
        }
    }

    fn find(&self, room: &Room) -> Result<StateId> {
        let found = live_and_remembered(room).find(|(slot, state)| self.matches(*slot, state));
        found.map(|(_, state)| state.id()).with_context(|| format!("it has no {self}"))
    }
}

impl FromStr for StateChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().parse::<usize>() {
            Ok(number @ 1..=SLOTS) => Ok(Self::Slot(number - 1)),
            Ok(_) => Err(format!("states are numbered from 1 to {SLOTS}")),
            Err(_) => Ok(Self::Name(text.trim().into())),
        }
    }
}

impl Display for StateChoice {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Slot(slot) => write!(out, "state {}", slot + 1),
            Self::Name(name) => write!(out, "state called \"{name}\""),
        }
    }
}
