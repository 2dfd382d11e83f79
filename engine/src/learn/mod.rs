//! Learn: while it is held, all of the input is noise.

mod chooser;
mod hmm;

pub use self::chooser::RoomChooser;
pub use self::hmm::NoiseHmm;
use crate::frame::Events;
use crate::noise::NoiseModel;
use crate::settings::Settings;
use crate::spectrum::Spectrum;
use crate::speech::Opinion;

pub struct Teacher {
    learning: bool,
}

impl Teacher {
    pub fn new() -> Self {
        Self { learning: false }
    }

    pub fn reset(&mut self) {
        self.learning = false;
    }

    /// Takes each frame that is not silence, and may overrule the speech model before the noise model hears it.
    pub fn hear(&mut self, _power: &Spectrum, _noise: &NoiseModel, controls: &Settings, opinion: &mut Opinion) {
        self.learning = controls.learn;
        if self.learning {
            opinion.speech.fill(0.0);
        }
    }

    /// Lowers the suppressor's gain for the frame just heard.
    pub fn suppress(&self, gain: &mut Spectrum) {
        if self.learning {
            gain.fill(0.0);
        }
    }

    /// Called before every frame, silent or not, while Learn is off.
    pub fn finish_lesson(&mut self, _noise: &mut NoiseModel, _events: &mut Events) {
        self.learning = false;
    }
}
