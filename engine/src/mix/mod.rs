//! What is played of a frame. Only here do Reduction, Keep, Solo and their like change the sound.

mod depth;
mod effects;
mod keep;
mod pause;
mod residual;
mod tails;

use std::array::from_fn;

use self::depth::Depth;
use self::effects::Effects;
use self::keep::Keeper;
pub use self::pause::PausePowers;
use self::residual::Residual;
use self::tails::Voice;
use crate::dsp::{BINS, Spectrum, TINY_POWER, pow, vectorised};
use crate::framing::Gains;
use crate::room::{AMBIENCE, Room, RoomChange, is_hum};
use crate::settings::Settings;
use crate::tracker::Tracker;

/// What is known of a frame.
pub struct Parts<'a> {
    pub power: &'a Spectrum,
    /// Of the mains hum that has been taken out of that.
    pub hum_power: f32,
    /// The gain that leaves only the speech, and the probability of speech. `None` if the frame is all noise.
    pub speech: Option<(&'a Spectrum, &'a Spectrum)>,
    /// While De-reverb is up: the share of the speech's gain that leaves the dry voice.
    pub dry_share: Option<&'a Spectrum>,
    pub tracker: &'a Tracker,
    pub room: &'a Room,
    /// What that tracker did to the room in this frame.
    pub changes: &'a [RoomChange],
}

pub struct Mixer {
    /// What cleans the last frame, and what it is played with once Listen, Solo and Bypass have had their say.
    pub cleaning: Gains,
    pub played: Gains,
    /// The share of the last frame's speech that was removed as reverberation.
    pub reverb_share: f32,
    /// Of the last frame, if it held only the ambience.
    pub pause: Option<PausePowers>,
    depth: Depth,
    residual: Residual,
    keeper: Keeper,
    /// While Keep Effects is up.
    effects: Option<Effects>,
}

impl Mixer {
    pub const fn new() -> Self {
        Self {
            cleaning: Gains::UNITY,
            played: Gains::UNITY,
            reverb_share: 0.0,
            pause: None,
            depth: Depth::new(),
            residual: Residual::new(),
            keeper: Keeper::new(),
            effects: None,
        }
    }

    pub fn mix(&mut self, parts: &Parts, controls: &Settings) {
        let mut speech_gain = parts.speech.map_or([0.0; BINS], |(gain, _)| *gain);
        for (slot, shares) in parts.tracker.veto.sounding() {
            let removed = 1.0 - controls.keep[slot];
            vectorised!(speech_gain.iter_mut().zip(shares).for_each(|(gain, share)| *gain *= 1.0 - removed * share));
        }
        guard_speech(controls.speech_guard, &mut speech_gain);
        let noise_gain = self.noise_gain(parts, &speech_gain, controls);
        let bins = vectorised!(from_fn(|bin| speech_gain[bin] + (1.0 - speech_gain[bin]) * noise_gain[bin]));
        let hum = self.depth.hum_gain().max(kept_hum(parts.room, controls));
        self.cleaning = if controls.reduction_db == 0.0 { Gains::UNITY } else { Gains { bins, hum } };
        self.reverb_share = parts.dry_share.map_or(0.0, |dry_share| {
            let voice = Voice { power: parts.power, gain: &speech_gain, dry_share };
            voice.take_tails(
                controls.dereverb,
                (parts.tracker.noise.ambience.spectrum(), &self.depth.gains),
                &mut self.cleaning.bins,
            )
        });
        let eventless = parts.speech.filter(|_| parts.tracker.noise.posterior[AMBIENCE] > 0.5);
        self.pause =
            eventless.and_then(|(_, speech)| PausePowers::of((parts.power, parts.hum_power), speech, &self.cleaning));
        self.play(parts, controls);
    }

    /// The amplitude gain of all that is not speech.
    fn noise_gain(&mut self, parts: &Parts, speech_gain: &Spectrum, controls: &Settings) -> Spectrum {
        let &Parts { power, hum_power, speech, tracker: Tracker { noise, .. }, room, changes, .. } = parts;
        let mut gain = self.residual.levelling_gains((power, speech_gain), noise, (room, changes), controls);
        self.depth.set(controls);
        if let Some(target_dbfs) = controls.room_tone_dbfs.filter(|_| speech.is_some()) {
            let left = vectorised!(from_fn(|bin| power[bin] * gain[bin] * gain[bin]));
            self.depth.level(&left, speech_gain, 10f32.powf(target_dbfs / 10.0), hum_power);
        }
        self.depth.keep(controls);
        vectorised!(gain.iter_mut().zip(&self.depth.gains).for_each(|(gain, depth)| *gain *= depth));

        self.keeper.restore(power, (noise, room), &controls.keep, &mut gain);
        if controls.keep_effects == 0.0 {
            self.effects = None;
        } else if let Some((_, speech)) = speech {
            let effects = self.effects.get_or_insert_with(Effects::new);
            effects.restore((power, speech), &noise.ambience.profile(), controls.keep_effects, &mut gain);
        }
        gain
    }

    fn play(&mut self, &Parts { tracker, room, .. }: &Parts, controls: &Settings) {
        // These are gains like any other, so they fade with the frames and never shift in time.
        let Gains { bins, hum } = &self.cleaning;
        if controls.bypass {
            self.played = Gains::UNITY;
        } else if let Some(slot) = controls.solo {
            tracker.noise.share_of(slot, room, &mut self.played.bins);
            self.played.bins.iter_mut().zip(bins).for_each(|(share, gain)| *share *= 1.0 - gain);
            self.played.hum = if slot == AMBIENCE || holds_hum(room, slot) { 1.0 - hum } else { 0.0 };
        } else if controls.listen {
            self.played = Gains { bins: bins.map(|gain| 1.0 - gain), hum: 1.0 - hum };
        } else {
            self.played = self.cleaning;
        }
    }
}

/// Speech Guard bends the gain by an exponent from 1.5 to 0.5.
fn guard_speech(amount: f32, gain: &mut Spectrum) {
    let exponent = 1.5 - amount;
    if exponent != 1.0 {
        vectorised!(gain.iter_mut().for_each(|gain| *gain = pow(*gain + TINY_POWER, exponent)));
    }
}

/// The user may keep hum for itself, with the ambience, or with a state that is a hum.
fn kept_hum(room: &Room, controls: &Settings) -> f32 {
    let has_hum = |slot: usize| slot == AMBIENCE || holds_hum(room, slot);
    let kept_states = controls.keep.iter().enumerate().filter(|&(slot, &keep)| keep > 0.0 && has_hum(slot));
    kept_states.fold(controls.keep_hum.into(), |most: f32, (_, &keep)| most.max(keep))
}

fn holds_hum(room: &Room, slot: usize) -> bool {
    room.event(slot).is_some_and(|state| is_hum(state, room.bin_hz()))
}
