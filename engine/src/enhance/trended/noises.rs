//! The noise states of the engine's recursion, drawn anew in each frame from the steady noise and the room's events.

use std::array;

use super::bands::{ALL_BANDS, AllBands, BANDS, CHANCE_VARIANCE, TRIANGLES};
use super::gaussian::Gaussian;
use crate::dsp::{Minimum, Spectrum, exp, ln, rate, smaller, sum, sum_pairs, vectorised};
use crate::room::{Room, State};
use crate::tracker::NoiseEstimate;

/// The ambience as usual, louder and quieter, and the ambience with the event that fits best.
pub const NOISES: usize = 4;
pub const USUAL: usize = 0;
const SWELL: usize = 1;
const LULL: usize = 2;
pub const EVENT: usize = 3;

/// The odds of entering each state, against those of staying.
const USUAL_ODDS: f32 = 0.2;
const SWELL_ODDS: f32 = 0.08;
const LULL_ODDS: f32 = 0.08;
const EVENT_ODDS: f32 = 0.01;
/// Of log power, beyond chance.
const AMBIENCE_VARIANCE: f32 = 1.0;
const EVENT_VARIANCE: f32 = 1.0;

/// A swell and a lull, as ratios of the usual power.
const SWELL_RATIO: f32 = 2.5;
const LULL_RATIO: f32 = 0.25;
/// The share of the noise that has the steady noise's fine structure.
const SHAPED_SHARE: f32 = 0.93;

/// Power ratios at which an event is tried.
const EVENT_LEVELS: [f32; 6] = [0.03, 0.1, 0.3, 0.7, 1.5, 3.5];
/// In choosing the event, the cost of each neper of power that is left for speech to explain.
const LEFT_OVER_NATS: f32 = 3.0;
/// And the most that a band costs in which it is too loud, since a recording may lack the band altogether.
const MOST_OVERSHOOT_NATS: f32 = 9.0;
/// Bands are too coarse to tell a chord from a formant, so this much of the event must be there bin by bin.
const LEAST_FOUND_SHARE: f32 = 0.6;

/// A sound that has not dipped in four or five of these subwindows may be a swell too, however loud.
const SUBWINDOW_S: f32 = 0.17;
const SMOOTHING: f32 = rate(0.032);
/// The least of so many smoothed frames lies this many of one frame's deviations under the mean.
const BIAS_DEVIATIONS: f32 = 1.3;

/// The least that each band has been in the last second.
pub struct Dips(Minimum<ALL_BANDS, 5>);

/// One frame's noise states, as band powers.
pub struct Noises<'a> {
    steady: Spectrum,
    usual: AllBands,
    swell: AllBands,
    event: Option<Sounding<'a>>,
}

/// An event at one level.
struct Sounding<'a> {
    state: &'a State,
    level: f32,
    /// At that level.
    powers: AllBands,
}

/// Prunes the noise, so that the recursion costs the same with seven events as with one. An event fits if it is
/// nowhere louder than the frame, and leaves little of it unexplained.
#[inline(always)]
fn best_event<'a>(power: &[f32], powers: &AllBands, usual: &AllBands, room: &'a Room) -> Option<Sounding<'a>> {
    let (mut best, mut least_cost) = (None, f32::MAX);
    for (_, state) in room.events() {
        let event = TRIANGLES.pool(state.spectrum());
        for level in EVENT_LEVELS {
            let mut costs = [0.0; ALL_BANDS];
            for band in 0..ALL_BANDS {
                let error = ln(powers[band].max(usual[band]) / (usual[band] + level * event[band]));
                costs[band] =
                    if error > 0.0 { LEFT_OVER_NATS * error } else { (error * error).min(MOST_OVERSHOOT_NATS) };
            }
            let cost = sum(&costs);
            if cost < least_cost && found_share(power, state, level) >= LEAST_FOUND_SHARE {
                (best, least_cost) = (Some(Sounding { state, level, powers: event.map(|power| level * power) }), cost);
            }
        }
    }
    best
}

