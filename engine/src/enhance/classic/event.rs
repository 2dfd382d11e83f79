//! A state of the room, converted to the codebook's bands (4.5, 4.6).

use std::array;

use crate::dsp::{BANDS, BINS, Bands, MEL, SPEECH, Spectrum, TINY_POWER, argmax, dot, sum, vectorised};
use crate::room::State;

/// An event's log power varies by this much, and by this share of what the room has learned.
const LEAST_VARIANCE: f32 = 0.2;
const LEARNED_VARIANCE_SHARE: f32 = 1.2;

#[derive(Clone, Copy)]
pub struct EventView {
    pub power: Bands,
    pub variance: Bands,
    /// For a state made of several sounds: in the room's bands, the likeliest one's power over their mean.
    tilt: Option<Bands>,
}

impl EventView {
    pub const EMPTY: Self = Self { power: [0.0; BANDS], variance: [0.0; BANDS], tilt: None };

    /// `nearest` is the room's band that is nearest to each of the codebook's.
    pub fn new(state: &State, frame: &Spectrum, nearest: &[usize; BANDS]) -> Self {
        let variance = nearest.map(|band| LEAST_VARIANCE + LEARNED_VARIANCE_SHARE * state.variance[band]);
        if state.profiles().count() == 1 {
            return Self { power: SPEECH.pool(state.spectrum()), variance, tilt: None };
        }
        let view = Self { variance, tilt: Some(likeliest_tilt(state, frame)), ..Self::EMPTY };
        let mut spectrum = [0.0; BINS];
        view.add_spectrum(state, 1.0, &mut spectrum);
        Self { power: SPEECH.pool(&spectrum), ..view }
    }

    /// Adds the event's power at `ratio` times its mean to `sums`.
    pub fn add_spectrum(&self, state: &State, ratio: f32, sums: &mut Spectrum) {
        let mut ratios = [ratio; BINS];
        if let Some(tilt) = self.tilt {
            MEL.spread(&tilt.map(|tilt| ratio * tilt), &mut ratios);
        }
        vectorised!(for ((sum, ratio), power) in sums.iter_mut().zip(&ratios).zip(state.spectrum()) {
            *sum += ratio * power;
        });
    }
}

/// For each of the codebook's bands, the room's band that is nearest.
pub fn nearest_bands() -> [usize; BANDS] {
    SPEECH.centres_bins.map(|centre| argmax(&MEL.centres_bins.map(|other| -(other - centre).abs())))
}

/// Chooses the sound that has most power when it is as loud as the frame allows.
fn likeliest_tilt(state: &State, frame: &Spectrum) -> Bands {
    let heard = MEL.pool(frame);
    let fitting_power = |power: &Bands| {
        let overshoots: Bands =
            array::from_fn(|band| if heard[band] > 0.0 { (power[band] / heard[band]).min(1e9) } else { 0.0 });
        sum(power) / dot(&overshoots, &overshoots).sqrt()
    };
    let scored = state.profiles().map(|profile| (fitting_power(&profile.power), profile.power));
    let (_, best) = scored.max_by(|a, b| a.0.total_cmp(&b.0)).expect("a state has its own profile");
    array::from_fn(|band| best[band] / (state.bands()[band] + TINY_POWER))
}
