//! Notes the ambiences that a room has had, so that it can be known again by any take of its scene.

use std::array::from_fn;

use arrayvec::ArrayVec;

use crate::dsp::{Bands, frames, log_distance};
use crate::room::{MOST_PARTS, Profile, State};

/// An ambience is noted each time that it has lasted this long.
const NOTED_FRAMES: f32 = frames(1.5);
/// Ambiences within this root mean square of each other, 3 dB, are of one place. A note then counts for this share.
const SAME_PLACE_NEPERS: f32 = 0.7;
const NOTE_SHARE: f32 = 0.3;

#[derive(Default)]
pub struct Place {
    total: Bands,
    frames: f32,
}

impl Place {
    /// Keeps the places in the ambience's parts, the latest first.
    pub fn follow(&mut self, ambience: &mut State) {
        // An ambience that is still on the move is no place.
        if self.frames > 0.0
            && log_distance(&self.total.map(|total| total / self.frames), ambience.bands()) > SAME_PLACE_NEPERS
        {
            *self = Self::default();
        }
        self.total = from_fn(|band| self.total[band] + ambience.bands()[band]);
        self.frames += 1.0;
        if self.frames < NOTED_FRAMES {
            return;
        }
        let Self { total, frames } = std::mem::take(self);
        let (heard, places) = (total.map(|total| total / frames), &mut ambience.parts);
        let noted = Profile { power: heard, variance: ambience.variance };
        let mut all: ArrayVec<Profile, { MOST_PARTS + 1 }> =
            [noted].into_iter().chain(places.iter().flatten().copied()).collect();
        // The likest two are one place, or else must become one for want of space.
        let pairs = (0..all.len()).flat_map(|older| (0..older).map(move |newer| (newer, older)));
        let distances = pairs.map(|pair| (pair, log_distance(&all[pair.0].power, &all[pair.1].power)));
        let likest = distances.min_by(|a, b| a.1.total_cmp(&b.1));
        if let Some(((newer, older), _)) = likest.filter(|(_, nepers)| *nepers < SAME_PLACE_NEPERS || all.is_full()) {
            let before = all.remove(older).power;
            all[newer].power = from_fn(|band| before[band] * (all[newer].power[band] / before[band]).powf(NOTE_SHARE));
        }
        *places = from_fn(|index| all.get(index).copied());
    }
}
