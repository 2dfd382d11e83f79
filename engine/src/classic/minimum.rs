//! Minimum tracking (4.3.3): the least that each bin's smoothed power has been of late.

use super::logistic::smaller;

/// Whole subwindows kept beside the running one.
const SUBWINDOWS: usize = 3;

/// The window spans three to four subwindows. Until it is full, the minimum is zero.
pub struct Minimum<const N: usize> {
    subwindow_frames: usize,
    frames: usize,
    pub smoothed: [f32; N],
    running: [f32; N],
    closed: [[f32; N]; SUBWINDOWS],
    least_closed: [f32; N],
}

impl<const N: usize> Minimum<N> {
    pub const fn new(subwindow_frames: usize) -> Self {
        let zeros = [0.0; N];
        Self {
            subwindow_frames,
            frames: 0,
            smoothed: zeros,
            running: zeros,
            closed: [zeros; SUBWINDOWS],
            least_closed: zeros,
        }
    }

    /// Takes a frame of positive powers, which get this `weight` in the smoothing.
    #[inline(always)]
    pub fn push(&mut self, power: impl Fn(usize) -> f32, weight: f32) {
        if self.frames.is_multiple_of(self.subwindow_frames) {
            self.closed[self.frames / self.subwindow_frames % SUBWINDOWS] = self.running;
            (self.least_closed, self.running) = (self.running, [f32::MAX; N]);
            for closed in &self.closed {
                self.least_closed.iter_mut().zip(closed).for_each(|(least, closed)| *least = smaller(*least, *closed));
            }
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
        let mut minimum = Minimum::<1>::new(2);
        let mut push = |frame| {
            minimum.push(|_| if frame == 8 { 1.0 } else { 5.0 }, 1.0);
            minimum.least(0)
        };
        let expected = [[0.0; 6].as_slice(), &[5.0; 2], &[1.0; 8], &[5.0; 2]].concat();
        assert_eq!((0..18).map(&mut push).collect::<Vec<_>>(), expected);
    }
}
