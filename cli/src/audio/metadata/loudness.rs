//! The five loudness figures of a `bext` chunk (EBU Tech 3285, version 2).

use ebur128::{Channel, EbuR128, Mode};

use crate::audio::{Block, Spec};

pub const UNSET: i16 = 0x7FFF;
/// The maxima are looked at this often, as EBU Tech 3341 asks.
const STEPS_PER_S: usize = 10;

pub struct Meter {
    meter: EbuR128,
    step_frames: usize,
    frames: usize,
    max_momentary_lufs: f64,
    max_short_term_lufs: f64,
}

impl Meter {
    pub fn new(spec: Spec) -> Option<Self> {
        let mode = Mode::I | Mode::LRA | Mode::TRUE_PEAK | Mode::HISTOGRAM;
        let mut meter = EbuR128::new(spec.channels as u32, spec.rate_hz, mode).ok()?;
        let speakers = (0..32).filter(|bit| spec.channel_mask >> bit & 1 == 1).map(|bit| match bit {
            3 => Channel::Unused,
            4 | 5 if spec.channel_mask & 0x600 != 0 => Channel::Center,
            4 | 5 | 9 | 10 => Channel::LeftSurround,
            _ => Channel::Center,
        });
        let weights: Vec<_> = speakers.chain(std::iter::repeat(Channel::Center)).take(spec.channels).collect();
        meter.set_channel_map(&weights).ok()?;
        let (step_frames, silence) = (spec.rate_hz as usize / STEPS_PER_S, f64::NEG_INFINITY);
        Some(Self { meter, step_frames, frames: 0, max_momentary_lufs: silence, max_short_term_lufs: silence })
    }

    pub fn hear(&mut self, block: &Block) -> Result<(), ebur128::Error> {
        let mut at = 0;
        while at < block[0].len() {
            let count = (block[0].len() - at).min(self.step_frames - self.frames % self.step_frames);
            self.meter.add_frames_planar_f32(&block.iter().map(|it| &it[at..at + count]).collect::<Vec<_>>())?;
            (at, self.frames) = (at + count, self.frames + count);
            if self.frames.is_multiple_of(self.step_frames) {
                self.max_momentary_lufs = self.max_momentary_lufs.max(self.meter.loudness_momentary()?);
                self.max_short_term_lufs = self.max_short_term_lufs.max(self.meter.loudness_shortterm()?);
            }
        }
        Ok(())
    }

    /// In hundredths, and in the chunk's order. Silence has no loudness.
    pub fn figures(&self) -> [i16; 5] {
        let peaks = (0..self.meter.channels()).filter_map(|channel| self.meter.true_peak(channel).ok());
        let figures = [
            self.meter.loudness_global().unwrap_or(f64::NAN),
            self.meter.loudness_range().unwrap_or(f64::NAN),
            20.0 * peaks.fold(0.0, f64::max).log10(),
            self.max_momentary_lufs,
            self.max_short_term_lufs,
        ];
        figures.map(|figure| if figure.abs() < 100.0 { (100.0 * figure).round() as i16 } else { UNSET })
    }
}
