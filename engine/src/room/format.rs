//! The `.room` format: versioned JSON in hertz and decibels. `docs/room-format.md` describes it.

use std::collections::HashSet;
use std::io::{self, ErrorKind, Read};
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::edit::name_from;
use super::examples::{Example, Examples, MOST_DEPTH_DB, MOST_EXAMPLES};
use super::model::{HUM_HARMONICS, HumLines, REMEMBERED_STATES, Room};
use super::naming::NEW_SOUND;
use super::slot::{AMBIENCE, SLOTS};
use super::state::{MOST_PARTS, Profile, State, StateId, VARIANCE_RANGE, YOUNG_FRAMES};
use crate::dsp::{BIN_HZ, BINS, Bands, DB_PER_NEPER, HOP_S, Matrix, TINY_POWER};

const FORMAT: &str = "hushmark-room";
const VERSION: u64 = 1;
const BIN_RANGE_HZ: RangeInclusive<f32> = 0.99 * BIN_HZ..=1.01 * BIN_HZ;
const POWER_RANGE_DB: RangeInclusive<f32> = -300.0..=130.0;
const DEVIATION_RANGE_DB: RangeInclusive<f32> = 0.0..=100.0;
const HUM_RANGE_HZ: RangeInclusive<f32> = 40.0..=70.0;
const COUNT_RANGE: RangeInclusive<f32> = 0.0..=1e9;

/// Why some text could not be read as a [`Room`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RoomError {
    /// It is some other kind of text.
    #[error("this is not a Hushmark room")]
    NotARoom,
    /// It is longer than [`Room::MAX_JSON_BYTES`].
    #[error("this is not a Hushmark room: it is over {} MB", Room::MAX_JSON_BYTES / 1_000_000)]
    TooLarge,
    /// It has this later version of the format.
    #[error("the room was saved by a newer Hushmark (format {0}; this one reads {VERSION})")]
    Newer(u64),
    /// It is cut short or holds impossible values, as the text says.
    #[error("the room is damaged: {0}")]
    Damaged(String),
}

#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct StoredRoom {
    format: String,
    version: u64,
    bin_hz: f32,
    next_id: StateId,
    slots: [Option<StoredState>; SLOTS],
    remembered: Vec<StoredState>,
    transitions: Matrix<SLOTS>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    hum: Option<StoredHum>,
}

#[derive(Serialize, Deserialize)]
struct StoredHum {
    frequency_hz: f32,
    power_db: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
struct StoredState {
    id: StateId,
    name: String,
    renamed: bool,
    locked: bool,
    taught: bool,
    kept: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    keep: Option<f32>,
    heard_s: f64,
    idle_s: f64,
    onsets: u32,
    deviation_db: Bands,
    power_db: Vec<f32>,
    parts: Vec<StoredPart>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    examples: Option<StoredExamples>,
}

#[derive(Serialize, Deserialize)]
struct StoredExamples {
    bin_hz: f32,
    depth_db: Vec<Vec<u8>>,
}

#[derive(Serialize, Deserialize)]
struct StoredPart {
    band_power_db: Bands,
    deviation_db: Bands,
}

impl Room {
    /// Longer text is refused unread. A room with every state in use takes under 0.3 MB.
    pub const MAX_JSON_BYTES: usize = 16_000_000;

    /// The text of a `.room` file.
    pub fn to_json(&self) -> String {
        let stored = StoredRoom {
            format: FORMAT.into(),
            version: VERSION,
            bin_hz: self.bin_hz,
            next_id: self.next_id,
            slots: self.slots.each_ref().map(|state| state.as_ref().map(StoredState::new)),
            remembered: self.remembered.iter().map(StoredState::new).collect(),
            transitions: self.transitions.counts.map(|row| row.map(hundredths)),
            hum: self.hum.as_ref().map(StoredHum::new),
        };
        serde_json::to_string(&stored).expect("every key is a string") + "\n"
    }

