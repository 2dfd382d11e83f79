//! Runs ffmpeg or ffprobe as a child that cannot outlive us.

use std::ffi::OsString;
use std::fmt::{self, Display};
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, bail, ensure};
use ffmpeg_sidecar::command::FfmpegCommand;

use crate::unfinished;

/// A damaged hour can log without end. The first lines and the last tell all that is needed.
const MAX_LOG_LINES: usize = 200;

#[derive(Debug)]
pub struct NotInstalled;

impl Display for NotInstalled {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("install ffmpeg, with its ffprobe, and put it on the PATH")
    }
}

impl std::error::Error for NotInstalled {}

/// Timestamps pass as they are, so that sound and picture keep one clock.
pub fn ffmpeg() -> Command {
    let mut command = Command::from(FfmpegCommand::new());
    command.args(["-loglevel", "repeat+error", "-nostdin", "-nostats", "-y", "-copyts"]);
    command
}

/// With the protocol spelled out, no name can be taken for an option or an address.
pub fn file_url(path: &Path) -> OsString {
    ["file:".as_ref(), path.as_os_str()].into_iter().collect()
}

/// Whatever the file refers to is never fetched.
pub fn add_input(command: &mut Command, path: &Path) {
    command.args(["-protocol_whitelist", "file", "-i"]).arg(file_url(path));
}

/// Dropping it ends the child.
pub struct Process {
    pub input: Option<ChildStdin>,
    pub output: Option<ChildStdout>,
    child: Arc<Mutex<Child>>,
    log: Option<JoinHandle<Vec<String>>>,
}

pub struct Ending {
    pub has_succeeded: bool,
    pub errors: Vec<String>,
}

impl Process {
    pub fn start(mut command: Command) -> Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.env_remove("FFREPORT").env("AV_LOG_FORCE_NOCOLOR", "1");
        let child = match unfinished::lock().spawn(&mut command) {
            Err(error) if error.kind() == ErrorKind::NotFound => bail!(NotInstalled),
            started => started.context("ffmpeg cannot be started")?,
        };
        let mut pipes = child.lock().unwrap_or_else(PoisonError::into_inner);
        let (input, output, errors) = (pipes.stdin.take(), pipes.stdout.take(), pipes.stderr.take());
        drop(pipes);
        Ok(Self { input, output, child, log: errors.map(|errors| thread::spawn(|| read_log(errors))) })
    }

    /// Fails if the child was killed or the disk is full. The caller explains any other failure.
    pub fn finish(&mut self) -> Result<Ending> {
        self.input = None;
        // The log ends with the child, so the lock is not held for long enough to delay an interrupt.
        let errors = self.log.take().and_then(|log| log.join().ok()).unwrap_or_default();
        let status = self.child.lock().unwrap_or_else(PoisonError::into_inner).wait()?;
        let mut ending = Ending { has_succeeded: status.success(), errors };
        ensure!(!ending.mentions(&["No space left", "quota exceeded", "File too large"]), "the disk is full");
        // ffmpeg ends with 255 after a signal that it has caught.
        ensure!(!matches!(status.code(), None | Some(255)), "ffmpeg was stopped before it had finished");
        // Older versions report success after these.
        ending.has_succeeded &= !ending.mentions(&["Error writing trailer", "Error closing file"]);
        Ok(ending)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        unfinished::end(&self.child);
    }
}

impl Ending {
    pub fn mentions(&self, phrases: &[&str]) -> bool {
        self.errors.iter().any(|line| phrases.iter().any(|phrase| line.contains(phrase)))
    }
}

fn read_log(errors: impl io::Read) -> Vec<String> {
    let mut lines = Vec::new();
    for line in BufReader::new(errors).split(b'\n').map_while(Result::ok) {
        if lines.len() == MAX_LOG_LINES {
            lines.remove(MAX_LOG_LINES / 2);
        }
        lines.push(String::from_utf8_lossy(&line).trim().to_owned());
    }
    lines
}
