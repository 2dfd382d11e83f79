//! De-reverb's part of the mix: takes the voice's reverberation out, and leaves the room tone that lies under it.

use crate::dsp::{Spectrum, TINY_POWER, larger, pow, ramp, smaller, sum_pairs, vectorised};

/// The speech gains between which a bin comes to hold a voice. The others are noise, and are left to Reduction.
const VOICE_GAINS: (f32, f32) = (0.0, 0.06);

pub struct Voice<'a> {
    pub power: &'a Spectrum,
    /// What leaves the voice in its room, and the share of that which leaves it dry.
    pub gain: &'a Spectrum,
    pub dry_share: &'a Spectrum,
}

impl Voice<'_> {
    /// Lowers `gain`, but no bin to under the ambience at its own gains, or the room tone would pump behind the words.
    /// Gives the share of the voice's power that has gone.
    pub fn take_tails(
        &self,
        amount: f32,
        (ambience, ambience_gain): (&Spectrum, &Spectrum),
        gain: &mut Spectrum,
    ) -> f32 {
        vectorised!({
            let mut dry = *self.gain;
            for (bin, gain) in gain.iter_mut().enumerate() {
                let share = pow(self.dry_share[bin] + TINY_POWER, amount);
                let room_tone = ambience_gain[bin] * (ambience[bin] / (self.power[bin] + TINY_POWER)).sqrt();
                let removed = (1.0 - share) * ramp(self.gain[bin], VOICE_GAINS.0, VOICE_GAINS.1);
                *gain = larger(*gain * (1.0 - removed), smaller(room_tone, *gain));
                dry[bin] *= share;
            }
            let left = |gains: &Spectrum| sum_pairs(self.power, gains, |power, gain| power * gain * gain) + TINY_POWER;
            (1.0 - left(&dry) / left(self.gain)).max(0.0)
        })
    }
}
