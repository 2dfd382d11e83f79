//! The room that all channels' trackers share, and who gets which of its slots.

use super::vacancy;
use crate::dsp::frames;
use crate::room::{Edit, EditError, HumLines, Room, RoomChange, SLOTS, State, StateId};

/// A Keep that is up as a room is loaded was meant for the last room's sound, and has this long to come down.
const HANDOVER_FRAMES: u8 = frames(0.5) as u8;
/// Hosts probe a plugin with a burst of noise and then reset it. An ambience heard for less than this was not the room.
const LEAST_AMBIENCE_S: f32 = 0.25;
/// In one frame a lesson may free and fill every slot. Besides, each tracker may settle a state and replace another.
const LESSON_CHANGES: usize = 2 * SLOTS;
const TRACKER_CHANGES: usize = 3;
/// A new state is named once it has been quiet for the first of these, or else is as old as the second.
const NAMING_FRAMES: (u32, u32) = (frames(0.8) as u32, frames(2.0) as u32);
/// The room forgets its hum after this long without.
const HUMLESS_FRAMES: u32 = frames(1.0) as u32;

pub struct Slots {
    pub(super) room: Box<Room>,
    /// What has happened in this frame. It never outgrows its capacity.
    pub changes: Vec<RoomChange>,
    /// How many slots may be filled. The thesis compares models of fewer.
    pub usable: usize,
    /// The slots whose states some tracker has heard in this frame, and in the last that was learned from.
    pub(super) sounding: [bool; SLOTS],
    sounded: [bool; SLOTS],
    /// Whether the room has learned from any frame since it was loaded.
    has_learned: bool,
    humless_frames: u32,
    /// Slots whose Keep is up, and those of them that lost their state meanwhile.
    keep_raised: [bool; SLOTS],
    reserved: [bool; SLOTS],
    /// Per slot, for how many more frames a raised Keep pins nothing.
    handover_frames: [u8; SLOTS],
}

impl Slots {
    pub fn new(bin_hz: f32, trackers: usize) -> Self {
        let (mut room, keep_raised, reserved, handover_frames): (Box<Room>, _, _, _) = Default::default();
        room.retune(bin_hz);
        let changes = Vec::with_capacity(LESSON_CHANGES + trackers * TRACKER_CHANGES);
        let (sounding, sounded, has_learned, humless_frames) = Default::default();
        Self {
            room,
            changes,
            usable: SLOTS,
            sounding,
            sounded,
            has_learned,
            humless_frames,
            keep_raised,
            reserved,
            handover_frames,
        }
    }

    pub fn room(&self) -> &Room {
        &self.room
    }

    pub fn load(&mut self, room: &Room) {
        let bin_hz = self.room.bin_hz();
        self.room.as_mut().clone_from(room);
        self.room.retune(bin_hz);
        (self.has_learned, self.humless_frames) = (false, 0);
        self.handover_frames = self.keep_raised.map(|raised| if raised { HANDOVER_FRAMES } else { 0 });
    }

    pub fn name_new_sounds(&mut self) {
        self.room.name_new_sounds();
    }

    /// For when the audio stops or jumps.
    pub fn reset(&mut self) {
        self.name_new_sounds();
        self.sounded = [false; SLOTS];
        let ambience = self.room.ambience();
        if self.has_learned && ambience.heard_s() < LEAST_AMBIENCE_S && !ambience.is_locked() && !ambience.is_taught() {
            self.room.unlearn_ambience();
        }
    }

    /// Starts a frame, and pins the states whose Keep is up.
    pub fn begin_frame(&mut self, raised: [bool; SLOTS]) {
        self.changes.clear();
        self.keep_raised = raised;
        for (slot, raised) in raised.into_iter().enumerate() {
            self.reserved[slot] &= raised;
            self.handover_frames[slot] = if raised { self.handover_frames[slot].saturating_sub(1) } else { 0 };
            if let Some(state) = self.room.state_mut(slot) {
                state.kept |= raised && self.handover_frames[slot] == 0;
            }
        }
    }

    /// Counts the frame towards each state's time, once however many channels heard it.
    pub fn end_frame(&mut self, hum: Option<HumLines>) {
        let sounding = std::mem::take(&mut self.sounding);
        if !sounding.contains(&true) {
            return;
        }
        self.has_learned = true;
        self.humless_frames = if hum.is_some() { 0 } else { self.humless_frames.saturating_add(1) };
        if !self.room.ambience().locked && (hum.is_some() || self.humless_frames > HUMLESS_FRAMES) {
            self.room.hum = hum;
        }
        for (slot, sounded) in std::mem::replace(&mut self.sounded, sounding).into_iter().enumerate() {
            let Some(state) = self.room.state_mut(slot) else { continue };
            if sounding[slot] {
                state.onsets = state.onsets.saturating_add((!sounded).into());
                (state.heard_frames, state.idle_frames) = (state.heard_frames.saturating_add(1), 0);
            } else {
                state.idle_frames = state.idle_frames.saturating_add(1);
            }
            state.unnamed_frames = state.unnamed_frames.map(|frames| frames + 1);
            if state.unnamed_frames.is_some_and(|age| state.idle_frames >= NAMING_FRAMES.0 || age >= NAMING_FRAMES.1) {
                self.room.describe(slot);
            }
        }
    }

    pub fn edit(&mut self, edit: Edit) -> Result<(), EditError> {
        let before = self.room.live();
        self.room.apply(edit)?;
        for slot in (0..SLOTS).filter(|&slot| before[slot] && self.room.state(slot).is_none()) {
            // Until that Keep comes down, another sound in this slot would be kept unasked.
            self.reserved[slot] = self.keep_raised[slot];
        }
        Ok(())
    }

    /// Gives a new event a slot, freeing one if need be. With every slot pinned, reports that instead.
    pub(super) fn adopt(&mut self, state: &State) -> Option<(usize, StateId)> {
        let slot = self.free_slot()?;
        Some((slot, self.room.admit(slot, state)))
    }

    /// Gives a remembered state a slot again, unless every slot is pinned.
    pub(super) fn recall(&mut self, index: usize) -> Option<(usize, StateId)> {
        let has_room = self.empty_slot().is_some() || self.room.events().any(|(_, state)| !state.is_pinned());
        // Taken out first, since freeing a slot may push another state into the memory.
        let state = has_room.then(|| self.room.take_remembered(index))?;
        let slot = self.free_slot()?;
        self.room.reinstate(slot, &state);
        Some((slot, state.id()))
    }

    /// What the earlier frames would lose if a slot were needed now.
    pub(super) fn price_nats(&self) -> f32 {
        self.empty_slot().map_or_else(|| vacancy::penalty_nats(&self.room), |_| 0.0)
    }

    fn empty_slot(&self) -> Option<usize> {
        (0..self.usable).find(|&slot| self.room.state(slot).is_none() && !self.reserved[slot])
    }

    fn free_slot(&mut self) -> Option<usize> {
        self.empty_slot().or_else(|| {
            let (slot, change) = vacancy::vacate(&mut self.room).unzip();
            self.changes.push(change.unwrap_or(RoomChange::Full));
            slot
        })
    }
}
