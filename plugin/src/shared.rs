//! What the audio thread, the host's main thread and the editor all hold.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};

use hushmark_engine::{Room, SLOTS, Settings};
use parking_lot::Mutex;
use triple_buffer::Input;

use crate::audition;
use crate::feed::Feed;
use crate::geometry::Geometry;
use crate::notice::Notice;
use crate::params::Parameters;
use crate::refused::Refused;
use crate::rooms::Keeper;
use crate::undo::UndoStack;

/// The audio thread takes none of the locks.
pub struct Shared {
    pub params: Parameters,
    pub feed: Feed,
    pub rooms: Mutex<Keeper>,
    pub undo: Mutex<UndoStack>,
    /// That of the file which the room was last loaded from or saved to.
    pub room_name: Mutex<Option<String>>,
    /// A saved state that could not be read, until the user edits something.
    pub refused: Mutex<Option<Refused>>,
    auditions: Mutex<Input<Vec<f32>>>,
    rate_hz: AtomicU32,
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
    pub fn new(keeper: Keeper, auditions: Input<Vec<f32>>) -> Self {
        Self {
            params: Parameters::default(),
            feed: Feed::default(),
            rooms: Mutex::new(keeper),
            undo: Mutex::default(),
            room_name: Mutex::default(),
            refused: Mutex::default(),
            auditions: Mutex::new(auditions),
            rate_hz: AtomicU32::new(48_000),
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

    /// The same, with a lesson that has been let go of although no audio has run since.
    pub fn room_to_save(&self) -> Box<Room> {
        if self.settings().learn { self.room() } else { self.rooms.lock().taught_room() }
    }

    /// For a `.room` file, which has no parameters beside it.
    pub fn room_with_keep(&self) -> Box<Room> {
        let mut room = self.room_to_save();
        room.set_keep(self.settings().keep);
        room
    }

    pub fn set_rate(&self, rate_hz: u32) {
        self.rate_hz.store(rate_hz, Relaxed);
    }

    /// Plays a likeness of the sound in a slot.
    pub fn audition(&self, slot: usize) {
        let sound = audition::render(&self.room(), slot, self.rate_hz.load(Relaxed));
        self.auditions.lock().write(sound);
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
        self.auditions.lock().write(Vec::new());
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
