//! The noise model's recent past.

use std::collections::VecDeque;

use hushmark_engine::{HOP_S, RoomChange};

use crate::feed::Moment;

pub const SPAN_S: f32 = 20.0;
const SPAN_FRAMES: u64 = (SPAN_S / HOP_S) as u64;
/// A card stays lit through dips in its posterior that are shorter than this.
const GLOW_FRAMES: usize = 16;
const REVERB_FRAMES: usize = (3.0 / HOP_S) as usize;

#[derive(Default)]
pub struct History {
    pub moments: VecDeque<Moment>,
    pub changes: VecDeque<(u64, RoomChange)>,
}

impl History {
    pub fn extend(&mut self, moments: impl Iterator<Item = Moment>, changes: &[(u64, RoomChange)]) {
        self.moments.extend(moments);
        self.changes.extend(changes);
        let oldest = self.now().saturating_sub(SPAN_FRAMES);
        self.moments.drain(..self.moments.partition_point(|moment| moment.frame < oldest));
        self.changes.drain(..self.changes.partition_point(|(frame, _)| *frame < oldest));
    }

    fn now(&self) -> u64 {
        self.moments.back().map_or(0, |moment| moment.frame)
    }

    /// How much audio has been heard since a frame. Time stands still while the host is stopped.
    pub fn age_s(&self, frame: u64) -> f32 {
        self.now().saturating_sub(frame) as f32 * HOP_S
    }

    /// How much of the last few seconds of speech was removed as reverberation.
    pub fn reverb_db(&self) -> f32 {
        let spoken = self.moments.iter().rev().take(REVERB_FRAMES);
        let (removed, all) = spoken.fold((0.0, f32::EPSILON), |(removed, all), moment| {
            (removed + moment.speech_share * moment.reverb_share, all + moment.speech_share)
        });
        10.0 * (1.0 - removed / all).log10()
    }

    /// From 0 to 1: how surely a slot's state is sounding now.
    pub fn glow(&self, slot: usize) -> f32 {
        let faded = |(age, moment): (usize, &Moment)| moment.posterior[slot] * (1.0 - age as f32 / GLOW_FRAMES as f32);
        self.moments.iter().rev().take(GLOW_FRAMES).enumerate().map(faded).fold(0.0, f32::max)
    }
}
