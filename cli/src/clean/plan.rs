//! Decides which files are read and written, before any is.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf, is_separator};

use anyhow::{Result, anyhow, bail, ensure};
use walkdir::WalkDir;

use super::args::Args;
use crate::audio::{Container, extension, is_audio, is_hidden, is_standard_stream, is_unreadable_audio};
use crate::output::{Inputs, cannot_write, resolve};

/// In the name of an extra output, this stands for the name of each cleaned file.
const NAME_PLACEHOLDER: &str = "{name}";

/// One input and what is written for it.
pub struct Job {
    pub input: PathBuf,
    pub output: PathBuf,
    pub removed: Option<PathBuf>,
    pub plot: Option<PathBuf>,
    pub timeline: Option<PathBuf>,
    pub room: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passes {
    One = 1,
    Two = 2,
}

impl Passes {
    pub fn of(job: &Job, args: &Args) -> Self {
        if args.one_pass || job.reads_pipe() || job.writes_pipe() { Self::One } else { Self::Two }
    }
}

impl Job {
    fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.removed, &self.plot, &self.timeline, &self.room].into_iter().flatten().chain([&self.output])
    }

    pub fn input_bytes(&self) -> u64 {
        self.input.metadata().map_or(0, |metadata| metadata.len())
    }

    pub fn writes_pipe(&self) -> bool {
        self.outputs().any(|output| is_standard_stream(output))
    }

    /// Whether the input can be read only once.
    pub fn reads_pipe(&self) -> bool {
        is_standard_stream(&self.input) || self.input.metadata().is_ok_and(|it| !it.is_file())
    }
}

#[derive(Default)]
pub struct Plan {
    pub jobs: Vec<Job>,
    /// What was found wrong in the folders. These fail without stopping the rest.
    pub failures: Vec<(PathBuf, anyhow::Error)>,
}

impl Plan {
    pub fn new(args: &Args) -> Result<Self> {
        let folders = args.inputs.iter().filter(|input| input.is_dir()).count();
        let is_batch = folders > 0 || args.inputs.len() > 1;
        let is_one_file = is_standard_stream(&args.output) || (is_audio(&args.output) && !is_folder(&args.output));
        ensure!(!is_batch || !is_one_file, "several inputs need a folder after -o, not {}", args.output.display());
        let extras = [&args.extras.removed, &args.extras.plot, &args.extras.timeline, &args.extras.save_room];
        if let Some(path) = extras.into_iter().flatten().find(|it| is_batch && !is_folder(it) && !has_placeholder(it)) {
            bail!("several inputs cannot share {}; name a folder, or put {NAME_PLACEHOLDER} in it", path.display());
        }
        let naming = Naming { args, into_folder: is_folder(&args.output) || is_batch };

        let mut plan = Self::default();
        for input in &args.inputs {
            if input.is_dir() {
                // Several folders keep their names, since recorders number each day's takes alike.
                let name = resolve(input).file_name().filter(|_| folders > 1).map(PathBuf::from);
                plan.add_folder(input, &name.unwrap_or_default(), &naming)?;
            } else {
                let name =
                    if is_standard_stream(input) { "stdin".as_ref() } else { input.file_name().unwrap_or_default() };
                plan.jobs.push(naming.job(input, name.as_ref())?);
            }
        }
        plan.check_collisions()?;
        Ok(plan)
    }

    fn add_folder(&mut self, folder: &Path, name: &Path, naming: &Naming) -> Result<()> {
        let (written, found_before) = (naming.folders(), self.jobs.len() + self.failures.len());
        let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(|entry| {
            let is_output = entry.file_type().is_dir() && written.contains(&resolve(entry.path()));
            entry.depth() == 0 || !(is_output || is_hidden(entry.path()))
        });
        for entry in entries {
            match entry {
                Ok(entry) if entry.file_type().is_file() && is_audio(entry.path()) => {
                    self.jobs.push(naming.job(entry.path(), &name.join(entry.path().strip_prefix(folder)?))?);
                }
                Ok(entry) if entry.file_type().is_file() && is_unreadable_audio(entry.path()) => {
                    self.failures
                        .push((entry.into_path(), anyhow!("audio of this type cannot be read; convert it first")));
                }
                Ok(_) => {}
                Err(error) if error.loop_ancestor().is_some() || error.path().is_some_and(is_stray_link) => {}
                Err(error) => {
                    let path = error.path().unwrap_or(folder).to_owned();
                    self.failures.push((path, error.into_io_error().map_or(anyhow!("it cannot be read"), Into::into)));
                }
            }
        }
        if self.jobs.len() + self.failures.len() == found_before {
            self.failures.push((folder.into(), anyhow!("there are no audio files in this folder")));
        }
        Ok(())
    }

