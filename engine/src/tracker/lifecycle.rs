//! The life of a state: how it is born and named, and how a sound that stays becomes ambience.

use super::report::NoiseEstimate;
use super::slots::Slots;
use crate::dsp::{argmax, frames, rate, sum};
use crate::room::{AMBIENCE, RoomChange, SLOTS, State};

/// No state is born this soon after a reset, or after another.
const START_FRAMES: f32 = frames(0.96);
const REST_FRAMES: f32 = frames(0.72);
const NEWBORN_FRAMES: f32 = frames(1.44);
/// Once events fill this share of the recent time, the one that fills most of it becomes ambience.
const SETTLE_SHARE: f32 = 0.8;
const SETTLE_RATE: f32 = rate(3.2);

#[derive(Default)]
pub struct Lifecycle {
    /// A tentative state has failed since Z last rose past Novelty.
    pub refused: bool,
    /// Since the last birth, or else the reset.
    age_frames: f32,
    has_given_birth: bool,
    newborn_slot: Option<usize>,
    /// Per slot, the recent share of the time for which an event has sounded in it.
    busy_shares: [f32; SLOTS],
}

impl Lifecycle {
    /// A state that is still taking shape learns from each frame at once.
    pub fn is_newborn(&self, slot: usize) -> bool {
        self.newborn_slot == Some(slot) && self.age_frames < NEWBORN_FRAMES
    }

    pub fn is_resting(&self) -> bool {
        self.age_frames < if self.has_given_birth { REST_FRAMES } else { START_FRAMES }
    }

    /// After each frame, in which `slot` was the likeliest.
    pub fn count_frame(&mut self, slot: usize, noise: &mut NoiseEstimate, slots: &mut Slots) {
        self.age_frames += 1.0;
        slots.sounding[slot] = true;
        self.settle(slot, noise, slots);
    }

    /// For when another tracker, or the user, has changed which states there are.
    pub fn rest(&mut self) {
        (self.age_frames, self.has_given_birth, self.newborn_slot) = (0.0, true, None);
    }

    /// For a frame with no tentative state. A run of refusals is told of once, as it ends.
    pub fn report_refusal(&mut self, slots: &mut Slots) {
        slots.changes.extend(std::mem::take(&mut self.refused).then_some(RoomChange::Refused));
    }

    /// Gives a slot to the remembered state at an index, or else to the tentative one.
    pub fn give_birth(&mut self, tentative: &State, remembered: Option<usize>, slots: &mut Slots) -> Option<usize> {
        self.rest();
        if let Some((slot, id)) = remembered.and_then(|index| slots.recall(index)) {
            slots.changes.push(RoomChange::Recalled { slot, id });
            return Some(slot);
        }
        let (slot, id) = slots.adopt(tentative)?;
        slots.changes.push(RoomChange::Born { slot, id });
        self.newborn_slot = Some(slot);
        Some(slot)
    }

    fn settle(&mut self, slot: usize, noise: &mut NoiseEstimate, slots: &mut Slots) {
        for (share, posterior) in self.busy_shares.iter_mut().zip(noise.posterior).skip(AMBIENCE + 1) {
            *share += SETTLE_RATE * (posterior + f32::EPSILON - *share);
        }
        if sum(&self.busy_shares) < SETTLE_SHARE || slot != argmax(&self.busy_shares) || slots.room.ambience().locked {
            return;
        }
        let Some(event) = slots.room.state(slot).filter(|event| !event.is_pinned()) else { return };
        let level = noise.levels[slot];
        noise.ambience.reshape(|bins| bins.iter_mut().zip(event.spectrum()).for_each(|(sum, add)| *sum += level * add));
        noise.events.fill(0.0);
        slots.changes.push(RoomChange::Settled { slot, id: event.id() });
        slots.room.displace(slot);
        self.busy_shares.fill(0.0);
    }
}
