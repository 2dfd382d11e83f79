//! Follows a hum's harmonics from cycle to cycle, with Kalman filters.
//!
//! All harmonics share one phase and one frequency. Each has a complex amplitude that is learned slowly. Every update
//! is weighted by the error near that harmonic, so speech teaches it almost nothing.

use std::f32::consts::TAU;

use realfft::num_complex::Complex32;

use crate::dsp::{BINS, Spectrum, larger};

pub const HARMONICS: usize = crate::room::HUM_HARMONICS;
/// Successive measurements share a cycle, so their sum has this many times the power of independent ones.
pub const WINDOW_OVERLAP: f32 = 1.33;
const TINY_POWER: f32 = 1e-24;
/// A harmonic whose bin is this likely to be speech is no evidence of hum.
const SPEECH_PROBABILITY: f32 = 0.4;
/// The error's power follows a rise at once, and fades over this long.
const ERROR_RELEASE_S: f32 = 0.026;
/// Variances gained per second: of an amplitude, as a share of its power; of the phase, in cycles; of the frequency.
const AMPLITUDE_DRIFT_PER_S: f32 = 5e-4;
const PHASE_DRIFT_PER_S: f64 = 5e-9;
const FREQUENCY_DRIFT_HZ2_PER_S: f64 = 3e-4;
const FIRST_FREQUENCY_ERROR_HZ: f64 = 0.05;
/// An error that keeps its phase this well, over this long, is a change in the hum. This share of it is relearned.
const STUBBORN_COHERENCE: f32 = 0.6;
const STUBBORN_S: f32 = 0.4;
const STUBBORN_SHARE: f32 = 0.05;
/// That error is the least of late, which rises over this long, so that a word does not count.
const LEAST_ERROR_RISE_S: f32 = 0.03;
/// A harmonic is played once its power passes this many times its variance.
const SURE_RATIO: f32 = 2.0;
/// Until it has been measured this often between words, what it has learned may be a word.
const LEAST_NOISE_CYCLES: u8 = 4;
/// It steers the clock from this ratio on. The many that are only noise would hold the clock wherever it is.
const CLOCK_SURE_RATIO: f32 = 50.0;
/// The credit is the time for which subtracting has paid off, up to this. The hum has gone when it runs out.
const MOST_CREDIT_S: f32 = 0.16;
/// While no harmonic is sure enough to play, the credit runs down at this share of real time.
const IDLE_COST: f32 = 0.1;

#[derive(Clone, Copy, Default)]
struct Harmonic {
    amplitude: Complex32,
    /// Of the amplitude; `None` until it has been measured.
    variance: Option<f32>,
    /// The power of all else that is measured with it.
    disturbance: f32,
    /// The least that the error's power has been of late, which speech does not raise.
    least_error: f32,
    /// How often it has been measured with no voice in its bin.
    noise_cycles: u8,
    /// The running mean of the error's unit phasor.
    persistence: Complex32,
}

#[derive(Clone)]
pub struct Harmonics {
    pub frequency_hz: f64,
    /// The variance of the phase in cycles, its covariance with the frequency, and the variance of that.
    clock_doubt: [f64; 3],
    lines: [Harmonic; HARMONICS],
    /// How many lie well under Nyquist.
    count: usize,
    credit_s: f32,
}

/// The direction of what is measured at a harmonic, or zero where the speech model hears a voice.
pub fn noise_phasor(measured: Complex32, bin: f32, speech: &Spectrum) -> Complex32 {
    let is_noise = speech[((bin + 0.5) as usize).min(BINS - 1)] < SPEECH_PROBABILITY;
    if is_noise { measured / (measured.norm_sqr() + TINY_POWER).sqrt() } else { Complex32::ZERO }
}

impl Harmonic {
    fn played(&self) -> Complex32 {
        self.sure_part(SURE_RATIO)
    }

    /// As much of the amplitude as stands over `ratio` times its variance.
    fn sure_part(&self, ratio: f32) -> Complex32 {
        let variance = self.variance.filter(|_| self.noise_cycles >= LEAST_NOISE_CYCLES);
        let doubt = variance.map_or(1.0, |variance| ratio * variance / (self.amplitude.norm_sqr() + TINY_POWER));
        self.amplitude * larger(1.0 - doubt, 0.0)
    }
}

impl Harmonics {
    pub fn new(frequency_hz: f32, top_hz: f32) -> Self {
        Self {
            frequency_hz: frequency_hz.into(),
            clock_doubt: [0.0, 0.0, FIRST_FREQUENCY_ERROR_HZ.powi(2)],
            lines: [Harmonic::default(); HARMONICS],
            count: ((top_hz / frequency_hz) as usize).min(HARMONICS),
            credit_s: MOST_CREDIT_S,
        }
    }

    /// The amplitudes to subtract.
    pub fn played(&self) -> impl Iterator<Item = Complex32> {
        self.lines[..self.count].iter().map(Harmonic::played)
    }

