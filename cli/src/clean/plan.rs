//! Decides which files are read and written, before any is.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf, is_separator};

use anyhow::{Result, anyhow, bail, ensure};

use super::args::Args;
use super::search::Search;
use crate::audio::{Container, extension, is_standard_stream, kind};
use crate::output::{Inputs, cannot_write, resolve};
use crate::provenance;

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
    /// Its audio outputs that lie inside a folder of inputs.
    pub among_recordings: Vec<PathBuf>,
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
    fn reads_pipe(&self) -> bool {
        is_standard_stream(&self.input) || self.input.metadata().is_ok_and(|it| !it.is_file())
    }
}

#[derive(Default)]
pub struct Plan {
    pub jobs: Vec<Job>,
    /// What was found wrong in the folders. These fail without stopping the rest.
    pub failures: Vec<(PathBuf, anyhow::Error)>,
    /// What else the folders hold: hidden files, earlier outputs, and whatever is no recording.
    pub skipped: Vec<PathBuf>,
}

impl Plan {
    /// `rooms` are read too, and so may not be replaced.
    pub fn new<'a>(args: &Args, rooms: impl Iterator<Item = &'a Path>) -> Result<Self> {
        let folders: Vec<_> = args.inputs.iter().filter(|input| input.is_dir()).map(|input| resolve(input)).collect();
        let is_batch = !folders.is_empty() || args.inputs.len() > 1;
        let is_one_file = is_standard_stream(&args.output)
            || (kind::is_named_like_recording(&args.output) && !is_folder(&args.output));
        ensure!(!is_batch || !is_one_file, "several inputs need a folder after -o, not {}", args.output.display());
        let extras = [&args.extras.removed, &args.extras.plot, &args.extras.timeline, &args.extras.save_room];
        if let Some(path) = extras.into_iter().flatten().find(|it| is_batch && !is_folder(it) && !has_placeholder(it)) {
            bail!("several inputs cannot share {}; name a folder, or put {NAME_PLACEHOLDER} in it", path.display());
        }
        let naming = Naming { args, into_folder: is_folder(&args.output) || is_batch, input_folders: &folders };

        let (mut plan, mut in_outputs) = (Self::default(), Vec::new());
        for input in &args.inputs {
            if input.is_dir() {
                // Several folders keep their names, since recorders number each day's takes alike.
                let name = resolve(input).file_name().filter(|_| folders.len() > 1).map(PathBuf::from);
                in_outputs.extend(plan.add_folder(input, &name.unwrap_or_default(), &naming)?);
            } else {
                let name =
                    if is_standard_stream(input) { "stdin".as_ref() } else { input.file_name().unwrap_or_default() };
                plan.jobs.push(naming.job(input, name.as_ref())?);
            }
        }
        plan.check_collisions(rooms)?;
        plan.account_for(in_outputs);
        Ok(plan)
    }

    /// Gives the recordings that were passed by for lying where outputs go.
    fn add_folder(&mut self, folder: &Path, name: &Path, naming: &Naming) -> Result<Vec<PathBuf>> {
        let search = Search::of(folder, &naming.output_folders());
        if search.recordings.is_empty() && search.failures.is_empty() {
            self.failures.push((folder.into(), anyhow!("there are no audio files in this folder")));
        }
        for path in &search.recordings {
            self.jobs.push(naming.job(path, &name.join(path.strip_prefix(folder)?))?);
        }
        self.failures.extend(search.failures);
        self.skipped.extend(search.others);
        Ok(search.in_outputs)
    }

    fn account_for(&mut self, in_outputs: Vec<PathBuf>) {
        let written: HashSet<_> = self.jobs.iter().flat_map(Job::outputs).map(|path| collision_key(path)).collect();
        for path in in_outputs {
            if written.contains(&collision_key(&path)) || provenance::is_marked(&path) {
                self.skipped.push(path);
            } else {
                self.failures.push((path, anyhow!("it lies in the output folder, so it was not cleaned")));
            }
        }
    }

    fn check_collisions<'a>(&self, rooms: impl Iterator<Item = &'a Path>) -> Result<()> {
        let inputs = Inputs::new(self.jobs.iter().map(|job| job.input.as_path()).chain(rooms.map(|room| room as _)));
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
    input_folders: &'a [PathBuf],
}

impl Naming<'_> {
    /// `name` is where the input belongs within an output folder.
    fn job(&self, input: &Path, name: &Path) -> Result<Job> {
        let container = Container::named_by(name);
        let is_native = matches!(container, Some(Container::Wav | Container::Aiff | Container::Flac));
        let name = match (!is_native && self.into_folder).then(|| kind::ending_for_picture(input)).flatten() {
            Some(_) if container.is_some_and(Container::holds_picture) => name.into(),
            Some(ending) => name.with_extension(ending),
            None if is_native => name.into(),
            None => name.with_extension("wav"),
        };
        let removed_ending = if is_native { name.extension().unwrap_or_default() } else { "wav".as_ref() };
        let output = if self.into_folder { self.args.output.join(&name) } else { self.args.output.clone() };
        let (extras, stem) = (&self.args.extras, name.with_extension(""));
        let extra = |path: &Option<PathBuf>, ending: &str| path.as_ref().map(|path| extra_path(path, &stem, ending));
        let mut job = Job {
            input: input.into(),
            removed: extra(&extras.removed, &format!("removed.{}", removed_ending.display())),
            plot: extra(&extras.plot, "png"),
            timeline: extra(&extras.timeline, "csv"),
            room: extra(&extras.save_room, "room"),
            output,
            among_recordings: Vec::new(),
        };
        for path in [&job.output].into_iter().chain(&job.removed) {
            check_audio_name(path)?;
            if self.input_folders.iter().any(|folder| resolve(path).starts_with(folder)) {
                job.among_recordings.push(path.clone());
            }
        }
        for (path, endings) in [(&job.plot, &["png"][..]), (&job.timeline, &["csv", "txt"]), (&job.room, &["room"])] {
            if let Some(path) = path.as_ref().filter(|path| !endings.contains(&extension(path).as_str())) {
                bail!("{}: its name must end in .{}", cannot_write(path), endings.join(" or ."));
            }
        }
        Ok(job)
    }

    /// The folders that are written to, which a search for inputs passes by.
    fn output_folders(&self) -> Vec<PathBuf> {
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
        bail!("{}: its name must end in {}, or in / for a folder", cannot_write(path), Container::ENDINGS);
    }
    Ok(())
}

/// The disks of macOS and Windows ignore case.
fn collision_key(path: &Path) -> OsString {
    let path = resolve(path);
    if cfg!(any(windows, target_os = "macos")) { path.to_string_lossy().to_lowercase().into() } else { path.into() }
}
