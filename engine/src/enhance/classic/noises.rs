//! The noises that might lie behind a frame: the ambience, each event at a few levels, and an unknown sound.

use std::array;

use arrayvec::ArrayVec;

use super::event::{EventView, nearest_bands};
use super::logistic::{SCALE_PER_DEVIATION, chance_below};
use super::shortlist::VIEWS;
use crate::dsp::{BANDS, Bands, SPEECH, Spectrum, TINY_POWER, dot, larger, ln, predict, ramp, sum, vectorised};
use crate::room::{AMBIENCE, Room, SLOTS};

/// The power ratios at which an event may sound, 5 dB apart.
const LEVEL_RATIOS: [f32; 6] = [0.02, 0.07, 0.25, 0.8, 2.5, 8.0];
const LEVELS: usize = LEVEL_RATIOS.len();
pub const MOST_NOISES: usize = 2 + (SLOTS - 1) * LEVELS;
/// The weights of starting and of going on at each level. A faint event fits almost anything, so it may not linger.
const STARTING: [f32; LEVELS] = [0.01, 0.05, 0.25, 0.25, 0.25, 0.12];
const LINGERING: [f32; LEVELS] = [0.5, 0.7, 0.9, 1.0, 1.0, 0.5];
/// The chances that an event's level holds, falls a step, rises a step, and goes to any one other.
const HOLD_CHANCE: f32 = 0.45;
const FALL_CHANCE: f32 = 0.25;
const RISE_CHANCE: f32 = 0.1;
const LEAP_CHANCE: f32 = 0.03;
const LEAST_AMBIENCE_PRIOR: f32 = 0.05;

/// The variance of log power (4.8), over that of steady noise.
const AMBIENCE_VARIANCE: f32 = 0.6;
/// How far the centre of a log power lies under the log of its mean, per unit of variance.
const SKEW: f32 = 0.4;

/// An unknown sound is in this share of the bands, at any height up to this many nats over the ambience.
const UNKNOWN_SHARE: f32 = 0.15;
const UNKNOWN_SPAN: f32 = 12.0;
const UNKNOWN_ONSET: f32 = 2.0;
const UNKNOWN_COMES: f32 = 0.005;
const UNKNOWN_STAYS: f32 = 0.7;

/// An event whose log chance of lying under the frame is this much less than the ambience's is ruled out.
const RULED_OUT: f32 = -30.0;
/// The search allows for an event with this weight, and more as its prior grows.
const SEARCH_WEIGHT: f32 = 0.2;
const SEARCH_WEIGHT_PER_PRIOR: f32 = 8.0;
const LEAST_EVENT_RATIO: f32 = 1e-4;

#[derive(Clone, Copy)]
enum Source {
    Ambience,
    Unknown,
    Event { slot: usize, level: usize },
}

/// One hypothesis about the noise, as it bears on one frame.
pub struct NoiseHypothesis {
    source: Source,
    pub prior: f32,
    /// The log chance that the noise is under the frame in every band.
    pub log_below: f32,
    /// Per band, the density of the noise at the frame's level, over its chance of being under that.
    pub hazard: Bands,
    /// Per band, the share of the noise that is not ambience.
    pub share: Bands,
}

pub struct NoiseHypotheses {
    /// The ambience, the unknown sound, then the events.
    all: ArrayVec<NoiseHypothesis, MOST_NOISES>,
    ambience_variance: Bands,
    nearest_bands: [usize; BANDS],
    events: [EventView; SLOTS],
    /// What the coming frame's abrupt rise adds to each event's chance of starting.
    sudden_chance: f32,
    /// The last posterior.
    sounding: [[f32; LEVELS]; SLOTS],
    unknown: f32,
}

impl NoiseHypotheses {
    pub fn new() -> Self {
        Self {
            all: ArrayVec::new(),
            ambience_variance: SPEECH.widths_bins.map(|width| width.recip().ln_1p() + AMBIENCE_VARIANCE),
            nearest_bands: nearest_bands(),
            events: [EventView::EMPTY; SLOTS],
            sounding: [[0.0; LEVELS]; SLOTS],
            unknown: 0.0,
            sudden_chance: 0.0,
        }
    }

