//! The noise states of the engine's recursion, drawn anew in each frame from the shared noise model.

use std::array;

use super::bands::{self, ALL_BANDS, AllBands, BANDS, CHANCE_VARIANCE, WIDTHS_BINS};
use super::floor::{Floor, Floors};
use super::gaussian::Gaussian;
use crate::math::{exp, ln, ramp, sum, vectorised};
use crate::noise::NoiseModel;
use crate::room::State;
use crate::spectrum::{BINS, Spectrum};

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

/// The ambience is believed up to this many times the recent floor, so that it falls at once at a cut.
const MOST_OVER_FLOOR: f32 = 2.5;
/// One further over the floor than this was learned from speech or another scene. The usual noise then drops, down
/// to this share of its cap, and the recursion decides by way of the swell whether the floor is noise at all.
const DOUBTED_OVER_FLOOR: f32 = 8.0;
const LEAST_DOUBTED_SHARE: f32 = 0.03;
/// When the lasting floor lies this far over the ambience, in the mean of all bands, it takes the ambience's place.
/// Else a far louder scene would pass for speech, and the ambience would never learn it.
const OUTGROWN_NEPERS: (f32, f32) = (0.5, 1.0);
/// Its window is the longer, so it lies further under the mean.
const LASTING_BIAS: f32 = 1.4;
/// The ambience is stale when the frame or the usual noise has the first share of its power, and sound from the second.
const STALE_SHARES: (f32, f32) = (0.25, 0.5);
/// A swell is this many times the usual power, or the floor if that is more.
const SWELL_RATIO: f32 = 2.5;
const LULL_RATIO: f32 = 0.25;
/// Each band drifts about the ambience, faster than that adapts: by this share of its error, and back by this one.
const DRIFT_RATE: f32 = 0.1;
const DRIFT_RETURN: f32 = 0.06;
const MOST_DRIFT_ERROR: f32 = 2.0;
/// Of a band's noise, at most this share, and this many times the ambience, has the ambience's fine structure.
/// The rest is smooth, so that no bin that was learned too low can pass for speech for ever.
const SHAPED_SHARE: f32 = 0.93;
const MOST_SHAPED_RATIO: f32 = 2.5;

/// Power ratios at which an event is tried.
const EVENT_LEVELS: [f32; 6] = [0.03, 0.1, 0.3, 0.7, 1.5, 3.5];
/// In choosing the event, the cost of each neper of power that is left for speech to explain.
const LEFT_OVER_NATS: f32 = 3.0;
/// And the most that a band costs in which it is too loud, since a recording may lack the band altogether.
const MOST_OVERSHOOT_NATS: f32 = 9.0;
/// Bands are too coarse to tell a chord from a formant, so this much of the event must be there bin by bin.
const LEAST_FOUND_SHARE: f32 = 0.6;

/// A cold start may fall in mid-word. So for this long the noise is taken to be no more than white, and what stands
/// out of that passes. By the second figure the floor has its own shape.
const ASLEEP_FRAMES: f32 = 6.0;
const WAKING_FRAMES: f32 = 12.0;
/// Until this late the floor may still be a run of speech, so only the swell has that shape.
const PROVEN_FRAMES: f32 = 60.0;
/// A band this far under the densest, 52 dB, is one that the recording lacks.
const EMPTY_NEPERS: f32 = 12.0;

/// What follows the room from frame to frame.
pub struct Noises {
    floor: Floor,
    drift_nepers: AllBands,
    /// Since a cold start, and no more than it takes to prove the floor.
    frames_heard: f32,
    ambience_unheard: bool,
}

