//! Bai's adaptive hidden Markov model of the noise, which every engine shares. No enhancer or mix changes the room.
//!
//! One state is the ambience. Each other is an event: a spectrum on top of the ambience and of any other events, at one
//! of a few levels.

mod adapt;
mod belief;
mod birth;
mod chooser;
mod cut;
mod dropout;
mod evidence;
mod hum;
pub mod learn;
mod lifecycle;
mod place;
mod recent;
mod report;
mod slots;
mod vacancy;

use std::array::from_fn;
use std::sync::LazyLock;

use self::adapt::{TRANSITION_MEMORY, Update};
use self::belief::Belief;
use self::birth::Trial;
pub use self::chooser::RoomChooser;
use self::cut::CutFinder;
use self::dropout::Dropout;
pub use self::hum::{Hum, HumTracker};
use self::learn::{Lesson, Veto};
use self::lifecycle::Lifecycle;
use self::place::Place;
use self::recent::{Fit, Recent};
pub use self::report::{AMBIENCE_BIAS, NoiseEstimate, Nominee, SpeechReport};
pub use self::slots::Slots;
use crate::dsp::{BINS, COMBS, Heard, SPEECH, Spectrum, decay, dot, frames, ramp, smaller, sum, vectorised, voicing};
#[cfg(feature = "lab")]
use crate::experiment::{EXPERIMENT, Stage};
use crate::room::{Room, State};

/// A locked ambience is a mean of few frames, so the noise may be this many times it.
const LOCKED_MARGIN: f32 = 2.0;
/// The voicings between which a frame comes to be surely a vowel, and how that fades.
const SURELY_VOICED: (f32, f32) = (0.6, 1.0);
const VOICED_DECAY: f32 = decay(0.32);
/// The speech level leaves out frames that are further than this under it, -20 dB.
const PAUSE_RATIO: f32 = 0.01;
const SPEECH_MEMORY_S: f32 = 2.4;

/// The controls that bear on what is learned. Besides, Keep pins its state: see [`Slots::begin_frame`].
#[derive(Clone, Copy)]
pub struct Learning {
    pub adaptation_s: f32,
    pub freeze: bool,
    pub learn: bool,
    /// A room has one ambience, which is that of the first channel to sound.
    pub keeps_ambience: bool,
}

/// Follows the noise of one channel, or of several linked ones.
pub struct Tracker {
    pub noise: NoiseEstimate,
    pub veto: Veto,
    dropout: Dropout,
    belief: Belief,
    recent: Recent,
    lifecycle: Lifecycle,
    cuts: CutFinder,
    place: Place,
}

impl Tracker {
    pub fn new(live_bins: usize) -> Self {
        // Or the audio thread would build them.
        LazyLock::force(&SPEECH);
        LazyLock::force(&COMBS);
        let noise = NoiseEstimate::new(live_bins, &State::ambience());
        let (veto, recent) = (Veto::new(noise.live_bands), Recent::new());
        let ((dropout, lifecycle), belief) = (Default::default(), Belief::new(&Room::default()));
        Self { noise, veto, dropout, belief, recent, lifecycle, cuts: CutFinder::default(), place: Place::default() }
    }

    /// Forgets the audio, and starts again from the room.
    pub fn reset(&mut self, room: &Room) {
        self.noise = NoiseEstimate::new(self.noise.live_bins, room.ambience());
        (self.dropout, self.lifecycle) = Default::default();
        self.sync_with_room(room);
    }

    /// For when the room has been replaced or taught. The recent frames were judged by its old states.
    pub fn sync_with_room(&mut self, room: &Room) {
        (self.noise.ambience, self.belief) = (*room.ambience(), Belief::new(room));
        self.veto.reset();
        (self.cuts, self.place) = Default::default();
        self.forget_recent_frames();
    }

    /// For when another speech model has taken over, which splits frames differently.
    pub fn forget_recent_frames(&mut self) {
        self.recent.clear();
    }

