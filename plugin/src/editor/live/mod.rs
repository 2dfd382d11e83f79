//! The editor's end of the feed: what the views draw.

pub mod curve;
pub mod history;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use hushmark_engine::{BINS, FloorMeter, RoomChange};
use nice_plug::util::gain_to_db;

use self::curve::Curve;
use self::history::History;
use crate::feed::{Moment, Peak, Snapshot};
use crate::shared::Shared;

/// With no sound for this long, there is no input. It outlasts the longest blocks that hosts use.
const INPUT_TIMEOUT_S: f64 = 0.5;
/// The share of each frame in the curves on show, which makes their time constant about 0.1 s.
const CURVE_SHARE: f32 = 0.15;
/// The floors on show are of this much of the last pauses.
const FLOOR_PAUSES_S: f32 = 1.3;
const METER_FALL_DB_PER_S: f32 = 24.0;
const METER_FALL_S: f64 = 3.0;
const METER_HOLD_S: f64 = 1.5;

pub struct Spectra {
    pub input: Curve,
    pub output: Curve,
    pub noise: Curve,
}

impl Spectra {
    fn new(Snapshot { bin_hz, power, gain, noise, .. }: &Snapshot) -> Self {
        let output: [f32; BINS] = std::array::from_fn(|bin| power[bin] * gain[bin] * gain[bin]);
        let [input, output, noise] = [power, &output, noise].map(|power| Curve::new(power, *bin_hz));
        Self { input, output, noise }
    }

    fn approach(&mut self, target: &Self) {
        self.input.approach(&target.input, CURVE_SHARE);
        self.output.approach(&target.output, CURVE_SHARE);
        self.noise.approach(&target.noise, CURVE_SHARE);
    }

    pub fn reduction_db(&self) -> f32 {
        let [input, output] =
            [&self.input, &self.output].map(|curve| hushmark_engine::power_to_dbfs(curve.total_power()));
        input - output
    }
}

/// A peak meter's bar, and the mark that holds its highest reading.
#[derive(Clone, Copy)]
pub struct Meter {
    pub level_dbfs: f32,
    pub held_dbfs: f32,
    held_at_s: f64,
}

impl Meter {
    const SILENT: Self = Self { level_dbfs: f32::NEG_INFINITY, held_dbfs: f32::NEG_INFINITY, held_at_s: 0.0 };

    fn follow(&mut self, peak: &Peak, time_s: f64, elapsed_s: f32) {
        self.level_dbfs = gain_to_db(peak.take()).max(self.level_dbfs - METER_FALL_DB_PER_S * elapsed_s);
        if self.level_dbfs >= self.held_dbfs || time_s - self.held_at_s > METER_HOLD_S {
            (self.held_dbfs, self.held_at_s) = (self.level_dbfs, time_s);
        }
    }
}

/// The audio thread feeds the editor for as long as this lives.
pub struct Live {
    pub history: History,
    /// `None` while there is no input.
    pub spectra: Option<Spectra>,
    pub floor: FloorMeter,
    pub input: Meter,
    pub output: Meter,
    shared: Arc<Shared>,
    updated_at_s: f64,
    sound_at_s: f64,
}

impl Live {
    pub fn new(shared: Arc<Shared>) -> Self {
        let live = Self {
            history: History::default(),
            spectra: None,
            floor: FloorMeter::default(),
            input: Meter::SILENT,
            output: Meter::SILENT,
            shared,
            updated_at_s: 0.0,
            sound_at_s: f64::NEG_INFINITY,
        };
        live.discard_leftovers();
        live.shared.feed.watchers.fetch_add(1, Relaxed);
        live
    }

    fn discard_leftovers(&self) {
        let feed = &self.shared.feed;
        feed.moments.drain().for_each(drop);
        feed.snapshots.drain().for_each(drop);
        feed.changes.drain().for_each(drop);
        feed.input.take();
        feed.output.take();
    }

    /// Takes in what has arrived. Shows `hear` each snapshot, and gives the new changes.
    pub fn update(&mut self, time_s: f64, mut hear: impl FnMut(&Snapshot)) -> Vec<RoomChange> {
        let feed = &self.shared.feed;
        let changes: Vec<_> = feed.changes.drain().collect();
        let moments = feed.moments.drain().inspect(|moment| {
            self.floor.push(moment.pause);
            if !moment.silent {
                self.sound_at_s = time_s;
            }
        });
        self.history.extend(moments, &changes);
        self.floor.keep_last(FLOOR_PAUSES_S);

        for snapshot in feed.snapshots.drain() {
            hear(&snapshot);
            let target = Spectra::new(&snapshot);
            match &mut self.spectra {
                Some(spectra) => spectra.approach(&target),
                None => self.spectra = Some(target),
            }
        }
        if time_s - self.sound_at_s > INPUT_TIMEOUT_S {
            self.spectra = None;
        }

        let elapsed_s = (time_s - std::mem::replace(&mut self.updated_at_s, time_s)) as f32;
        self.input.follow(&feed.input, time_s, elapsed_s);
        self.output.follow(&feed.output, time_s, elapsed_s);
        changes.into_iter().map(|(_, change)| change).collect()
    }

    pub fn has_input(&self) -> bool {
        self.spectra.is_some()
    }

    /// The last frame, while there is input.
    pub fn latest(&self) -> Option<&Moment> {
        self.history.moments.back().filter(|_| self.has_input())
    }

    /// Whether there is input, or the meters are still falling after it.
    pub fn is_moving(&self) -> bool {
        self.updated_at_s - self.sound_at_s < METER_FALL_S
    }

    /// From 0 to 1: how surely a slot's state is sounding now.
    pub fn glow(&self, slot: usize) -> f32 {
        if self.has_input() { self.history.glow(slot) } else { 0.0 }
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.shared.feed.watchers.fetch_sub(1, Relaxed);
    }
}
