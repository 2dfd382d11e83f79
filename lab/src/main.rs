//! The lab's command line: one subcommand for each model to train and each experiment to remake.

use anyhow::Result;
use clap::Parser;
use hushmark_lab as lab;

/// Trains Hushmark's models and remakes its experiments. Recordings are read through ffmpeg.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Print the ITU-T P.56 active speech level of a recording
    Level { recording: std::path::PathBuf },
    /// Train the `classic` engine's speech codebook
    Codebook(lab::codebook::Options),
    /// Remake the tables and pictures of Bai's thesis
    Thesis(lab::thesis::Options),
    /// Train the speech model of the `trended` engine
    TrainTrended(lab::trended::shipped::Options),
    /// Remake the tables and pictures of Sameti and Deng's paper
    SametiDeng(lab::trended::Options),
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Level { recording } => lab::level::print(&recording),
        Command::Codebook(options) => lab::codebook::run(&options),
        Command::Thesis(options) => lab::thesis::run(&options),
        Command::TrainTrended(options) => lab::trended::shipped::train(&options),
        Command::SametiDeng(options) => lab::trended::run(&options),
    }
}