    /// Comes before the enhancer, in every frame. Gives the power back, unless it is silence or dither in its place.
    pub fn begin_frame<'a>(&mut self, power: Option<&'a Spectrum>, room: &Room, novelty: f32) -> Option<&'a Spectrum> {
        let noise = &mut self.noise;
        self.veto.follow(room);
        let Some(power) = power.filter(|power| !self.dropout.is_gap(power, &noise.ambience)) else {
            self.veto.pause();
            return None;
        };
        noise.floor.start_from(noise.ambience.known(), power);
        noise.voicing = voicing(power, [&noise.floor.trusted.bins, &noise.events]);
        let surely_voiced = ramp(noise.voicing, SURELY_VOICED.0, SURELY_VOICED.1);
        noise.lately_voiced = surely_voiced.max(noise.lately_voiced * VOICED_DECAY) + f32::EPSILON;
        noise.novelty = novelty;
        Some(power)
    }

    /// Comes after the enhancer, whose report a lesson or a taught sound may overrule.
    pub fn track(
        &mut self,
        power: &Spectrum,
        report: &mut SpeechReport,
        learning: Learning,
        lesson: &mut Lesson,
        slots: &mut Slots,
    ) {
        // The recent frames were judged without the new states, and name slots that may hold other sounds now.
        if self.belief.follow_slots(&slots.room) {
            self.recent.clear();
            self.lifecycle.rest();
        }
        let (memory_frames, is_locked) = (frames(learning.adaptation_s), slots.room.ambience().locked);
        let ceiling = is_locked.then(|| noise_ceiling(slots.room.ambience()));
        self.follow_floor(power, &report.speech, memory_frames, ceiling.as_ref());
        if learning.learn {
            lesson.hear(power, &report.speech);
            report.speech.fill(0.0);
        } else {
            self.veto.judge(power, &self.noise.ambience, &mut report.speech);
        }
        self.follow_speech_level(power, &report.speech);

        let learns = !learning.freeze && !learning.learn;
        // A state learns from a frame only once no new state has claimed it, or it would absorb every new sound.
        // This is the fixed lag of Bai, section 3.4.5.
        if learns && let Some((frame, fit)) = self.recent.leaving() {
            Update { frame, fit: &fit, memory_frames }.adapt_likeliest(&mut self.noise, &mut slots.room);
        }
        let frame = self.recent.advance();
        frame.weigh(power, report, &self.noise);
        let (likeliest, step) = self.belief.advance(&slots.room, &mut self.noise, frame);
        #[cfg(feature = "lab")]
        EXPERIMENT.get().inspect(|run| run(Stage::Mask { power, slot: likeliest.slot, mask: &mut frame.mask }));
        let fit = Fit::new(frame, likeliest, step, self.lifecycle.newborn_slot() == Some(likeliest.slot));
        let update = Update { frame, fit: &fit, memory_frames };
        if !learning.learn {
            update.adapt_ambience(power, ceiling.as_ref(), &mut self.noise);
        }
        if learns && fit.learned {
            update.adapt_likeliest(&mut self.noise, &mut slots.room);
        }
        self.recent.set_newest_fit(fit);
        self.noise.z = self.recent.z();
        self.expect_events(&slots.room);
        if !learning.learn && !is_locked {
            self.follow_cut(learns, slots);
        }
        if learns {
            slots.room.transitions.count(&step.transitions(&step.posterior), TRANSITION_MEMORY * memory_frames);
            self.lifecycle.count_frame(likeliest.slot, &mut self.noise, slots);
            self.consider_birth(report.nominee.as_ref(), slots);
        }
        if learning.keeps_ambience && !learning.freeze && !is_locked {
            slots.room.ambience_mut().learn_from(&self.noise.ambience);
            if learns {
                self.place.follow(slots.room.ambience_mut());
            }
        }
    }

    fn follow_floor(&mut self, power: &Spectrum, speech: &Spectrum, memory_frames: f32, ceiling: Option<&Spectrum>) {
        let NoiseEstimate { floor, events, voicing, lately_voiced, .. } = &mut self.noise;
        let mut occupied = *speech;
        vectorised!(for ((occupied, event), steady) in occupied.iter_mut().zip(&*events).zip(&floor.best_guess.bins) {
            *occupied = smaller(*occupied + event / (event + steady), 1.0);
        });
        let frame = Heard { power, occupied: &occupied, voicing: *voicing, lately_voiced: *lately_voiced };
        floor.follow(&frame, memory_frames, ceiling);
    }

    fn follow_speech_level(&mut self, power: &Spectrum, speech: &Spectrum) {
        let ((speech, total), level) = (vectorised!((dot(power, speech), sum(power))), &mut self.noise.speech_level);
        // Only a vowel may raise it, or a blast that passes for speech would.
        let may_count = self.noise.voicing > SURELY_VOICED.0 || speech < level.mean;
        if may_count && speech > (total - speech).max(PAUSE_RATIO * level.mean) {
            level.follow(speech, 1.0, SPEECH_MEMORY_S);
        }
    }

    /// Sets `noise.events` to the posterior mean of the events' power.
    fn expect_events(&mut self, room: &Room) {
        let (levels, NoiseEstimate { events, lasting_events, lasting, .. }) =
            (self.noise.expected_levels(), &mut self.noise);
        lasting_events.fill(0.0);
        room.add_events(&from_fn(|slot| if lasting[slot] { levels[slot] } else { 0.0 }), lasting_events);
        *events = *lasting_events;
        room.add_events(&from_fn(|slot| if lasting[slot] { 0.0 } else { levels[slot] }), events);
    }

    /// Moves the ambience at once to a steady change of scene, before any event can take it for its own.
    fn follow_cut(&mut self, learns: bool, slots: &mut Slots) {
        let doubted = self.lifecycle.doubted_slot().filter(|_| learns);
        if !self.cuts.follow(&self.recent, &slots.room, doubted, &mut self.noise) {
            return;
        }
        self.lifecycle.note_cut(doubted, slots);
        self.belief.follow_slots(&slots.room);
        self.recent.clear();
        self.place = Place::default();
    }

    /// Bai, figure 3.5.
    fn consider_birth(&mut self, nominee: Option<&Nominee>, slots: &mut Slots) {
        // A taught sound has its state already, however badly that fits.
        let has_cause = (nominee.is_some() || self.noise.z > self.noise.novelty) && !self.veto.heard_lately();
        if self.lifecycle.is_resting() {
            return;
        } else if !has_cause {
            return self.lifecycle.report_refusal(slots);
        }
        let trial =
            Trial { room: &slots.room, noise: &self.noise, recent: &self.recent, over: self.noise.background() };
        let (tentative, gain_nats) = trial.tentative_state(nominee);
        self.lifecycle.refused = !trial.is_worthy(&tentative, gain_nats.map(|nats| nats - slots.price_nats()));
        let is_doubted = self.noise.may_be_new_scene(&tentative);
        if self.lifecycle.refused || (is_doubted && nominee.is_none() && self.lifecycle.waits_for_cut()) {
            return;
        }
        let slot = match trial.sound_that_goes_on(&tentative, &self.lifecycle) {
            Some(slot) => self.lifecycle.extend(slot, &tentative, slots),
            None => self.lifecycle.give_birth(&tentative, trial.remembered_match(&tentative), is_doubted, slots),
        };
        if let Some(slot) = slot {
            self.belief.welcome(slot, &slots.room);
            self.recent.clear();
        }
    }
}

/// The most that the steady noise is taken to be under a locked ambience. A quieter scene is still followed,
/// and so are the bins that the ambience has never heard.
fn noise_ceiling(locked: &State) -> Spectrum {
    let mut ceiling = [f32::MAX; BINS];
    ceiling.iter_mut().zip(locked.known()).for_each(|(ceiling, power)| *ceiling = LOCKED_MARGIN * power);
    ceiling
}
