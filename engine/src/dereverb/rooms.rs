//! Synthetic rooms for the tests.

use hushmark_scenes::quick::{RATE_HZ, at_level, level_dbfs, samples, white_noise};
use realfft::RealFftPlanner;

use crate::dsp::Spectrum;
use crate::framing::{Framing, Stft};

/// The sound with as much again in reverberation, which falls by 60 dB in `decay_s`.
pub fn in_room(sound: &[f32], decay_s: f32, seed: u64) -> Vec<f32> {
    let noise = white_noise(seed, decay_s, 0.0).into_iter().enumerate();
    let mut response: Vec<f32> = noise.map(|(at, it)| it * 1e-3f32.powf(at as f32 / samples(decay_s) as f32)).collect();
    response[0] = response.iter().map(|it| it * it).sum::<f32>().sqrt();

    let (size, mut planner) = ((sound.len() + response.len()).next_power_of_two(), RealFftPlanner::new());
    let forward = planner.plan_fft_forward(size);
    let [mut product, room] = [sound.to_vec(), response].map(|mut samples| {
        let mut spectrum = forward.make_output_vec();
        samples.resize(size, 0.0);
        forward.process(&mut samples, &mut spectrum).unwrap();
        spectrum
    });
    product.iter_mut().zip(room).for_each(|(bin, room)| *bin *= room);
    let mut wet = vec![0.0; size];
    planner.plan_fft_inverse(size).process(&mut product, &mut wet).unwrap();
    at_level(&wet[..sound.len()], level_dbfs(sound))
}

/// The power of each frame. Digital silence has none.
pub fn powers(sound: &[f32]) -> Vec<Spectrum> {
    let framing = Framing::new(RATE_HZ);
    let mut stft = Stft::new(framing);
    let frame = |hop: &mut [f32]| {
        stft.exchange(0, hop);
        stft.analyse(|_, _| {});
        stft.power.unwrap_or([0.0; _])
    };
    sound.to_vec().chunks_exact_mut(framing.hop_samples).map(frame).collect()
}
