//! `cargo xtask`: the steps after compiling.

mod bundle;
mod dist;
mod install;
mod licences;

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
    /// Pack both bundles, the command line, the manual and the licences into target/dist
    Dist,
}

fn main() -> Result<()> {
    let task = Task::parse();
    let workspace = MetadataCommand::new().no_deps().exec()?;
    // The bundler reads `bundler.toml` from the current folder.
    std::env::set_current_dir(workspace.workspace_root.join("xtask"))?;
    match task {
        Task::Bundle { debug: true } => bundle::build(&workspace, bundle::DEBUG).map(drop),
        Task::Bundle { debug: false } => bundle::build(&workspace, bundle::RELEASE).map(drop),
        Task::Install => install::run(&bundle::build(&workspace, bundle::RELEASE)?),
        Task::Dist => dist::run(&workspace),
    }
}
