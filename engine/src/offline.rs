//! The offline driver: a whole clip, in one pass or in two.

use crate::dsp::power_to_dbfs;
use crate::frame::Frame;
use crate::framing::sanitised;
use crate::settings::Settings;
use crate::stream::Denoiser;

/// An opening this far above the ambience needs no lead-in, which would only cost a little of the voice.
const CLEAN_DB: f32 = 19.0;

impl Denoiser {
    /// How much of a clip's opening [`rewind`](Self::rewind) can use. More gains nothing.
    pub const OPENING_S: u32 = 4;

    /// Cleans a whole clip in place, in two passes: the first only learns. Allocates.
    ///
    /// `watch` sees the frames of the second pass, and the latency is taken out.
    ///
    /// # Panics
    /// As [`process`](Self::process) does. So do the next two.
    pub fn clean_clip(&mut self, channels: &mut [Vec<f32>], settings: &Settings, watch: impl FnMut(&Frame<'_>)) {
        self.process_clip(&mut channels.to_vec(), settings, |_| {});
        let length = channels[0].len().min((Self::OPENING_S * self.framing.rate_hz) as usize);
        self.rewind(&channels.iter().map(|channel| &channel[..length]).collect::<Vec<_>>(), settings);
        self.process_aligned(channels, settings, watch);
    }

    /// Cleans a whole clip in place, in one pass from a [`reset`](Self::reset), with the latency taken out. Allocates.
    pub fn process_clip(&mut self, channels: &mut [Vec<f32>], settings: &Settings, watch: impl FnMut(&Frame<'_>)) {
        self.reset();
        self.process_aligned(channels, settings, watch);
    }

    /// Goes back to the start of a clip for a second pass, for a program that streams it. Allocates.
    ///
    /// The clip's `opening` is processed, and that output discarded. So at the first sample any hum is known. Unless the
    /// opening is clean, so is the talker's level, and the ambience is that of the clip's start rather than its end.
    pub fn rewind(&mut self, opening: &[impl AsRef<[f32]>], settings: &Settings) {
        let sound = |channel: &[f32]| channel.iter().copied().map(sanitised).collect::<Vec<_>>();
        let opening: Vec<_> = opening.iter().map(|channel| sound(channel.as_ref())).collect();
        let energy: f32 = opening.iter().flatten().map(|sample| sample * sample).sum();
        let opening_dbfs = power_to_dbfs(energy / (opening.len() * opening[0].len()) as f32);
        let is_clean = opening_dbfs - self.room().ambience().level_dbfs() > CLEAN_DB;

        let room = self.room().clone();
        self.reset();
        self.process(&mut opening.clone(), settings);
        let first_sound = opening.iter().filter_map(|channel| channel.iter().position(|&sample| sample != 0.0)).min();
        let framed = first_sound.map_or(0..0, |first| first..opening[0].len() - self.filled);
        self.hums.iter_mut().zip(&opening).for_each(|(hum, channel)| hum.rewind(&channel[framed.clone()]));
        self.restart_frames();
        if is_clean {
            self.load_room(&room);
            self.scene.reset();
        }
    }

    fn process_aligned(&mut self, channels: &mut [Vec<f32>], settings: &Settings, watch: impl FnMut(&Frame<'_>)) {
        let latency = self.latency_samples();
        channels.iter_mut().for_each(|channel| channel.resize(channel.len() + latency, 0.0));
        self.process_watched(channels, settings, watch);
        self.scene.slots.name_new_sounds();
        channels.iter_mut().for_each(|channel| drop(channel.drain(..latency)));
    }
}
