//! Finds where one band falls freely after a voice has stopped.

use crate::dsp::HOP_S;

/// The start of a fall is the voice's own release and the loss of its direct sound, not the room.
const SKIPPED_DB: f32 = 17.0;
/// A fall is over when the level is this far over its lowest, or has not been lower for this long.
const RISE_DB: f32 = 7.0;
const STALL_S: f32 = 0.09;
/// It is also over where the sound is lost in the ambience.
const LOWEST_DB: f32 = -3.0;
const LEAST_DEPTH_DB: f32 = 5.0;
const SHORTEST_S: f32 = 0.06;

/// A straight line through a fall, from where it counts to its lowest frame.
#[derive(Clone, Copy)]
pub struct Slope {
    pub db_per_s: f32,
    pub length_s: f32,
}

impl Slope {
    pub fn depth_db(self) -> f32 {
        self.db_per_s * (self.length_s - HOP_S)
    }
}

/// The fall from the last peak. Levels are in decibels over the ambience.
#[derive(Clone, Copy, Default)]
pub struct Fall {
    peak_db: f32,
    from_speech: bool,
    lowest_db: f32,
    since_lowest_s: f32,
    /// For least squares: the frames that count, the sum of their levels, and of each level times its frame's number.
    frames: f32,
    sum_db: f32,
    moment_db: f32,
    slope: Option<Slope>,
}

impl Fall {
    /// Takes the next frame, and gives the slope of a fall that has ended with it.
    pub fn follow(&mut self, level_db: f32, is_speech: bool) -> Option<Slope> {
        let has_risen = level_db > self.peak_db.min(self.lowest_db + RISE_DB);
        if has_risen || level_db < LOWEST_DB || self.since_lowest_s > STALL_S {
            let next = Self { peak_db: level_db, lowest_db: level_db, from_speech: is_speech, ..Self::default() };
            let Self { from_speech, slope, .. } = std::mem::replace(self, next);
            return slope.filter(|it| from_speech && it.length_s > SHORTEST_S && it.depth_db() > LEAST_DEPTH_DB);
        }
        if self.frames > 0.0 || level_db < self.peak_db - SKIPPED_DB {
            self.moment_db += self.frames * level_db;
            self.sum_db += level_db;
            self.frames += 1.0;
        }
        self.since_lowest_s += HOP_S;
        if level_db < self.lowest_db {
            (self.lowest_db, self.since_lowest_s) = (level_db, 0.0);
            self.slope = (self.frames > 1.0).then(|| self.fitted());
        }
        None
    }

    fn fitted(&self) -> Slope {
        let n = self.frames;
        let db_per_frame = (self.sum_db * (n - 1.0) / 2.0 - self.moment_db) / (n * (n * n - 1.0) / 12.0);
        Slope { db_per_s: db_per_frame / HOP_S, length_s: n * HOP_S }
    }
}
