//! What is gathered while Learn is held. Its size and the work per frame do not grow with its length.

use std::array;

use super::hmm::NoiseHmm;
use super::timbre::{MOST_SAMPLES, Timbre};
use crate::dsp::{BINS, Bands, MEL, Spectrum, TINY_POWER, dot, frames, sum};
use crate::room::EXAMPLE_BINS;

pub const LESSON_STATES: usize = 7;
/// The beginning of a lesson counts as much as its end, until a state has been occupied for this long.
const MEMORY_FRAMES: f32 = frames(120.0);
/// This much digital silence is a gap between sounds. The model hears no more of it than that.
const GAP_FRAMES: usize = frames(0.1) as usize;

/// One frame of the lesson.
#[derive(Clone, Copy)]
pub struct Sample {
    pub power: [f32; EXAMPLE_BINS],
    pub bands: Bands,
    pub pitch: Option<usize>,
    /// The speech model took most of its power for speech.
    pub passed: bool,
    priority: f32,
}

/// What has been gathered while Learn is held. [`clone_from`](Clone::clone_from) suits the audio thread.
pub struct Lesson {
    pub(crate) hmm: NoiseHmm,
    /// Drawn from the whole lesson, each frame with a chance in proportion to its amplitude. The surest first.
    pub(crate) samples: Vec<Sample>,
    /// Those that are not silence.
    pub(crate) frames: u64,
    /// A sound has followed a gap, so the lesson has no floor of its own.
    pub(crate) has_gaps: bool,
    silent_frames: usize,
}

impl Lesson {
    pub(crate) fn new(live_bins: usize) -> Self {
        let (hmm, samples) = (NoiseHmm::new(LESSON_STATES, live_bins, MEMORY_FRAMES), Vec::with_capacity(MOST_SAMPLES));
        Self { hmm, samples, frames: 0, has_gaps: false, silent_frames: 0 }
    }

    pub(crate) fn clear(&mut self) {
        self.hmm.clear();
        self.samples.clear();
        (self.frames, self.has_gaps, self.silent_frames) = (0, false, 0);
    }

    /// `speech` is the speech model's probability for each bin.
    pub(crate) fn hear(&mut self, power: &Spectrum, speech: &Spectrum) {
        self.hmm.push(power);
        self.frames += 1;
        self.has_gaps |= std::mem::take(&mut self.silent_frames) == GAP_FRAMES;

        // Priority sampling. Multiples of the golden ratio stand in for random numbers, and spread more evenly.
        const GOLDEN_RATIO_FRACTION: u32 = 0x9E37_79B9;
        let draw = (self.frames as u32).wrapping_mul(GOLDEN_RATIO_FRACTION) as f32 + 1.0;
        let total = sum(power) + TINY_POWER;
        let priority = total.sqrt() / draw;
        let place = self.samples.partition_point(|sample| sample.priority >= priority);
        if place < MOST_SAMPLES {
            let (bands, pitch, passed) =
                (MEL.pool(power), Timbre::new(power).pitch(), dot(power, speech) > total / 2.0);
            self.samples.truncate(MOST_SAMPLES - 1);
            self.samples
                .insert(place, Sample { power: array::from_fn(|bin| power[bin]), bands, pitch, passed, priority });
        }
    }

    /// Silence gets a state like any other floor, so that the sounds on either side of it stay apart.
    pub(crate) fn hear_silence(&mut self) {
        if self.frames > 0 && self.silent_frames < GAP_FRAMES {
            self.silent_frames += 1;
            self.hmm.push(&[0.0; BINS]);
        }
    }
}

/// An empty one, with space for a copy of any other.
impl Default for Lesson {
    fn default() -> Self {
        Self::new(BINS)
    }
}

impl Clone for Lesson {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.hmm.copy_from(&source.hmm);
        self.samples.clone_from(&source.samples);
        (self.frames, self.has_gaps, self.silent_frames) = (source.frames, source.has_gaps, source.silent_frames);
    }
}
