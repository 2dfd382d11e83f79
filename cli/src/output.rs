//! Files that appear whole or not at all, and never in place of an input.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{self, Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use file_id::{FileId, get_file_id};
use tempfile::NamedTempFile;

use crate::audio::is_standard_stream;
use crate::{provenance, unfinished};

/// What to do about a file that already has an output's name.
#[derive(Clone, Copy, PartialEq)]
pub enum Existing {
    Refuse,
    Replace,
}

#[derive(Clone, Copy, clap::Args)]
pub struct Force {
    /// Replace files that exist; never an input
    #[arg(short, long)]
    force: bool,
}

impl Force {
    pub fn existing(self) -> Existing {
        if self.force { Existing::Replace } else { Existing::Refuse }
    }
}

/// An output under a hidden temporary name. Dropping it deletes it.
pub struct Pending {
    temporary: NamedTempFile,
    path: PathBuf,
    existing: Existing,
    is_among_recordings: bool,
}

impl Pending {
    pub fn create(path: &Path, existing: Existing) -> Result<Self> {
        let create = || {
            check_free(path, existing)?;
            let temporary = unfinished::lock().create_in(folder_of(path))?;
            anyhow::Ok(Self { temporary, path: path.into(), existing, is_among_recordings: false })
        };
        create().with_context(|| cannot_write(path))
    }

    /// For an output inside a folder of inputs, which may replace only an earlier output.
    pub fn guard_recordings(&mut self) {
        self.is_among_recordings = true;
    }

    pub fn temporary_path(&self) -> &Path {
        self.temporary.path()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Another handle to the temporary file.
    pub fn file(&self) -> Result<File> {
        self.temporary.as_file().try_clone().with_context(|| cannot_write(&self.path))
    }

    pub fn fill(&self, write: impl FnOnce(&File) -> Result<()>) -> Result<()> {
        write(self.temporary.as_file()).with_context(|| cannot_write(&self.path))
    }

    /// Gives the files their names, once all of them are safely on the disk.
    pub fn commit(files: impl IntoIterator<Item = Self>) -> Result<()> {
        let files: Vec<Self> = files.into_iter().collect();
        for file in &files {
            file.fill(|temporary| temporary.sync_all().map_err(Into::into).and(check_free(&file.path, file.existing)))?;
            if file.is_among_recordings {
                file.fill(|_| file.check_replaces_no_recording())?;
                provenance::mark(file.temporary_path());
            }
        }
        let _no_interrupt = unfinished::lock();
        for Self { temporary, path, .. } in files {
            temporary.persist(&path).map_err(|failure| failure.error).with_context(|| cannot_write(&path))?;
        }
        Ok(())
    }

    fn check_replaces_no_recording(&self) -> Result<()> {
        let is_safe = !self.path.exists()
            || provenance::is_marked(&self.path)
            || provenance::have_same_bytes(&self.path, self.temporary_path())?;
        ensure!(is_safe, "it lies in the input folder and may be a recording, and inputs are never replaced");
        Ok(())
    }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn cannot_write(path: &Path) -> String {
    if is_standard_stream(path) {
        "cannot write to the pipe".into()
    } else {
        format!("cannot write {}", path.display())
    }
}

fn check_free(path: &Path, existing: Existing) -> Result<()> {
    ensure!(fs::metadata(path).ok().is_none_or(|it| it.is_file()), "it exists, and is not a regular file");
    let is_taken = fs::symlink_metadata(path).is_ok();
    ensure!(!is_taken || existing == Existing::Replace, "it exists; add --force to replace it");
    Ok(())
}

/// Knows the inputs by identity rather than by name, so that no link or odd spelling hides one.
pub struct Inputs(HashMap<FileId, PathBuf>);

impl Inputs {
    pub fn new<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Self {
        let identify = |path: &Path| get_file_id(if is_standard_stream(path) { Path::new("/dev/stdin") } else { path });
        Self(paths.into_iter().filter_map(|path| Some((identify(path).ok()?, path.into()))).collect())
    }

    pub fn check_untouched_by(&self, output: &Path) -> Result<()> {
        let target = if is_standard_stream(output) { "/dev/stdout".into() } else { resolve(output) };
        if target.is_file()
            && let Some(input) = get_file_id(&target).ok().and_then(|id| self.0.get(&id))
        {
            bail!("{}: it is the input {}, and inputs are never replaced", cannot_write(output), input.display());
        }
        Ok(())
    }
}

/// The one absolute spelling of a path, which need not exist yet.
pub fn resolve(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path::absolute(path).as_deref().unwrap_or(path).components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    resolved
}
