//! One frame of one channel, or of linked ones, from its power to its gains: enhance, track, mix.

use crate::dsp::{BINS, Spectrum, TINY_POWER, dot, sum, vectorised};
use crate::enhance::{self, Enhanced, Enhancer};
use crate::mix::{Mixer, Parts};
use crate::room::Room;
use crate::settings::{Engine, Settings};
use crate::tracker::learn::Lesson;
use crate::tracker::{Learning, Slots, SpeechReport, Tracker};

pub struct Strip {
    pub tracker: Tracker,
    pub mixer: Mixer,
    pub enhanced: Enhanced,
    /// Whether the last frame held a sound, being neither silence nor dither in its place.
    pub heard: bool,
    /// Whether the room's ambience is this strip's.
    pub leads: bool,
    /// In the order of [`Engine::ALL`].
    enhancers: [Box<dyn Enhancer>; Engine::ALL.len()],
    /// That of the last frame, or `None` after a reset.
    engine: Option<Engine>,
}

impl Strip {
    pub fn new(live_bins: usize) -> Self {
        let enhanced = Enhanced { gain: [0.0; BINS], report: SpeechReport::NONE };
        let (tracker, enhancers) = (Tracker::new(live_bins), enhance::all());
        Self { tracker, mixer: Mixer::new(), enhanced, heard: false, leads: false, enhancers, engine: None }
    }

    pub fn reset(&mut self, room: &Room) {
        self.tracker.reset(room);
        (self.mixer, self.enhanced.report, self.engine) = (Mixer::new(), SpeechReport::NONE, None);
    }

    /// Takes a frame's power, or `None` for digital silence, and that of its hum. Leaves its gains in the mixer.
    pub fn step(
        &mut self,
        (power, hum_power): (Option<&Spectrum>, f32),
        controls: &Settings,
        lesson: &mut Lesson,
        slots: &mut Slots,
    ) {
        let Settings { engine, novelty, adaptation_s, freeze, learn, .. } = *controls;
        let enhancer = &mut self.enhancers[engine as usize];
        if self.engine.replace(engine) != Some(engine) {
            enhancer.reset();
            self.tracker.forget_recent_frames();
            self.enhanced.report = SpeechReport::NONE;
        }
        let earlier_changes = slots.changes.len();
        let sound = self.tracker.begin_frame(power, slots.room(), novelty);
        self.heard = sound.is_some();
        if let Some(power) = sound {
            enhancer.enhance(power, &self.tracker.noise, slots.room(), &mut self.enhanced);
            let learning = Learning { adaptation_s, freeze, learn, keeps_ambience: self.leads };
            self.tracker.track(power, &mut self.enhanced.report, learning, lesson, slots);
        } else if learn {
            lesson.hear_silence();
        }
        if let Some(power) = power {
            let speech = (self.heard && !learn).then_some((&self.enhanced.gain, &self.enhanced.report.speech));
            let (tracker, room, changes) = (&self.tracker, slots.room(), &slots.changes[earlier_changes..]);
            self.mixer.mix(&Parts { power, hum_power, speech, tracker, room, changes }, controls);
        }
    }

    /// The share of the last frame's power that was speech.
    pub fn speech_share(&self, power: &Spectrum) -> f32 {
        vectorised!(dot(&self.enhanced.report.speech, power) / (sum(power) + TINY_POWER))
    }
}
