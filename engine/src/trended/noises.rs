//! The noise states of the engine's recursion, drawn anew in each frame from the shared noise model.

use std::array;

use super::bands::{self, ALL_BANDS, AllBands, BANDS, CHANCE_VARIANCE, WIDTHS_BINS};
use super::floor::Floor;
use super::gaussian::Gaussian;
use crate::math::{exp, ln, ramp, sum, vectorised};
use crate::noise::NoiseModel;
use crate::room::State;
use crate::spectrum::{BINS, Spectrum};

/// The ambience as usual, the ambience when louder, and the ambience with the event that fits best.
pub const NOISES: usize = 3;
pub const USUAL: usize = 0;
const SWELL: usize = 1;
const EVENT: usize = 2;

/// The odds of entering each state, against those of staying.
const USUAL_ODDS: f32 = 0.2;
const SWELL_ODDS: f32 = 0.025;
const EVENT_ODDS: f32 = 0.01;
/// Of log power, beyond chance.
const AMBIENCE_VARIANCE: f32 = 1.0;
const EVENT_VARIANCE: f32 = 1.0;

/// The ambience is believed up to this many times the recent floor, so that it falls at once at a cut.
const MOST_OVER_FLOOR: f32 = 2.5;
/// A swell is this many times the usual power, or the floor if that is more.
const SWELL_RATIO: f32 = 4.0;
/// Each band drifts about the ambience, faster than that adapts: by this share of its error, and back by this one.
const DRIFT_RATE: f32 = 0.07;
const DRIFT_RETURN: f32 = 0.06;
const MOST_DRIFT_ERROR: f32 = 2.0;
/// Of a band's noise, at most this share, and this many times the ambience, has the ambience's fine structure.
/// The rest is smooth, so that no bin that was learned too low can pass for speech for ever.
const SHAPED_SHARE: f32 = 0.9;
const MOST_SHAPED_RATIO: f32 = 2.5;

/// Power ratios at which an event is tried.
const EVENT_LEVELS: [f32; 6] = [0.03, 0.1, 0.3, 0.7, 1.5, 3.5];
/// In choosing the event, the cost of each neper of power that is left for speech to explain.
const LEFT_OVER_NATS: f32 = 1.0;

/// A cold start may fall in mid-word. So at first the usual noise is far lower than what has been heard, and the
/// swell, which is just that, is vague: the frames go to whichever of speech and noise they look more like.
const WAKING_FRAMES: f32 = 14.0;
const WAKING_DEPTH_NEPERS: f32 = 5.0;
const WAKING_VARIANCE: f32 = 1.5;

/// What follows the room from frame to frame.
pub struct Noises {
    floor: Floor,
    drift_nepers: AllBands,
    /// Since a cold start, and no more than it takes to wake.
    frames_heard: f32,
}

/// One frame's noise states, as band powers.
pub struct Candidates<'a> {
    ambience: AllBands,
    usual: AllBands,
    swell: AllBands,
    event: Option<Sounding<'a>>,
    /// From one at a cold start down to zero.
    youth: f32,
}

/// An event at one level.
struct Sounding<'a> {
    state: &'a State,
    level: f32,
    /// At that level.
    powers: AllBands,
}

impl Noises {
    pub fn new() -> Self {
        Self { floor: Floor::new(), drift_nepers: [0.0; ALL_BANDS], frames_heard: WAKING_FRAMES }
    }

