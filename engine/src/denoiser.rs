//! The library's entry point: blocks of samples in, cleaned blocks out.

use std::ops::RangeInclusive;

use fearless_simd::Level;

use crate::frame::{Event, Frame};
use crate::pipeline::Pipeline;
use crate::room::{Edit, EditError, Room};
use crate::settings::Settings;
use crate::spectrum::{BINS, Spectrum};
use crate::stft::{Stft, sounds};

/// The sample rates that a [`Denoiser`] runs at.
pub const SAMPLE_RATES_HZ: RangeInclusive<u32> = 8_000..=192_000;

/// Why a [`Denoiser`] could not be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The rate, in hertz, is outside [`SAMPLE_RATES_HZ`].
    #[error("the sample rate of {0} Hz is outside 8 to 192 kHz")]
    SampleRate(u32),
    /// There must be at least one channel.
    #[error("the audio has no channels")]
    NoChannels,
}

/// Cleans one microphone, or several linked channels with one gain so that the image never moves.
///
/// Only construction allocates. The output does not depend on how the input is cut into blocks, nor on how
/// much digital silence comes first.
pub struct Denoiser {
    stft: Stft,
    pipeline: Box<Pipeline>,
    power: Spectrum,
    /// How far the frames were put back to start on the first sound since the reset; `None` until it comes.
    shift_samples: Option<usize>,
}

impl Denoiser {
    /// A denoiser that knows nothing of the room yet, on the widest SIMD that the CPU has.
    pub fn new(sample_rate_hz: u32, channels: usize) -> Result<Self, Error> {
        Self::with_simd(sample_rate_hz, channels, Level::new())
    }

    /// Like [`new`](Self::new), with the network held to one instruction set.
    pub fn with_simd(sample_rate_hz: u32, channels: usize, simd: Level) -> Result<Self, Error> {
        if !SAMPLE_RATES_HZ.contains(&sample_rate_hz) {
            return Err(Error::SampleRate(sample_rate_hz));
        }
        if channels == 0 {
            return Err(Error::NoChannels);
        }
        let stft = Stft::new(sample_rate_hz, channels);
        let bin_hz = sample_rate_hz as f32 / stft.frame_samples() as f32;
        let pipeline = Box::new(Pipeline::new(bin_hz, stft.live_bins(), simd));
        Ok(Self { stft, pipeline, power: [0.0; BINS], shift_samples: None })
    }

    /// How late the output is: one frame, about 32 ms.
    pub fn latency_samples(&self) -> usize {
        self.stft.frame_samples()
    }

    /// How long after the last sample of input the output is zero again, the latency included.
    pub fn tail_samples(&self) -> usize {
        2 * self.stft.frame_samples()
    }

    /// Cleans a block of any length in place. Samples that are NaN or beyond +120 dBFS count as zero.
    ///
    /// # Panics
    /// If the channels differ in length, or in number from those that the denoiser was made for.
    pub fn process(&mut self, channels: &mut [impl AsMut<[f32]>], settings: &Settings) {
        self.process_watched(channels, settings, |_| {});
    }

    /// Like [`process`](Self::process), and shows `watch` each frame that the block completes.
    pub fn process_watched(
        &mut self,
        channels: &mut [impl AsMut<[f32]>],
        settings: &Settings,
        mut watch: impl FnMut(&Frame<'_>),
    ) {
        assert_eq!(channels.len(), self.stft.channels(), "the number of channels changed");
        let length = channels[0].as_mut().len();
        assert!(channels.iter_mut().all(|channel| channel.as_mut().len() == length), "channels differ in length");

        let mut start = 0;
        while start < length {
            let end = self.next_stop(channels, start);
            self.stft.exchange(channels.iter_mut().map(|channel| &mut channel.as_mut()[start..end]));
            start = end;
            if self.stft.samples_wanted() == 0 {
                self.stft.analyse(&mut self.power);
                let sound = (!self.stft.is_silent()).then_some(&self.power);
                self.stft.apply(self.pipeline.step(sound, settings));
                let frame = self.pipeline.frame(sound);
                let shift = self.shift_samples.unwrap_or(0) as f64 / self.stft.frame_samples() as f64;
                watch(&Frame { time_s: frame.time_s + shift / f64::from(frame.bin_hz), ..frame });
            }
        }
    }

    /// Where the hop or the block ends, or else where the first sound is. The frames start on that, because hosts
    /// run a plugin on silence for as long as they like before an export, and its result must not depend on it.
    fn next_stop(&mut self, channels: &mut [impl AsMut<[f32]>], start: usize) -> usize {
        let length = channels[0].as_mut().len();
        let end = |stft: &Stft| length.min(start + stft.samples_wanted());
        if self.shift_samples.is_none() {
            let coming = channels.iter_mut().map(|channel| &channel.as_mut()[start..end(&self.stft)]);
            match coming.filter_map(|samples| samples.iter().position(|&sample| sounds(sample))).min() {
                Some(0) => self.shift_samples = Some(self.stft.restart_hop()),
                Some(zeros) => return start + zeros,
                None => {}
            }
        }
        end(&self.stft)
    }

    /// Cleans a whole clip in place from a [`reset`](Self::reset), with the latency taken out. Allocates.
    pub fn process_clip(&mut self, channels: &mut [Vec<f32>], settings: &Settings, watch: impl FnMut(&Frame<'_>)) {
        let latency = self.latency_samples();
        self.reset();
        for channel in channels.iter_mut() {
            channel.resize(channel.len() + latency, 0.0);
        }
        self.process_watched(channels, settings, watch);
        for channel in channels {
            channel.drain(..latency);
        }
    }

    /// Forgets the audio so far, as after a stop or a seek, and keeps the room.
    pub fn reset(&mut self) {
        self.shift_samples = None;
        self.stft.reset();
        self.pipeline.reset();
    }

    /// Teaches a lesson in progress now, and gives what came of it. Otherwise the first frame without Learn does.
    pub fn end_lesson(&mut self) -> impl Iterator<Item = Event> + use<> {
        self.pipeline.end_lesson().into_iter()
    }

    /// What has been learned so far.
    pub fn room(&self) -> &Room {
        self.pipeline.noise.room()
    }

    /// Replaces what has been learned, and drops a lesson in progress. The room may come from any sample rate or engine.
    pub fn load_room(&mut self, room: &Room) {
        self.pipeline.load(room);
    }

    /// Changes the room as [`Room::apply`] does.
    pub fn edit(&mut self, edit: Edit) -> Result<(), EditError> {
        self.pipeline.noise.edit(edit)
    }
}
