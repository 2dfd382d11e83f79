//! Brings events down to the level of the ambience, so that what is left of all noise is one even room tone.

use crate::dsp::{BINS, Spectrum, exp, ln, ramp, rate, vectorised};
use crate::room::{AMBIENCE, Room, RoomChange};
use crate::settings::Settings;
use crate::tracker::NoiseEstimate;

/// From this Reduction on, events go all the way down to the room tone.
const FULL_DEPTH_DB: f32 = 24.0;
/// Noise this far over its recent mean is a sound with no state, such as clatter. It too goes down to the room tone.
/// Steady noise gets that far in one bin of twenty.
const CHANCE_RATIO: f32 = 3.0;
/// That mean rises by at most 1.6 dB a frame: too slowly for clatter, and fast enough for a fade or a cut.
const RECENT_RATE: f32 = rate(0.107);
const RECENT_RISE_RATIO: f32 = 4.0;
/// An event that goes on may be a new ambience. So it rises to its own room tone, and afterwards that wears off.
const RISE_RATE: f32 = rate(1.6);
const FALL_RATE: f32 = rate(0.48);
/// A broad new sound is treated so at once, unless it is both 20 dB over the ambience and within 6 dB of the speech.
const SCENE_OVER_AMBIENCE: f32 = 100.0;
const SCENE_UNDER_SPEECH: f32 = 0.25;

pub struct Residual {
    /// From 0 to 1: how far the event that is sounding counts as a new ambience.
    lasting: f32,
    /// Per bin, the mean of what has been removed in the last few frames.
    recent: Spectrum,
}

impl Residual {
    pub const fn new() -> Self {
        Self { lasting: 0.0, recent: [0.0; BINS] }
    }

    /// Per bin, the amplitude gain that takes the noise to the level of the ambience.
    pub fn levelling_gains(
        &mut self,
        (power, speech_gain): (&Spectrum, &Spectrum),
        noise: &NoiseEstimate,
        (room, changes): (&Room, &[RoomChange]),
        controls: &Settings,
    ) -> Spectrum {
        let quiet = noise.posterior[AMBIENCE];
        self.lasting = (self.lasting + (1.0 - quiet) * RISE_RATE - quiet * FALL_RATE).clamp(0.0, 1.0);
        // The room tone has already risen with such a sound, and must not dip now that it has a state.
        let is_new_scene = |change: &RoomChange| match *change {
            RoomChange::Born { slot, .. } | RoomChange::Recalled { slot, .. } => {
                room.state(slot).is_some_and(|state| {
                    let loudest = (SCENE_OVER_AMBIENCE * noise.ambience.power())
                        .max(SCENE_UNDER_SPEECH * noise.speech_level.mean);
                    noise.is_widely_outdone_by(state) && state.power() < loudest
                })
            }
            _ => false,
        };
        if changes.iter().any(is_new_scene) {
            self.lasting = 1.0;
        }

        let full_depth = 0.5 * ramp(controls.reduction_db, 0.0, FULL_DEPTH_DB);
        let depth = full_depth * (1.0 - self.lasting);
        let clatter_depth = full_depth * (1.0 - controls.keep[AMBIENCE]);
        let mut gains = [0.0; BINS];
        vectorised!(for (bin, gain) in gains.iter_mut().enumerate() {
            let (removed, ambience) = (power[bin] * (1.0 - speech_gain[bin]), noise.ambience.spectrum()[bin]);
            let expected = ambience + noise.events[bin];
            let recent = self.recent[bin].max(expected);
            self.recent[bin] = recent + RECENT_RATE * (removed.min(RECENT_RISE_RATIO * recent) - recent);
            let (event, clatter) = (expected / ambience, (removed / (CHANCE_RATIO * recent)).max(1.0));
            *gain = exp(-depth * ln(event) - clatter_depth * ln(clatter));
        });
        gains
    }
}
