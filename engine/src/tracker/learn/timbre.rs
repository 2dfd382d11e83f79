//! What one frame looks like, whatever its level: its envelope, its fine structure and its pitch.

use std::array;
use std::f32::consts::TAU;
use std::sync::LazyLock;

use arrayvec::ArrayVec;

use crate::dsp::voicing;
use crate::dsp::{BIN_HZ, BINS, MEL, Spectrum, TINY_POWER, argmax, dot, ln, sum, vectorised};
use crate::room::EXAMPLE_BINS;

/// The mel bands after the first, from 80 Hz to 6 kHz.
pub const ENVELOPE_BANDS: usize = 20;
/// Shares of the frame's power under which a band, and a bin, say nothing.
const BAND_FLOOR: f32 = 3e-4;
const BIN_FLOOR: f32 = 1e-5;
/// A bin this many times the floor counts half.
const HALVED_RATIO: f32 = 8.0;
/// Harmonics are looked for from 60 Hz to 4 kHz.
pub const FIRST_BIN: usize = 2;
pub const FINE_BINS: usize = 128;
/// The ripple is what stands out from the mean of this many bins on each side.
const RIPPLE_REACH_BINS: usize = 8;

/// Pitches are counted in quarter tones, over four octaves.
const LOWEST_PITCH_HZ: f32 = 62.5;
const STEPS_PER_OCTAVE: usize = 24;
pub const PITCHES: usize = 4 * STEPS_PER_OCTAVE;
/// Adults speak around a pitch under 300 Hz, and seldom pass 330 Hz.
pub const TOP_USUAL_PITCH: usize = 54;
pub const TOP_SPEAKING_PITCH: usize = 58;
/// A comb starts at this share of its pitch, and its teeth fade above this frequency, so that no multiple wins.
const COMB_START: f32 = 0.3;
const COMB_KNEE_HZ: f32 = 300.0;
const VOICED_SALIENCE: f32 = 0.4;
/// In talk, this share of the frames has a pitch, and its quartiles are this many quarter tones apart.
const SPOKEN_SHARE: f32 = 0.3;
const SPOKEN_PITCH_STEPS: usize = 3;
/// The most frames that are judged at once.
pub const MOST_SAMPLES: usize = 128;

pub type LogShares = [f32; ENVELOPE_BANDS];
pub type Fine = [f32; FINE_BINS];

pub static COMBS: LazyLock<[Fine; PITCHES]> = LazyLock::new(|| {
    array::from_fn(|pitch| {
        let pitch_hz = LOWEST_PITCH_HZ * (pitch as f32 / STEPS_PER_OCTAVE as f32).exp2();
        unit(array::from_fn(|bin| match (FIRST_BIN + bin) as f32 * BIN_HZ {
            hz if hz > COMB_START * pitch_hz => (TAU * hz / pitch_hz).cos() / (hz + COMB_KNEE_HZ).sqrt(),
            _ => 0.0,
        }))
    })
});

pub struct Timbre {
    /// Of the bins that it takes in.
    pub power: f32,
    /// Each bin's share of the power.
    pub shares: [f32; EXAMPLE_BINS],
    /// The log share of each band.
    pub envelope: LogShares,
    /// The fourth root of the power, as a unit vector.
    pub loudness: Fine,
    /// `loudness` less its running mean, as a unit vector.
    pub ripple: Fine,
}

impl Timbre {
    pub fn new(power: &Spectrum) -> Self {
        let bands = &MEL.pool(power)[1..=ENVELOPE_BANDS];
        vectorised!({
            let heard = sum(&power[FIRST_BIN..EXAMPLE_BINS]) + TINY_POWER;
            let (mut shares, mut envelope, mut loudness) =
                ([0.0; EXAMPLE_BINS], [0.0; ENVELOPE_BANDS], [0.0; FINE_BINS]);
            shares.iter_mut().zip(power).skip(FIRST_BIN).for_each(|(share, power)| *share = power / heard);
            let total = sum(bands) + TINY_POWER;
            envelope.iter_mut().zip(bands).for_each(|(envelope, band)| *envelope = ln(band / total + BAND_FLOOR));
            for (loudness, share) in loudness.iter_mut().zip(&shares[FIRST_BIN..]) {
                *loudness = (share + BIN_FLOOR).sqrt().sqrt();
            }
            Self { power: heard, shares, envelope, loudness: unit(loudness), ripple: ripple(&loudness) }
        })
    }

    /// How well the ripple fits the best of some combs, from -1 to 1.
    pub fn salience(&self, combs: &[Fine]) -> f32 {
        best_match(&self.ripple, combs).1
    }

    /// An index into [`COMBS`], if the frame is voiced.
    pub fn pitch(&self) -> Option<usize> {
        let (pitch, salience) = best_match(&self.ripple, &*COMBS);
        (salience > VOICED_SALIENCE).then_some(pitch)
    }
}

/// Leaves little of the bins that are near a floor, so that a sound looks alike over any.
pub fn over_floor(power: &[f32], floor: &Spectrum) -> Spectrum {
    let mut excess = [0.0; BINS];
    vectorised!(for ((excess, power), floor) in excess[..EXAMPLE_BINS].iter_mut().zip(power).zip(floor) {
        *excess = power * (power / (power + HALVED_RATIO * floor + TINY_POWER)) + TINY_POWER;
    });
    excess
}

/// Which of at most [`PITCHES`] unit vectors is nearest to another, and the cosine between them.
pub fn best_match(vector: &Fine, candidates: &[Fine]) -> (usize, f32) {
    let mut cosines = [-1.0; PITCHES];
    vectorised!(cosines.iter_mut().zip(candidates).for_each(|(cosine, candidate)| *cosine = dot(vector, candidate)));
    let best = argmax(&cosines[..candidates.len()]);
    (best, cosines[best])
}

/// Whether frames of these pitches are someone talking: at a speaking pitch that does not hold still.
pub fn is_talk(frames: impl Iterator<Item = Option<usize>> + Clone) -> bool {
    let mut pitches: ArrayVec<usize, MOST_SAMPLES> = frames.clone().flatten().collect();
    pitches.len() as f32 > SPOKEN_SHARE * frames.count() as f32
        && quartiles(&mut pitches)
            .is_some_and(|[low, median, high]| median <= TOP_USUAL_PITCH && high - low >= SPOKEN_PITCH_STEPS)
}

/// The quartiles of some pitches, which it sorts.
pub fn quartiles(pitches: &mut [usize]) -> Option<[usize; 3]> {
    pitches.sort_unstable();
    (!pitches.is_empty()).then(|| [1, 2, 3].map(|quarter| pitches[quarter * pitches.len() / 4]))
}

#[inline(always)]
fn ripple(loudness: &Fine) -> Fine {
    const REACH: usize = RIPPLE_REACH_BINS;
    let mirrored: [f32; FINE_BINS + 2 * REACH] = array::from_fn(|index| {
        let bin = index.abs_diff(REACH);
        loudness[bin.min(2 * (FINE_BINS - 1) - bin)]
    });
    unit(voicing::ripple(&mirrored))
}

#[inline(always)]
fn unit(mut vector: Fine) -> Fine {
    let scale = 1.0 / (dot(&vector, &vector) + f32::EPSILON).sqrt();
    vector.iter_mut().for_each(|value| *value *= scale);
    vector
}
