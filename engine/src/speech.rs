//! The seam between a model of speech and the noise model that all engines share.

use crate::bands::{BANDS, Bands};
use crate::math::{dot, sum, vectorised};
use crate::noise::NoiseModel;
use crate::settings::Settings;
use crate::spectrum::{BINS, Spectrum, TINY_POWER};

/// What a speech model makes of one frame.
pub struct Opinion {
    /// Per bin, the share of the power that is speech, from 0 to 1. The rest is noise.
    pub speech: Spectrum,
    /// Per band, how far the noise model may rely on that, from 0 to 1.
    pub confidence: Bands,
    /// A new sound that the model found by its own likelihood. It skips the Z-test, and no other test.
    pub nominee: Option<Nominee>,
}

/// A speech model's own tentative state.
pub struct Nominee {
    /// What the sound adds to the ambience.
    pub spectrum: Spectrum,
    /// How much likelier it makes the recent frames.
    pub gain_nats: f32,
}

impl Opinion {
    pub const fn new() -> Self {
        Self { speech: [0.0; BINS], confidence: [1.0; BANDS], nominee: None }
    }

    /// The share of the whole frame that is speech.
    pub fn speech_share(&self, power: &Spectrum) -> f32 {
        vectorised!(dot(&self.speech, power) / (sum(power) + TINY_POWER))
    }

    /// Full confidence and no nominee: how a speech model is handed it.
    pub fn clear(&mut self) {
        (self.confidence, self.nominee) = ([1.0; BANDS], None);
    }
}

/// Each frame that is not silence goes through `observe`, the noise model, and `suppress`.
pub trait SpeechModel: Send {
    /// Tells speech from noise. `noise` stands as the last frame left it.
    fn observe(&mut self, power: &Spectrum, noise: &NoiseModel, controls: &Settings, opinion: &mut Opinion);

    /// Writes the amplitude gain that leaves only the speech. `noise` has now taken in this frame.
    fn suppress(&mut self, power: &Spectrum, noise: &NoiseModel, gain: &mut Spectrum);

    /// Comes in their place for a frame of silence or of a dropout, after which another clip may follow.
    fn skip(&mut self) {}

    /// Forgets all audio, so that the same input gives the same output as on a new model.
    fn reset(&mut self);
}