    pub fn all(&self) -> &[NoiseHypothesis] {
        &self.all
    }

    /// The chance that a sound with no state is sounding.
    pub fn unknown(&self) -> f32 {
        self.unknown
    }

    /// The chance that a known event is.
    pub fn known(&self) -> f32 {
        sum(self.sounding.as_flattened())
    }

    /// Before [`prepare`](Self::prepare).
    pub fn view_events(&mut self, room: &Room, frame: &Spectrum, suddenness: f32) {
        self.sudden_chance = suddenness / room.events().count().max(1) as f32;
        for (slot, state) in room.events() {
            self.events[slot] = EventView::new(state, frame, &self.nearest_bands);
        }
    }

    /// Lists the hypotheses for a frame, with their priors (4.1).
    pub fn prepare(&mut self, log_bands: &Bands, ambience: &Bands, negligible: &Bands, room: &Room) {
        let floor = array::from_fn(|band| ambience[band] + negligible[band] + TINY_POWER);
        self.all.clear();
        vectorised!({
            let (below, hazard) = compare(log_bands, &floor, &self.ambience_variance);
            self.all.push(NoiseHypothesis::new(Source::Ambience, 0.0, &below, hazard, [0.0; BANDS]));
            self.add_unknown(log_bands, &floor, &below, &hazard);
        });

        let transitions = room.transitions.probabilities(&room.live());
        let mut before = self.sounding.map(|levels| sum(&levels));
        before[AMBIENCE] = (1.0 - self.known()).max(0.0);
        let predicted = predict(&before, &transitions);
        for (slot, _) in room.events() {
            let starts = (predicted[slot] - before[slot] * transitions[slot][slot]).max(0.0);
            let priors = level_priors(&self.sounding[slot], starts + self.sudden_chance, transitions[slot][slot]);
            vectorised!(self.add_event(slot, &priors, log_bands, &floor));
        }
        self.all[0].prior = (1.0 - self.all.iter().map(|noise| noise.prior).sum::<f32>()).max(LEAST_AMBIENCE_PRIOR);
    }

    #[inline(always)]
    fn add_unknown(&mut self, log_bands: &Bands, floor: &Bands, quiet_below: &Bands, quiet_hazard: &Bands) {
        let [mut below, mut hazard, mut share] = [[0.0; BANDS]; 3];
        for band in 0..BANDS {
            let (height, quiet) = (log_bands[band] - ln(floor[band]), (1.0 - UNKNOWN_SHARE) * quiet_below[band]);
            let unknown = UNKNOWN_SHARE / UNKNOWN_SPAN * ramp(height, 0.0, UNKNOWN_ONSET);
            let density = quiet * quiet_hazard[band] + unknown;
            below[band] = quiet + UNKNOWN_SHARE * ramp(height, 0.0, UNKNOWN_SPAN);
            (hazard[band], share[band]) = (density / below[band], unknown / density);
        }
        let prior = UNKNOWN_COMES + UNKNOWN_STAYS * self.unknown;
        self.all.push(NoiseHypothesis::new(Source::Unknown, prior, &below, hazard, share));
    }

    #[inline(always)]
    fn add_event(&mut self, slot: usize, priors: &[f32; LEVELS], log_bands: &Bands, floor: &Bands) {
        for (level, ratio) in LEVEL_RATIOS.into_iter().enumerate() {
            let [mut mean, mut share, mut variance] = [[0.0; BANDS]; 3];
            for (band, power) in self.events[slot].power.iter().enumerate() {
                mean[band] = floor[band] + ratio * power;
                share[band] = ratio * power / mean[band];
                variance[band] = self.ambience_variance[band] + share[band] * self.events[slot].variance[band];
            }
            let (below, hazard) = compare(log_bands, &mean, &variance);
            let noise = NoiseHypothesis::new(Source::Event { slot, level }, priors[level], &below, hazard, share);
            if noise.log_below - self.all[0].log_below < RULED_OUT {
                return;
            }
            self.all.push(noise);
        }
    }

