//! Plays a [`RoomTone`]: new random noise for as long as is wanted, so that nothing repeats.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use realfft::num_complex::{Complex32, Complex64};
use realfft::{ComplexToReal, RealFftPlanner};

use super::spectrum::RoomTone;

/// The noise is made in frames at least this long, which follow any spectrum that a tone can have.
const FRAME_S: f32 = 0.3;

/// Makes a room tone's samples. It allocates, so it is not for the audio thread.
pub struct Synthesiser {
    channels: Vec<Channel>,
    inverse: Arc<dyn ComplexToReal<f32>>,
    random: fastrand::Rng,
}

struct Channel {
    /// Per bin, the amplitude of the noise that all channels share, and of its own.
    amplitudes: Vec<(Complex32, f32)>,
    /// Each tone's phasor, and how that turns with a sample.
    tones: Vec<(Complex64, Complex64)>,
    /// The second half of the last frame.
    overlap: Vec<f32>,
}

impl Synthesiser {
    /// The same seed gives the same samples.
    pub fn new(tone: &RoomTone, rate_hz: u32, seed: u64) -> Self {
        let (length, rate_hz) = (((FRAME_S * rate_hz as f32) as usize).next_power_of_two(), rate_hz as f32);
        let bins_per_bin = rate_hz / length as f32 / tone.bin_hz;
        let channel = |channel: &super::spectrum::Channel| {
            let amplitudes = |bin: usize| {
                let at = (bin as f32 * bins_per_bin).round() as usize;
                let power =
                    channel.powers.get(at).filter(|_| bin > 0 && 2 * bin < length).map_or(0.0, |it| it * bins_per_bin);
                let (amplitude, coherence) =
                    ((power / 2.0).sqrt(), channel.coherences.get(at).copied().unwrap_or_default());
                (amplitude * coherence, amplitude * (1.0 - coherence.norm_sqr()).max(0.0).sqrt())
            };
            let tones = channel.tones.iter().filter(|tone| 2.0 * tone.frequency_hz < rate_hz).map(|it| {
                // A phase that goes by the frequency is the same in every channel, and spreads a buzz's peaks.
                let shift =
                    channel.coherences.get((it.frequency_hz / tone.bin_hz).round() as usize).map_or(0.0, |it| it.arg());
                let phase = shift + (it.frequency_hz / tone.bin_hz).round().powi(2) % TAU;
                let phasor = Complex64::from_polar((2.0 * it.power).sqrt().into(), phase.into());
                (phasor, Complex64::cis(f64::from(TAU * it.frequency_hz / rate_hz)))
            });
            Channel {
                amplitudes: (0..=length / 2).map(amplitudes).collect(),
                tones: tones.collect(),
                overlap: vec![0.0; length / 2],
            }
        };
        let (inverse, random) = (RealFftPlanner::new().plan_fft_inverse(length), fastrand::Rng::with_seed(seed));
        let mut synthesiser = Self { channels: tone.channels.iter().map(channel).collect(), inverse, random };
        // The first block would fade in.
        synthesiser.block();
        synthesiser
    }

    /// The next fraction of a second of each channel.
    pub fn block(&mut self) -> Vec<Vec<f32>> {
        let (length, random) = (self.inverse.len(), &mut self.random);
        let mut gaussian = || Complex32::from_polar((-(1.0 - random.f32()).ln()).sqrt(), TAU * random.f32());
        let shared: Vec<_> = (0..=length / 2).map(|_| gaussian()).collect();
        let block = |channel: &mut Channel| {
            let bin = |((common, own), shared): (&(Complex32, f32), &Complex32)| common * shared + own * gaussian();
            let (mut spectrum, mut frame): (Vec<_>, _) =
                (channel.amplitudes.iter().zip(&shared).map(bin).collect(), vec![0.0; length]);
            self.inverse.process(&mut spectrum, &mut frame).expect("the first bin and the last are zero");
            // The squares of overlapping sine windows sum to one, so the power is even.
            frame
                .iter_mut()
                .enumerate()
                .for_each(|(n, sample)| *sample *= (PI * (n as f32 + 0.5) / length as f32).sin());
            let earlier = std::mem::replace(&mut channel.overlap, frame.split_off(length / 2));
            for (sample, earlier) in frame.iter_mut().zip(earlier) {
                channel.tones.iter_mut().for_each(|(phasor, turn)| *phasor *= *turn);
                *sample += earlier + channel.tones.iter().map(|(phasor, _)| phasor.re).sum::<f64>() as f32;
            }
            frame
        };
        self.channels.iter_mut().map(block).collect()
    }
}
