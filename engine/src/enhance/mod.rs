//! The engines. Each tells speech from noise in its own way, and none changes the room.

pub mod classic;
mod hybrid;
#[cfg_attr(not(feature = "lab"), expect(dead_code, reason = "the paper's experiments use the rest"))]
pub mod trended;

use crate::dsp::Spectrum;
use crate::room::Room;
use crate::settings::Engine;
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

    /// Forgets all audio, so that the same input gives the same output as on a new enhancer.
    fn reset(&mut self);
}

/// In the order of [`Engine::ALL`].
pub fn all() -> [Box<dyn Enhancer>; Engine::ALL.len()] {
    [
        Box::new(hybrid::Hybrid::new(fearless_simd::Level::new())),
        Box::new(classic::Classic::new()),
        Box::new(trended::Trended::new()),
    ]
}
