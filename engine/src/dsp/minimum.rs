//! Minimum tracking (Bai, section 4.3.3): the least that each bin's smoothed power has been of late.

use super::math::{limit, smaller};
use super::spectrum::frames;

/// The window spans `SUBWINDOWS` whole subwindows and the running one, so old frames drop out without being stored.
pub struct Minimum<const N: usize, const SUBWINDOWS: usize> {
    subwindow_frames: usize,
    frames: usize,
    pub smoothed: [f32; N],
    running: [f32; N],
    closed: [[f32; N]; SUBWINDOWS],
    least_closed: [f32; N],
}

impl<const N: usize, const SUBWINDOWS: usize> Minimum<N, SUBWINDOWS> {
    /// The window starts full of `earlier_power`.
    pub const fn new(subwindow_s: f32, earlier_power: f32) -> Self {
        let earlier = [earlier_power; N];
        Self {
            subwindow_frames: frames(subwindow_s) as usize,
            frames: 0,
            smoothed: [0.0; N],
            running: earlier,
            closed: [earlier; SUBWINDOWS],
            least_closed: earlier,
        }
    }

    /// Takes a frame of positive powers, which get this `weight` in the smoothing.
    #[inline(always)]
    pub fn push(&mut self, power: impl Fn(usize) -> f32, weight: f32) {
        if self.frames.is_multiple_of(self.subwindow_frames) {
            self.closed[self.frames / self.subwindow_frames % SUBWINDOWS] = self.running;
            (self.least_closed, self.running) = (self.running, [f32::MAX; N]);
            self.closed.iter().for_each(|closed| limit(&mut self.least_closed, closed));
        }
        self.frames += 1;
        for bin in 0..N {
            self.smoothed[bin] += weight * (power(bin) - self.smoothed[bin]);
            self.running[bin] = smaller(self.running[bin], self.smoothed[bin]);
        }
    }

    #[inline(always)]
    pub fn least(&self, bin: usize) -> f32 {
        smaller(self.running[bin], self.least_closed[bin])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dip_is_remembered_for_one_window() {
        let mut minimum = Minimum::<1, 3>::new(0.04, 0.0);
        let mut push = |frame| {
            minimum.push(|_| if frame == 8 { 1.0 } else { 5.0 }, 1.0);
            minimum.least(0)
        };
        let expected = [[0.0; 6].as_slice(), &[5.0; 2], &[1.0; 8], &[5.0; 2]].concat();
        assert_eq!((0..18).map(&mut push).collect::<Vec<_>>(), expected);
    }
}
