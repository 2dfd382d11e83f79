//! Tables 4 and 5 (4.3): the MMSE method on speakers outside its training, and the shipped engine beside it.

use anyhow::Result;
use hushmark_engine::lab::trended::{Pruning, Trellis, TrendedHmm};
use hushmark_engine::{Denoiser, Engine, Settings};
use rayon::prelude::*;

use super::corpus::RATE_HZ;
use super::scene::{self, BINS, Mixture, Noise, NoiseHmm};
use crate::measures::mean;
use crate::table::Table;

/// The paper does not give this model's size.
const STATES: usize = 8;
const COMPONENTS: usize = 4;
const NOISE_STATES: usize = 3;
const NOISE_GAUSSIANS: usize = 3 * NOISE_STATES;
const INPUT_SNRS_DB: [f32; 4] = [0.0, 5.0, 10.0, 15.0];
/// The order that is also run without pruning.
const UNPRUNED_ORDER: usize = 1;

/// A speech model of each compared shape, with its name.
pub fn train(excerpts: &[Vec<f32>]) -> Vec<(String, TrendedHmm<BINS>)> {
    let corpus: Vec<_> = excerpts.iter().map(|excerpt| scene::magnitudes(excerpt)).collect();
    let shapes = scene::compared_shapes(STATES, COMPONENTS);
    shapes.into_iter().map(|(name, shape)| (name, scene::train(shape, &corpus))).collect()
}

/// Mean output SNR over `excerpts`, for each input SNR and each model.
pub fn run(models: &[(String, TrendedHmm<BINS>)], excerpts: &[Vec<f32>], noise: Noise) -> Result<Table> {
    let noise_hmm = NoiseHmm::train(noise, NOISE_STATES);
    let unpruned = format!("Order {UNPRUNED_ORDER}, unpruned");
    let mut table = Table::new("dB in", models.iter().map(|(name, _)| name.as_str()).chain([&unpruned, "`trended`"]));
    for snr_db in INPUT_SNRS_DB {
        let mixtures: Vec<_> =
            excerpts.iter().zip(0..).map(|(clean, seed)| Mixture::new(clean, noise, snr_db, seed)).collect();
        let runs = models.iter().map(|(_, model)| (model, scene::PRUNING));
        let figures = runs.chain([(&models[UNPRUNED_ORDER].1, Pruning::NONE)]).map(|(model, pruning)| {
            let snr_db = |mixture| mmse_snr_db(model, pruning, &noise_hmm, mixture);
            mean(mixtures.par_iter().map(snr_db).collect::<Vec<_>>())
        });
        let shipped = mean(mixtures.iter().map(shipped_snr_db).collect::<Result<Vec<_>>>()?);
        table.figures(&snr_db.to_string(), figures.chain([shipped]), 2);
    }
    Ok(table)
}

/// MMSE (3.1): the forward recursion, and the weighted sum of Wiener filters.
fn mmse_snr_db(
    model: &TrendedHmm<BINS>,
    pruning: Pruning,
    noise: &NoiseHmm<NOISE_GAUSSIANS>,
    mixture: &Mixture,
) -> f32 {
    let (mut trellis, observation) = (Trellis::new(model, pruning), noise.observe(mixture));
    mixture.filtered_snr_db(observation.frames(model).iter().map(|frame| {
        trellis.step(frame, &noise.transitions);
        trellis.weighted_filter(frame)
    }))
}

/// The engine as users get it: from a cold start, and told neither the noise nor the speech level.
fn shipped_snr_db(mixture: &Mixture) -> Result<f32> {
    let (mut channels, settings) =
        ([mixture.noisy.clone()], Settings { engine: Engine::Trended, ..Settings::default() });
    Denoiser::new(RATE_HZ, 1)?.process_clip(&mut channels, &settings, |_| ());
    Ok(mixture.output_snr_db(&channels[0]))
}
