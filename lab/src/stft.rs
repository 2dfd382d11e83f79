//! Whole-recording short-time Fourier transform, with the engine's sine window and half overlap.

use std::f64::consts::PI;
use std::sync::Arc;

use realfft::num_complex::Complex32;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

/// One row of bins for each frame.
pub type Spectrogram = Vec<Vec<f32>>;

/// Frame `t` is centred on sample `t * hop`, so every sample lies in exactly two frames.
pub struct Stft {
    window: Vec<f32>,
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
}

impl Stft {
    /// A transform with frames of an even length.
    pub fn new(frame_samples: usize) -> Self {
        assert!(frame_samples.is_multiple_of(2), "half overlap needs an even frame");
        let mut planner = RealFftPlanner::new();
        Self {
            window: (0..frame_samples).map(|n| (PI * (n as f64 + 0.5) / frame_samples as f64).sin() as f32).collect(),
            forward: planner.plan_fft_forward(frame_samples),
            inverse: planner.plan_fft_inverse(frame_samples),
        }
    }

    pub fn hop_samples(&self) -> usize {
        self.window.len() / 2
    }

    pub fn bins(&self) -> usize {
        self.hop_samples() + 1
    }

    /// Each frame's complex spectrum in turn.
    pub fn spectra(&self, samples: &[f32]) -> impl Iterator<Item = Vec<Complex32>> {
        let hop = self.hop_samples();
        let mut frame = self.forward.make_input_vec();
        (0..=samples.len().div_ceil(hop)).map(move |index| {
            for (offset, (slot, weight)) in frame.iter_mut().zip(&self.window).enumerate() {
                *slot = weight * samples.get((index * hop + offset).wrapping_sub(hop)).unwrap_or(&0.0);
            }
            let mut spectrum = self.forward.make_output_vec();
            self.forward.process(&mut frame, &mut spectrum).expect("the plan made the buffers");
            spectrum
        })
    }

    /// Each frame's periodogram in turn, scaled so that its bins sum to the mean square.
    pub fn powers(&self, samples: &[f32]) -> impl Iterator<Item = Vec<f32>> {
        let scale = (self.hop_samples() as f32).powi(-2);
        self.spectra(samples).map(move |spectrum| spectrum.iter().map(|bin| scale * bin.norm_sqr()).collect())
    }

    /// Scales each bin of each frame by its gain and resynthesises, aligned with the input.
    pub fn filter(&self, samples: &[f32], gains: &[Vec<f32>]) -> Vec<f32> {
        let hop = self.hop_samples();
        let mut output = vec![0.0; samples.len() + 3 * hop];
        let mut frame = self.inverse.make_output_vec();
        for (index, (mut spectrum, gain)) in self.spectra(samples).zip(gains).enumerate() {
            spectrum.iter_mut().zip(gain).for_each(|(bin, gain)| *bin *= gain / frame.len() as f32);
            self.inverse.process(&mut spectrum, &mut frame).expect("real gains keep the spectrum's ends real");
            for ((sum, sample), weight) in output[index * hop..].iter_mut().zip(&frame).zip(&self.window) {
                *sum += sample * weight;
            }
        }
        output[hop..][..samples.len()].to_vec()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tone() -> Vec<f32> {
        (0..1000).map(|n| (n as f32 * 0.7).sin()).collect()
    }

    #[test]
    fn unit_gains_give_the_input_back() {
        let stft = Stft::new(64);
        let gains: Spectrogram = stft.powers(&tone()).map(|power| vec![1.0; power.len()]).collect();
        assert!(stft.filter(&tone(), &gains).iter().zip(tone()).all(|(output, input)| (output - input).abs() < 1e-5));
    }

    #[test]
    fn powers_sum_to_the_mean_square() {
        let total: f32 = Stft::new(64).powers(&tone()).nth(5).unwrap().iter().sum();
        assert!((total - 0.5).abs() < 0.01, "{total}");
    }
}
