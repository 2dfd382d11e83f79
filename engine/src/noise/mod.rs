//! Bai's adaptive hidden Markov model of the noise, which every engine shares.
//!
//! One state is the ambience. Each other is an event: a spectrum on top of the ambience, at one of a few levels.

mod adapt;
mod birth;
mod evidence;
mod forward;
mod level;
mod novelty;
mod slots;
mod vacancy;

use self::adapt::{TRANSITION_MEMORY, Update};
pub use self::evidence::{Evidence, Proposal};
use self::forward::Belief;
use self::level::SpeechLevel;
pub use self::novelty::RECENT_FRAMES;
use self::novelty::{Fit, Recent};
use self::slots::Lifecycle;
use crate::bands::{BANDS, MEL};
use crate::frame::Events;
use crate::math::vectorised;
use crate::room::{AMBIENCE, Room, SLOTS};
use crate::settings::Settings;
use crate::spectrum::{BINS, Spectrum, frames};
use crate::speech::Opinion;

/// An event that is less likely than this adds nothing to the estimate.
const LEAST_POSTERIOR: f32 = 1e-6;
const LEAST_AMBIENCE_S: f32 = 0.25;

pub struct NoiseModel {
    room: Box<Room>,
    live_bins: usize,
    live_bands: usize,
    belief: Belief,
    speech_level: SpeechLevel,
    recent: Recent,
    lifecycle: Lifecycle,
    estimate: Spectrum,
    presence: f32,
    z: f32,
}

impl NoiseModel {
    /// `live_bins` of each spectrum lie under Nyquist.
    pub fn new(bin_hz: f32, live_bins: usize) -> Self {
        let mut room = Box::<Room>::default();
        room.retune(bin_hz);
        let under_nyquist = MEL.centres_bins().iter().filter(|&&centre| centre < live_bins as f32).count();
        Self {
            estimate: *room.ambience().spectrum(),
            room,
            live_bins,
            // A band reaches up to the next one's centre.
            live_bands: if live_bins == BINS { BANDS } else { under_nyquist - 1 },
            belief: Belief::ambience(),
            speech_level: SpeechLevel::default(),
            recent: Recent::new(),
            lifecycle: Lifecycle::new(),
            presence: 0.0,
            z: 0.0,
        }
    }

    /// Forgets the audio, and keeps the room.
    pub fn reset(&mut self) {
        // Hosts probe a plugin with a burst of noise and then reset it. That was not the room.
        let ambience = self.room.ambience();
        if ambience.heard_s() < LEAST_AMBIENCE_S && !ambience.is_locked() && !ambience.is_taught() {
            self.room.unlearn_ambience();
        }
        self.speech_level = SpeechLevel::default();
        self.lifecycle.reset();
        self.restart_belief();
    }

    pub fn load(&mut self, room: &Room) {
        let bin_hz = self.room.bin_hz();
        self.room.as_mut().clone_from(room);
        self.room.retune(bin_hz);
        self.lifecycle.hand_over();
        self.restart_belief();
    }

    fn restart_belief(&mut self) {
        (self.belief, self.z) = (Belief::ambience(), 0.0);
        self.forget_recent_frames();
        self.update_estimate();
    }

    /// For when another speech model has taken over, which splits frames differently.
    pub fn forget_recent_frames(&mut self) {
        self.recent.clear();
    }

    /// Takes one frame that is not silence.
    pub fn step(&mut self, power: &Spectrum, opinion: &Opinion, controls: &Settings, events: &mut Events) {
        let (live_bins, memory_frames) = (self.live_bins, frames(controls.adaptation_s));
        // A state learns from a frame only once no new state has claimed it, or it would absorb every new sound.
        // This is the fixed lag of Bai, section 3.4.5.
        if let Some((frame, fit)) = self.recent.leaving().filter(|(_, fit)| !fit.learned && !controls.freeze) {
            Update { frame, fit, live_bins, memory_frames }.adapt_likeliest(&mut self.room);
        }

        self.speech_level.follow(power, &opinion.speech);
        self.recent.advance().weigh(power, opinion, self.speech_level.power, self.live_bands);
        let frame = self.recent.newest();
        let (verdict, transitions) = self.belief.advance(&self.room, frame);
        let mut fit = Fit::new(frame, verdict);
        fit.learned = self.lifecycle.is_newborn(verdict.slot);
        if !controls.freeze {
            let update = Update { frame, fit: &fit, live_bins, memory_frames };
            update.adapt_ambience(power, self.belief.posterior[AMBIENCE], self.room.ambience_mut());
            if fit.learned {
                update.adapt_likeliest(&mut self.room);
            }
            self.room.transitions.count(&transitions, TRANSITION_MEMORY * memory_frames);
        }
        self.presence = verdict.presence;
        self.recent.set_newest_fit(fit);
        self.z = self.recent.z();
        self.update_estimate();
        if !controls.freeze {
            self.tend_states(verdict.slot, events);
            self.consider_birth(opinion.nominee.as_ref(), controls, events);
        }
    }

    /// The posterior mean.
    fn update_estimate(&mut self) {
        self.estimate = *self.room.ambience().spectrum();
        for (slot, event) in self.room.events().filter(|(slot, _)| self.belief.posterior[*slot] > LEAST_POSTERIOR) {
            let weight = self.belief.posterior[slot] * self.belief.levels[slot];
            vectorised!(for (estimate, power) in self.estimate.iter_mut().zip(event.spectrum()) {
                *estimate += weight * power;
            });
        }
    }

    /// Writes one slot's share of the estimate, per bin.
    pub fn share_of(&self, slot: usize, shares: &mut Spectrum) {
        let Some(state) = self.room.state(slot) else { return shares.fill(0.0) };
        let weight = if slot == AMBIENCE { 1.0 } else { self.belief.posterior[slot] * self.belief.levels[slot] };
        for ((share, power), estimate) in shares.iter_mut().zip(state.spectrum()).zip(&self.estimate) {
            *share = (weight * (power / estimate)).min(1.0);
        }
    }

    pub fn room(&self) -> &Room {
        &self.room
    }

    pub fn ambience(&self) -> &Spectrum {
        self.room.ambience().spectrum()
    }

    /// The noise power in the last frame. Never under the ambience's.
    pub fn estimate(&self) -> &Spectrum {
        &self.estimate
    }

    pub fn posterior(&self) -> &[f32; SLOTS] {
        &self.belief.posterior
    }

    /// How much of the likeliest event's mean power was there in the last frame. Zero for the ambience.
    pub fn presence(&self) -> f32 {
        self.presence
    }

    pub fn z(&self) -> f32 {
        self.z
    }

    /// How many bins lie under Nyquist.
    pub fn live_bins(&self) -> usize {
        self.live_bins
    }

    /// How many bands lie wholly under Nyquist.
    pub fn live_bands(&self) -> usize {
        self.live_bands
    }

    /// The mean power of frames of speech, or zero if there has been none.
    pub fn speech_level(&self) -> f32 {
        self.speech_level.power
    }
}
