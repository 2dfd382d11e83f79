//! Files that appear whole or not at all, and never in place of an input.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{self, Component, Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{process, thread};

use anyhow::{Context, Result, bail, ensure};
use file_id::{FileId, get_file_id};
use signal_hook::consts::{SIGINT, SIGTERM};
use tempfile::NamedTempFile;

use crate::audio::is_standard_stream;

/// Shells report a program that a signal ended as this plus the signal's number.
const SIGNAL_STATUS: usize = 128;
/// How often a signal is looked for. The workers cannot do it: they may be blocked on a pipe.
const SIGNAL_POLL: Duration = Duration::from_millis(100);

/// The exit status that a signal has asked for; 0 until one has.
static INTERRUPTED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
/// The temporary names in use. Files are made and renamed under this lock, so an interrupt finds them all.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// After a signal this removes the files and ends the program instead, so that nothing more is made or renamed.
fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    let paths = UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner);
    if let status @ 1.. = INTERRUPTED.load(Ordering::Relaxed) {
        paths.iter().for_each(|path| drop(fs::remove_file(path)));
        process::exit(status as i32);
    }
    paths
}

/// SIGHUP is left alone, so that `nohup` works.
pub fn discard_when_interrupted() -> Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(signal, Arc::clone(&INTERRUPTED), SIGNAL_STATUS + signal as usize)?;
    }
    thread::spawn(|| {
        loop {
            thread::sleep(SIGNAL_POLL);
            drop(unfinished());
        }
    });
    Ok(())
}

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
}

impl Pending {
    pub fn create(path: &Path, existing: Existing) -> Result<Self> {
        let create = || {
            check_free(path, existing)?;
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            fs::create_dir_all(folder)?;
            let mut paths = unfinished();
            // Unlike the library's own files, which are private, these get the user's usual permissions.
            let temporary = tempfile::Builder::new()
                .prefix(".hushmark-")
                .suffix(".part")
                .make_in(folder, |it| File::create_new(it))?;
            paths.push(temporary.path().into());
            anyhow::Ok(Self { temporary, path: path.into(), existing })
        };
        create().with_context(|| cannot_write(path))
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
        }
        let mut paths = unfinished();
        for Self { temporary, path, .. } in files {
            paths.retain(|other| other != temporary.path());
            temporary.persist(&path).map_err(|failure| failure.error).with_context(|| cannot_write(&path))?;
        }
        Ok(())
    }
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