    pub fn has_gone(&self) -> bool {
        self.credit_s <= 0.0
    }

    /// Makes time run the other way.
    pub fn reverse(&mut self) {
        self.lines
            .iter_mut()
            .for_each(|line| (line.amplitude, line.persistence) = (line.amplitude.conj(), Complex32::ZERO));
    }

    /// Takes the amplitudes that were measured over the last two cycles.
    pub fn follow(&mut self, measured: impl Iterator<Item = Complex32>, speech: &Spectrum, bin_hz: f32) {
        let (cycle_s, count) = (self.frequency_hz.recip() as f32, self.count);
        let mut errors = [Complex32::ZERO; HARMONICS];
        for ((error, line), measured) in errors.iter_mut().zip(&self.lines[..count]).zip(measured) {
            *error = measured - line.amplitude;
        }
        let errors = &errors[..count];
        for (index, line) in self.lines[..count].iter_mut().enumerate() {
            let around = &errors[index.saturating_sub(1)..count.min(index + 2)];
            let power = around.iter().map(Complex32::norm_sqr).sum::<f32>() / around.len() as f32;
            line.disturbance = larger(power, (1.0 - cycle_s / ERROR_RELEASE_S) * line.disturbance) + TINY_POWER;
        }
        self.credit_s = (self.credit_s + cycle_s * self.benefit(errors)).min(MOST_CREDIT_S);

        let shift_cycles = self.follow_clock(errors);
        let (turn, mut turned) = (Complex32::cis(TAU * shift_cycles), Complex32::ONE);
        for (index, (line, &error)) in self.lines.iter_mut().zip(errors).enumerate() {
            turned *= turn;
            let heard = noise_phasor(error, (index + 1) as f32 / (cycle_s * bin_hz), speech);
            line.noise_cycles = line.noise_cycles.saturating_add((heard != Complex32::ZERO).into());
            let (shifted, noise) = (line.amplitude * turned, 2.0 * line.disturbance);
            let share = line.variance.map_or(1.0, |variance| variance / (variance + noise));
            line.amplitude = shifted + (error + line.amplitude - shifted) * share;

            line.persistence +=
                (heard + Complex32::new(f32::EPSILON, f32::EPSILON) - line.persistence) * (cycle_s / STUBBORN_S);
            line.least_error =
                error.norm_sqr().min(line.least_error * (1.0 + cycle_s / LEAST_ERROR_RISE_S)) + TINY_POWER;
            let has_changed = heard != Complex32::ZERO && line.persistence.norm_sqr() > STUBBORN_COHERENCE.powi(2);
            let change = if has_changed { STUBBORN_SHARE * line.least_error } else { 0.0 };
            line.variance = Some(share * noise + AMPLITUDE_DRIFT_PER_S * cycle_s * line.amplitude.norm_sqr() + change);
        }
    }

    /// About 1 if what is played is there and alone, -1 if it has stopped, and 0 while speech hides it.
    fn benefit(&self, errors: &[Complex32]) -> f32 {
        let (mut total, mut weights) = (0.0, 0.0);
        for (line, error) in self.lines.iter().zip(errors) {
            let (played, measured) = (line.played(), error + line.amplitude);
            let (power, saved) = (played.norm_sqr(), measured.norm_sqr() - (measured - played).norm_sqr());
            total += power.sqrt() * (saved / (line.disturbance + power));
            weights += power.sqrt();
        }
        if weights > 0.0 { total / weights } else { -IDLE_COST }
    }

    /// Corrects the frequency, and gives the correction of the phase.
    fn follow_clock(&mut self, errors: &[Complex32]) -> f32 {
        let (mut information, mut pull) = (0.0, 0.0);
        for (index, (line, error)) in self.lines.iter().zip(errors).enumerate() {
            let slope = line.sure_part(CLOCK_SURE_RATIO) * Complex32::new(0.0, TAU * (index + 1) as f32);
            let doubt = 2.0 * line.disturbance + line.variance.unwrap_or(0.0);
            information += 2.0 * f64::from(slope.norm_sqr() / doubt);
            pull += 2.0 * f64::from((slope.conj() * error).re / doubt);
        }
        let ([phase, both, frequency], cycle_s) = (self.clock_doubt, self.frequency_hz.recip());
        let left = 1.0 / (1.0 + phase * information);
        let [phase, both, frequency] = [phase * left, both * left, frequency - both * both * information * left];
        self.frequency_hz += both * pull;
        self.clock_doubt = [
            phase + cycle_s * (2.0 * both + cycle_s * frequency + PHASE_DRIFT_PER_S),
            both + cycle_s * frequency,
            frequency + cycle_s * FREQUENCY_DRIFT_HZ2_PER_S,
        ];
        // The measurement is a cycle old, and the hum has run at the new frequency since.
        ((phase + cycle_s * both) * pull) as f32
    }
}
