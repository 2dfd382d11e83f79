//! The streaming driver: a host's blocks in, cleaned blocks out.

use std::ops::RangeInclusive;

use crate::frame::Frame;
use crate::framing::{Framing, Stft, sanitised};
use crate::room::{Edit, EditError, Room, RoomChange};
use crate::scene::Scene;
use crate::settings::Settings;
use crate::tracker::learn::Lesson;
use crate::tracker::{HumTracker, RoomChooser};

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

/// Cleans the channels of one track, and learns its [`Room`].
///
/// Only construction allocates. The output does not depend on how the input is cut into blocks, nor on how
/// much digital silence comes first.
pub struct Denoiser {
    pub(crate) framing: Framing,
    channels: Box<[Stft]>,
    pub(crate) hums: Box<[HumTracker]>,
    pub(crate) scene: Box<Scene>,
    /// Samples received since the reset.
    position: u64,
    /// Samples of the next hop received so far.
    pub(crate) filled: usize,
    /// Whether anything but zeros has come since the reset.
    started: bool,
}

impl Denoiser {
    /// A denoiser that knows nothing of the room yet.
    pub fn new(sample_rate_hz: u32, channels: usize) -> Result<Self, Error> {
        if !SAMPLE_RATES_HZ.contains(&sample_rate_hz) {
            return Err(Error::SampleRate(sample_rate_hz));
        }
        if channels == 0 {
            return Err(Error::NoChannels);
        }
        let framing = Framing::new(sample_rate_hz);
        Ok(Self {
            framing,
            channels: vec![Stft::new(framing); channels].into(),
            hums: vec![HumTracker::new(sample_rate_hz, framing.bin_hz()); channels].into(),
            scene: Box::new(Scene::new(framing, channels)),
            position: 0,
            filled: 0,
            started: false,
        })
    }

    /// How late the output is: one frame, about 32 ms.
    pub fn latency_samples(&self) -> usize {
        self.framing.frame_samples()
    }

    /// How long after the last sample of input the output is zero again, the latency included.
    pub fn tail_samples(&self) -> usize {
        2 * self.framing.frame_samples()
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
        assert_eq!(channels.len(), self.channels.len(), "the number of channels changed");
        let length = channels[0].as_mut().len();
        assert!(channels.iter_mut().all(|channel| channel.as_mut().len() == length), "channels differ in length");

        let mut start = 0;
        while start < length {
            let end = self.next_stop(channels, start, length);
            for (stft, channel) in self.channels.iter_mut().zip(channels.iter_mut()) {
                stft.exchange(self.filled, &mut channel.as_mut()[start..end]);
            }
            (self.filled, self.position, start) =
                (self.filled + end - start, self.position + (end - start) as u64, end);
            if self.filled == self.framing.hop_samples {
                self.filled = 0;
                watch(&self.clean_frame(settings));
            }
        }
    }

    /// Where the hop or the block ends, or else where the first sound is. The frames start on that, because hosts
    /// run a plugin on silence for as long as they like before an export, and its result must not depend on it.
    fn next_stop(&mut self, channels: &mut [impl AsMut<[f32]>], start: usize, length: usize) -> usize {
        let end = |filled: usize| length.min(start + self.framing.hop_samples - filled);
        if !self.started {
            let coming = channels.iter_mut().map(|channel| &channel.as_mut()[start..end(self.filled)]);
            match coming.filter_map(|samples| samples.iter().position(|&sample| sanitised(sample) != 0.0)).min() {
                Some(0) => (self.started, self.filled) = (true, 0),
                Some(zeros) => return start + zeros,
                None => {}
            }
        }
        end(self.filled)
    }

    /// Subtracts hum, analyses, computes gains and resynthesises one frame.
    fn clean_frame(&mut self, settings: &Settings) -> Frame<'_> {
        for (channel, (stft, hum)) in self.channels.iter_mut().zip(&mut self.hums).enumerate() {
            if self.started {
                stft.analyse(|hop, found| hum.estimate(hop, self.scene.speech(channel), found));
            }
        }
        self.scene.step(&self.channels, &self.hums, settings);
        self.channels.iter_mut().enumerate().for_each(|(channel, stft)| stft.apply(self.scene.gains(channel)));

        let time_s = (self.position as f64 - self.framing.hop_samples as f64) / f64::from(self.framing.rate_hz);
        let hum = self.hums.iter().filter_map(HumTracker::hum).max_by(|a, b| a.level_dbfs.total_cmp(&b.level_dbfs));
        Frame { time_s, hum, ..self.scene.frame(&self.channels) }
    }

    /// Forgets the audio so far, as after a stop or a seek, and keeps the room. Its new sounds get their names.
    pub fn reset(&mut self) {
        self.restart_frames();
        self.hums.iter_mut().for_each(HumTracker::reset);
        self.scene.reset();
    }

    /// Makes the next sample the first, and forgets nothing that has been heard.
    pub(crate) fn restart_frames(&mut self) {
        (self.position, self.filled, self.started) = (0, 0, false);
        self.channels.iter_mut().for_each(Stft::reset);
    }

    /// Teaches a lesson in progress now, and gives what came of it. Otherwise the first frame without Learn does.
    pub fn end_lesson(&mut self) -> impl Iterator<Item = RoomChange> {
        self.scene.slots.changes.clear();
        self.scene.end_lesson();
        self.scene.slots.changes.iter().copied()
    }

    /// The lesson in progress. A program that may have to save before more audio comes can keep a copy of it.
    pub fn lesson(&self) -> Option<&Lesson> {
        self.scene.lesson()
    }

    /// What has been learned so far.
    pub fn room(&self) -> &Room {
        self.scene.slots.room()
    }

    /// Replaces what has been learned, and drops a lesson in progress. The room may come from any sample rate or engine.
    pub fn load_room(&mut self, room: &Room) {
        self.scene.load(room);
    }

    /// Changes the room as [`Room::apply`] does.
    pub fn edit(&mut self, edit: Edit) -> Result<(), EditError> {
        self.scene.edit(edit)
    }
}

impl RoomChooser {
    /// Takes the next frame.
    pub fn push(&mut self, frame: &Frame<'_>) {
        self.hear(frame.power, frame.speech_share);
    }
}
