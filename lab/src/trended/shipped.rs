//! Training of the model that the engine ships.

use std::array;
use std::f32::consts::PI;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use hushmark_engine::lab::trended::shipped;
use hushmark_engine::lab::trended::{BANDS, Draw, MAX_ORDER, TRIANGLES, Topology, TrendedHmm};
use hushmark_engine::{BINS, HOP_S};
use indicatif::{ProgressBar, ProgressStyle};

use super::corpus::{self, EXCERPT_S, samples_in};
use super::scene::normal;
use super::training::{Recipe, Training, Utterance};
use crate::stft::Stft;

/// 60 dB under the mean band of speech at unit level.
const LEAST_VARIANCE: f32 = 1e-6 / BANDS as f32;
/// An excerpt's own noise is this many times the power that this share of a band's frames stay under. The model
/// must not learn it, or it would take the faint noise of any good recording for speech.
const HISS_FACTOR: f32 = 3.0;
const HISS_QUANTILE: f32 = 0.05;
/// Each excerpt gets another microphone: cosines across the bands, with these spreads from the slowest on.
const COLOUR_SPREADS_DB: [f32; 3] = [3.0, 2.0, 1.5];
/// A component needs this many frames, on average, to be more than an accident.
const LEAST_FRAMES_PER_COMPONENT: usize = 20;

#[derive(clap::Args)]
pub struct Options {
    /// A folder of clean speech
    speech: PathBuf,
    /// The model file to write; the engine builds in assets/trended-hmm.safetensors
    #[arg(short, long)]
    output: PathBuf,
    /// How much of the folder to use, in excerpts spread evenly over it
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u16).range(1..=1000))]
    minutes: u16,
    /// States of the Markov chain
    #[arg(long, default_value_t = 64, value_parser = clap::value_parser!(u16).range(2..=256))]
    states: u16,
    /// Mixture components in each state
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..=16))]
    components: u16,
    /// The order of the polynomials
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u8).range(0..=MAX_ORDER as i64))]
    order: u8,
    /// Rounds of segmentation and regression
    #[arg(long, default_value_t = 8)]
    iterations: u16,
}

/// Trains a model and writes its file.
pub fn train(options: &Options) -> Result<()> {
    let folder = options.output.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref());
    ensure!(folder.is_dir(), "cannot write {}: there is no such folder", options.output.display());
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {msg}")?;
    let progress = ProgressBar::new(options.iterations.into()).with_style(style).with_message("reading");
    progress.tick();
    let excerpts = corpus::excerpts(&options.speech, (f32::from(options.minutes) * 60.0 / EXCERPT_S) as usize)?;
    let mut random = fastrand::Rng::with_seed(1);
    let corpus: Vec<_> = excerpts.iter().map(|excerpt| magnitudes(excerpt, &mut random)).collect();

    let topology = Topology {
        states: options.states.into(),
        components_per_state: options.components.into(),
        order: options.order.into(),
        trend_frames: shipped::TREND_FRAMES,
        draw: Draw::PerStay,
    };
    let [found_s, needed_s] = [corpus.iter().map(Vec::len).sum(), LEAST_FRAMES_PER_COMPONENT * topology.components()]
        .map(|frames: usize| frames as f32 * HOP_S);
    ensure!(found_s >= needed_s, "{found_s:.0} s of speech are too few: a model of this size needs {needed_s:.0} s");

    progress.set_message("quantising");
    let least_variance = [LEAST_VARIANCE; BANDS];
    let recipe = Recipe { topology, scoring: shipped::SCORING, pruning: shipped::PRUNING, least_variance };
    let mut training = Training::new(recipe, &corpus);
    for _ in 0..options.iterations {
        progress.set_message(format!("log likelihood per frame {:.3}", training.iterate()));
        progress.inc(1);
    }
    progress.finish_and_clear();
    let path = options.output.display();
    std::fs::write(&options.output, encode(training.model())).with_context(|| format!("cannot write {path}"))?;
    println!("Wrote {path}, from {found_s:.0} s of speech: {}", progress.message());
    Ok(())
}

/// An excerpt's band magnitudes on the engine's frames, less its own noise and through a random microphone.
fn magnitudes(samples: &[f32], random: &mut fastrand::Rng) -> Utterance<BANDS> {
    let pool = |mut power: Vec<f32>| {
        power.resize(BINS, 0.0);
        TRIANGLES.pool(&power.try_into().expect("it was resized"))
    };
    let powers: Vec<_> = Stft::new(2 * samples_in(HOP_S)).powers(samples).map(pool).collect();
    let hiss: [f32; BANDS] = array::from_fn(|band| {
        let mut sorted: Vec<f32> = powers.iter().map(|frame| frame[band]).collect();
        sorted.sort_by(f32::total_cmp);
        HISS_FACTOR * sorted[(HISS_QUANTILE * sorted.len() as f32) as usize]
    });
    let depths_db = COLOUR_SPREADS_DB.map(|spread| spread * normal(random));
    let colour: [f32; BANDS] = array::from_fn(|band| {
        let angle = PI * band as f32 / (BANDS - 1) as f32;
        let gain_db: f32 =
            depths_db.iter().zip(1u8..).map(|(depth, turns)| depth * (angle * f32::from(turns)).cos()).sum();
        10f32.powf(gain_db / 20.0)
    });
    let magnitude = |power: f32, band: usize| {
        let speech_share = power / (power + hiss[band] + f32::MIN_POSITIVE);
        colour[band] * speech_share.powi(2) * power.sqrt()
    };
    powers.iter().map(|frame| array::from_fn(|band| magnitude(frame[band], band))).collect()
}

/// The safetensors file of a model whose trends span [`shipped::TREND_FRAMES`].
fn encode(model: &TrendedHmm<BANDS>) -> Vec<u8> {
    let Topology { states, components_per_state, order, .. } = *model.topology();
    let components = || model.components().iter();
    let tensors: [(_, _, Vec<f32>); 4] = [
        (
            "transitions",
            vec![states, states],
            (0..states).flat_map(|from| model.transitions_from(from)).copied().collect(),
        ),
        ("weights", vec![states, components_per_state], components().map(|component| component.weight).collect()),
        (
            "coefficients",
            vec![states, components_per_state, order + 1, BANDS],
            components().flat_map(|component| component.coefficients.concat()).collect(),
        ),
        (
            "variances",
            vec![states, components_per_state, BANDS],
            components().flat_map(|component| component.variance).collect(),
        ),
    ];
    crate::tensors::tensor_file(tensors.iter().map(|(name, shape, values)| (*name, shape.clone(), &values[..])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_model_is_trended_and_survives_its_file() {
        assert!(shipped::MODEL.topology().order >= 1);
        assert_eq!(shipped::decode(&encode(&shipped::MODEL)), *shipped::MODEL);
    }
}
