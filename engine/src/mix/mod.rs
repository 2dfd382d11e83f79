//! What is played of a frame. Only here do Reduction, Keep, Solo and their like change the sound.

mod residual;

use self::residual::{Residual, room_tone};
use crate::dsp::{BINS, Spectrum, TINY_POWER, pow, vectorised};
use crate::framing::Gains;
use crate::room::{AMBIENCE, Room, RoomChange, is_hum};
use crate::settings::Settings;
use crate::tracker::Tracker;

pub struct Mixer {
    /// What cleans the last frame, and what it is played with once Listen, Solo and Bypass have had their say.
    pub cleaning: Gains,
    pub played: Gains,
    residual: Residual,
}

impl Mixer {
    pub const fn new() -> Self {
        let unity = Gains { bins: [1.0; BINS], hum: 1.0 };
        Self { cleaning: unity, played: unity, residual: Residual::new() }
    }

    /// Takes the gain that leaves only the speech, or `None` if the frame is all noise.
    pub fn mix(
        &mut self,
        power: &Spectrum,
        speech_gain: Option<&Spectrum>,
        tracker: &Tracker,
        (room, changes): (&Room, &[RoomChange]),
        controls: &Settings,
    ) {
        let gain = &mut self.cleaning.bins;
        *gain = *speech_gain.unwrap_or(&[0.0; BINS]);
        for (slot, shares) in tracker.veto.sounding() {
            let removed = 1.0 - controls.keep[slot];
            vectorised!(gain.iter_mut().zip(shares).for_each(|(gain, share)| *gain *= 1.0 - removed * share));
        }
        guard_speech(controls.speech_guard, gain);
        self.residual.add_room_tone(power, &tracker.noise, (room, changes), controls, gain);
        self.cleaning.hum = hum_gain(room, controls);

        // These are gains like any other, so they fade with the frames and never shift in time.
        let Gains { bins, hum } = &self.cleaning;
        if controls.bypass {
            self.played = Gains { bins: [1.0; BINS], hum: 1.0 };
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

/// Hum goes down with the ambience, unless the user keeps it, or a state that is a hum.
fn hum_gain(room: &Room, controls: &Settings) -> f32 {
    let kept_states = controls.keep.iter().enumerate().filter(|&(slot, &keep)| keep > 0.0 && holds_hum(room, slot));
    let kept = kept_states.fold(controls.keep_hum.into(), |most: f32, (_, &keep)| most.max(keep));
    room_tone(controls).max(kept)
}

fn holds_hum(room: &Room, slot: usize) -> bool {
    slot != AMBIENCE && room.state(slot).is_some_and(|state| is_hum(state, room.bin_hz()))
}
