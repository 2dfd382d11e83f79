//! What the audio thread, the host's main thread and the editor all hold.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use hushmark_engine::{Room, SLOTS, Settings};
use parking_lot::Mutex;

use crate::feed::Feed;
use crate::geometry::Geometry;
use crate::notice::Notice;
use crate::params::Parameters;
use crate::rooms::Keeper;
use crate::undo::UndoStack;

/// The audio thread takes none of the locks.
pub struct Shared {
    pub params: Parameters,
    pub feed: Feed,
    pub rooms: Mutex<Keeper>,
    pub undo: Mutex<UndoStack>,
    pub geometry: Mutex<Geometry>,
    /// Waits here for the editor, which may open long after.
    pub notice: Mutex<Option<Notice>>,
    /// Why the audio passes through uncleaned, while it does.
    refusal: Mutex<Option<Notice>>,
    /// `SLOTS` for none. Solo is no parameter, so that no project is saved with it on.
    solo: AtomicUsize,
    learn_abandoned: AtomicBool,
    /// The lesson under way was started in the editor, and not by the host.
    editor_teaches: AtomicBool,
}

impl Shared {
    pub fn new(keeper: Keeper) -> Self {
        Self {
            params: Parameters::default(),
            feed: Feed::default(),
            rooms: Mutex::new(keeper),
            undo: Mutex::default(),
            geometry: Mutex::default(),
            notice: Mutex::default(),
            refusal: Mutex::default(),
            solo: AtomicUsize::new(SLOTS),
            learn_abandoned: AtomicBool::new(false),
            editor_teaches: AtomicBool::new(false),
        }
    }

    /// What the engine is to do now.
    pub fn settings(&self) -> Settings {
        let abandoned = self.learn_abandoned.load(Acquire);
        let settings = self.params.settings();
        if abandoned && !settings.learn {
            self.reclaim_learn();
        }
        let solo = Some(self.solo.load(Relaxed)).filter(|&slot| slot < SLOTS);
        Settings { learn: settings.learn && !abandoned, solo, ..settings }
    }

    /// A copy, so that no lock is held while it is used.
    pub fn room(&self) -> Box<Room> {
        Box::new(self.rooms.lock().room().clone())
    }

    pub fn set_solo(&self, slot: Option<usize>) {
        self.solo.store(slot.unwrap_or(SLOTS), Relaxed);
    }

    pub fn set_editor_teaches(&self, teaches: bool) {
        self.editor_teaches.store(teaches, Relaxed);
    }

    /// Nothing that only the editor can turn off stays on behind it.
    pub fn leave_editor(&self) {
        self.set_solo(None);
        if self.editor_teaches.swap(false, Relaxed) {
            self.abandon_learn();
        }
    }

    /// Shows why the audio passes through uncleaned, or takes that back.
    pub fn set_refusal(&self, refusal: Option<Notice>) {
        if std::mem::replace(&mut *self.refusal.lock(), refusal.clone()) != refusal {
            *self.notice.lock() = refusal;
        }
    }

    /// Takes away any notice but that one.
    pub fn clear_notice(&self) {
        let refusal = self.refusal.lock().clone();
        *self.notice.lock() = refusal;
    }

    /// Ignores Learn until it has been off. A lesson that nobody is holding would teach the dialogue as noise.
    ///
    /// The parameter itself stays, because hosts keep their own copy of it and would put it back.
    pub fn abandon_learn(&self) {
        self.learn_abandoned.store(true, Release);
    }

    pub fn reclaim_learn(&self) {
        self.learn_abandoned.store(false, Release);
    }
}
