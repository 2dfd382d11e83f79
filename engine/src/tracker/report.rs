//! What passes between the tracker and an enhancer.

use crate::dsp::{BANDS, BINS, Bands, Floor, Level, Spectrum};
use crate::room::{SLOTS, State};

/// What the tracker knows of one channel's noise. Others only read it.
pub struct NoiseEstimate {
    /// The bins, and the mel bands, that lie under Nyquist.
    pub live_bins: usize,
    pub live_bands: usize,
    pub floor: Floor,
    /// The ambience as it is now. It starts from the room's, and goes on where that is frozen or another channel's.
    pub ambience: State,
    /// The expected power of the events in the last frame.
    pub events: Spectrum,
    /// Per slot: the probability that its state is the one sounding, and its expected power as a ratio to its mean.
    pub posterior: [f32; SLOTS],
    pub levels: [f32; SLOTS],
    /// How much of the likeliest event's mean power was there. Zero for the ambience.
    pub presence: f32,
    pub z: f32,
    /// From 0 to 1: how voiced the present frame is, and how lately one surely was.
    pub voicing: f32,
    pub lately_voiced: f32,
    /// The mean power of voiced speech. Zero until there has been some.
    pub speech_level: Level,
    /// The evidence that a new sound needs.
    pub novelty: f32,
}

/// What a speech model makes of one frame.
pub struct SpeechReport {
    /// Per bin, the probability that speech is louder than noise. For Gaussian sounds that is ξ / (1 + ξ), the speech's
    /// expected share of the power.
    pub speech: Spectrum,
    /// Per mel band, how far the tracker may rely on that, from 0 to 1.
    pub confidence: Bands,
    /// A model that passes whatever it cannot explain hides new sounds from the Z-test, so it names them itself.
    pub nominee: Option<Nominee>,
}

impl SpeechReport {
    pub const NONE: Self = Self { speech: [0.0; BINS], confidence: [1.0; BANDS], nominee: None };
}

/// A new sound that a speech model has found.
pub struct Nominee {
    /// What it adds to the ambience.
    pub spectrum: Spectrum,
    /// How much likelier it makes the recent frames. `None` if other cues stand in for the likelihood test.
    pub gain_nats: Option<f32>,
}
