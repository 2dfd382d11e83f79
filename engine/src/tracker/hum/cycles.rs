//! Measures the harmonics of one frequency, and plays them, at a cost that hardly grows with their number.
//!
//! Samples are sorted by phase into a table of one cycle, whose FFT then holds every harmonic. The inverse FFT makes
//! a wavetable. Both ways interpolate linearly; with eight points to a harmonic's period, the error is under -34 dB.

use std::f32::consts::PI;
use std::sync::Arc;

use realfft::num_complex::Complex32;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

const POINTS_PER_HARMONIC: usize = 8;
/// A whole cycle of the phase.
const CYCLE: f64 = (1u64 << u32::BITS) as f64;

#[derive(Clone)]
pub struct Cycles {
    /// It wraps round at the end of each cycle.
    pub phase: u32,
    step: u32,
    /// The samples of this cycle and of the last, and what is played in this one. Each has the cycle's end as well.
    current: Vec<f32>,
    last: Vec<f32>,
    played: Vec<f32>,
    /// The last wavetable, from which the next fades in.
    wavetable: Vec<f32>,
    /// The first half of a Hann window over two cycles, which has nulls at all neighbouring harmonics.
    rise: Vec<f32>,
    /// Per harmonic, what undoes the interpolation's loss of treble.
    boosts: Vec<f32>,
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
    table: Vec<f32>,
    spectrum: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

impl Cycles {
    pub fn new(harmonics: usize) -> Self {
        let (points, mut planner) = (POINTS_PER_HARMONIC * harmonics, RealFftPlanner::new());
        let (forward, inverse) = (planner.plan_fft_forward(points), planner.plan_fft_inverse(points));
        let angles = (0..points).map(|point| PI * point as f32 / points as f32);
        Self {
            phase: 0,
            step: 1,
            current: vec![0.0; points + 1],
            last: vec![0.0; points + 1],
            played: vec![0.0; points + 1],
            wavetable: vec![0.0; points],
            rise: angles.clone().map(|angle| (angle / 2.0).sin().powi(2)).collect(),
            boosts: angles.skip(1).take(harmonics).map(|angle| (angle / angle.sin()).powi(2)).collect(),
            table: vec![0.0; points],
            spectrum: forward.make_output_vec(),
            scratch: vec![Complex32::ZERO; forward.get_scratch_len().max(inverse.get_scratch_len())],
            forward,
            inverse,
        }
    }

    /// Forgets all samples, and falls silent.
    pub fn clear(&mut self) {
        [&mut self.current, &mut self.last, &mut self.played, &mut self.wavetable]
            .into_iter()
            .for_each(|it| it.fill(0.0));
    }

    pub fn tune(&mut self, cycles_per_sample: f64) {
        self.step = (cycles_per_sample * CYCLE).round() as u32;
    }

    /// Makes time run the other way from the last sample on, and plays these amplitudes at once.
    pub fn reverse(&mut self, amplitudes: impl Iterator<Item = Complex32>) {
        self.phase = self.step.wrapping_sub(self.phase);
        self.play(amplitudes);
        self.played[..self.table.len()].copy_from_slice(&self.wavetable);
    }

    /// How many more samples this cycle has.
    pub fn samples_left(&self) -> usize {
        (!self.phase / self.step) as usize + 1
    }

    /// Takes one sample, and gives what is played with it.
    #[inline(always)]
    pub fn exchange(&mut self, sample: f32) -> f32 {
        let place = u64::from(self.phase) * self.table.len() as u64;
        let (point, share) = ((place >> u32::BITS) as usize, place as u32 as f32 / CYCLE as f32);
        self.phase = self.phase.wrapping_add(self.step);
        self.current[point] += (1.0 - share) * sample;
        self.current[point + 1] += share * sample;
        (1.0 - share) * self.played[point] + share * self.played[point + 1]
    }

    /// At the end of a cycle: each harmonic's complex amplitude over the last two.
    pub fn measure(&mut self) -> impl Iterator<Item = Complex32> {
        for ((sum, rise), (last, current)) in
            self.table.iter_mut().zip(&self.rise).zip(self.last.iter().zip(&self.current))
        {
            *sum = rise * last + (1.0 - rise) * current;
        }
        std::mem::swap(&mut self.last, &mut self.current);
        self.current.fill(0.0);
        self.current[0] = self.last[self.table.len()];
        self.forward
            .process_with_scratch(&mut self.table, &mut self.spectrum, &mut self.scratch)
            .expect("it is planned");
        let scale = 2.0 * self.step as f32 / CYCLE as f32;
        self.spectrum[1..].iter().zip(&self.boosts).map(move |(bin, boost)| bin * (scale * boost))
    }

    /// At the end of a cycle: fades to these amplitudes over the next.
    pub fn play(&mut self, amplitudes: impl Iterator<Item = Complex32>) {
        self.spectrum.fill(Complex32::ZERO);
        for ((bin, amplitude), boost) in self.spectrum[1..].iter_mut().zip(amplitudes).zip(&self.boosts) {
            *bin = amplitude * (boost / 2.0);
        }
        self.inverse.process_with_scratch(&mut self.spectrum, &mut self.table, &mut self.scratch).expect("it is real");
        for ((played, rise), (old, new)) in
            self.played.iter_mut().zip(&self.rise).zip(self.wavetable.iter().zip(&self.table))
        {
            *played = old + rise * (new - old);
        }
        self.played[self.table.len()] = self.table[0];
        self.wavetable.copy_from_slice(&self.table);
    }
}
