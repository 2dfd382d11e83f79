//! Keep: gives back the sounds of the states that the user wants, and no more of each bin than is theirs.

use std::array::from_fn;

use crate::dsp::{BINS, Spectrum, TINY_POWER, decay, ramp, vectorised};
use crate::room::{AMBIENCE, Room, SLOTS};
use crate::tracker::NoiseEstimate;

/// A kept sound opens between these shares of its mean power, so that a faint lookalike does not.
const PRESENCES: (f32, f32) = (0.03, 0.12);
/// Bin powers over the other noise's between which it fades in. Chance alone seldom passes the first.
const RATIOS: (f32, f32) = (3.0, 10.0);
/// It fades in too where that much of it is expected, so that chance cuts no holes in it.
const EXPECTED_RATIOS: (f32, f32) = (1.0, 4.0);
/// Its own expected power, over that of the other events, between which a bin comes to be its own.
const OWN_RATIOS: (f32, f32) = (0.1, 0.5);
/// What is left of the opening after a frame of the sound's decay, and after a frame without it.
const HOLD: f32 = decay(3.2);
const RELEASE: f32 = decay(0.16);

pub struct Keeper {
    /// Per slot, from 0 to 1: how far its sound is let through now.
    openings: [f32; SLOTS],
}

impl Keeper {
    pub const fn new() -> Self {
        Self { openings: [0.0; SLOTS] }
    }

    /// Raises `gain` where a kept state sounds.
    pub fn restore(
        &mut self,
        power: &Spectrum,
        (noise, room): (&NoiseEstimate, &Room),
        keep: &[f32; SLOTS],
        gain: &mut Spectrum,
    ) {
        for (slot, opening) in self.openings.iter_mut().enumerate().skip(AMBIENCE + 1) {
            let (sounding, is_kept) = (noise.posterior[slot], keep[slot] > 0.0);
            let held = *opening * (RELEASE + sounding * (HOLD - RELEASE)) - f32::EPSILON;
            let opened = sounding * ramp(noise.presences[slot], PRESENCES.0, PRESENCES.1);
            *opening = if is_kept { opened.max(held) } else { 0.0 };
        }
        let levels = noise.expected_levels();
        for (slot, state) in room.events().filter(|(slot, _)| self.openings[*slot] > 0.0) {
            let (mut others, amount) = ([TINY_POWER; BINS], self.openings[slot] * keep[slot]);
            room.add_events(&from_fn(|other| if keep[other] < keep[slot] { levels[other] } else { 0.0 }), &mut others);
            let (own_level, ambience) = (levels[slot].max(self.openings[slot]), noise.ambience.spectrum());
            vectorised!(for (bin, gain) in gain.iter_mut().enumerate() {
                let own = ramp(own_level * state.spectrum()[bin] / others[bin], OWN_RATIOS.0, OWN_RATIOS.1);
                let rest = ambience[bin] + others[bin];
                let expected = noise.presences[slot] * state.spectrum()[bin] / rest;
                let risen = ramp(power[bin] / rest, RATIOS.0, RATIOS.1).max(ramp(
                    expected,
                    EXPECTED_RATIOS.0,
                    EXPECTED_RATIOS.1,
                ));
                *gain = gain.max(*gain + (amount - *gain) * own * risen);
            });
        }
    }
}