    fn check_collisions(&self) -> Result<()> {
        let inputs = Inputs::new(self.jobs.iter().map(|job| job.input.as_path()));
        let mut claimed = HashMap::new();
        for job in &self.jobs {
            for output in job.outputs() {
                inputs.check_untouched_by(output)?;
                if let Some(other) = claimed.insert(collision_key(output), &job.input) {
                    let (output, input) = (output.display(), job.input.display());
                    ensure!(!std::ptr::eq(other, &job.input), "two of the outputs of {input} are both {output}");
                    bail!("{} and {input} would both be written to {output}", other.display());
                }
            }
        }
        Ok(())
    }
}

struct Naming<'a> {
    args: &'a Args,
    into_folder: bool,
}

impl Naming<'_> {
    /// `name` is where the input belongs within an output folder.
    fn job(&self, input: &Path, name: &Path) -> Result<Job> {
        let name = if Container::named_by(name).is_some() { name.into() } else { name.with_extension("wav") };
        let output = if self.into_folder { self.args.output.join(&name) } else { self.args.output.clone() };
        let (extras, stem) = (&self.args.extras, name.with_extension(""));
        let extra = |path: &Option<PathBuf>, ending: &str| path.as_ref().map(|path| extra_path(path, &stem, ending));
        let job = Job {
            input: input.into(),
            removed: extra(&extras.removed, &format!("removed.{}", name.extension().unwrap_or_default().display())),
            plot: extra(&extras.plot, "png"),
            timeline: extra(&extras.timeline, "csv"),
            room: extra(&extras.save_room, "room"),
            output,
        };
        [&job.output].into_iter().chain(&job.removed).try_for_each(|path| check_audio_name(path))?;
        for (path, endings) in [(&job.plot, &["png"][..]), (&job.timeline, &["csv", "txt"]), (&job.room, &["room"])] {
            if let Some(path) = path.as_ref().filter(|path| !endings.contains(&extension(path).as_str())) {
                bail!("{}: its name must end in .{}", cannot_write(path), endings.join(" or ."));
            }
        }
        Ok(job)
    }

    /// The folders that are written to, which a search for inputs passes by.
    fn folders(&self) -> Vec<PathBuf> {
        let removed = self.args.extras.removed.iter();
        let removed = removed.filter_map(|path| path.ancestors().find(|it| !has_placeholder(it)));
        removed.chain([self.args.output.as_path()]).map(resolve).collect()
    }
}

fn is_folder(path: &Path) -> bool {
    let looks_like_one =
        path.to_string_lossy().ends_with(is_separator) || (path.extension().is_none() && !path.exists());
    !is_standard_stream(path) && (path.is_dir() || looks_like_one)
}

/// A link that leads nowhere matters only if it is named like a recording.
fn is_stray_link(path: &Path) -> bool {
    path.is_symlink() && !path.exists() && !is_audio(path)
}

fn has_placeholder(path: &Path) -> bool {
    path.to_string_lossy().contains(NAME_PLACEHOLDER)
}

fn extra_path(given: &Path, stem: &Path, ending: &str) -> PathBuf {
    let joined = |parts: &[&std::ffi::OsStr]| PathBuf::from(parts.iter().copied().collect::<OsString>());
    match given.to_string_lossy().split_once(NAME_PLACEHOLDER) {
        Some((before, after)) => joined(&[before.as_ref(), stem.as_ref(), after.as_ref()]),
        None if is_folder(given) => given.join(stem).with_added_extension(ending),
        None => given.into(),
    }
}

fn check_audio_name(path: &Path) -> Result<()> {
    if is_standard_stream(path) {
        ensure!(
            !io::stdout().is_terminal(),
            "-o - writes audio to the standard output; pipe it to a program or a file"
        );
    } else if Container::named_by(path).is_none() {
        bail!("{}: its name must end in .wav, .aiff or .flac, or in / for a folder", cannot_write(path));
    }
    Ok(())
}

/// The disks of macOS and Windows ignore case.
fn collision_key(path: &Path) -> OsString {
    let path = resolve(path);
    if cfg!(any(windows, target_os = "macos")) { path.to_string_lossy().to_lowercase().into() } else { path.into() }
}
