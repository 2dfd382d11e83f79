//! The controls.

use std::ops::RangeInclusive;

use crate::dsp::frames;
use crate::room::SLOTS;

/// Which model of speech separates the voice from the noise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// A small causal network.
    #[default]
    Hybrid,
    /// Bai's mel codebook and speech-level HMM, with a log-MMSE suppressor.
    Classic,
    /// Sameti and Deng's HMM with trended states, with weighted Wiener filters.
    Trended,
}

impl Engine {
    /// Every engine, the default first.
    pub const ALL: [Self; 3] = [Self::Hybrid, Self::Classic, Self::Trended];

    /// The engine's name in lower case.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Hybrid => "hybrid",
            Self::Classic => "classic",
            Self::Trended => "trended",
        }
    }
}

/// Whether the channels share one gain.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Channels {
    /// Linked while they hold the same sounds, and separate otherwise.
    #[default]
    Auto,
    /// One gain for all, so that the image never moves.
    Linked,
    /// Each is cleaned as if alone, with its own ambience. They share the room's events.
    Separate,
}

impl Channels {
    /// Every choice, the default first.
    pub const ALL: [Self; 3] = [Self::Auto, Self::Linked, Self::Separate];
}

/// The position of every control. Any of them may jump from one block to the next without a click, and a value
/// outside its range counts as the nearest end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The model of speech.
    pub engine: Engine,
    /// Whether the channels share one gain.
    pub channels: Channels,
    /// How far the room tone goes down. At 0, and with no [`dereverb`](Self::dereverb), it is an exact delay line.
    pub reduction_db: f32,
    /// From 0, the voice in its room, to 1, the dry voice.
    pub dereverb: f32,
    /// The Z score past which a sound may become a new state. It scales the likelihood test too.
    pub novelty: f32,
    /// The ambience's memory. The other memories scale with it.
    pub adaptation_s: f32,
    /// From 0, least noise left, to 1, least voice lost.
    pub speech_guard: f32,
    /// Per slot, from 0 to 1: how much of that state's sound stays.
    pub keep: [f32; SLOTS],
    /// From 0 to 1: how much stays of all that comes and goes, with or without a state.
    pub keep_effects: f32,
    /// The RMS level that pauses are lowered to, by no more than the reduction.
    pub room_tone_dbfs: Option<f32>,
    /// What is added to the reduction at each of [`CURVE_HZ`](Self::CURVE_HZ).
    pub curve_db: [f32; Self::CURVE_HZ.len()],
    /// Leaves mains hum in.
    pub keep_hum: bool,
    /// Stops updates and births. Known states are still followed, and so is a cut to another ambience.
    pub freeze: bool,
    /// While set, the input is a lesson: noise to be removed from then on.
    pub learn: bool,
    /// Plays only what is removed.
    pub listen: bool,
    /// Plays only what is removed of the state in this slot.
    pub solo: Option<usize>,
    /// Plays the input, as late as the cleaned sound would be. The tracker goes on learning.
    pub bypass: bool,
}

impl Settings {
    /// The range of [`reduction_db`](Self::reduction_db).
    pub const REDUCTION_DB: RangeInclusive<f32> = 0.0..=48.0;
    /// The range of [`novelty`](Self::novelty).
    pub const NOVELTY: RangeInclusive<f32> = 1.0..=6.0;
    /// The range of [`adaptation_s`](Self::adaptation_s).
    pub const ADAPTATION_S: RangeInclusive<f32> = 0.1..=10.0;
    /// The range of [`room_tone_dbfs`](Self::room_tone_dbfs).
    pub const ROOM_TONE_DBFS: RangeInclusive<f32> = -100.0..=-30.0;
    /// The range of each [`curve_db`](Self::curve_db).
    pub const CURVE_DB: RangeInclusive<f32> = -24.0..=24.0;
    /// Where the curve's points lie. It runs straight between them, on a scale of octaves, and is flat outside.
    pub const CURVE_HZ: [f32; 6] = [80.0, 200.0, 500.0, 1_500.0, 4_000.0, 10_000.0];
    /// The range of [`speech_guard`](Self::speech_guard), and of how much is kept of anything.
    pub const AMOUNT: RangeInclusive<f32> = 0.0..=1.0;

    /// What the curve adds to the reduction at a frequency.
    pub fn curve_at_db(&self, frequency_hz: f32) -> f32 {
        let above = Self::CURVE_HZ.partition_point(|&hz| hz < frequency_hz).clamp(1, Self::CURVE_HZ.len() - 1);
        let (low_hz, high_hz) = (Self::CURVE_HZ[above - 1], Self::CURVE_HZ[above]);
        let share = (frequency_hz.clamp(low_hz, high_hz) / low_hz).log(high_hz / low_hz);
        self.curve_db[above - 1] + share * (self.curve_db[above] - self.curve_db[above - 1])
    }

    pub(crate) fn clamped(&self) -> Self {
        // Unlike `clamp`, this turns NaN into a number.
        let within = |value: f32, range: RangeInclusive<f32>| value.max(*range.start()).min(*range.end());
        Self {
            reduction_db: within(self.reduction_db, Self::REDUCTION_DB),
            dereverb: within(self.dereverb, Self::AMOUNT),
            novelty: within(self.novelty, Self::NOVELTY),
            adaptation_s: within(self.adaptation_s, Self::ADAPTATION_S),
            speech_guard: within(self.speech_guard, Self::AMOUNT),
            keep: self.keep.map(|keep| within(keep, Self::AMOUNT)),
            keep_effects: within(self.keep_effects, Self::AMOUNT),
            room_tone_dbfs: self.room_tone_dbfs.map(|dbfs| within(dbfs, Self::ROOM_TONE_DBFS)),
            curve_db: self.curve_db.map(|db| within(db, Self::CURVE_DB)),
            ..*self
        }
    }

    /// One frame's step from `self` to `target`. The overlap of frames fades the switches.
    pub(crate) fn towards(&self, target: &Self) -> Self {
        const SWEEP_FRAMES: f32 = frames(0.064);
        let step = |from: f32, to: f32, range: RangeInclusive<f32>| {
            let reach = (range.end() - range.start()) / SWEEP_FRAMES;
            to.clamp(from - reach, from + reach)
        };
        Self {
            reduction_db: step(self.reduction_db, target.reduction_db, Self::REDUCTION_DB),
            dereverb: step(self.dereverb, target.dereverb, Self::AMOUNT),
            speech_guard: step(self.speech_guard, target.speech_guard, Self::AMOUNT),
            keep: std::array::from_fn(|slot| step(self.keep[slot], target.keep[slot], Self::AMOUNT)),
            keep_effects: step(self.keep_effects, target.keep_effects, Self::AMOUNT),
            curve_db: std::array::from_fn(|point| step(self.curve_db[point], target.curve_db[point], Self::CURVE_DB)),
            ..*target
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            engine: Engine::default(),
            channels: Channels::default(),
            reduction_db: 24.0,
            dereverb: 0.0,
            novelty: 2.5,
            adaptation_s: 0.32,
            speech_guard: 0.5,
            keep: [0.0; SLOTS],
            keep_effects: 0.0,
            room_tone_dbfs: None,
            curve_db: [0.0; Self::CURVE_HZ.len()],
            keep_hum: false,
            freeze: false,
            learn: false,
            listen: false,
            solo: None,
            bypass: false,
        }
    }
}
