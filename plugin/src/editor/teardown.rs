//! Makes closing an X11 window safe. There baseview draws on a thread of its own, and leaves two loose ends.

use std::cell::Cell;
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use libloading::Library;

/// A driver that hangs must not take the host with it.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// Each window unloads EGL as it closes, and its thread then crashes in the driver's thread-local destructors.
static KEEP_EGL_LOADED: LazyLock<Option<Library>> =
    // SAFETY: baseview is about to load the same library.
    LazyLock::new(|| unsafe { Library::new("libEGL.so.1") }.ok());

thread_local! {
    static UNTIL_THREAD_ENDS: Cell<Option<ExitSignal>> = const { Cell::new(None) };
}

/// baseview often returns from a close without joining the thread, which the host may then exit under.
pub fn channel() -> (ExitSignal, Waiter) {
    LazyLock::force(&KEEP_EGL_LOADED);
    let (sender, receiver) = mpsc::channel();
    (ExitSignal { _sender: sender }, Waiter(receiver))
}

pub struct ExitSignal {
    _sender: mpsc::Sender<()>,
}

impl ExitSignal {
    pub fn tie_to_this_thread(self) {
        UNTIL_THREAD_ENDS.set(Some(self));
    }
}

/// Dropping it waits for the thread that holds the signal to end.
pub struct Waiter(mpsc::Receiver<()>);

impl Drop for Waiter {
    fn drop(&mut self) {
        let _ = self.0.recv_timeout(LONGEST_WAIT);
    }
}
