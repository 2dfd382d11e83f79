//! How often each state has followed each other.

use std::array;

use super::slot::{AMBIENCE, SLOTS};
use crate::dsp::Matrix;

/// The prior weighs this many frames, and gives these odds against staying in a state.
const PRIOR_FRAMES: f32 = 20.0;
const ENTER_ODDS: f32 = 0.01;
const LEAVE_ODDS: f32 = 0.1;
/// Smaller counts are dropped before they fade into denormals.
const LEAST_COUNT: f32 = 1e-9;

/// Expected transition counts: c of Bai (3.17).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Transitions {
    pub counts: Matrix<SLOTS>,
}

impl Transitions {
    /// Bai (3.4), with pseudo-counts that favour staying, and then returning to the ambience.
    pub fn probabilities(&self, live: &[bool; SLOTS]) -> Matrix<SLOTS> {
        array::from_fn(|from| {
            let row: [f32; SLOTS] = array::from_fn(|to| {
                let odds = match to {
                    _ if !live[to] => 0.0,
                    _ if to == from => 1.0,
                    AMBIENCE => LEAVE_ODDS,
                    _ => ENTER_ODDS,
                };
                self.counts[from][to] + PRIOR_FRAMES * odds
            });
            let scale = 1.0 / row.iter().sum::<f32>();
            row.map(|count| count * scale)
        })
    }

    /// Adds one frame's transition posteriors. A row forgets only while its state is occupied.
    pub fn count(&mut self, joint: &Matrix<SLOTS>, memory_frames: f32) {
        for (counts, joint) in self.counts.iter_mut().zip(joint) {
            let kept = 1.0 - joint.iter().sum::<f32>() / memory_frames;
            for (count, joint) in counts.iter_mut().zip(joint) {
                let sum = *count * kept + joint;
                *count = if sum < LEAST_COUNT { 0.0 } else { sum };
            }
        }
    }

    /// The frames that a state has been occupied for, within the memory, and never zero.
    pub fn occupancy_frames(&self, slot: usize) -> f32 {
        self.counts[slot].iter().sum::<f32>() + 1.0
    }

    /// Hands each other state its share of the counts of `slot`: Bai (4.24).
    pub fn share_out(&mut self, slot: usize, shares: &[f32; SLOTS]) {
        let exits = self.counts[slot];
        for (row, share) in self.counts.iter_mut().zip(shares) {
            let gained: [f32; SLOTS] = array::from_fn(|to| row[to] + share * exits[to]);
            *row = array::from_fn(|to| gained[to] + shares[to] * gained[slot]);
        }
        self.clear(slot);
    }

    pub fn clear(&mut self, slot: usize) {
        self.counts[slot] = [0.0; SLOTS];
        for row in &mut self.counts {
            row[slot] = 0.0;
        }
    }
}
