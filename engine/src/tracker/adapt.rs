//! The time update of Bai, section 4.3.3: states follow their sounds wherever speech does not hide them.

use super::belief::Likeliest;
use super::evidence::{ABSENT, Evidence};
use super::recent::Fit;
use super::report::NoiseEstimate;
use crate::dsp::{BANDS, BINS, Spectrum, TINY_POWER, exp, limit, vectorised};
use crate::room::{AMBIENCE, Room, SLOTS, State, VARIANCE_RANGE, YOUNG_FRAMES};

/// Memories, in multiples of the ambience's.
const EVENT_MEMORY: f32 = 8.0;
const VARIANCE_MEMORY: f32 = 4.0;
pub const TRANSITION_MEMORY: f32 = 50.0;
/// The exponent to which a frame's level is undone. At 1, nothing would stop an event's mean from drifting.
const LEVELLING: f32 = 0.75;
/// A bin this many times the ambience is half ignored, and one past the second ratio is clipped to it.
const PRESENT_RATIO: f32 = 3.5;
const MAX_RISE_RATIO: f32 = 10.0;
/// Weights in the ambience's update: of low bins under speech, of high bins that are noise, and of any first bin.
const UNDER_SPEECH_WEIGHT: f32 = 0.3;
const RISE_WEIGHT: f32 = 0.07;
const FIRST_WEIGHT: f32 = 0.01;
/// A bin is half ignored once a lasting event has this fraction of the ambience's power in it.
const LASTING_WEIGHT: f32 = 2.0;

/// What one frame teaches the states. Bins above Nyquist keep what was learned at higher rates.
pub struct Update<'a> {
    pub frame: &'a Evidence,
    pub fit: &'a Fit,
    /// The ambience's.
    pub memory_frames: f32,
}

impl Update<'_> {
    /// Bins near the ambience count. Far higher ones count a little, and only if they are not speech.
    /// The ambience stays under `ceiling`.
    pub fn adapt_ambience(&self, power: &Spectrum, ceiling: Option<&Spectrum>, noise: &mut NoiseEstimate) {
        let (ambience, probability) = (&mut noise.ambience, noise.posterior[AMBIENCE]);
        // When the ambience falls, a broad event may fit best although none of it is there.
        let Likeliest { slot, presence, .. } = self.fit.likeliest;
        let probability = if slot != AMBIENCE && presence < ABSENT { 1.0 } else { probability };
        // Beside a lasting event, the ambience still shows in the bins that the event leaves free.
        let probability =
            if noise.lasting[slot] && self.fit.likeliest.beside == [0.0; SLOTS] { 1.0 } else { probability };
        let (mut targets, mut weights) = ([0.0; BINS], [0.0; BINS]);
        vectorised!(for bin in 0..BINS {
            let (power, mean, mask) = (power[bin] + TINY_POWER, ambience.spectrum()[bin], self.frame.mask[bin]);
            let free = mean / (mean + LASTING_WEIGHT * noise.lasting_events[bin]);
            let near = 1.0 / (1.0 + exp((power / mean - PRESENT_RATIO).min(20.0)));
            let weight = near * (UNDER_SPEECH_WEIGHT + (1.0 - UNDER_SPEECH_WEIGHT) * mask) + RISE_WEIGHT * mask;
            let (known, first) = (ambience.seen[bin] > YOUNG_FRAMES, self.frame.noise[bin]);
            weights[bin] = probability * free * if known { weight } else { mask + FIRST_WEIGHT };
            targets[bin] = if known { power.min(MAX_RISE_RATIO * mean) } else { first };
        });
        ambience.average(&targets[..noise.live_bins], &weights, self.memory_frames);
        ceiling.inspect(|ceiling| ambience.reshape(|bins| limit(bins, *ceiling)));
    }

    /// Adapts the variance of the state that explained the frame best, and its spectrum if it is an event.
    pub fn adapt_likeliest(&self, noise: &mut NoiseEstimate, room: &mut Room) {
        let Likeliest { slot, presence, beside, .. } = self.fit.likeliest;
        let mut others = [0.0; BINS];
        room.add_events(&beside, &mut others);
        match room.state_mut(slot).filter(|state| !state.locked) {
            None => {}
            Some(_) if slot == AMBIENCE => self.adapt_variance(&mut noise.ambience),
            Some(event) => {
                if presence >= ABSENT {
                    self.adapt_event(&noise.ambience.spectrum()[..noise.live_bins], &others, event);
                }
                self.adapt_variance(event);
            }
        }
    }

    fn adapt_event(&self, ambience: &[f32], others: &Spectrum, event: &mut State) {
        let Likeliest { level, probability, .. } = self.fit.likeliest;
        // Scaling a quiet frame up scales its errors too, so it weighs less.
        let (scale, weight) = (level.powf(-LEVELLING), probability * level.min(1.0));
        let (mut targets, mut weights) = ([0.0; BINS], [0.0; BINS]);
        vectorised!(for bin in 0..ambience.len().min(BINS) {
            targets[bin] = scale * (self.frame.noise[bin] - ambience[bin] - others[bin]);
            let own = ambience[bin] + level * event.spectrum()[bin];
            weights[bin] = weight * self.frame.mask[bin] * own / (own + others[bin]);
        });
        event.average(&targets[..ambience.len()], &weights, EVENT_MEMORY * self.memory_frames);
    }

    fn adapt_variance(&self, state: &mut State) {
        let Likeliest { slot, probability, proposal, .. } = &self.fit.likeliest;
        for band in 0..BANDS {
            let share = if *slot == AMBIENCE { 1.0 } else { proposal.event_share[band] };
            let weight = self.frame.trust[band] * probability * share;
            let seen = (state.variance_seen[band] + weight).min(VARIANCE_MEMORY * self.memory_frames);
            let change = weight / seen * self.fit.surprise[band] * proposal.variance[band];
            state.variance[band] = (state.variance[band] + change).clamp(VARIANCE_RANGE.0, VARIANCE_RANGE.1);
            state.variance_seen[band] = seen;
        }
    }
}
