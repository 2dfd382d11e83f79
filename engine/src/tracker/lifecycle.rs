//! The life of a state: how it is born, and how a sound that stays becomes ambience.

use super::cut::STEADY_FRAMES;
use super::report::NoiseEstimate;
use super::slots::Slots;
use crate::dsp::{argmax, frames, rate};
use crate::room::{AMBIENCE, RoomChange, SLOTS, State};

/// No state is born this soon after a reset, or after another.
const START_FRAMES: f32 = frames(0.96);
const REST_FRAMES: f32 = frames(0.72);
const NEWBORN_FRAMES: f32 = frames(1.44);
/// A sound that stopped for less than this has not stopped. It takes about half of that to find what it became.
const UNBROKEN_FRAMES: f32 = frames(0.45);
/// An event that fills this share of the recent time becomes ambience: a broad one after 5 s, any other after 20.
const SETTLE_SHARE: f32 = 0.8;
const BROAD_SETTLE_RATE: f32 = rate(3.2);
const NARROW_SETTLE_RATE: f32 = rate(12.4);

#[derive(Default)]
pub struct Lifecycle {
    /// A tentative state has failed since Z last rose past Novelty.
    pub refused: bool,
    /// Since the last birth, or else the reset.
    age_frames: f32,
    has_given_birth: bool,
    last_born: Option<usize>,
    /// Whether that state may be a new scene, and whether it has sounded ever since.
    is_doubted: bool,
    is_unbroken: bool,
    /// For how long a birth has been put off, in case the sound is a new scene.
    waited_frames: usize,
    /// Per slot, the recent share of the time for which an event has sounded in it.
    busy_shares: [f32; SLOTS],
    /// Per slot, for how long its event has gone on with only short gaps.
    pub bursts_frames: [f32; SLOTS],
}

impl Lifecycle {
    /// That of a state which is still taking shape, and so learns from each frame at once.
    pub fn newborn_slot(&self) -> Option<usize> {
        self.last_born.filter(|_| self.age_frames < NEWBORN_FRAMES)
    }

    /// That of a state which may yet prove to be a new scene.
    pub fn doubted_slot(&self) -> Option<usize> {
        self.last_born.filter(|_| self.is_doubted && self.is_unbroken)
    }

    pub fn is_resting(&self) -> bool {
        self.age_frames < if self.has_given_birth { REST_FRAMES } else { START_FRAMES }
    }

    /// After each frame, in which `slot` was the likeliest.
    pub fn count_frame(&mut self, slot: usize, noise: &mut NoiseEstimate, slots: &mut Slots) {
        self.age_frames += 1.0;
        self.waited_frames += usize::from(self.waited_frames > 0);
        for (other, sounding) in slots.sounding.iter_mut().enumerate() {
            *sounding |= other == slot || (other != AMBIENCE && noise.posterior[other] > 0.5);
        }
        for (slot, burst_frames) in self.bursts_frames.iter_mut().enumerate() {
            let goes_on = slots.room.event(slot).is_some_and(|state| (state.idle_frames as f32) < UNBROKEN_FRAMES);
            *burst_frames = if goes_on { *burst_frames + 1.0 } else { 0.0 };
        }
        self.is_unbroken &= self.last_born.is_some_and(|slot| self.bursts_frames[slot] > 0.0);
        self.settle(noise, slots);
    }

    /// For when a state has come or gone.
    pub fn rest(&mut self) {
        (self.age_frames, self.has_given_birth, self.last_born, self.waited_frames) = (0.0, true, None, 0);
    }

    /// For a frame with no tentative state. A run of refusals is told of once, as it ends.
    pub fn report_refusal(&mut self, slots: &mut Slots) {
        slots.changes.extend(std::mem::take(&mut self.refused).then_some(RoomChange::Refused));
        self.waited_frames = 0;
    }

    /// Whether to put off the birth of what may be a new scene, until it has had time to show that it is steady.
    pub fn waits_for_cut(&mut self) -> bool {
        self.waited_frames = self.waited_frames.max(1);
        self.waited_frames < STEADY_FRAMES
    }

    /// The state in `doubted` was the new scene all along, and is not worth remembering.
    pub fn note_cut(&mut self, doubted: Option<usize>, slots: &mut Slots) {
        (self.waited_frames, self.refused) = (0, false);
        if let Some((slot, state)) = doubted.and_then(|slot| Some((slot, slots.room.event(slot)?)))
            && !state.is_pinned()
        {
            slots.changes.push(RoomChange::Settled { slot, id: state.id() });
            slots.room.forget(slot);
        }
        self.is_doubted = false;
    }

    /// Gives a slot to the remembered state at an index, or else to the tentative one.
    pub fn give_birth(
        &mut self,
        tentative: &State,
        remembered: Option<usize>,
        is_doubted: bool,
        slots: &mut Slots,
    ) -> Option<usize> {
        self.rest();
        if let Some((slot, id)) = remembered.and_then(|index| slots.recall(index)) {
            slots.changes.push(RoomChange::Recalled { slot, id });
            return Some(slot);
        }
        let (slot, id) = slots.adopt(tentative)?;
        slots.changes.push(RoomChange::Born { slot, id });
        (self.last_born, self.is_doubted, self.is_unbroken) = (Some(slot), is_doubted, true);
        Some(slot)
    }

    /// Makes the tentative state a part of the one in `slot`. The next part may follow soon.
    pub fn extend(&mut self, slot: usize, tentative: &State, slots: &mut Slots) -> Option<usize> {
        slots.room.state_mut(slot)?.add_part(tentative);
        (self.age_frames, self.has_given_birth, self.waited_frames) = (REST_FRAMES / 2.0, true, 0);
        self.last_born = self.last_born.filter(|&born| born == slot);
        Some(slot)
    }

    fn settle(&mut self, noise: &mut NoiseEstimate, slots: &mut Slots) {
        for (slot, share) in self.busy_shares.iter_mut().enumerate() {
            let is_broad = slots.room.event(slot).map(|event| noise.is_widely_outdone_by(event));
            let rate = is_broad.map_or(0.0, |is_broad| if is_broad { BROAD_SETTLE_RATE } else { NARROW_SETTLE_RATE });
            *share = if rate > 0.0 { *share + rate * (noise.posterior[slot] + f32::EPSILON - *share) } else { 0.0 };
        }
        let slot = argmax(&self.busy_shares);
        let has_stayed = self.busy_shares[slot] >= SETTLE_SHARE && !slots.room.ambience().locked;
        let Some(event) = slots.room.event(slot).filter(|event| has_stayed && !event.is_pinned()) else { return };
        let level = noise.levels[slot];
        noise.ambience.reshape(|bins| bins.iter_mut().zip(event.spectrum()).for_each(|(sum, add)| *sum += level * add));
        noise.events.fill(0.0);
        self.busy_shares[slot] = 0.0;
        // A state that has come and gone before is a sound of its own, and keeps its slot.
        if self.last_born == Some(slot) && self.is_unbroken {
            slots.changes.push(RoomChange::Settled { slot, id: event.id() });
            slots.room.displace(slot);
        }
    }
}
