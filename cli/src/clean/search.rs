//! Sorts everything in a folder of inputs.

use std::path::{Path, PathBuf};

use anyhow::anyhow;
use walkdir::WalkDir;

use crate::audio::{is_hidden, kind};
use crate::output::resolve;

#[derive(Default)]
pub struct Search {
    pub recordings: Vec<PathBuf>,
    /// Recordings in a folder that is written to.
    pub in_outputs: Vec<PathBuf>,
    /// A hidden folder counts as one.
    pub others: Vec<PathBuf>,
    pub failures: Vec<(PathBuf, anyhow::Error)>,
}

impl Search {
    /// `output_folders` are resolved.
    pub fn of(folder: &Path, output_folders: &[PathBuf]) -> Self {
        let mut search = Self::default();
        let mut entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().min_depth(1).into_iter();
        let mut output_folder: Option<PathBuf> = None;
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if is_hidden(entry.path()) => {
                    if entry.file_type().is_dir() {
                        entries.skip_current_dir();
                    }
                    search.others.push(entry.into_path());
                }
                Ok(entry) => {
                    output_folder.take_if(|folder| !entry.path().starts_with(folder));
                    if entry.file_type().is_dir() {
                        let is_output = output_folders.contains(&resolve(entry.path()));
                        output_folder = output_folder.or(is_output.then(|| entry.into_path()));
                    } else if !entry.file_type().is_file() || !kind::is_recording(entry.path()) {
                        search.others.push(entry.into_path());
                    } else if output_folder.is_some() {
                        search.in_outputs.push(entry.into_path());
                    } else {
                        search.recordings.push(entry.into_path());
                    }
                }
                Err(error) => {
                    let path = error.path().unwrap_or(folder).to_owned();
                    if error.loop_ancestor().is_some() || is_stray_link(&path) {
                        search.others.push(path);
                    } else {
                        let cause = error.into_io_error().map_or(anyhow!("it cannot be read"), Into::into);
                        search.failures.push((path, cause));
                    }
                }
            }
        }
        search
    }
}

/// A link that leads nowhere matters only if it is named like a recording.
fn is_stray_link(path: &Path) -> bool {
    path.is_symlink() && !path.exists() && !kind::is_named_like_recording(path)
}
