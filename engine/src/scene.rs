//! One frame of all channels: which of them share a gain, and the room and the lesson that all of them share.

use std::array::from_fn;

use crate::dsp::{BINS, Spectrum, argmax, vectorised};
use crate::frame::Frame;
use crate::framing::{Framing, Gains, Stft};
use crate::link::Link;
use crate::room::{AMBIENCE, Edit, EditError, Room, SLOTS};
use crate::settings::{Channels, Settings};
use crate::strip::Strip;
use crate::tracker::learn::{Lesson, enrol};
use crate::tracker::{HumTracker, NoiseEstimate, Slots};

static SILENCE: Spectrum = [0.0; BINS];

pub struct Scene {
    pub slots: Slots,
    /// One for each channel. While they are linked, the leader serves all.
    strips: Box<[Strip]>,
    /// The first channel to have sounded since the reset.
    leader: Option<usize>,
    link: Link,
    linked: bool,
    lesson: Lesson,
    learning: bool,
    /// The controls as they glide to their settings; `None` until the first frame, which starts on them.
    controls: Option<Settings>,
    /// The mean power of linked channels, and the noise as a watcher is shown it.
    mean_power: Spectrum,
    shown_noise: Spectrum,
}

impl Scene {
    pub fn new(framing: Framing, channels: usize) -> Self {
        Self {
            slots: Slots::new(framing.bin_hz(), channels),
            strips: (0..channels).map(|_| Strip::new(framing.live_bins())).collect(),
            leader: None,
            link: Link::new(channels),
            linked: true,
            lesson: Lesson::new(framing.live_bins()),
            learning: false,
            controls: None,
            mean_power: SILENCE,
            shown_noise: SILENCE,
        }
    }

    /// Forgets the audio. A lesson goes on, so that Learn can be held over a loop or a seek.
    pub fn reset(&mut self) {
        self.slots.reset();
        self.strips.iter_mut().for_each(|strip| strip.reset(self.slots.room()));
        self.link.reset();
        (self.leader, self.linked, self.controls) = (None, true, None);
    }

    /// Drops a lesson in progress, which was meant for another room. If Learn is still held, a new one starts.
    pub fn load(&mut self, room: &Room) {
        self.slots.load(room);
        self.start_from_room();
    }

    pub fn edit(&mut self, edit: Edit) -> Result<(), EditError> {
        self.slots.edit(edit)?;
        if edit == Edit::ForgetAll || edit == Edit::Forget(self.slots.room().ambience().id()) {
            self.strips.iter_mut().for_each(|strip| strip.tracker.sync_with_room(self.slots.room()));
        }
        Ok(())
    }

    /// Teaches the lesson in progress, if there is one.
    pub fn end_lesson(&mut self) {
        if self.learning {
            enrol(&mut self.lesson, &mut self.slots);
            self.start_from_room();
        }
    }

    pub fn lesson(&self) -> Option<&Lesson> {
        self.learning.then_some(&self.lesson)
    }

    fn start_from_room(&mut self) {
        self.lesson.clear();
        self.learning = false;
        self.strips.iter_mut().for_each(|strip| strip.tracker.sync_with_room(self.slots.room()));
    }

    /// Takes the frame that the channels have just analysed.
    pub fn step(&mut self, channels: &[Stft], hums: &[HumTracker], settings: &Settings) {
        let target = settings.clamped();
        let controls = *self.controls.insert(self.controls.map_or(target, |controls| controls.towards(&target)));
        self.slots.begin_frame(controls.keep.map(|keep| keep > 0.0));
        if !controls.learn {
            self.end_lesson();
        }
        self.learning = controls.learn;

        let powers = channels.iter().map(|channel| channel.power.as_ref());
        self.leader = self.leader.or_else(|| powers.clone().position(|power| power.is_some()));
        let leader = self.leader.unwrap_or(0);
        self.strips.iter_mut().enumerate().for_each(|(channel, strip)| strip.leads = channel == leader);
        let related = channels.len() == 1 || self.link.follow(powers.clone());
        // A lesson is of the whole scene, so it hears the channels together.
        let linked = channels.len() == 1
            || controls.learn
            || if controls.channels == Channels::Auto { related } else { controls.channels == Channels::Linked };
        if std::mem::replace(&mut self.linked, linked) && !linked {
            self.strips.iter_mut().filter(|strip| !strip.leads).for_each(|strip| strip.reset(self.slots.room()));
        }
        if linked {
            let power = mean(powers, &mut self.mean_power);
            let hum_power = hums.iter().map(HumTracker::power).sum::<f32>() / hums.len() as f32;
            self.strips[leader].step((power, hum_power), &controls, &mut self.lesson, &mut self.slots);
        } else {
            let pairs = self.strips.iter_mut().zip(powers.zip(hums.iter().map(HumTracker::power)));
            pairs.for_each(|(strip, powers)| strip.step(powers, &controls, &mut self.lesson, &mut self.slots));
        }
        self.slots.end_frame(hums[leader].lines());
    }

