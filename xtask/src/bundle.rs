//! Builds the plugin and lays it out as each format requires on this platform.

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
    compile(workspace, PLUGIN_PACKAGE, profile)?;
    let profile: Vec<_> = profile.iter().map(ToString::to_string).collect();
    nice_plug_xtask::bundle(target, PLUGIN_PACKAGE, &profile, false)?;
    let folder = target.join("bundled");
    Ok(Bundles { vst3: folder.join("Hushmark.vst3"), clap: folder.join("Hushmark.clap") })
}

pub fn compile(workspace: &Metadata, package: &str, profile: &[&str]) -> Result<()> {
    // The current folder has changed, and a relative CARGO_TARGET_DIR must not move with it.
    let target = format!("--target-dir={}", workspace.target_directory);
    let arguments: Vec<_> = profile.iter().map(ToString::to_string).chain([target]).collect();
    nice_plug_xtask::build(&[package.into()], &arguments)
}
