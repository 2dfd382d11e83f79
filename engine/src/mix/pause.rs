//! What is left of a pause.

use crate::dsp::{Spectrum, dot, sum, sum_pairs, vectorised};
use crate::framing::Gains;

/// A frame with less than this share of speech is part of a pause.
const PAUSE_SPEECH_SHARE: f32 = 0.1;

/// The mean squares of one frame of a pause, hum included, for a [`FloorMeter`](crate::FloorMeter).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PausePowers {
    pub(crate) before: f32,
    pub(crate) after: f32,
}

impl PausePowers {
    /// `None` if it is speech.
    pub(super) fn of((power, hum_power): (&Spectrum, f32), speech: &Spectrum, gains: &Gains) -> Option<Self> {
        vectorised!({
            let total = sum(power);
            (dot(power, speech) < PAUSE_SPEECH_SHARE * total).then(|| Self {
                before: total + hum_power,
                after: sum_pairs(power, &gains.bins, |power, gain| power * gain * gain) + hum_power * gains.hum.powi(2),
            })
        })
    }

    /// The louder of each.
    pub(crate) fn max(self, other: Self) -> Self {
        Self { before: self.before.max(other.before), after: self.after.max(other.after) }
    }
}