/// The share of an event's power, at a level, that a frame holds in the very same bins.
#[inline(always)]
fn found_share(power: &[f32], event: &State, level: f32) -> f32 {
    let event = &event.spectrum()[..power.len()];
    sum_pairs(power, event, |power, event| smaller(power, level * event)) / (level * sum(event))
}

impl Dips {
    pub const NONE: Self = Self(Minimum::new(SUBWINDOW_S, 0.0));
}

impl<'a> Noises<'a> {
    pub fn new(power: &[f32], powers: &AllBands, noise: &NoiseEstimate, room: &'a Room, dips: &mut Dips) -> Self {
        let steady = noise.steady();
        let (usual, chance): (_, &AllBands) = (TRIANGLES.pool(&steady), &CHANCE_VARIANCE);
        vectorised!({
            dips.0.push(|band| powers[band], SMOOTHING);
            let lasting = |band: usize| dips.0.least(band) * exp(BIAS_DEVIATIONS * chance[band].sqrt());
            let swell = array::from_fn(|band| lasting(band).max(SWELL_RATIO * usual[band]));
            Self { steady, usual, swell, event: best_event(power, powers, &usual, room) }
        })
    }

    /// a' of (16).
    pub fn transitions(&self) -> [[f32; NOISES]; NOISES] {
        array::from_fn(|from| {
            let mut odds = [USUAL_ODDS, SWELL_ODDS, LULL_ODDS, EVENT_ODDS];
            odds[from] = 1.0;
            odds[EVENT] *= f32::from(self.event.is_some());
            odds.map(|odd| odd / sum(&odds))
        })
    }

    /// Each state's magnitudes, with `least_power` added to every band.
    pub fn gaussians(&self, least_power: f32) -> [Gaussian<BANDS>; NOISES] {
        let event = self.event.as_ref().map_or(&[0.0; ALL_BANDS], |event| &event.powers);
        let chance: &AllBands = &CHANCE_VARIANCE;
        vectorised!({
            let mut states = [Gaussian::SILENCE; NOISES];
            for band in 0..BANDS {
                let mut log_normal = |state: usize, power: f32, further_variance: f32| {
                    let mean_squared = power * exp(-(chance[band] + AMBIENCE_VARIANCE + further_variance) / 4.0);
                    states[state].mean[band] = mean_squared.sqrt();
                    states[state].variance[band] = power - mean_squared;
                };
                let (usual, event) = (self.usual[band] + least_power, event[band]);
                log_normal(USUAL, usual, 0.0);
                log_normal(SWELL, self.swell[band] + least_power, 0.0);
                log_normal(LULL, LULL_RATIO * self.usual[band] + least_power, 0.0);
                log_normal(EVENT, usual + event, EVENT_VARIANCE * event / (usual + event));
            }
            states
        })
    }

    /// The posterior mean of the noise's power: writes it per bin, and returns it per band.
    pub fn expect(&self, posterior: &[f32; NOISES], noise: &mut Spectrum) -> AllBands {
        // What a swell adds, and a little of the rest, is smooth: no bin that was learned too low passes for speech.
        let kept = 1.0 - posterior[LULL] * (1.0 - LULL_RATIO);
        let mut powers: AllBands =
            array::from_fn(|band| kept * self.usual[band] + posterior[SWELL] * (self.swell[band] - self.usual[band]));
        let shaped = SHAPED_SHARE * (kept + posterior[SWELL] * (SWELL_RATIO - 1.0));
        TRIANGLES.spread(
            &array::from_fn(|band| (powers[band] - shaped * self.usual[band]) / TRIANGLES.widths_bins[band]),
            noise,
        );
        vectorised!({
            noise.iter_mut().zip(&self.steady).for_each(|(noise, steady)| *noise += shaped * steady);
            if let Some(event) = &self.event {
                let weight = posterior[EVENT] * event.level;
                noise.iter_mut().zip(event.state.spectrum()).for_each(|(noise, event)| *noise += weight * event);
                powers.iter_mut().zip(&event.powers).for_each(|(power, event)| *power += posterior[EVENT] * event);
            }
        });
        powers
    }
}