    /// Reads a `.room` file, and no more of it than a room can be long.
    pub fn read(source: impl Read) -> io::Result<Box<Self>> {
        let mut bytes = Vec::new();
        source.take(Self::MAX_JSON_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Self::from_json(&String::from_utf8_lossy(&bytes)).map_err(|error| io::Error::new(ErrorKind::InvalidData, error))
    }

    /// Reads the text of a `.room` file.
    pub fn from_json(text: &str) -> Result<Box<Self>, RoomError> {
        if text.len() > Self::MAX_JSON_BYTES {
            return Err(RoomError::TooLarge);
        }
        // Windows editors put a byte-order mark first.
        let text = text.trim_start_matches('\u{feff}');
        let damaged = |error: serde_json::Error| RoomError::Damaged(error.to_string());
        match serde_json::from_str(text) {
            Err(error) if text.contains(FORMAT) => Err(damaged(error)),
            Ok(Header { format: Some(format), version }) if format == FORMAT => match version {
                Some(VERSION) => serde_json::from_str::<StoredRoom>(text).map_err(damaged)?.restore(),
                Some(version) if version > VERSION => Err(RoomError::Newer(version)),
                _ => Err(RoomError::Damaged("it has no valid version".into())),
            },
            _ => Err(RoomError::NotARoom),
        }
    }
}

impl StoredRoom {
    fn restore(&self) -> Result<Box<Room>, RoomError> {
        let mut ids = HashSet::new();
        let mut states = self.slots.iter().flatten().chain(&self.remembered);
        require(states.all(|state| ids.insert(state.id)), "its state IDs clash")?;
        require(self.slots[AMBIENCE].is_some(), "it has no ambience")?;
        require(self.remembered.len() <= REMEMBERED_STATES, "it remembers too many states")?;
        require(BIN_RANGE_HZ.contains(&self.bin_hz), "`bin_hz` is out of range")?;
        require(within(self.transitions.as_flattened(), COUNT_RANGE), "`transitions` is out of range")?;

        let mut room = Box::<Room>::default();
        (room.bin_hz, room.next_id, room.transitions.counts) = (self.bin_hz, self.next_id, self.transitions);
        for (slot, stored) in self.slots.iter().enumerate() {
            match stored {
                Some(stored) => room.slots[slot] = Some(stored.restore()?),
                None => room.transitions.clear(slot),
            }
        }
        for stored in &self.remembered {
            room.remembered.push(stored.restore()?);
        }
        room.hum = self.hum.as_ref().map(StoredHum::restore).transpose()?;
        room.number_like_names();
        Ok(room)
    }
}

impl StoredState {
    fn new(state: &State) -> Self {
        let known = &state.spectrum()[..state.known_bins()];
        let seconds = |frames: u32| (f64::from(frames) * f64::from(HOP_S * 1e3).round()) / 1e3;
        Self {
            id: state.id,
            name: state.name.to_string(),
            renamed: state.renamed,
            locked: state.locked,
            taught: state.taught,
            kept: state.kept,
            keep: Some(state.keep).filter(|&keep| keep > 0.0),
            heard_s: seconds(state.heard_frames),
            idle_s: seconds(state.idle_frames),
            onsets: state.onsets,
            deviation_db: state.variance.map(deviation_db),
            power_db: known.iter().copied().map(power_db).collect(),
            parts: state.parts.iter().flatten().map(StoredPart::new).collect(),
            examples: StoredExamples::new(&state.examples),
        }
    }

    fn restore(&self) -> Result<State, RoomError> {
        require(self.power_db.len() <= BINS, "`power_db` has too many bins")?;
        require(within(&self.power_db, POWER_RANGE_DB), "`power_db` is out of range")?;
        require(self.parts.len() <= MOST_PARTS, "a state has too many parts")?;

        let spectrum = std::array::from_fn(|bin| self.power_db.get(bin).copied().map_or(0.0, power));
        let frames = |duration_s: f64| (duration_s * 1e3 / f64::from(HOP_S * 1e3).round()).round() as u32;
        let mut state = State::event(&spectrum, 0).with_id(self.id);
        (state.name, state.renamed) = (name_from(&self.name), self.renamed);
        (state.locked, state.taught, state.kept) = (self.locked, self.taught, self.kept);
        state.keep = self.keep.unwrap_or(0.0);
        require((0.0..=1.0).contains(&state.keep), "`keep` is out of range")?;
        state.unnamed_frames = (!self.renamed && self.name.starts_with(NEW_SOUND)).then_some(0);
        (state.heard_frames, state.idle_frames, state.onsets) =
            (frames(self.heard_s), frames(self.idle_s), self.onsets);
        state.variance = variances(&self.deviation_db)?;
        for (part, stored) in state.parts.iter_mut().zip(&self.parts) {
            *part = Some(stored.restore()?);
        }
        state.examples = self.examples.as_ref().map_or(Ok(Examples::NONE), StoredExamples::restore)?;
        // The next update cuts these down to the memory in force.
        let rests_on_frames = state.heard_frames as f32 + 2.0 * YOUNG_FRAMES;
        state.seen[..self.power_db.len()].fill(rests_on_frames);
        state.variance_seen = state.variance_seen.map(|young| young.max(rests_on_frames));
        Ok(state)
    }
}

impl StoredHum {
    fn new(hum: &HumLines) -> Self {
        let count = hum.powers.iter().rposition(|&power| power > TINY_POWER).map_or(0, |last| last + 1);
        let power_db = hum.powers[..count].iter().map(|power| power_db(power.max(TINY_POWER))).collect();
        Self { frequency_hz: hundredths(hum.frequency_hz), power_db }
    }

