//! The life of a state: how it comes by its slot, is named and pinned, and leaves again.

use super::birth::Trial;
use super::{NoiseModel, vacancy};
use crate::frame::{Event, Events};
use crate::math::{argmax, sum};
use crate::room::{AMBIENCE, Edit, EditError, SLOTS, State, StateId};
use crate::settings::Settings;
use crate::spectrum::frames;
use crate::speech::Nominee;

/// No state is born this soon after a reset, or after another.
const START_FRAMES: u32 = 60;
const REST_FRAMES: u32 = 45;
const NEWBORN_FRAMES: u32 = 90;
/// Once events fill this share of this memory, the one that fills most of it becomes ambience.
const SETTLE_SHARE: f32 = 0.8;
const SETTLE_FRAMES: f32 = frames(3.2);
/// A state is described anew as each of its first few stays ends. After that its name holds still.
const NAMING_ONSETS: u32 = 6;
/// A Keep that is up as a room is loaded was meant for the last room's sound, and has this long to come down.
const HANDOVER_FRAMES: u8 = frames(0.5) as u8;

pub struct Lifecycle {
    rest_frames: u32,
    /// The slot of the last state to be born, and the frames since.
    newborn: Option<(usize, u32)>,
    /// Per slot, the recent share of the time for which an event has sounded in it.
    busy_shares: [f32; SLOTS],
    last_slot: usize,
    /// A tentative state has failed since Z last rose past Novelty.
    refused: bool,
    /// Slots whose Keep is up, and those of them that lost their state meanwhile.
    raised: [bool; SLOTS],
    reserved: [bool; SLOTS],
    /// Per slot, for how many more frames a raised Keep pins nothing.
    handover_frames: [u8; SLOTS],
}

impl Lifecycle {
    pub const fn new() -> Self {
        let none = [false; SLOTS];
        Self {
            rest_frames: START_FRAMES,
            newborn: None,
            busy_shares: [0.0; SLOTS],
            last_slot: AMBIENCE,
            refused: false,
            raised: none,
            reserved: none,
            handover_frames: [0; SLOTS],
        }
    }

    /// A state that is still taking shape learns from each frame at once.
    pub fn is_newborn(&self, slot: usize) -> bool {
        self.newborn.is_some_and(|(newborn, age_frames)| newborn == slot && age_frames < NEWBORN_FRAMES)
    }

    pub const fn reset(&mut self) {
        let Self { raised, reserved, handover_frames, .. } = *self;
        *self = Self { raised, reserved, handover_frames, ..Self::new() };
    }

    /// For when another room has been loaded.
    pub fn hand_over(&mut self) {
        self.handover_frames = self.raised.map(|raised| if raised { HANDOVER_FRAMES } else { 0 });
    }
}

impl NoiseModel {
    /// Pins the states whose Keep is up.
    pub fn pin_kept(&mut self, keep: &[f32; SLOTS]) {
        self.lifecycle.raised = keep.map(|keep| keep > 0.0);
        for (slot, raised) in self.lifecycle.raised.into_iter().enumerate() {
            self.lifecycle.reserved[slot] &= raised;
            let handover_frames = &mut self.lifecycle.handover_frames[slot];
            *handover_frames = if raised { handover_frames.saturating_sub(1) } else { 0 };
            if let Some(state) = self.room.state_mut(slot) {
                state.kept |= raised && *handover_frames == 0;
            }
        }
    }

    pub fn edit(&mut self, edit: Edit) -> Result<(), EditError> {
        let before = self.room.live();
        self.room.apply(edit)?;
        for slot in (0..SLOTS).filter(|&slot| before[slot] && self.room.state(slot).is_none()) {
            self.belief.fold(slot, AMBIENCE);
            // Until that Keep comes down, another sound in this slot would be kept unasked.
            self.lifecycle.reserved[slot] = self.lifecycle.raised[slot];
        }
        Ok(())
    }

    /// Gives a new event a slot, freeing one if need be. With every slot pinned, reports that instead.
    pub fn adopt(&mut self, state: &State, events: &mut Events) -> Option<(usize, StateId)> {
        let slot = self.free_slot(events)?;
        Some((slot, self.room.admit(slot, state)))
    }

    /// Gives a remembered state a slot again, unless every slot is pinned.
    pub fn recall(&mut self, index: usize, events: &mut Events) -> Option<usize> {
        let state = self.has_room().then(|| self.room.take_remembered(index))?;
        self.free_slot(events).inspect(|&slot| self.room.reinstate(slot, &state))
    }

