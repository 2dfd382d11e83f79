//! How much of each noise stays: the ambience is lowered by Reduction, and events go down to that same room tone.

use crate::bands::BANDS;
use crate::frame::Event;
use crate::math::{exp, ln, pow, ramp, vectorised};
use crate::noise::NoiseModel;
use crate::room::{AMBIENCE, SLOTS};
use crate::settings::Settings;
use crate::spectrum::{BINS, Spectrum, TINY_POWER, frames};

/// From this Reduction on, events go all the way down to the room tone.
const FULL_DEPTH_DB: f32 = 24.0;
/// Noise this far over its recent mean is a sound with no state, such as clatter. It too goes down to the room tone.
/// Steady noise gets that far in one bin of twenty.
const CHANCE_RATIO: f32 = 3.0;
/// That mean rises by at most 1.6 dB a frame: too slowly for clatter, and fast enough for a fade or a cut.
const RECENT_RATE: f32 = 0.15;
const RECENT_RISE_RATIO: f32 = 4.0;
/// A lasting event is probably a new ambience, so over this long it rises from the old room tone to its own.
const DWELL_FRAMES: f32 = frames(1.6);
const DWELL_RECOVERY_FRAMES: f32 = frames(0.48);
/// A new sound that outdoes the ambience in this many bands may be a cut or a fade to another scene, unless it is
/// both 20 dB over the ambience and within 6 dB of the speech.
const SCENE_BANDS: usize = BANDS * 3 / 8;
const SCENE_OVER_AMBIENCE: f32 = 100.0;
const SCENE_UNDER_SPEECH: f32 = 0.25;
/// A kept sound opens between these shares of its mean power, so that a faint lookalike does not.
const KEPT_PRESENCES: (f32, f32) = (0.03, 0.12);
/// Bin powers over the ambience's between which a kept sound fades in. Chance alone seldom passes the first.
const KEPT_RATIOS: (f32, f32) = (3.0, 10.0);
/// What is left of the opening after a frame of the kept sound's decay, and after a frame of the ambience.
const KEPT_HOLD: f32 = 0.995;
const KEPT_RELEASE: f32 = 0.9;

pub struct Residual {
    /// From 0 to 1: how far the event that is sounding counts as a new ambience.
    dwell: f32,
    /// From 0 to 1: the Keep amount of the events that are sounding.
    kept: f32,
    /// Per bin, the mean of what has been removed in the last few frames.
    recent: Spectrum,
}

impl Default for Residual {
    fn default() -> Self {
        Self { dwell: 0.0, kept: 0.0, recent: [0.0; BINS] }
    }
}

impl Residual {
    /// Takes each frame, before [`restore`](Self::restore).
    pub fn follow(&mut self, noise: &NoiseModel, events: &[Event], keep: &[f32; SLOTS]) {
        let posterior = noise.posterior();
        let quiet = posterior[AMBIENCE];
        self.dwell = (self.dwell + (1.0 - quiet) / DWELL_FRAMES - quiet / DWELL_RECOVERY_FRAMES).clamp(0.0, 1.0);
        // The room tone has already risen with such a sound, and must not dip now that it has a state.
        if events.iter().any(|event| may_be_new_scene(event, noise)) {
            self.dwell = 1.0;
        }

        let sounding: f32 = (AMBIENCE + 1..SLOTS).map(|slot| posterior[slot] * keep[slot]).sum();
        let held = self.kept.min(sounding) * KEPT_HOLD + self.kept * quiet * KEPT_RELEASE;
        let opened = sounding * ramp(noise.presence(), KEPT_PRESENCES.0, KEPT_PRESENCES.1);
        self.kept = opened.max(held.min(self.kept) - f32::EPSILON);
    }

    /// Turns the suppressor's gain into the final one.
    pub fn restore(&mut self, power: &Spectrum, noise: &NoiseModel, controls: &Settings, gain: &mut Spectrum) {
        if controls.reduction_db == 0.0 {
            return gain.fill(1.0);
        }
        guard_speech(controls.speech_guard, gain);
        let lowered = 10f32.powf(-controls.reduction_db / 20.0);
        let room_tone = lowered + controls.keep[AMBIENCE] * (1.0 - lowered);
        let full_depth = 0.5 * ramp(controls.reduction_db, 0.0, FULL_DEPTH_DB);
        let depth = full_depth * (1.0 - self.dwell);
        let clatter_depth = full_depth * (1.0 - controls.keep[AMBIENCE]);
        let (ambiences, estimates) = (noise.ambience(), noise.estimate());
        vectorised!(for (bin, gain) in gain.iter_mut().enumerate() {
            let (removed, ambience) = (power[bin] * (1.0 - *gain), ambiences[bin]);
            let recent = self.recent[bin].max(estimates[bin]);
            self.recent[bin] = recent + RECENT_RATE * (removed.min(RECENT_RISE_RATIO * recent) - recent);
            let (event, clatter) = (estimates[bin] / ambience, (removed / (CHANCE_RATIO * recent)).max(1.0));
            let floor = room_tone * exp(-depth * ln(event) - clatter_depth * ln(clatter));
            let floor = floor + (1.0 - floor) * self.kept * ramp(power[bin] / ambience, KEPT_RATIOS.0, KEPT_RATIOS.1);
            *gain += (1.0 - *gain) * floor;
        });
    }
}

fn may_be_new_scene(event: &Event, noise: &NoiseModel) -> bool {
    let room = noise.room();
    let (Event::Born { slot, .. } | Event::Recalled { slot, .. }) = *event else { return false };
    room.state(slot).is_some_and(|state| {
        let risen_bands = state.bands().iter().zip(room.ambience().bands()).filter(|(new, old)| new > old);
        let loudest = (SCENE_OVER_AMBIENCE * room.ambience().power()).max(SCENE_UNDER_SPEECH * noise.speech_level());
        risen_bands.count() >= SCENE_BANDS && (state.power() < loudest || noise.speech_level() == 0.0)
    })
}

/// Speech Guard bends the gain by an exponent from 1.5 to 0.5.
fn guard_speech(amount: f32, gain: &mut Spectrum) {
    let exponent = 1.5 - amount;
    if exponent != 1.0 {
        vectorised!(for gain in gain {
            *gain = pow(*gain + TINY_POWER, exponent);
        });
    }
}
