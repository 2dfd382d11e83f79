//! Learn: while it is held, all of the input is noise. `docs/learning.md` describes what becomes of a lesson.

mod chooser;
mod enrol;
mod envelope;
mod glimpse;
mod hmm;
mod lesson;
mod signature;
mod sources;
mod veto;
mod watch;

use std::sync::LazyLock;

pub use self::chooser::RoomChooser;
pub use self::hmm::NoiseHmm;
use self::lesson::Lesson;
use self::veto::Veto;
use crate::frame::Events;
use crate::noise::{NoiseModel, RECENT_FRAMES};
use crate::settings::Settings;
use crate::spectrum::Spectrum;
use crate::speech::Opinion;

pub struct Teacher {
    lesson: Lesson,
    learning: bool,
    veto: Veto,
    /// For how many more frames the noise model's recent ones hold a taught sound.
    taught_frames: usize,
}

impl Teacher {
    pub fn new(noise: &NoiseModel) -> Self {
        // Or the audio thread would, at the first lesson.
        LazyLock::force(&glimpse::COMBS);
        Self {
            lesson: Lesson::new(noise.live_bins()),
            learning: false,
            veto: Veto::new(noise.live_bands()),
            taught_frames: 0,
        }
    }

    /// Forgets the audio. A lesson goes on, so that Learn can be held over a loop or a seek.
    pub fn reset(&mut self) {
        self.veto.reset();
        self.taught_frames = 0;
    }

    /// Drops a lesson in progress, which was meant for another room. If Learn is still held, a new one starts.
    pub fn abandon_lesson(&mut self) {
        self.lesson.clear();
        self.learning = false;
        self.reset();
    }

    /// Comes before every frame, silent or not. Ends the lesson in the first frame without Learn.
    pub fn attend(&mut self, controls: &Settings, noise: &mut NoiseModel, events: &mut Events) {
        if self.learning && !controls.learn {
            self.end_lesson(noise, events);
        } else {
            self.veto.follow(noise);
        }
        self.learning = controls.learn;
    }

    /// Teaches the lesson in progress, if there is one. If Learn is still held, a new one starts.
    pub fn end_lesson(&mut self, noise: &mut NoiseModel, events: &mut Events) {
        if self.learning {
            enrol::enrol(&mut self.lesson, noise, events);
            // They were judged by the old states, and would bear the same sound again.
            noise.forget_recent_frames();
            self.abandon_lesson();
        }
    }

    /// Takes each frame that is not silence, and may overrule the speech model before the noise model hears it.
    pub fn hear(&mut self, power: &Spectrum, noise: &NoiseModel, controls: &Settings, opinion: &mut Opinion) {
        if self.learning {
            self.lesson.hear(power, &opinion.speech);
            opinion.speech.fill(0.0);
        } else {
            self.veto.judge(power, noise, &controls.keep, &mut opinion.speech);
        }
        self.taught_frames =
            if self.veto.hears_a_sound() { RECENT_FRAMES } else { self.taught_frames.saturating_sub(1) };
    }

    pub fn hear_silence(&mut self) {
        if self.learning {
            self.lesson.hear_silence();
        }
        self.veto.pause();
    }

    /// The controls for the noise model. It leaves a lesson to the teacher, and makes no state of a taught sound.
    pub fn restrain(&self, controls: &Settings) -> Settings {
        let novelty = if self.taught_frames > 0 { f32::INFINITY } else { controls.novelty };
        Settings { freeze: controls.freeze || self.learning, novelty, ..*controls }
    }

    /// Lowers the suppressor's gain for the frame just heard.
    pub fn suppress(&self, gain: &mut Spectrum) {
        if self.learning { gain.fill(0.0) } else { self.veto.suppress(gain) }
    }
}