    /// For a lesson to change a state that is already there.
    pub fn state_mut(&mut self, slot: usize) -> Option<&mut State> {
        self.room.state_mut(slot)
    }

    /// After each frame, in which `slot` was the likeliest.
    pub(super) fn tend_states(&mut self, slot: usize, events: &mut Events) {
        self.lifecycle.newborn = self.lifecycle.newborn.map(|(slot, age_frames)| (slot, age_frames.saturating_add(1)));
        self.count_stay(slot);
        self.settle(slot, events);
    }

    /// Bai, figure 3.5.
    pub(super) fn consider_birth(&mut self, nominee: Option<&Nominee>, controls: &Settings, events: &mut Events) {
        self.lifecycle.rest_frames = self.lifecycle.rest_frames.saturating_sub(1);
        if self.lifecycle.rest_frames > 0 {
            return;
        }
        let trial = Trial { room: &self.room, recent: &self.recent, speech_level: &self.speech_level };
        let (tentative, gain_nats) = match nominee {
            Some(nominee) => (State::event(&nominee.spectrum, self.live_bins), nominee.gain_nats),
            None if self.z > controls.novelty => trial.tentative_state(self.live_bins),
            None => return events.extend(std::mem::take(&mut self.lifecycle.refused).then_some(Event::Refused)),
        };
        self.lifecycle.refused = !trial.is_worthy(&tentative, gain_nats, controls.novelty);
        if !self.lifecycle.refused {
            let remembered = trial.remembered_match(&tentative).filter(|_| self.has_room());
            self.give_birth(&tentative, remembered, events);
        }
    }

    fn count_stay(&mut self, sounding: usize) {
        let last = std::mem::replace(&mut self.lifecycle.last_slot, sounding);
        for slot in 0..SLOTS {
            let Some(state) = self.room.state_mut(slot) else { continue };
            if slot == sounding {
                state.onsets = state.onsets.saturating_add((slot != last).into());
                (state.heard_frames, state.idle_frames) = (state.heard_frames.saturating_add(1), 0);
            } else {
                state.idle_frames = state.idle_frames.saturating_add(1);
                if slot == last && state.onsets <= NAMING_ONSETS && !state.locked {
                    self.room.describe(slot);
                }
            }
        }
    }

    fn settle(&mut self, slot: usize, events: &mut Events) {
        let busy_shares = &mut self.lifecycle.busy_shares;
        for (share, posterior) in busy_shares.iter_mut().zip(self.belief.posterior).skip(AMBIENCE + 1) {
            *share += (posterior + f32::EPSILON - *share) / SETTLE_FRAMES;
        }
        if sum(busy_shares) < SETTLE_SHARE || slot != argmax(busy_shares) || self.room.ambience().locked {
            return;
        }
        let Some(&event) = self.room.state(slot).filter(|event| !event.is_pinned()) else { return };
        let level = self.belief.levels[slot];
        self.room.ambience_mut().reshape(|ambience| {
            for (ambience, event) in ambience.iter_mut().zip(event.spectrum()) {
                *ambience += level * event;
            }
        });
        self.room.displace(slot);
        self.belief.fold(slot, AMBIENCE);
        busy_shares.fill(0.0);
        events.push(Event::Settled { slot, id: event.id() });
    }

    fn give_birth(&mut self, tentative: &State, remembered: Option<usize>, events: &mut Events) {
        self.lifecycle.rest_frames = REST_FRAMES;
        // Taken out first, since freeing a slot may push another state into the memory.
        let remembered = remembered.map(|index| self.room.take_remembered(index));

        let Some(slot) = self.free_slot(events) else { return };
        events.push(match remembered {
            Some(state) => {
                self.room.reinstate(slot, &state);
                Event::Recalled { slot, id: state.id() }
            }
            None => Event::Born { slot, id: self.room.admit(slot, tentative) },
        });
        self.lifecycle.newborn = remembered.is_none().then_some((slot, 0));
        self.belief.welcome(slot);
        self.recent.clear();
    }

    fn has_room(&self) -> bool {
        self.empty_slot().is_some() || self.room.events().any(|(_, state)| !state.is_pinned())
    }

    fn empty_slot(&self) -> Option<usize> {
        (0..SLOTS).find(|&slot| self.room.state(slot).is_none() && !self.lifecycle.reserved[slot])
    }

    fn free_slot(&mut self, events: &mut Events) -> Option<usize> {
        self.empty_slot().or_else(|| {
            let (slot, event) = vacancy::vacate(&mut self.room).unzip();
            events.push(event.unwrap_or(Event::Full));
            slot.inspect(|&slot| self.belief.fold(slot, AMBIENCE))
        })
    }
}
