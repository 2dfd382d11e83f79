//! Recognises a channel that carries linear timecode (SMPTE ST 12-1), by decoding it.

/// Every frame of 80 bits ends in this word.
const SYNC_WORD: u16 = 0b0011_1111_1111_1101;
const FRAME_BITS: u32 = 80;
/// From 23.976 to 30 frames a second, a one changes level after 208 to 261 µs, and a zero after twice that.
const LONGEST_HALF_BIT_S: f32 = 340e-6;
const LONGEST_BIT_S: f32 = 700e-6;
/// A change of level must pass this share of the peak, which noise on a sagging wave does not.
const HYSTERESIS: f32 = 0.3;
/// Two frames at the slowest rate.
const WINDOW_S: f32 = 0.085;
/// Beside timecode, what is this much quieter is no sound of its own.
const QUIET_DB: usize = 30;
/// After this many more windows of other sound than of timecode, above `SOUND_DB`, the rest need not be heard.
const DECISIVE_WINDOWS: u32 = 350;
const SOUND_DB: usize = 60;

pub struct Detector {
    rate_hz: f32,
    window: Vec<f32>,
    is_high: bool,
    samples_since_edge: u32,
    is_within_one: bool,
    last_bits: u16,
    bits_since_sync: u32,
    timecode_windows: u32,
    timecode_power: f64,
    /// The windows without timecode, by whole decibels below full scale.
    other_windows: [u32; 128],
    other_power: f64,
}

impl Detector {
    pub fn new(rate_hz: u32) -> Self {
        Self {
            rate_hz: rate_hz as f32,
            window: Vec::new(),
            is_high: false,
            samples_since_edge: 0,
            is_within_one: false,
            last_bits: 0,
            bits_since_sync: FRAME_BITS,
            timecode_windows: 0,
            timecode_power: 0.0,
            other_windows: [0; _],
            other_power: 0.0,
        }
    }

    pub fn hear(&mut self, samples: &[f32]) {
        let mut waiting = std::mem::take(&mut self.window);
        waiting.extend_from_slice(samples);
        let length = ((WINDOW_S * self.rate_hz) as usize).max(1);
        waiting.chunks_exact(length).for_each(|window| self.hear_window(window));
        waiting.drain(..waiting.len() - waiting.len() % length);
        self.window = waiting;
    }

    pub fn is_ruled_out(&self) -> bool {
        self.other_windows_above(SOUND_DB) > self.timecode_windows + DECISIVE_WINDOWS
    }

    /// The level of the timecode, if the channel holds little else. A voice with timecode leaking into it has none.
    pub fn level_dbfs(&self) -> Option<f64> {
        let level_dbfs = 10.0 * (self.timecode_power / f64::from(self.timecode_windows)).log10();
        // Where timecode starts and stops, a window holds no whole frame.
        let strays = 3 + self.timecode_windows / 20;
        let is_alone = self.other_windows_above(-level_dbfs as usize + QUIET_DB) <= strays
            && self.other_power < self.timecode_power / 2.0;
        (self.timecode_windows >= 2 && is_alone).then_some(level_dbfs)
    }

    fn other_windows_above(&self, depth_db: usize) -> u32 {
        self.other_windows.iter().take(depth_db.min(self.other_windows.len() - 1)).sum()
    }

    fn hear_window(&mut self, window: &[f32]) {
        let mean = window.iter().sum::<f32>() / window.len() as f32;
        let (peak, energy) = window.iter().map(|sample| sample - mean).fold((0f32, 0f32), |(peak, energy), sample| {
            (if sample > peak { sample } else { peak }, energy + sample * sample)
        });
        let power = f64::from(energy) / window.len() as f64;
        if !power.is_normal() {
            return;
        }
        let (threshold, mut has_frame) = (HYSTERESIS * peak, false);
        for sample in window {
            self.samples_since_edge = self.samples_since_edge.saturating_add(1);
            if if self.is_high { sample - mean < -threshold } else { sample - mean > threshold } {
                has_frame |= self.follow_edge();
            }
        }
        if has_frame {
            (self.timecode_windows, self.timecode_power) = (self.timecode_windows + 1, self.timecode_power + power);
        } else {
            self.other_windows[((-10.0 * power.log10()) as usize).min(self.other_windows.len() - 1)] += 1;
            self.other_power += power;
        }
    }

    /// Gives whether the edge ends a whole frame.
    fn follow_edge(&mut self) -> bool {
        self.is_high = !self.is_high;
        let since_s = std::mem::take(&mut self.samples_since_edge) as f32 / self.rate_hz;
        let is_half = since_s < LONGEST_HALF_BIT_S;
        if since_s > LONGEST_BIT_S || (self.is_within_one && !is_half) {
            self.bits_since_sync = FRAME_BITS;
        }
        self.is_within_one = is_half && !self.is_within_one;
        if self.is_within_one {
            return false;
        }
        self.last_bits = self.last_bits << 1 | u16::from(is_half);
        self.bits_since_sync = self.bits_since_sync.saturating_add(1);
        self.last_bits == SYNC_WORD && std::mem::take(&mut self.bits_since_sync) == FRAME_BITS
    }
}
