//! Puts the bundles in the folders that the VST3 and CLAP specifications give each user.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

use crate::bundle::Bundles;

/// The variable that names the user's folder, and the VST3 and CLAP folders under it.
const FOLDERS: [&str; 3] = if cfg!(windows) {
    ["LOCALAPPDATA", r"Programs\Common\VST3", r"Programs\Common\CLAP"]
} else if cfg!(target_os = "macos") {
    ["HOME", "Library/Audio/Plug-Ins/VST3", "Library/Audio/Plug-Ins/CLAP"]
} else {
    ["HOME", ".vst3", ".clap"]
};

pub fn run(bundles: &Bundles) -> Result<()> {
    let [variable, vst3_folder, clap_folder] = FOLDERS;
    let home = env::var_os(variable).map(PathBuf::from).filter(|home| home.is_absolute());
    let home = home.with_context(|| format!("cannot find your plugin folders: {variable} does not name a folder"))?;
    for (bundle, folder) in [(&bundles.vst3, home.join(vst3_folder)), (&bundles.clap, home.join(clap_folder))] {
        let installed = place(bundle, &folder).with_context(|| {
            format!("cannot install into {}; if a host has Hushmark open, close it", folder.display())
        })?;
        println!("Installed {}", installed.display());
    }
    println!("Rescan the plugins in your DAW to find Hushmark.");
    Ok(())
}

/// Copies beside the old version and then swaps the two. A copy over it would crash a host that has it loaded, and
/// a copy that failed would leave neither.
fn place(bundle: &Path, folder: &Path) -> Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let staging = tempfile::tempdir_in(folder)?;
    let (new, old) = (staging.path().join("new"), staging.path().join("old"));
    if bundle.is_dir() {
        dircpy::copy_dir(bundle, &new)?;
    } else {
        fs::copy(bundle, &new)?;
    }
    let installed = folder.join(bundle.file_name().context("the bundle has no name")?);
    if installed.symlink_metadata().is_ok() {
        fs::rename(&installed, old)?;
    }
    fs::rename(new, &installed)?;
    Ok(installed)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(path: &Path, text: &str) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    #[test]
    fn an_upgrade_replaces_the_whole_bundle_and_nothing_else() {
        let root = tempfile::tempdir().unwrap();
        let (bundle, folder) = (root.path().join("Hushmark.vst3"), root.path().join("plug ins"));
        write(&bundle.join("Contents/library"), "new");
        write(&folder.join("Hushmark.vst3/Contents/stale"), "old");
        write(&folder.join("Other.vst3"), "theirs");

        let installed = place(&bundle, &folder).unwrap();

        assert_eq!(fs::read_to_string(installed.join("Contents/library")).unwrap(), "new");
        assert!(!installed.join("Contents/stale").exists());
        assert_eq!(fs::read_to_string(folder.join("Other.vst3")).unwrap(), "theirs");
        assert_eq!(fs::read_dir(folder).unwrap().count(), 2);
    }

    #[test]
    fn a_failed_copy_leaves_the_old_version() {
        let folder = tempfile::tempdir().unwrap();
        let installed = folder.path().join("Hushmark.clap");
        write(&installed, "old");
        assert!(place(&folder.path().join("missing/Hushmark.clap"), folder.path()).is_err());
        assert_eq!(fs::read_to_string(installed).unwrap(), "old");
    }
}
