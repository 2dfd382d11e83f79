//! `cargo xtask`: the steps after compiling.

mod bundle;
mod install;

use anyhow::Result;
use cargo_metadata::MetadataCommand;
use clap::Parser;

/// Bundles, installs and packs Hushmark.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build target/bundled/Hushmark.vst3 and Hushmark.clap
    Bundle {
        /// Use the dev profile, in which an allocation on the audio thread is fatal
        #[arg(long)]
        debug: bool,
    },
    /// Build both bundles and put them in your plugin folders
    Install,
}

fn main() -> Result<()> {
    let task = Task::parse();
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    let workspace = MetadataCommand::new().manifest_path(manifest).no_deps().exec()?;
    match task {
        Task::Bundle { debug: true } => bundle::build(&workspace, bundle::DEBUG).map(drop),
        Task::Bundle { debug: false } => bundle::build(&workspace, bundle::RELEASE).map(drop),
        Task::Install => install::run(&bundle::build(&workspace, bundle::RELEASE)?),
    }
}
