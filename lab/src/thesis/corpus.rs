//! The voices and noises of the experiments, and their mixtures.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::RATE_HZ;
use crate::{audio, level, measures};

pub const SNRS_DB: [f32; 6] = [-5.0, 0.0, 5.0, 10.0, 15.0, 20.0];
/// The thesis's three concatenated sentences last about this long.
const SPEECH_S: usize = 10;
/// Speech and noise are both brought to this RMS, -28 dBFS.
const LEVEL: f32 = 0.04;
const WHITE_S: usize = 16;

pub struct Noise {
    /// The file's stem, or "white".
    pub name: String,
    pub samples: Vec<f32>,
}

pub struct Corpus {
    voices: Vec<Vec<f32>>,
    pub noises: Vec<Noise>,
}

/// One mixture: `lead_samples` of noise alone, then speech in the noise.
pub struct Scene {
    pub clean: Vec<f32>,
    pub noise: Vec<f32>,
    pub noisy: Vec<f32>,
    pub lead_samples: usize,
}

impl Corpus {
    /// Reads one voice for each SNR, spread evenly through the folder, and every noise.
    pub fn read(speech: &Path, noises: &Path) -> Result<Self> {
        let paths = audio::recordings(speech)?;
        let voices = (0..SNRS_DB.len()).map(|index| read_voice(&paths[index * paths.len() / SNRS_DB.len()]));
        let mut corpus = Self { voices: voices.collect::<Result<_>>()?, noises: vec![Noise::white()] };
        for path in audio::recordings(noises)? {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            corpus.noises.push(Noise::new(&name, audio::read(&path, RATE_HZ)?)?);
        }
        Ok(corpus)
    }

    /// The mixture with `noise`, looped as needed, at `SNRS_DB[snr_index]`.
    pub fn scene(&self, noise: &Noise, snr_index: usize, lead_s: f32) -> Scene {
        let lead_samples = (lead_s * RATE_HZ as f32) as usize;
        let clean = [&vec![0.0; lead_samples], &self.voices[snr_index][..]].concat();
        let gain = 10f32.powf(-SNRS_DB[snr_index] / 20.0);
        let noise: Vec<f32> = noise.samples.iter().cycle().take(clean.len()).map(|sample| gain * sample).collect();
        let noisy = clean.iter().zip(&noise).map(|(clean, noise)| clean + noise).collect();
        Scene { clean, noise, noisy, lead_samples }
    }
}

impl Noise {
    fn new(name: &str, samples: Vec<f32>) -> Result<Self> {
        let power = measures::mean(samples.iter().map(|sample| sample * sample));
        ensure!(power.is_normal(), "the noise {name} is silent or damaged");
        Ok(Self { name: name.to_owned(), samples: scaled(samples, power) })
    }

    fn white() -> Self {
        let mut random = fastrand::Rng::with_seed(2);
        // Box and Muller's transform.
        let mut normal = || (-2.0 * (1.0 - random.f32()).ln()).sqrt() * (std::f32::consts::TAU * random.f32()).cos();
        Self { name: "white".to_owned(), samples: (0..WHITE_S * RATE_HZ as usize).map(|_| LEVEL * normal()).collect() }
    }
}

fn read_voice(path: &Path) -> Result<Vec<f32>> {
    let samples: Vec<f32> = audio::read(path, RATE_HZ)?.into_iter().cycle().take(SPEECH_S * RATE_HZ as usize).collect();
    let power =
        level::active_power(&samples, RATE_HZ).with_context(|| format!("{} holds no speech", path.display()))?;
    Ok(scaled(samples, power))
}

fn scaled(samples: Vec<f32>, power: f32) -> Vec<f32> {
    let gain = LEVEL / power.sqrt();
    samples.into_iter().map(|sample| gain * sample).collect()
}
