//! Builds the plugin and lays it out as each format requires on this platform.

use std::env;
use std::path::PathBuf;

use anyhow::Result;
use cargo_metadata::Metadata;

pub const PLUGIN_PACKAGE: &str = "hushmark-plugin";
/// Cargo's arguments for each profile.
pub const RELEASE: &[&str] = &["--release"];
pub const DEBUG: &[&str] = &[];

/// Where the two bundles are. Each is a file or a folder, as the platform has it.
pub struct Bundles {
    pub vst3: PathBuf,
    pub clap: PathBuf,
}

pub fn build(workspace: &Metadata, profile: &[&str]) -> Result<Bundles> {
    let target = workspace.target_directory.as_std_path();
    let profile: Vec<_> = profile.iter().map(ToString::to_string).collect();
    // The bundler reads `bundler.toml` from the current folder, and a relative target folder must not move with it.
    env::set_current_dir(workspace.workspace_root.join("xtask"))?;
    let arguments = [&profile[..], &[format!("--target-dir={}", target.display())]].concat();
    nice_plug_xtask::build(&[PLUGIN_PACKAGE.into()], &arguments)?;
    nice_plug_xtask::bundle(target, PLUGIN_PACKAGE, &profile, false)?;
    let folder = target.join("bundled");
    Ok(Bundles { vst3: folder.join("Hushmark.vst3"), clap: folder.join("Hushmark.clap") })
}
