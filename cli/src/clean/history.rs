//! What the picture shows of a file, in memory that does not grow with its length.

use std::ops::Range;

use hushmark_engine::{BINS, Frame, SLOTS};

/// Mel-spaced rows of each spectrogram.
pub const ROWS: usize = 200;
/// At this many columns, neighbours are merged.
const MAX_COLUMNS: usize = 2048;
const MEL_CORNER_HZ: f32 = 700.0;
/// The engine shows nothing above this.
const HIGHEST_HZ: f32 = 24_000.0;

pub struct History {
    pub top_hz: f32,
    pub columns: Vec<Column>,
    /// Each column's Z in the first of two passes. In the second nothing is new, and Z says little.
    first_z: Vec<f32>,
    /// Per row, the bins that it covers; known from the first frame on.
    row_bins: Vec<Range<usize>>,
    frames_per_column: u32,
}

#[derive(Clone)]
pub struct Column {
    /// The middle of its first frame.
    pub time_s: f64,
    pub frames: u32,
    /// Sums over its frames of each row's mean bin power.
    pub before: [f32; ROWS],
    pub after: [f32; ROWS],
    /// Sums over its frames.
    pub posterior: [f32; SLOTS],
    /// The highest in its frames.
    z: f32,
}

impl History {
    pub fn new(rate_hz: u32) -> Self {
        let top_hz = HIGHEST_HZ.min(rate_hz as f32 / 2.0);
        Self { top_hz, columns: Vec::new(), first_z: Vec::new(), row_bins: Vec::new(), frames_per_column: 1 }
    }

    pub fn restart(&mut self) {
        self.first_z = self.columns.drain(..).map(|column| column.z).collect();
        self.frames_per_column = 1;
    }

    /// The highest Z in some of the columns.
    pub fn peak_z(&self, columns: Range<usize>) -> f32 {
        columns.map(|index| *self.first_z.get(index).unwrap_or(&self.columns[index].z)).fold(f32::MIN, f32::max)
    }

    /// How far up a spectrogram a frequency lies, from 0 to 1.
    pub fn height_of(&self, frequency_hz: f32) -> f32 {
        (frequency_hz / MEL_CORNER_HZ).ln_1p() / (self.top_hz / MEL_CORNER_HZ).ln_1p()
    }

    pub fn push(&mut self, frame: &Frame) {
        if self.row_bins.is_empty() {
            let edge = |row: usize| {
                let mels = (self.top_hz / MEL_CORNER_HZ).ln_1p() * row as f32 / ROWS as f32;
                ((MEL_CORNER_HZ * mels.exp_m1() / frame.bin_hz).round() as usize).min(BINS - 1)
            };
            self.row_bins = (0..ROWS).map(|row| edge(row)..edge(row + 1).max(edge(row) + 1)).collect();
        }
        let pool = |power: &dyn Fn(usize) -> f32| {
            std::array::from_fn(|row| {
                self.row_bins[row].clone().map(power).sum::<f32>() / self.row_bins[row].len() as f32
            })
        };
        let column = Column {
            time_s: frame.time_s,
            frames: 1,
            before: pool(&|bin| frame.power[bin]),
            after: pool(&|bin| frame.power[bin] * frame.gain[bin].powi(2)),
            posterior: frame.posterior,
            z: frame.z,
        };
        match self.columns.last_mut() {
            Some(last) if last.frames < self.frames_per_column => last.add(&column),
            _ => self.columns.push(column),
        }
        if self.columns.len() > MAX_COLUMNS {
            self.frames_per_column *= 2;
            let merged = |pair: &[Column]| {
                let mut first = pair[0].clone();
                pair[1..].iter().for_each(|second| first.add(second));
                first
            };
            self.columns = self.columns.chunks(2).map(merged).collect();
        }
    }
}

impl Column {
    fn add(&mut self, later: &Self) {
        let sums = self.before.iter_mut().chain(&mut self.after).chain(&mut self.posterior);
        sums.zip(later.before.iter().chain(&later.after).chain(&later.posterior)).for_each(|(sum, more)| *sum += more);
        self.frames += later.frames;
        self.z = self.z.max(later.z);
    }
}
