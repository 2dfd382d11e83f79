//! The room's way between the audio thread, which owns it, and the threads that save, load and edit it.
//!
//! A triple buffer runs each way, so neither side waits and the audio thread frees nothing. Each request has a
//! serial number. Until the published room bears that number, the keeper answers from a copy with the request
//! applied: that is why edits and loads hold while processing is stopped.

use arrayvec::ArrayVec;
use hushmark_engine::{Denoiser, Edit, EditError, Frame, Lesson, Room};
use triple_buffer::{Input, Output, triple_buffer};

/// More edits than this, with no audio between them, are sent as one load of the edited room.
const PENDING_EDITS: usize = 16;
/// A room is large and drifts slowly, so it is copied out this often, and at once when anything happens to it.
const PUBLISH_INTERVAL_FRAMES: usize = 8;

#[derive(Clone, Default)]
struct Stamped {
    room: Box<Room>,
    serial: u64,
}

impl Stamped {
    fn set(&mut self, room: &Room, serial: u64) {
        (*self.room).clone_from(room);
        self.serial = serial;
    }
}

#[derive(Clone, Default)]
struct Published {
    stamped: Stamped,
    /// The lesson in progress, if `has_lesson`. The host may save before the audio that would end it comes.
    lesson: Lesson,
    has_lesson: bool,
}

/// Everything that the audio thread may not have seen: a load, then edits.
#[derive(Clone, Default)]
struct Requests {
    load: Stamped,
    edits: ArrayVec<(u64, Edit), PENDING_EDITS>,
}

pub fn exchange() -> (Keeper, Port) {
    let (publish, published) = triple_buffer(&Published::default());
    let (send, received) = triple_buffer(&Requests::default());
    let keeper = Keeper { published, send, requests: Requests::default(), expected: Stamped::default() };
    (keeper, Port { publish, received, applied: 0, unpublished_frames: 0 })
}

/// The end for the host's main thread and the editor.
pub struct Keeper {
    published: Output<Published>,
    send: Input<Requests>,
    requests: Requests,
    /// The room as it will be after the last request.
    expected: Stamped,
}

impl Keeper {
    pub fn room(&mut self) -> &Room {
        let published = &self.published.read().stamped;
        if published.serial == self.expected.serial { &published.room } else { &self.expected.room }
    }

    /// The room as it will be once the lesson in progress has ended.
    pub fn taught_room(&mut self) -> Box<Room> {
        let room = Box::new(self.room().clone());
        let Published { stamped, lesson, has_lesson } = self.published.output_buffer();
        // A load drops the lesson.
        if *has_lesson && stamped.serial >= self.requests.load.serial { lesson.taught_to(&room) } else { room }
    }

    pub fn load(&mut self, room: &Room) {
        self.expected.set(room, self.expected.serial + 1);
        self.load_expected();
    }

    pub fn edit(&mut self, edit: Edit) -> Result<(), EditError> {
        let published = &self.published.read().stamped;
        if published.serial == self.expected.serial {
            self.expected.set(&published.room, published.serial);
        }
        self.requests.edits.retain(|(serial, _)| *serial > published.serial);
        self.expected.room.apply(edit)?;
        self.expected.serial += 1;
        match self.requests.edits.try_push((self.expected.serial, edit)) {
            Ok(()) => self.send.write(self.requests.clone()),
            Err(_) => self.load_expected(),
        }
        Ok(())
    }

    fn load_expected(&mut self) {
        self.requests = Requests { load: self.expected.clone(), edits: ArrayVec::new() };
        self.send.write(self.requests.clone());
    }
}

/// The audio thread's end.
pub struct Port {
    publish: Input<Published>,
    received: Output<Requests>,
    applied: u64,
    unpublished_frames: usize,
}

impl Port {
    pub fn receive(&mut self, denoiser: &mut Denoiser) {
        if !self.received.update() {
            return;
        }
        let Requests { load, edits } = self.received.output_buffer();
        if load.serial > self.applied {
            denoiser.load_room(&load.room);
            self.applied = load.serial;
        }
        for &(serial, edit) in edits {
            if serial > self.applied {
                // The keeper has tried it. It fails here only if its state has just gone, and then nothing is left to do.
                let _ = denoiser.edit(edit);
                self.applied = serial;
            }
        }
        self.publish(denoiser);
    }

    pub fn note(&mut self, frame: &Frame) {
        self.unpublished_frames += if frame.changes.is_empty() { 1 } else { PUBLISH_INTERVAL_FRAMES };
    }

    pub fn publish_if_due(&mut self, denoiser: &Denoiser) {
        let interval_frames = if denoiser.lesson().is_some() { 1 } else { PUBLISH_INTERVAL_FRAMES };
        if self.unpublished_frames >= interval_frames {
            self.publish(denoiser);
        }
    }

    pub fn publish(&mut self, denoiser: &Denoiser) {
        let published = &mut *self.publish.input_buffer_publisher();
        published.stamped.set(denoiser.room(), self.applied);
        published.has_lesson = denoiser.lesson().inspect(|lesson| published.lesson.clone_from(lesson)).is_some();
        self.unpublished_frames = 0;
    }
}