    fn strip(&self, channel: usize) -> &Strip {
        &self.strips[if self.linked { self.leader.unwrap_or(0) } else { channel }]
    }

    /// What a channel's last frame is to be played with.
    pub fn gains(&self, channel: usize) -> &Gains {
        &self.strip(channel).mixer.played
    }

    /// The probability of speech in each bin of a channel's last frame.
    pub fn speech(&self, channel: usize) -> &Spectrum {
        &self.strip(channel).enhanced.report.speech
    }

    /// The last frame, but for its time and its hum.
    pub fn frame<'a>(&'a mut self, channels: &'a [Stft]) -> Frame<'a> {
        let running = if self.linked { &self.strips[self.leader.unwrap_or(0)..][..1] } else { &self.strips };
        let heard = || running.iter().enumerate().filter(|(_, strip)| strip.heard);
        let level = |strip: &Strip| strip.tracker.noise.speech_level.mean;
        let (index, shown) = heard().rev().max_by(|a, b| level(a.1).total_cmp(&level(b.1))).unwrap_or((0, &running[0]));
        // An event shows whichever channel it is in.
        let noises = heard().map(|(_, strip)| &strip.tracker.noise);
        let eventful = noises.min_by(|a, b| a.posterior[AMBIENCE].total_cmp(&b.posterior[AMBIENCE]));
        let events = |of: fn(&NoiseEstimate) -> &[f32; SLOTS]| {
            from_fn(|slot| heard().map(|(_, strip)| of(&strip.tracker.noise)[slot]).fold(0.0, f32::max))
        };
        let (mut posterior, presences): ([_; SLOTS], [_; SLOTS]) =
            (events(|noise| &noise.posterior), events(|noise| &noise.presences));
        posterior[AMBIENCE] = eventful.map_or(0.0, |noise| noise.posterior[AMBIENCE]);
        let power = if self.linked { Some(&self.mean_power) } else { channels[index].power.as_ref() };
        let (power, noise) = (power.filter(|_| shown.heard).unwrap_or(&SILENCE), &shown.tracker.noise);
        self.shown_noise = vectorised!(from_fn(|bin| noise.ambience.spectrum()[bin] + noise.events[bin]));
        Frame {
            time_s: 0.0,
            bin_hz: self.slots.room().bin_hz(),
            silent: !shown.heard,
            power,
            gain: &shown.mixer.cleaning.bins,
            speech_share: shown.speech_share(power),
            noise: if shown.heard { &self.shown_noise } else { &SILENCE },
            posterior,
            presence: presences[argmax(&posterior)],
            presences,
            reverb_share: shown.mixer.reverb_share,
            decay_s: shown.decay.decay_s(),
            echoing: shown.decay.is_echoing(),
            pause: heard().map(|(_, strip)| strip.mixer.pause).reduce(|a, b| Some(a?.max(b?))).flatten(),
            z: heard().map(|(_, strip)| strip.tracker.noise.z).reduce(f32::max).unwrap_or(0.0),
            hum: None,
            linked: self.linked,
            changes: &self.slots.changes,
            room: self.slots.room(),
        }
    }
}

/// `None` if every channel is silent.
fn mean<'a, 'b>(
    powers: impl ExactSizeIterator<Item = Option<&'a Spectrum>>,
    mean: &'b mut Spectrum,
) -> Option<&'b Spectrum> {
    let (share, mut sounding) = (1.0 / powers.len() as f32, powers.flatten());
    *mean = sounding.next()?.map(|power| share * power);
    sounding.for_each(|power| vectorised!(mean.iter_mut().zip(power).for_each(|(mean, power)| *mean += share * power)));
    Some(mean)
}
