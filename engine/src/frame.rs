//! What a watcher sees of each frame.

use arrayvec::ArrayVec;

use crate::room::{Room, SLOTS, StateId};
use crate::spectrum::Spectrum;

/// The denoiser's view of 32 ms of input.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    /// The middle of the frame, counted in the input from the last reset.
    pub time_s: f64,
    /// The distance between the bins of the spectra.
    pub bin_hz: f32,
    /// The input is digital silence, or dither in its place, so nothing was learned.
    pub silent: bool,
    /// The input's power.
    pub power: &'a Spectrum,
    /// The amplitude gain that cleans it, whatever Listen, Solo and Bypass then play.
    pub gain: &'a Spectrum,
    /// The share of the power, from 0 to 1, that is speech. No control but Learn changes it.
    pub speech_share: f32,
    /// The noise model's estimate of the noise power.
    pub noise: &'a Spectrum,
    /// Per slot, the probability that its state is the one sounding.
    pub posterior: [f32; SLOTS],
    /// The power of the likeliest event in this frame, as a ratio to its mean. Zero if the ambience is likelier.
    pub presence: f32,
    /// How badly the known states fit the last half second: about 0 for known noise, higher for a new sound.
    pub z: f32,
    /// What happened to the states in this frame.
    pub events: &'a [Event],
    /// The states after this frame.
    pub room: &'a Room,
}

/// Something that the noise model did to its states.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// A new sound got a state.
    Born {
        /// Where the state lives.
        slot: usize,
        /// The new state.
        id: StateId,
    },
    /// A remembered sound returned, and its state with it.
    Recalled {
        /// Where the state lives now.
        slot: usize,
        /// The remembered state.
        id: StateId,
    },
    /// Two like states became one, to free a slot.
    Merged {
        /// The slot that was freed.
        slot: usize,
        /// The state that is gone.
        id: StateId,
        /// The slot of the state that took it in.
        into: usize,
    },
    /// A state that had long been quiet gave up its slot, and is remembered.
    Displaced {
        /// The slot that was freed.
        slot: usize,
        /// The state that is now remembered.
        id: StateId,
    },
    /// A sound went on so long that it became part of the ambience. Its state is remembered.
    Settled {
        /// The slot that was freed.
        slot: usize,
        /// The state that is now remembered.
        id: StateId,
    },
    /// Z passed the threshold, but a tentative state was too quiet or explained too little.
    Refused,
    /// A sound deserved a state, but every slot is pinned.
    Full,
    /// A lesson added a state, or marked a known one as taught.
    Taught {
        /// Where the state lives.
        slot: usize,
        /// The taught state.
        id: StateId,
    },
    /// The lesson just ended seems to be the speaker's own voice, so it taught nothing.
    LessonLikeVoice,
    /// The lesson just ended was too short, or silent, and taught nothing.
    LessonTooShort,
}

/// One frame's events: at worst a lesson frees and fills every slot, and then a sound is born.
pub(crate) type Events = ArrayVec<Event, { 3 * SLOTS }>;
