//! The experiments of Bai's thesis, on any folder of recordings.

pub mod chapter3;
mod chapter4;
pub mod comparison;
pub mod corpus;
pub mod printed;
pub mod under_speech;

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::stft::Stft;
use corpus::Corpus;

/// The thesis's framing (section 3.6): 32 ms frames at 16 kHz.
pub const RATE_HZ: u32 = 16_000;
pub const FRAME_SAMPLES: usize = 512;
/// The model sizes that its tables compare.
pub const STATE_COUNTS: [usize; 3] = [2, 3, 4];

#[derive(clap::Args)]
pub struct Options {
    /// A folder of clean speech
    #[arg(long)]
    speech: PathBuf,
    /// A folder of noises; each becomes a column, beside white noise
    #[arg(long)]
    noises: PathBuf,
    /// Where the pictures go
    #[arg(long, default_value = "target/thesis")]
    out: PathBuf,
    /// Print only what the steps that the engine does without would change
    #[arg(long)]
    departures: bool,
}

/// Prints the tables and draws the pictures.
pub fn run(options: &Options) -> Result<()> {
    let corpus = Corpus::read(&options.speech, &options.noises)?;
    if options.departures {
        return chapter4::print_departures(&corpus);
    }
    std::fs::create_dir_all(&options.out).with_context(|| format!("cannot create {}", options.out.display()))?;
    chapter3::run(&corpus, &options.out)?;
    chapter4::run(&corpus, &options.out)
}

pub fn stft() -> Stft {
    Stft::new(FRAME_SAMPLES)
}
