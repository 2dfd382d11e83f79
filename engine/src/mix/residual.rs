//! How much of each noise stays: the ambience is lowered by Reduction, and events go down to that same room tone.

use crate::dsp::{BANDS, BINS, Spectrum, decay, exp, ln, ramp, rate, vectorised};
use crate::room::{AMBIENCE, Room, RoomChange, SLOTS};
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
/// A lasting event is probably a new ambience, so it rises from the old room tone to its own at the first rate.
const LASTING_RATES: (f32, f32) = (rate(1.6), rate(0.48));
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
const KEPT_HOLD: f32 = decay(3.2);
const KEPT_RELEASE: f32 = decay(0.16);

pub struct Residual {
    /// From 0 to 1: how far the event that is sounding counts as a new ambience.
    lasting: f32,
    /// From 0 to 1: the Keep amount of the events that are sounding.
    kept: f32,
    /// Per bin, the mean of what has been removed in the last few frames.
    recent: Spectrum,
}

impl Residual {
    pub const fn new() -> Self {
        Self { lasting: 0.0, kept: 0.0, recent: [0.0; BINS] }
    }

    fn follow(&mut self, noise: &NoiseEstimate, (room, changes): (&Room, &[RoomChange]), keep: &[f32; SLOTS]) {
        let posterior = &noise.posterior;
        let quiet = posterior[AMBIENCE];
        self.lasting = (self.lasting + (1.0 - quiet) * LASTING_RATES.0 - quiet * LASTING_RATES.1).clamp(0.0, 1.0);
        // The room tone has already risen with such a sound, and must not dip now that it has a state.
        if changes.iter().any(|change| may_be_new_scene(change, room, noise)) {
            self.lasting = 1.0;
        }

        let sounding: f32 = (AMBIENCE + 1..SLOTS).map(|slot| posterior[slot] * keep[slot]).sum();
        let held = self.kept.min(sounding) * KEPT_HOLD + self.kept * quiet * KEPT_RELEASE;
        let opened = sounding * ramp(noise.presence, KEPT_PRESENCES.0, KEPT_PRESENCES.1);
        self.kept = opened.max(held.min(self.kept) - f32::EPSILON);
    }

    /// Turns the gain that leaves only the speech into the final one.
    pub fn add_room_tone(
        &mut self,
        power: &Spectrum,
        noise: &NoiseEstimate,
        room: (&Room, &[RoomChange]),
        controls: &Settings,
        gain: &mut Spectrum,
    ) {
        self.follow(noise, room, &controls.keep);
        if controls.reduction_db == 0.0 {
            return gain.fill(1.0);
        }
        let room_tone = room_tone(controls);
        let full_depth = 0.5 * ramp(controls.reduction_db, 0.0, FULL_DEPTH_DB);
        let depth = full_depth * (1.0 - self.lasting);
        let clatter_depth = full_depth * (1.0 - controls.keep[AMBIENCE]);
        vectorised!(for (bin, gain) in gain.iter_mut().enumerate() {
            let (removed, ambience) = (power[bin] * (1.0 - *gain), noise.ambience.spectrum()[bin]);
            let expected = ambience + noise.events[bin];
            let recent = self.recent[bin].max(expected);
            self.recent[bin] = recent + RECENT_RATE * (removed.min(RECENT_RISE_RATIO * recent) - recent);
            let (event, clatter) = (expected / ambience, (removed / (CHANCE_RATIO * recent)).max(1.0));
            let floor = room_tone * exp(-depth * ln(event) - clatter_depth * ln(clatter));
            let floor = floor + (1.0 - floor) * self.kept * ramp(power[bin] / ambience, KEPT_RATIOS.0, KEPT_RATIOS.1);
            *gain += (1.0 - *gain) * floor;
        });
    }
}

/// The amplitude gain of the ambience.
pub fn room_tone(controls: &Settings) -> f32 {
    let lowered = 10f32.powf(-controls.reduction_db / 20.0);
    lowered + controls.keep[AMBIENCE] * (1.0 - lowered)
}

fn may_be_new_scene(change: &RoomChange, room: &Room, noise: &NoiseEstimate) -> bool {
    let (RoomChange::Born { slot, .. } | RoomChange::Recalled { slot, .. }) = *change else { return false };
    room.state(slot).is_some_and(|state| {
        let risen_bands = state.bands().iter().zip(noise.ambience.bands()).filter(|(new, old)| new > old);
        let speech_level = noise.speech_level.mean;
        let loudest = (SCENE_OVER_AMBIENCE * noise.ambience.power()).max(SCENE_UNDER_SPEECH * speech_level);
        risen_bands.count() >= SCENE_BANDS && (state.power() < loudest || speech_level == 0.0)
    })
}
