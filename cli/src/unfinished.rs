//! The temporary files and child processes of work in progress, which no signal may leave behind.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{self, Child, Command};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, Weak};

use tempfile::NamedTempFile;

use crate::sweeper::Sweeper;

/// Shells report a program that a signal ended as this plus the signal's number.
const SIGNAL_STATUS: usize = 128;

/// The exit status that a signal has asked for; 0 until one has.
static INTERRUPTED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
/// Files are made and renamed, and children started, under this lock, so an interrupt finds them all.
static UNFINISHED: Mutex<Unfinished> = Mutex::new(Unfinished { paths: vec![], children: vec![], sweeper: None });

pub struct Unfinished {
    paths: Vec<PathBuf>,
    children: Vec<Weak<Mutex<Child>>>,
    sweeper: Option<Sweeper>,
}

/// After a signal this discards the work and ends the program instead, so that nothing more is made or renamed.
pub fn lock() -> MutexGuard<'static, Unfinished> {
    let mut unfinished = UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner);
    if let status @ 1.. = INTERRUPTED.load(Ordering::SeqCst) {
        unfinished.discard();
        process::exit(status as i32);
    }
    unfinished
}

impl Unfinished {
    /// A hidden file in `folder`, which is made if need be. Dropping it deletes it.
    pub fn create_in(&mut self, folder: &Path) -> io::Result<NamedTempFile> {
        fs::create_dir_all(folder)?;
        // Unlike the library's own files, which are private, these get the user's usual permissions.
        let file =
            tempfile::Builder::new().prefix(".hushmark-").suffix(".part").make_in(folder, |it| File::create_new(it))?;
        self.paths.push(file.path().into());
        // The work can do without a sweeper, so one that cannot start is no error.
        self.sweeper = self.sweeper.take().or_else(|| Sweeper::start().ok());
        self.sweeper.iter_mut().for_each(|sweeper| sweeper.watch(file.path()));
        Ok(file)
    }

    pub fn spawn(&mut self, command: &mut Command) -> io::Result<Arc<Mutex<Child>>> {
        // A Ctrl-C must reach only us: a child that ended first would look like a failure.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        #[cfg(target_os = "linux")]
        // SAFETY: between fork and exec the closure makes one system call, and touches no memory.
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(command, || {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
                Ok(())
            });
        }
        let child = Arc::new(Mutex::new(command.spawn()?));
        self.children.retain(|child| child.strong_count() > 0);
        self.children.push(Arc::downgrade(&child));
        Ok(child)
    }

    pub fn discard(&mut self) {
        self.children.drain(..).filter_map(|child| child.upgrade()).for_each(|child| end(&child));
        self.paths.drain(..).for_each(|path| drop(fs::remove_file(path)));
        self.sweeper.take().into_iter().for_each(Sweeper::dismiss);
    }
}

/// Harmless to a child that has ended already.
pub fn end(child: &Mutex<Child>) {
    let mut child = child.lock().unwrap_or_else(PoisonError::into_inner);
    let _ = child.kill();
    let _ = child.wait();
}

/// A thread waits for the signals, since the workers may be blocked on a pipe.
#[cfg(unix)]
pub fn discard_when_interrupted() -> anyhow::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    // SAFETY: ignoring a signal installs no handler. The answer tells whether `nohup` had done so already.
    let outlives_terminal = unsafe { libc::signal(SIGHUP, libc::SIG_IGN) } == libc::SIG_IGN;
    let signals: Vec<_> =
        [SIGINT, SIGTERM, SIGQUIT].into_iter().chain((!outlives_terminal).then_some(SIGHUP)).collect();
    for &signal in &signals {
        signal_hook::flag::register_usize(signal, Arc::clone(&INTERRUPTED), SIGNAL_STATUS + signal as usize)?;
    }
    let mut signals = signal_hook::iterator::Signals::new(signals)?;
    std::thread::spawn(move || signals.forever().for_each(|_| drop(lock())));
    Ok(())
}

#[cfg(windows)]
pub fn discard_when_interrupted() -> anyhow::Result<()> {
    const SIGINT: usize = 2;
    Ok(ctrlc::set_handler(|| {
        INTERRUPTED.store(SIGNAL_STATUS + SIGINT, Ordering::SeqCst);
        drop(lock());
    })?)
}