    fn restore(&self) -> Result<HumLines, RoomError> {
        require(HUM_RANGE_HZ.contains(&self.frequency_hz), "the hum's `frequency_hz` is out of range")?;
        require(self.power_db.len() <= HUM_HARMONICS, "the hum has too many harmonics")?;
        require(within(&self.power_db, POWER_RANGE_DB), "the hum's `power_db` is out of range")?;
        let powers = std::array::from_fn(|index| self.power_db.get(index).copied().map_or(0.0, power));
        Ok(HumLines { frequency_hz: self.frequency_hz, powers })
    }
}

impl StoredPart {
    fn new(part: &Profile) -> Self {
        Self { band_power_db: part.power.map(power_db), deviation_db: part.variance.map(deviation_db) }
    }

    fn restore(&self) -> Result<Profile, RoomError> {
        require(within(&self.band_power_db, POWER_RANGE_DB), "`band_power_db` is out of range")?;
        Ok(Profile { power: self.band_power_db.map(power), variance: variances(&self.deviation_db)? })
    }
}

fn power_db(power: f32) -> f32 {
    hundredths(10.0 * power.log10())
}

fn power(power_db: f32) -> f32 {
    10f32.powf(power_db / 10.0)
}

fn deviation_db(variance: f32) -> f32 {
    hundredths(variance.sqrt() * DB_PER_NEPER)
}

fn variances(deviations_db: &Bands) -> Result<Bands, RoomError> {
    require(within(deviations_db, DEVIATION_RANGE_DB), "`deviation_db` is out of range")?;
    Ok(deviations_db.map(|db| (db / DB_PER_NEPER).powi(2).clamp(VARIANCE_RANGE.0, VARIANCE_RANGE.1)))
}

impl StoredExamples {
    fn new(examples: &Examples) -> Option<Self> {
        let depth_db: Vec<_> = examples.frames().iter().map(Vec::from).collect();
        (!depth_db.is_empty()).then_some(Self { bin_hz: examples.bin_hz, depth_db })
    }

    fn restore(&self) -> Result<Examples, RoomError> {
        let frames: Vec<Example> = self.depth_db.iter().filter_map(|frame| frame[..].try_into().ok()).collect();
        require(frames.len() == self.depth_db.len(), "an example has the wrong number of bins")?;
        require(frames.len() <= MOST_EXAMPLES, "a state has too many examples")?;
        require(frames.as_flattened().iter().all(|&db| db <= MOST_DEPTH_DB), "`depth_db` is out of range")?;
        require(BIN_RANGE_HZ.contains(&self.bin_hz), "`bin_hz` is out of range")?;
        Ok(Examples::new(self.bin_hz, frames))
    }
}

fn hundredths(value: f32) -> f32 {
    // Adding zero turns -0 into 0.
    (value * 100.0).round() / 100.0 + 0.0
}

fn within(values: &[f32], range: RangeInclusive<f32>) -> bool {
    values.iter().all(|value| range.contains(value))
}

fn require(holds: bool, fault: &str) -> Result<(), RoomError> {
    if holds { Ok(()) } else { Err(RoomError::Damaged(fault.into())) }
}
