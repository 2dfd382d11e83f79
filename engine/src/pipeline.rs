//! One frame, from its power spectrum to its gain: speech model, noise model, suppressor, residual.

use fearless_simd::Level;

use crate::classic::Classic;
use crate::dropout::Dropout;
use crate::frame::{Events, Frame};
use crate::hybrid::Hybrid;
use crate::learn::Teacher;
use crate::noise::NoiseModel;
use crate::residual::Residual;
use crate::room::Room;
use crate::settings::{Engine, Settings};
use crate::spectrum::{BINS, Spectrum};
use crate::speech::{Opinion, SpeechModel};
use crate::trended::Trended;

static SILENCE: Spectrum = [0.0; BINS];

pub struct Pipeline {
    pub noise: NoiseModel,
    /// In the order of [`Engine::ALL`].
    speech_models: [Box<dyn SpeechModel>; Engine::ALL.len()],
    teacher: Teacher,
    residual: Residual,
    dropout: Dropout,
    /// Whether the last frame was learned from, being neither silence nor a dropout.
    heard: bool,
    /// The controls as they glide to their settings; `None` until the first frame, which starts on them.
    controls: Option<Settings>,
    opinion: Opinion,
    gain: Spectrum,
    played_gain: Spectrum,
    events: Events,
    frames_done: u64,
}

impl Pipeline {
    pub fn new(bin_hz: f32, live_bins: usize, simd: Level) -> Self {
        let noise = NoiseModel::new(bin_hz, live_bins);
        Self {
            teacher: Teacher::new(&noise),
            noise,
            speech_models: [Box::new(Hybrid::new(simd)), Box::new(Classic::new()), Box::new(Trended::new())],
            residual: Residual::default(),
            dropout: Dropout::default(),
            heard: false,
            controls: None,
            opinion: Opinion::new(),
            gain: [1.0; BINS],
            played_gain: [1.0; BINS],
            events: Events::new(),
            frames_done: 0,
        }
    }

    pub fn reset(&mut self) {
        self.noise.reset();
        self.teacher.reset();
        (self.residual, self.dropout) = Default::default();
        self.controls = None;
        self.frames_done = 0;
    }

    pub fn load(&mut self, room: &Room) {
        self.noise.load(room);
        self.teacher.abandon_lesson();
    }

    pub fn end_lesson(&mut self) -> Events {
        let mut events = Events::new();
        self.teacher.end_lesson(&mut self.noise, &mut events);
        events
    }

    /// Takes a frame's power, or `None` for digital silence, and returns the gain to play it with.
    pub fn step(&mut self, power: Option<&Spectrum>, settings: &Settings) -> &Spectrum {
        let target = settings.clamped();
        let controls = self.controls.map_or(target, |controls| controls.towards(&target));
        let speech = self.speech_models[controls.engine as usize].as_mut();
        if self.controls.replace(controls).is_none_or(|last| last.engine != controls.engine) {
            speech.reset();
            self.noise.forget_recent_frames();
        }
        self.events.clear();
        self.frames_done += 1;
        self.noise.pin_kept(&controls.keep);
        self.teacher.attend(&controls, &mut self.noise, &mut self.events);

        self.heard = power.is_some_and(|power| !self.dropout.holds(power, self.noise.room().ambience()));
        if !self.heard {
            speech.skip();
            self.teacher.hear_silence();
        }
        let Some(power) = power else { return &self.played_gain };
        if self.heard {
            self.opinion.clear();
            speech.observe(power, &self.noise, &controls, &mut self.opinion);
            self.teacher.hear(power, &self.noise, &controls, &mut self.opinion);
            self.noise.step(power, &self.opinion, &self.teacher.restrain(&controls), &mut self.events);
            speech.suppress(power, &self.noise, &mut self.gain);
            self.teacher.suppress(&mut self.gain);
            self.residual.follow(&self.noise, &self.events, &controls.keep);
        } else {
            self.gain.fill(0.0);
        }
        self.residual.restore(power, &self.noise, &controls, &mut self.gain);
        self.monitor(&controls);
        &self.played_gain
    }

    /// Bypass, Solo and Listen are gains like any other, so they fade with the frames and never shift in time.
    fn monitor(&mut self, controls: &Settings) {
        if controls.bypass {
            self.played_gain.fill(1.0);
        } else if let Some(slot) = controls.solo {
            self.noise.share_of(slot, &mut self.played_gain);
            for (played, gain) in self.played_gain.iter_mut().zip(&self.gain) {
                *played *= 1.0 - gain;
            }
        } else if controls.listen {
            self.played_gain = self.gain.map(|gain| 1.0 - gain);
        } else {
            self.played_gain = self.gain;
        }
    }

    /// The frame that [`step`](Self::step) last took.
    pub fn frame<'a>(&'a self, power: Option<&'a Spectrum>) -> Frame<'a> {
        let (room, power) = (self.noise.room(), power.filter(|_| self.heard));
        let hop_s = 0.5 / f64::from(room.bin_hz());
        Frame {
            time_s: (self.frames_done - 1) as f64 * hop_s,
            bin_hz: room.bin_hz(),
            silent: power.is_none(),
            power: power.unwrap_or(&SILENCE),
            gain: &self.gain,
            speech_share: power.map_or(0.0, |power| self.opinion.speech_share(power)),
            noise: power.map_or(&SILENCE, |_| self.noise.estimate()),
            posterior: power.map_or_else(Default::default, |_| *self.noise.posterior()),
            presence: power.map_or(0.0, |_| self.noise.presence()),
            z: power.map_or(0.0, |_| self.noise.z()),
            events: &self.events,
            room,
        }
    }
}
