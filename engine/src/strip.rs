//! One frame of one channel, or of linked ones, from its power to its gains: enhance, track, de-reverb, mix.

use crate::dereverb::{DecayMeter, Dereverb};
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
    /// It outlasts a reset, since it changes no sound and needs many words.
    pub decay: DecayMeter,
    dereverb: Dereverb,
    /// Whether that has had every frame since its reset. At 0% it has none.
    dereverb_runs: bool,
    /// In the order of [`Engine::ALL`].
    enhancers: [Box<dyn Enhancer>; Engine::ALL.len()],
    /// That of the last frame, or `None` after a reset.
    engine: Option<Engine>,
}

impl Strip {
    pub fn new(live_bins: usize) -> Self {
        let enhanced = Enhanced { gain: [0.0; BINS], report: SpeechReport::NONE };
        let (tracker, enhancers) = (Tracker::new(live_bins), enhance::all());
        let (mixer, decay, dereverb) = (Mixer::new(), DecayMeter::new(), Dereverb::new());
        let (heard, leads, dereverb_runs, engine) = Default::default();
        Self { tracker, mixer, enhanced, heard, leads, decay, dereverb, dereverb_runs, enhancers, engine }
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
            (self.enhanced.report, self.dereverb_runs) = (SpeechReport::NONE, false);
        }
        let earlier_changes = slots.changes.len();
        let sound = self.tracker.begin_frame(power, slots.room(), novelty);
        self.heard = sound.is_some();
        let mut dry_share = None;
        if let Some(power) = sound {
            enhancer.enhance(power, &self.tracker.noise, slots.room(), &mut self.enhanced);
            let learning = Learning { adaptation_s, freeze, learn, keeps_ambience: self.leads };
            self.tracker.track(power, &mut self.enhanced.report, learning, lesson, slots);
            self.decay.hear(power, &self.enhanced.report.speech, self.tracker.noise.ambience.spectrum());
            if !std::mem::replace(&mut self.dereverb_runs, controls.dereverb > 0.0) && self.dereverb_runs {
                self.dereverb.reset();
            }
            dry_share = self.dereverb_runs.then(|| self.dereverb.dry_share(power, enhancer.findings()));
        } else if learn {
            lesson.hear_silence();
        }
        if let Some(power) = power {
            let speech = (self.heard && !learn).then_some((&self.enhanced.gain, &self.enhanced.report.speech));
            let (tracker, room, changes) = (&self.tracker, slots.room(), &slots.changes[earlier_changes..]);
            self.mixer.mix(&Parts { power, hum_power, speech, dry_share, tracker, room, changes }, controls);
        }
    }

    /// The share of the last frame's power that was speech.
    pub fn speech_share(&self, power: &Spectrum) -> f32 {
        vectorised!(dot(&self.enhanced.report.speech, power) / (sum(power) + TINY_POWER))
    }
}
