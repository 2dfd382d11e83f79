//! What the audio thread shows an open editor. With none open it does nothing.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use atomic_float::AtomicF32;
use hushmark_engine::{Frame, Hum, PausePowers, RoomChange, SLOTS, Spectrum};

use crate::queue::Queue;

// How much can pass between two of the editor's frames, as in a fast bounce or behind another window.
/// A minute.
const MOMENTS: usize = 4096;
/// Half a second. The spectrum view shows only the present.
const SNAPSHOTS: usize = 32;
/// Hours, even in a room that keeps the noise model busy.
const CHANGES: usize = 8192;

/// The noise model in one frame.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    /// Counts the frames that were watched.
    pub frame: u64,
    pub silent: bool,
    pub z: f32,
    pub posterior: [f32; SLOTS],
    pub hum: Option<Hum>,
    pub linked: bool,
    pub pause: Option<PausePowers>,
    pub speech_share: f32,
    pub reverb_share: f32,
    pub decay_s: Option<f32>,
}

/// The spectra of one frame.
pub struct Snapshot {
    pub bin_hz: f32,
    pub power: Spectrum,
    pub gain: Spectrum,
    pub noise: Spectrum,
    pub speech_share: f32,
}

/// The largest sample since the editor last looked.
#[derive(Default)]
pub struct Peak(AtomicF32);

impl Peak {
    pub fn measure(&self, channels: &[&mut [f32]]) {
        let magnitudes = channels.iter().flat_map(|channel| channel.iter()).map(|sample| sample.abs());
        self.0.fetch_max(magnitudes.filter(|magnitude| magnitude.is_finite()).fold(0.0, f32::max), Relaxed);
    }

    pub fn take(&self) -> f32 {
        self.0.swap(0.0, Relaxed)
    }
}

pub struct Feed {
    pub watchers: AtomicUsize,
    pub moments: Queue<Moment>,
    pub snapshots: Queue<Snapshot>,
    /// Each with the [`Moment::frame`] that it happened in.
    pub changes: Queue<(u64, RoomChange)>,
    pub input: Peak,
    pub output: Peak,
    frames: AtomicU64,
}

impl Default for Feed {
    fn default() -> Self {
        Self {
            watchers: AtomicUsize::new(0),
            moments: Queue::new(MOMENTS),
            snapshots: Queue::new(SNAPSHOTS),
            changes: Queue::new(CHANGES),
            input: Peak::default(),
            output: Peak::default(),
            frames: AtomicU64::new(0),
        }
    }
}

impl Feed {
    pub fn if_watched(&self) -> Option<&Self> {
        (self.watchers.load(Relaxed) > 0).then_some(self)
    }

    pub fn send(&self, seen: &Frame) {
        self.send_changes(seen.changes.iter().copied());
        let frame = self.frames.fetch_add(1, Relaxed);
        let Frame { silent, z, posterior, hum, linked, bin_hz, speech_share, reverb_share, decay_s, pause, .. } = *seen;
        self.moments.push_with(|| Moment {
            frame,
            silent,
            z,
            posterior,
            hum,
            linked,
            pause,
            speech_share,
            reverb_share,
            decay_s,
        });
        self.snapshots.push_with(|| Snapshot {
            bin_hz,
            power: *seen.power,
            gain: *seen.gain,
            noise: *seen.noise,
            speech_share,
        });
    }

    /// They count as the next frame's.
    pub fn send_changes(&self, changes: impl Iterator<Item = RoomChange>) {
        let frame = self.frames.load(Relaxed);
        changes.for_each(|change| self.changes.push_with(|| (frame, change)));
    }
}