/// One frame's noise states, as band powers.
pub struct Candidates<'a> {
    ambience: AllBands,
    usual: AllBands,
    swell: AllBands,
    event: Option<Sounding<'a>>,
    /// From zero at a cold start up to one.
    pub awake: f32,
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
        Self {
            floor: Floor::new(),
            drift_nepers: [0.0; ALL_BANDS],
            frames_heard: PROVEN_FRAMES,
            ambience_unheard: false,
        }
    }

    pub fn candidates<'a>(&mut self, power: &Spectrum, powers: &AllBands, model: &'a NoiseModel) -> Candidates<'a> {
        let unheard = model.room().ambience().known_bins() == 0;
        if !std::mem::replace(&mut self.ambience_unheard, unheard) && unheard {
            self.frames_heard = 0.0;
        }
        self.frames_heard = (self.frames_heard + 1.0).min(PROVEN_FRAMES);
        let awake = ramp(self.frames_heard, ASLEEP_FRAMES, WAKING_FRAMES);
        let (most_over_floor, swell_ratio) = (MOST_OVER_FLOOR.powf(awake), SWELL_RATIO.powf(awake));
        let proven = ramp(self.frames_heard, WAKING_FRAMES, PROVEN_FRAMES).powi(2);
        let ambience = bands::pool(model.ambience());
        vectorised!({
            let Floors { recent, lasting } = self.floor.follow(powers);
            let (proven_floor, floor) = (whitened(recent, 1.0 - proven), whitened(recent, 1.0 - awake));
            let rises: [f32; BANDS] = array::from_fn(|band| ln((lasting[band] / ambience[band]).max(1.0)));
            let outgrown = ramp(sum(&rises) / BANDS as f32, OUTGROWN_NEPERS.0, OUTGROWN_NEPERS.1);
            let (mut usual, mut swell) = ([0.0; ALL_BANDS], [0.0; ALL_BANDS]);
            for band in 0..ALL_BANDS {
                let belief = (DOUBTED_OVER_FLOOR * floor[band] / ambience[band]).clamp(LEAST_DOUBTED_SHARE, 1.0);
                let cap = most_over_floor * belief * proven_floor[band];
                usual[band] = (ambience[band] * exp(self.drift_nepers[band]))
                    .min(cap)
                    .max(LASTING_BIAS * outgrown * lasting[band]);
                swell[band] = floor[band].max(swell_ratio * usual[band]);
            }
            Candidates { ambience, usual, swell, event: best_event(power, powers, &usual, model), awake }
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

/// Takes the bands that stand over the typical density a share of the way down to it.
fn whitened(mut powers: AllBands, share: f32) -> AllBands {
    if share == 0.0 {
        return powers;
    }
    let log_densities: AllBands = array::from_fn(|band| ln(powers[band] / WIDTHS_BINS[band]));
    let least = bands::modelled(&log_densities).iter().copied().fold(f32::MIN, f32::max) - EMPTY_NEPERS;
    let present = bands::modelled(&log_densities).iter().filter(|&&log_density| log_density > least);
    let typical = present.clone().sum::<f32>() / present.count() as f32;
    for (power, log_density) in powers.iter_mut().zip(log_densities) {
        *power *= exp(-share * (log_density - typical).max(0.0));
    }
    powers
}

/// Prunes the noise, so that the recursion costs the same with seven events as with one. An event fits if it is
/// nowhere louder than the frame, and leaves little of it unexplained.
#[inline(always)]
fn best_event<'a>(
    power: &Spectrum,
    powers: &AllBands,
    usual: &AllBands,
    model: &'a NoiseModel,
) -> Option<Sounding<'a>> {
    let (mut best, mut least_cost) = (None, f32::MAX);
    for (_, state) in model.room().events() {
        let event = bands::pool(state.spectrum());
        for level in EVENT_LEVELS {
            let mut costs = [0.0; ALL_BANDS];
            for band in 0..ALL_BANDS {
                let error = ln(powers[band].max(usual[band]) / (usual[band] + level * event[band]));
                costs[band] =
                    if error > 0.0 { LEFT_OVER_NATS * error } else { (error * error).min(MOST_OVERSHOOT_NATS) };
            }
            let cost = sum(&costs);
            if cost < least_cost && found_share(&power[..model.live_bins()], state, level) >= LEAST_FOUND_SHARE {
                (best, least_cost) = (Some(Sounding { state, level, powers: event.map(|power| level * power) }), cost);
            }
        }
    }
    best
}

/// The share of an event's power, at a level, that a frame holds in the very same bins.
#[inline(always)]
fn found_share(power: &[f32], event: &State, level: f32) -> f32 {
    let (event, mut found) = (&event.spectrum()[..power.len()], [0.0; BINS]);
    for ((found, power), event) in found.iter_mut().zip(power).zip(event) {
        *found = power.min(level * event);
    }
    sum(&found) / (level * sum(event))
}

impl Candidates<'_> {
    /// a' of (16).
    pub fn transitions(&self) -> [[f32; NOISES]; NOISES] {
        array::from_fn(|from| {
            let mut odds = [USUAL_ODDS, SWELL_ODDS, LULL_ODDS, EVENT_ODDS];
            odds[from] = 1.0;
            odds[EVENT] *= f32::from(self.event.is_some());
            odds.map(|odd| odd / sum(&odds))
        })
    }

    /// From 0 to 1, how well the noise model's ambience still holds. After a cut it must fall before frames are
    /// judged against it.
    pub fn ambience_validity(&self, power: f32) -> f32 {
        ramp(sum(&self.usual).min(power) / sum(&self.ambience), STALE_SHARES.0, STALE_SHARES.1)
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
    pub fn expect(&self, posterior: &[f32; NOISES], ambience: &Spectrum, noise: &mut Spectrum) -> AllBands {
        let (mut powers, mut factors, mut smooth) = (self.usual, [0.0; ALL_BANDS], *WIDTHS_BINS);
        for band in 0..ALL_BANDS {
            powers[band] *= 1.0 - posterior[LULL] * (1.0 - LULL_RATIO);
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
