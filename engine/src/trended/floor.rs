//! The floors of the last seconds, which tell when the room has become louder or quieter than its ambience.

use std::array;

use super::bands::{ALL_BANDS, AllBands, CHANCE_VARIANCE};
use crate::minimum::Minimum;
use crate::spectrum::TINY_POWER;

/// The windows last about one second and two.
const SUBWINDOWS: usize = 5;
const RECENT_SUBWINDOW_FRAMES: usize = 10;
const LASTING_SUBWINDOW_FRAMES: usize = 20;
/// The share of the smoothed power that each frame replaces.
const SMOOTHING: f32 = 0.5;
/// The least of so many smoothed frames lies this many of one frame's deviations under the mean.
const BIAS_DEVIATIONS: f32 = 1.45;

pub struct Floor {
    recent: Minimum<ALL_BANDS, SUBWINDOWS>,
    lasting: Minimum<ALL_BANDS, SUBWINDOWS>,
    bias: AllBands,
    frames: u8,
}

/// Each is the mean power of a steady noise with the same minimum.
pub struct Floors {
    /// A run of speech may fill this window.
    pub recent: AllBands,
    /// None fills this one. Zero until it is full.
    pub lasting: AllBands,
}

impl Floor {
    pub fn new() -> Self {
        Self {
            recent: Minimum::new(RECENT_SUBWINDOW_FRAMES, f32::MAX),
            lasting: Minimum::new(LASTING_SUBWINDOW_FRAMES, 0.0),
            bias: CHANCE_VARIANCE.map(|variance| (BIAS_DEVIATIONS * variance.sqrt()).exp()),
            frames: 0,
        }
    }

    /// Takes a frame's band powers.
    #[inline(always)]
    pub fn follow(&mut self, powers: &AllBands) -> Floors {
        // The first frame is half empty, so the second starts afresh.
        if self.frames <= 1 {
            self.recent = Minimum::new(RECENT_SUBWINDOW_FRAMES, f32::MAX);
            self.recent.smoothed = *powers;
            self.frames += 1;
        }
        let [recent, lasting] = [&mut self.recent, &mut self.lasting].map(|minimum| {
            minimum.push(|band| powers[band] + TINY_POWER, SMOOTHING);
            array::from_fn(|band| self.bias[band] * minimum.least(band))
        });
        Floors { recent, lasting }
    }
}
