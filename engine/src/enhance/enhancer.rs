//! What every engine takes and gives.

use crate::dsp::Spectrum;
use crate::nn::network::Findings;
use crate::room::Room;
use crate::tracker::{NoiseEstimate, SpeechReport};

/// What an enhancer makes of a frame.
pub struct Enhanced {
    /// The amplitude gain that leaves only the speech.
    pub gain: Spectrum,
    pub report: SpeechReport,
}

pub trait Enhancer: Send {
    /// Takes each frame that is not silence. `noise` and `room` stand as the last frame left them.
    fn enhance(&mut self, power: &Spectrum, noise: &NoiseEstimate, room: &Room, output: &mut Enhanced);

    /// What the gain network made of the last frame, if this runs it, so that De-reverb need not run it again.
    fn findings(&self) -> Option<&Findings> {
        None
    }

    /// Forgets all audio, so that the same input gives the same output as on a new enhancer.
    fn reset(&mut self);
}