    pub fn candidates<'a>(&mut self, powers: &AllBands, model: &'a NoiseModel) -> Candidates<'a> {
        if model.room().ambience().known_bins() == 0 {
            self.frames_heard = 0.0;
        }
        self.frames_heard = (self.frames_heard + 1.0).min(WAKING_FRAMES);
        let youth = ramp(self.frames_heard, WAKING_FRAMES, 0.0);
        let most_over_floor = MOST_OVER_FLOOR * exp(-WAKING_DEPTH_NEPERS * youth);
        let ambience = bands::pool(model.ambience());
        vectorised!({
            let floor = self.floor.follow(powers);
            let (mut usual, mut swell) = ([0.0; ALL_BANDS], [0.0; ALL_BANDS]);
            for band in 0..ALL_BANDS {
                usual[band] = (ambience[band] * exp(self.drift_nepers[band])).min(most_over_floor * floor[band]);
                swell[band] = floor[band].max(SWELL_RATIO * usual[band]);
            }
            Candidates { ambience, usual, swell, event: best_event(powers, &usual, model), youth }
        })
    }

    /// Lets the bands drift in which neither speech nor an event sounds.
    pub fn follow(&mut self, powers: &AllBands, candidates: &Candidates, snrs: &AllBands, posterior: &[f32; NOISES]) {
        vectorised!(for (band, drift) in self.drift_nepers.iter_mut().enumerate() {
            let weight = (1.0 - posterior[EVENT]) / (1.0 + snrs[band]);
            let error = (powers[band] / candidates.usual[band] - 1.0).min(MOST_DRIFT_ERROR);
            *drift += DRIFT_RATE * weight * error - DRIFT_RETURN * *drift;
        });
    }
}

/// Prunes the noise, so that the recursion costs the same with seven events as with one. An event fits if it is
/// nowhere louder than the frame, and leaves little of it unexplained.
#[inline(always)]
fn best_event<'a>(powers: &AllBands, usual: &AllBands, model: &'a NoiseModel) -> Option<Sounding<'a>> {
    let (mut best, mut least_cost) = (None, f32::MAX);
    for (_, state) in model.room().events() {
        let event = bands::pool(state.spectrum());
        for level in EVENT_LEVELS {
            let mut costs = [0.0; ALL_BANDS];
            for band in 0..ALL_BANDS {
                let error = ln(powers[band].max(usual[band]) / (usual[band] + level * event[band]));
                costs[band] = if error > 0.0 { LEFT_OVER_NATS * error } else { error * error / EVENT_VARIANCE };
            }
            let cost = sum(&costs);
            if cost < least_cost {
                (best, least_cost) = (Some(Sounding { state, level, powers: event.map(|power| level * power) }), cost);
            }
        }
    }
    best
}

impl Candidates<'_> {
    /// a' of (16).
    pub fn transitions(&self) -> [[f32; NOISES]; NOISES] {
        array::from_fn(|from| {
            let mut odds = [USUAL_ODDS, SWELL_ODDS, EVENT_ODDS];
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
                log_normal(SWELL, self.swell[band] + least_power, WAKING_VARIANCE * self.youth);
                log_normal(EVENT, usual + event, EVENT_VARIANCE * event / (usual + event));
            }
            states
        })
    }

    /// The posterior mean of the noise's power: writes it per bin, and returns it per band.
    pub fn expect(&self, posterior: &[f32; NOISES], ambience: &Spectrum, noise: &mut Spectrum) -> AllBands {
        let (mut powers, mut factors, mut smooth) = (self.usual, [0.0; ALL_BANDS], *WIDTHS_BINS);
        for band in 0..ALL_BANDS {
            powers[band] += posterior[SWELL] * (self.swell[band] - self.usual[band]);
            factors[band] = (SHAPED_SHARE * powers[band] / self.ambience[band]).min(MOST_SHAPED_RATIO);
            smooth[band] = (powers[band] - factors[band] * self.ambience[band]) / smooth[band];
        }
        let mut factor = [0.0; BINS];
        bands::spread(&factors, &mut factor);
        bands::spread(&smooth, noise);
        vectorised!({
            for bin in 0..BINS {
                noise[bin] += factor[bin] * ambience[bin];
            }
            if let Some(event) = &self.event {
                let weight = posterior[EVENT] * event.level;
                noise.iter_mut().zip(event.state.spectrum()).for_each(|(noise, event)| *noise += weight * event);
                powers.iter_mut().zip(&event.powers).for_each(|(power, event)| *power += posterior[EVENT] * event);
            }
        });
        powers
    }
}
