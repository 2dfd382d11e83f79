//! Finds the pauses of a take, and measures the room tone in them.

use super::spectrum::RoomTone;
use super::windows::Windows;
use crate::dsp::HOP_S;
use crate::framing::sanitised;
use crate::settings::{Channels, Settings};
use crate::stream::{Denoiser, Error};

/// Long windows tell hum from rumble best, and are used if there are so many. Short ones fit between sentences.
const WINDOWS_S: [f32; 2] = [0.5, 0.17];
const LEAST_LONG_WINDOWS: usize = 8;
/// So much of a pause's start may be a word's decay, and of its end a breath.
const SKIPPED_S: f32 = 0.15;
const SPARED_S: f32 = 0.05;

/// Listens to a take, and gives the room tone that most of its pauses have. It allocates, but no more for a long take.
pub struct ToneFinder {
    denoiser: Denoiser,
    rate_hz: f64,
    /// Per channel, the last of the input, and how much has come in all.
    recent: Vec<Vec<f32>>,
    received: usize,
    /// Each with where in the input the next may start, while there is a pause.
    windows: [(Windows, Option<usize>); WINDOWS_S.len()],
}

impl ToneFinder {
    /// One that has heard nothing.
    pub fn new(sample_rate_hz: u32, channels: usize) -> Result<Self, Error> {
        let denoiser = Denoiser::new(sample_rate_hz, channels)?;
        let windows = WINDOWS_S.map(|length_s| (Windows::new(length_s, sample_rate_hz as f32), None));
        Ok(Self { denoiser, rate_hz: sample_rate_hz.into(), recent: vec![Vec::new(); channels], received: 0, windows })
    }

    /// Takes the next samples, as [`Denoiser::process`] does.
    pub fn push(&mut self, channels: &[impl AsRef<[f32]>]) {
        let mut block: Vec<Vec<f32>> =
            channels.iter().map(|it| it.as_ref().iter().copied().map(sanitised).collect()).collect();
        self.recent.iter_mut().zip(&block).for_each(|(recent, samples)| recent.extend(samples));
        self.received += block[0].len();
        let settings = Settings { channels: Channels::Linked, ..Settings::default() };
        self.denoiser.process_watched(&mut block, &settings, |frame| {
            let is_pause = frame.pause.is_some();
            let at = |later_s: f32| ((frame.time_s + f64::from(later_s)) * self.rate_hz) as usize;
            for (windows, next_start) in &mut self.windows {
                *next_start = is_pause.then(|| next_start.unwrap_or(at(SKIPPED_S)));
                if let Some(start) = next_start.filter(|start| start + windows.length() <= at(-SPARED_S)) {
                    windows.push(self.recent.iter().map(|recent| &recent[recent.len() - (self.received - start)..]));
                    *next_start = Some(start + windows.length() / 3);
                }
            }
        });
        let kept = (f64::from(WINDOWS_S[0] + SPARED_S + 5.0 * HOP_S) * self.rate_hz) as usize;
        self.recent.iter_mut().for_each(|recent| drop(recent.drain(..recent.len().saturating_sub(kept))));
    }

    /// `None` if the take has had no pause of 0.4 s.
    pub fn room_tone(&self) -> Option<RoomTone> {
        let [(long, _), (short, _)] = &self.windows;
        long.room_tone(LEAST_LONG_WINDOWS).or_else(|| short.room_tone(1))
    }
}
