//! Running levels.

use super::spectrum::frames;

/// A plain mean at first, and then one with a fading memory.
#[derive(Clone, Copy, Default)]
pub struct Level {
    pub mean: f32,
    /// The weight that the mean rests on.
    pub frames: f32,
}

impl Level {
    /// Takes a frame's value with a positive weight, which is 1 for a whole frame.
    pub fn follow(&mut self, value: f32, weight: f32, memory_s: f32) {
        self.frames = (self.frames + weight).min(frames(memory_s));
        self.mean += (value - self.mean) * (weight / self.frames);
    }
}
