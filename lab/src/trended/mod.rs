//! Sameti and Deng's nonstationary-state HMM: its training, and the paper's experiments.
//!
//! The model and the recursion are the engine's own, from [`hushmark_engine::lab::trended`].

mod corpus;
mod diagnostics;
mod enhancement;
mod regression;
mod scene;
pub mod shipped;
mod training;
mod viterbi;

use std::path::PathBuf;

use anyhow::{Context, Result};

use self::scene::Noise;

/// The paper trains on 100 sentences, and tests on "several".
const TRAINING_EXCERPTS: usize = 100;
const TEST_EXCERPTS: usize = 12;

#[derive(clap::Args)]
pub struct Options {
    /// A folder of clean speech to train on
    #[arg(long)]
    train: PathBuf,
    /// A folder of clean speech by other speakers
    #[arg(long)]
    test: PathBuf,
    /// Where the picture goes
    #[arg(long, default_value = "target/sameti-deng")]
    out: PathBuf,
}

/// Prints tables 2 to 5 and draws figures 4 and 5.
pub fn run(options: &Options) -> Result<()> {
    let test = corpus::excerpts(&options.test, TEST_EXCERPTS)?;
    let train = corpus::excerpts(&options.train, TRAINING_EXCERPTS)?;
    std::fs::create_dir_all(&options.out).with_context(|| format!("cannot create {}", options.out.display()))?;
    let picture = options.out.join("trends.png");
    println!("Tables 2 and 3: AMMSE in white noise at 0 dB\n\n{}", diagnostics::run(&test, &picture)?);
    println!("Figures 4 and 5: {}\n", picture.display());
    let models = enhancement::train(&train);
    println!("Table 4: output SNR in white noise\n\n{}", enhancement::run(&models, &test, Noise::White)?);
    println!("Table 5: output SNR in helicopter noise\n\n{}", enhancement::run(&models, &test, Noise::Helicopter)?);
    Ok(())
}
