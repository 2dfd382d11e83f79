//! Packs a release for this platform: both bundles, the command line, the manual and every licence.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::{Context, Result};
use cargo_metadata::Metadata;
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::bundle::{self, PLUGIN_PACKAGE, RELEASE};
use crate::licences;

const CLI_PACKAGE: &str = "hushmark";
/// They keep their places, so that the links between them hold.
const DOCUMENTS: [&str; 7] = [
    "README.md",
    "CHANGELOG.md",
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "docs",
    "assets/README.md",
    "plugin/fonts/README.md",
];

pub fn run(workspace: &Metadata) -> Result<()> {
    let (root, target) = (workspace.workspace_root.as_std_path(), workspace.target_directory.as_std_path());
    let bundles = bundle::build(workspace, RELEASE)?;
    bundle::compile(workspace, CLI_PACKAGE, RELEASE)?;
    let folder = target.join("dist");
    fs::create_dir_all(&folder)?;
    let notices = folder.join("THIRD-PARTY-LICENSES.txt");
    fs::write(&notices, licences::of(&[CLI_PACKAGE, PLUGIN_PACKAGE])?)?;

    let cli = target.join("release").join(format!("{CLI_PACKAGE}{EXE_SUFFIX}"));
    let built = [bundles.vst3, bundles.clap, cli, notices].map(|path| (PathBuf::from_iter(path.file_name()), path));
    let documents = DOCUMENTS.map(|name| (name.into(), root.join(name)));

    let name = format!("hushmark-{}-{OS}-{ARCH}", env!("CARGO_PKG_VERSION"));
    let archive_path = folder.join(format!("{name}.tar.gz"));
    let mut archive = tar::Builder::new(GzEncoder::new(File::create(&archive_path)?, Compression::default()));
    // No owners or times of the machine that packed it.
    archive.mode(tar::HeaderMode::Deterministic);
    for (entry, source) in built.into_iter().chain(documents) {
        let entry = PathBuf::from(&name).join(entry);
        let added = if source.is_dir() {
            archive.append_dir_all(entry, &source)
        } else {
            archive.append_path_with_name(&source, entry)
        };
        added.with_context(|| format!("cannot pack {}", source.display()))?;
    }
    archive.into_inner()?.finish()?;
    println!("Wrote {}", archive_path.display());
    Ok(())
}
