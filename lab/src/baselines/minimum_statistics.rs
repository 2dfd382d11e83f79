//! Minimum statistics (Martin 2001): the bias-corrected minimum of an optimally smoothed periodogram.

use super::LEAST_POWER;
use crate::measures::mean;
use crate::stft::Spectrogram;

const SUBWINDOWS: usize = 8;
const SUBWINDOW_FRAMES: usize = 12;
/// The paper's M(D) for a subwindow and for the whole window.
const SUBWINDOW_M: f32 = 0.6375;
const WINDOW_M: f32 = 0.8769;
const LEAST_SMOOTHING: f32 = 0.3;
const MOST_SMOOTHING: f32 = 0.96;
const MOST_MOMENT_SMOOTHING: f32 = 0.8;
/// Both the memory and the least value of the correction that lets go when the smoothed power lags.
const CORRECTION: f32 = 0.7;
const SPREAD_BIAS: f32 = 2.12;
/// How far the noise may rise in a subwindow, for mean inverse degrees of freedom below each limit.
const RISE_LIMITS: [(f32, f32); 4] = [(0.03, 8.0), (0.05, 4.0), (0.06, 2.0), (f32::INFINITY, 1.2)];

/// The noise spectrum under each periodogram.
pub fn minimum_statistics(powers: &[Vec<f32>]) -> Spectrogram {
    let mut bins: Vec<Bin> = powers.iter().take(1).flatten().map(|power| Bin::new(power.max(LEAST_POWER))).collect();
    let mut correction = 1.0;
    let frames = powers.iter().enumerate().map(|(frame, power)| {
        let lag = bins.iter().map(|bin| bin.smoothed).sum::<f32>() / power.iter().sum::<f32>().max(LEAST_POWER);
        correction = CORRECTION * correction + (1.0 - CORRECTION) * (1.0 + (lag - 1.0).powi(2)).recip().max(CORRECTION);
        bins.iter_mut().zip(power).for_each(|(bin, power)| bin.smooth(power.max(LEAST_POWER), correction));
        let spread = mean(bins.iter().map(|bin| bin.inverse_freedom));
        bins.iter_mut().map(|bin| bin.follow_minimum(frame, spread)).collect()
    });
    frames.collect()
}

struct Bin {
    smoothed: f32,
    /// The first two moments of `smoothed`.
    moments: [f64; 2],
    /// The paper's 1/Qeq.
    inverse_freedom: f32,
    noise: f32,
    /// This subwindow's minimum, with the window's bias and with its own.
    least: f32,
    least_alone: f32,
    dipped: bool,
    minima: [f32; SUBWINDOWS],
}

impl Bin {
    fn new(power: f32) -> Self {
        Self {
            smoothed: power,
            moments: [power.into(), f64::from(power).powi(2)],
            inverse_freedom: 0.5,
            noise: power,
            least: f32::MAX,
            least_alone: f32::MAX,
            dipped: false,
            minima: [f32::MAX; SUBWINDOWS],
        }
    }

    fn smooth(&mut self, power: f32, correction: f32) {
        let alpha = MOST_SMOOTHING * correction / (1.0 + (self.smoothed / self.noise - 1.0).powi(2));
        let alpha = alpha.max(LEAST_SMOOTHING);
        self.smoothed = power + alpha * (self.smoothed - power);
        let (beta, smoothed) = (f64::from(alpha.powi(2).min(MOST_MOMENT_SMOOTHING)), f64::from(self.smoothed));
        for (moment, value) in self.moments.iter_mut().zip([smoothed, smoothed * smoothed]) {
            *moment = value + beta * (*moment - value);
        }
        let variance = self.moments[1] - self.moments[0].powi(2);
        self.inverse_freedom = (variance / (2.0 * f64::from(self.noise).powi(2))).clamp(0.0, 0.5) as f32;
    }

    fn follow_minimum(&mut self, frame: usize, spread: f32) -> f32 {
        let unbiased = |frames: usize, m: f32| {
            let inverse_scaled_freedom = self.inverse_freedom * (1.0 - m) / (1.0 - 2.0 * m * self.inverse_freedom);
            let bias = 1.0 + 2.0 * (frames - 1) as f32 * inverse_scaled_freedom;
            self.smoothed * bias * (1.0 + SPREAD_BIAS * spread.sqrt())
        };
        let candidate = unbiased(SUBWINDOWS * SUBWINDOW_FRAMES, WINDOW_M);
        let falling = candidate < self.least;
        if falling {
            (self.least, self.least_alone) = (candidate, unbiased(SUBWINDOW_FRAMES, SUBWINDOW_M));
        }
        match (frame + 1) % SUBWINDOW_FRAMES {
            0 => {
                self.dipped &= !falling;
                self.close_subwindow(frame / SUBWINDOW_FRAMES, spread);
            }
            1 => {}
            _ => {
                self.dipped |= falling;
                self.noise = self.noise.min(self.least_alone);
            }
        }
        self.noise
    }

    fn close_subwindow(&mut self, index: usize, spread: f32) {
        self.minima[index % SUBWINDOWS] = self.least;
        self.noise = self.minima.into_iter().fold(f32::MAX, f32::min);
        // A local minimum a little above the window's is taken for rising noise.
        let rise = RISE_LIMITS.iter().find(|limit| spread < limit.0).map_or(1.0, |limit| limit.1);
        if self.dipped && (self.noise..rise * self.noise).contains(&self.least_alone) {
            (self.noise, self.minima) = (self.least_alone, [self.least_alone; SUBWINDOWS]);
        }
        (self.least, self.dipped) = (f32::MAX, false);
    }
}
