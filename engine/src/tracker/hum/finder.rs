//! Finds mains hum: low harmonics of 50 or 60 Hz whose phases keep time for longer than any voice can.

use std::array::from_fn;
use std::f32::consts::TAU;

use realfft::num_complex::Complex32;

use super::cycles::Cycles;
use super::harmonics::{WINDOW_OVERLAP, noise_phasor};
use crate::dsp::{Spectrum, argmax, larger, vectorised};

pub const HARMONICS: usize = 16;
/// The mains is sought at so many frequencies, within this reach of its nominal one.
const DETUNINGS: usize = 48;
const REACH_HZ: f32 = 0.5;
const MEMORY_S: f32 = 1.5;
/// A harmonic's coherence is about 1 by chance, and counts from the first figure up. Together they need the second.
const CHANCE_COHERENCE: f32 = 5.0;
const FOUND_COHERENCE: f32 = 15.0;
/// Hum has a line among so many harmonics, or else so many lines. A lone tone higher up is something else.
const LOW_HARMONICS: usize = 3;
const LEAST_LINES: usize = 3;
/// Multiples of this are harmonics of both mains frequencies, and tell neither from the other.
const SHARED_HZ: f32 = 300.0;
const CYCLES_PER_CHECK: u8 = 4;

/// Real and imaginary parts, each for every detuning.
type Phasors = [[f32; DETUNINGS]; 2];

#[derive(Clone)]
pub struct Finder {
    nominal_hz: f32,
    cycles: Cycles,
    cycles_done: u8,
    /// Per harmonic: the fading sum of its unit phasors at each detuning, how that turns in a cycle, and the power
    /// that the sum would have by chance.
    sums: [Phasors; HARMONICS],
    turns: [Phasors; HARMONICS],
    chances: [f32; HARMONICS],
}

impl Finder {
    pub fn new(nominal_hz: f32, rate_hz: f64) -> Self {
        let mut cycles = Cycles::new(HARMONICS);
        cycles.tune(f64::from(nominal_hz) / rate_hz);
        let turns = from_fn(|index| {
            let angles: [f32; DETUNINGS] = from_fn(|at| TAU * (index + 1) as f32 * detuning_hz(at) / nominal_hz);
            [f32::cos, f32::sin].map(|part| angles.map(|angle| kept_per_cycle(nominal_hz) * part(angle)))
        });
        let sums = [[[0.0; DETUNINGS]; 2]; HARMONICS];
        Self { nominal_hz, cycles, cycles_done: 0, sums, turns, chances: [0.0; HARMONICS] }
    }

    pub fn reset(&mut self) {
        self.cycles.clear();
        self.sums.as_flattened_mut().fill([0.0; DETUNINGS]);
        (self.cycles.phase, self.cycles_done, self.chances) = (0, 0, [0.0; HARMONICS]);
    }

    /// Takes a sample. Every few cycles gives a hum's frequency and coherence, if there is one.
    pub fn hear(&mut self, sample: f32, speech: &Spectrum, bin_hz: f32) -> Option<(f32, f32)> {
        let before = self.cycles.phase;
        self.cycles.exchange(sample);
        if self.cycles.phase > before {
            return None;
        }
        let kept = kept_per_cycle(self.nominal_hz);
        for (index, amplitude) in self.cycles.measure().enumerate() {
            let heard = noise_phasor(amplitude, (index + 1) as f32 * self.nominal_hz / bin_hz, speech);
            self.chances[index] = kept * kept * self.chances[index] + WINDOW_OVERLAP * heard.norm_sqr() + f32::EPSILON;
            let ([re, im], [turn_re, turn_im]) = (&mut self.sums[index], &self.turns[index]);
            vectorised!(for at in 0..DETUNINGS {
                let sum = Complex32::new(re[at], im[at]) * Complex32::new(turn_re[at], turn_im[at]) + heard;
                (re[at], im[at]) = (sum.re + f32::EPSILON, sum.im);
            });
        }
        self.cycles_done = (self.cycles_done + 1) % CYCLES_PER_CHECK;
        if self.cycles_done == 0 { vectorised!(self.check()) } else { None }
    }

    #[inline(always)]
    fn check(&self) -> Option<(f32, f32)> {
        let mut totals = [0.0; DETUNINGS];
        let excess = |index: usize, at: usize| {
            let [re, im] = &self.sums[index];
            larger((re[at] * re[at] + im[at] * im[at]) * self.chances[index].max(1.0).recip() - CHANCE_COHERENCE, 0.0)
        };
        // Multiples of 300 Hz do not say which mains it is.
        let telling = (0..HARMONICS).filter(|index| (index + 1) as f32 * self.nominal_hz % SHARED_HZ != 0.0);
        for index in telling.clone() {
            totals.iter_mut().enumerate().for_each(|(at, total)| *total += excess(index, at));
        }
        let best = argmax(&totals);
        let mut lines = telling.filter(|&index| excess(index, best) > CHANCE_COHERENCE);
        let is_hum = lines.clone().count() >= LEAST_LINES || lines.any(|index| index < LOW_HARMONICS);
        // The best of the end cells belongs to some other tone, beyond them.
        let is_inside = (1..DETUNINGS - 1).contains(&best);
        (totals[best] > FOUND_COHERENCE && is_hum && is_inside)
            .then(|| (self.nominal_hz + detuning_hz(best), totals[best]))
    }
}

fn detuning_hz(at: usize) -> f32 {
    REACH_HZ * (2.0 * at as f32 / (DETUNINGS - 1) as f32 - 1.0)
}

fn kept_per_cycle(nominal_hz: f32) -> f32 {
    1.0 - (MEMORY_S * nominal_hz).recip()
}
