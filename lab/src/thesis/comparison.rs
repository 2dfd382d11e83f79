//! What each enhancer gains on each noise, averaged over the SNRs: the form of tables 3.9, 3.10 and 4.9 to 4.11.

use anyhow::Result;
use rayon::prelude::*;

use super::corpus::{Corpus, SNRS_DB, Scene};
use super::{RATE_HZ, stft};
use crate::measures::{mean, segmental_snr_db};
use crate::stft::Spectrogram;
use crate::table::Table;
use crate::{baselines, pesq};

type Enhancer = Box<dyn Fn(&Scene) -> Vec<f32> + Sync>;

/// One row of a table.
pub struct Method {
    name: String,
    enhance: Enhancer,
}

impl Method {
    /// `enhance` cleans the scene's noisy samples and keeps them aligned.
    pub fn new(name: &str, enhance: impl Fn(&Scene) -> Vec<f32> + Sync + 'static) -> Self {
        Self { name: name.to_owned(), enhance: Box::new(enhance) }
    }

    /// Log-MMSE on the noise that `estimate` finds, given the periodograms and how many of the first hold no speech.
    pub fn from_estimator(name: &str, estimate: impl Fn(&[Vec<f32>], usize) -> Spectrogram + Sync + 'static) -> Self {
        Self::new(name, move |scene| {
            let stft = stft();
            let powers: Spectrogram = stft.powers(&scene.noisy).collect();
            let noise = estimate(&powers, scene.lead_samples / stft.hop_samples());
            stft.filter(&scene.noisy, &baselines::log_mmse(&powers, &noise))
        })
    }
}

pub struct Gains {
    pub segmental_snr: Table,
    pub pesq: Table,
}

/// Runs every method on every noise and SNR, with `lead_s` of noise before the speech. Only the speech is scored.
pub fn compare(corpus: &Corpus, lead_s: f32, methods: &[Method]) -> Result<Gains> {
    let by_noise = corpus.noises.iter().map(|noise| {
        let scenes = (0..SNRS_DB.len()).into_par_iter().map(|snr_index| corpus.scene(noise, snr_index, lead_s));
        scenes.map(|scene| score(&scene, methods)).collect::<Result<Vec<_>>>()
    });
    let by_noise = by_noise.collect::<Result<Vec<_>>>()?;
    let table = |corner: &str, decimals: usize, figure: fn(&Score) -> f32| {
        let mut table = Table::new(corner, corpus.noises.iter().map(|noise| &noise.name));
        for (index, method) in methods.iter().enumerate() {
            let gain = |scores: &Vec<Score>| figure(&scores[index + 1]) - figure(&scores[0]);
            table.figures(&method.name, by_noise.iter().map(|scenes| mean(scenes.iter().map(gain))), decimals);
        }
        table
    };
    Ok(Gains {
        segmental_snr: table("Segmental SNR gain, dB", 1, |score| score.segmental_snr_db),
        pesq: table("PESQ gain", 2, |score| score.pesq),
    })
}

struct Score {
    segmental_snr_db: f32,
    pesq: f32,
}

/// The noisy input's score, then each method's.
fn score(scene: &Scene, methods: &[Method]) -> Result<Vec<Score>> {
    let versions = [scene.noisy.clone()].into_iter().chain(methods.iter().map(|method| (method.enhance)(scene)));
    let versions: Vec<Vec<f32>> = versions.map(|mut samples| samples.split_off(scene.lead_samples)).collect();
    let clean = &scene.clean[scene.lead_samples..];
    let scores = versions.iter().zip(pesq::raw_scores(clean, &versions, RATE_HZ)?);
    Ok(scores
        .map(|(output, pesq)| Score { segmental_snr_db: segmental_snr_db(clean, output, RATE_HZ), pesq })
        .collect())
}