    /// The negative log hazards of the ambience, and of whichever other hypothesis suits each band best.
    pub fn search_costs(&self) -> [Bands; VIEWS] {
        vectorised!({
            let mut views = [self.all[0].hazard, self.all[1].hazard];
            for event in &self.all[2..] {
                let possible = ramp(event.log_below - self.all[0].log_below, RULED_OUT, RULED_OUT / 3.0);
                let weight = possible * (SEARCH_WEIGHT + SEARCH_WEIGHT_PER_PRIOR * event.prior).min(1.0);
                views[1]
                    .iter_mut()
                    .zip(&event.hazard)
                    .for_each(|(best, hazard)| *best = larger(*best, weight * hazard));
            }
            views.as_flattened_mut().iter_mut().for_each(|hazard| *hazard = -ln(*hazard));
            views
        })
    }

    /// Takes the posterior of each of [`all`](Self::all).
    pub fn conclude(&mut self, posterior: &[f32; MOST_NOISES]) {
        self.sounding = [[0.0; LEVELS]; SLOTS];
        for (noise, &chance) in self.all.iter().zip(posterior) {
            match noise.source {
                Source::Ambience => {}
                Source::Unknown => self.unknown = chance,
                Source::Event { slot, level } => self.sounding[slot][level] = chance,
            }
        }
    }

    /// The posterior mean of the events' power, per bin.
    pub fn expected_events(&self, room: &Room, bins: &mut Spectrum) {
        bins.fill(0.0);
        for (slot, state) in room.events() {
            let ratio = dot(&self.sounding[slot], &LEVEL_RATIOS);
            if ratio > LEAST_EVENT_RATIO {
                self.events[slot].add_spectrum(state, ratio, bins);
            }
        }
    }

    /// The same, per band.
    pub fn expected_event_bands(&self) -> Bands {
        let mut bands = [0.0; BANDS];
        for (sounding, event) in self.sounding.iter().zip(&self.events) {
            let ratio = dot(sounding, &LEVEL_RATIOS);
            bands.iter_mut().zip(&event.power).for_each(|(sum, power)| *sum += ratio * power);
        }
        bands
    }
}

impl NoiseHypothesis {
    #[cfg(feature = "lab")]
    pub fn slot(&self) -> Option<usize> {
        match self.source {
            Source::Ambience => Some(AMBIENCE),
            Source::Unknown => None,
            Source::Event { slot, .. } => Some(slot),
        }
    }

    #[inline(always)]
    fn new(source: Source, prior: f32, below: &Bands, hazard: Bands, share: Bands) -> Self {
        // One logarithm serves several bands.
        let mut products = [1.0; 8];
        for chances in below.as_chunks::<8>().0 {
            products.iter_mut().zip(chances).for_each(|(product, chance)| *product *= chance);
        }
        products.iter_mut().for_each(|product| *product = ln(*product));
        Self { source, prior, log_below: sum(&products), hazard, share }
    }
}

/// An event's prior at each level, from its last posterior and its chances of starting and of staying.
fn level_priors(before: &[f32; LEVELS], starts: f32, stays: f32) -> [f32; LEVELS] {
    let at = |level: usize| before.get(level).unwrap_or(&0.0);
    array::from_fn(|level| {
        let near = HOLD_CHANCE * at(level) + FALL_CHANCE * at(level + 1) + RISE_CHANCE * at(level.wrapping_sub(1));
        stays * LINGERING[level] * (near + LEAP_CHANCE * sum(before)) + starts * STARTING[level] + f32::EPSILON
    })
}

/// Per band, the chance that a noise of this mean and log variance is under the frame, and its hazard.
#[inline(always)]
fn compare(log_bands: &Bands, mean: &Bands, variance: &Bands) -> (Bands, Bands) {
    let (mut below, mut hazard) = ([0.0; BANDS], [0.0; BANDS]);
    for band in 0..BANDS {
        let inverse_scale = 1.0 / (SCALE_PER_DEVIATION * variance[band].sqrt());
        below[band] = chance_below((log_bands[band] - ln(mean[band]) + SKEW * variance[band]) * inverse_scale);
        hazard[band] = (1.0 - below[band]) * inverse_scale;
    }
    (below, hazard)
}
