//! Dithered silence: a gap between regions that has been through a 16-bit file.

use crate::dsp::{Spectrum, sum, vectorised};
use crate::room::State;

/// Dither is under this mean square, -77 dBFS, even when it is shaped.
const DITHER_POWER: f32 = 1e-8;
/// A gap has lost the room too: it is 20 dB under the ambience.
const UNDER_AMBIENCE: f32 = 0.01;
/// Dither is steady, so what rises this far over the gap's quietest frame is a signal, however faint.
const STEADY_RATIO: f32 = 4.0;

/// Finds the frames that, like digital silence, would only drag every running mean down.
#[derive(Default)]
pub struct Dropout {
    quietest_power: Option<f32>,
}

impl Dropout {
    /// Takes each frame, and says whether it is part of a gap.
    pub fn is_gap(&mut self, power: &Spectrum, ambience: &State) -> bool {
        let power = vectorised!(sum(power));
        let low = power < DITHER_POWER.min(UNDER_AMBIENCE * ambience.power());
        self.quietest_power = low.then(|| self.quietest_power.map_or(power, |quietest| quietest.min(power)));
        self.quietest_power.is_some_and(|quietest| power < STEADY_RATIO * quietest)
    }
}
