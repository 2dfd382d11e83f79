//! Overrules the speech model where what it passes is a taught sound.

use super::detector::Detector;
use super::envelope::Envelope;
use super::notes::Notes;
use super::signature::{Observation, Signature};
use super::timbre::{COMBS, ENVELOPE_BANDS, FIRST_BIN, Timbre, over_floor};
use crate::dsp::{BINS, Spectrum, sum, vectorised};
use crate::room::{EXAMPLE_BINS, Examples, Room, SLOTS, State};
use crate::tracker::recent::RECENT_FRAMES;

/// A frame that adds less than this share to the ambience is a pause.
const PAUSE_RATIO: f32 = 0.5;

pub struct Veto {
    slots: Box<[Option<TaughtSound>]>,
    speech: Envelope,
    murmur: Envelope,
    live_bands: usize,
    /// For how many more frames the tracker's recent ones hold a taught sound.
    lingering_frames: usize,
}

struct TaughtSound {
    /// What the detector was made from.
    examples: Examples,
    detector: Detector,
    notes: Option<Notes>,
    /// While it sounds: how far each bin of the last frame was this sound, from 0 to 1.
    shares: Option<Spectrum>,
}

impl Veto {
    pub fn new(live_bands: usize) -> Self {
        // Or the audio thread would build them, at the first lesson.
        std::sync::LazyLock::force(&COMBS);
        let (slots, live_bands) = ((0..SLOTS).map(|_| None).collect(), (live_bands - 1).min(ENVELOPE_BANDS));
        Self { slots, speech: Envelope::speech(), murmur: Envelope::murmur(), live_bands, lingering_frames: 0 }
    }

    pub fn reset(&mut self) {
        self.slots.fill_with(|| None);
        self.lingering_frames = 0;
    }

    pub fn heard_lately(&self) -> bool {
        self.lingering_frames > 0
    }

    /// The slots of the taught sounds in the last frame, and how far each bin was that sound.
    pub fn sounding(&self) -> impl Iterator<Item = (usize, &Spectrum)> {
        self.slots.iter().enumerate().filter_map(|(slot, taught)| Some((slot, taught.as_ref()?.shares.as_ref()?)))
    }

    /// Catches up with the room's examples. Only one detector is made per call, which bounds a frame's work.
    pub fn follow(&mut self, room: &Room) {
        let mut made = false;
        for (slot, taught) in self.slots.iter_mut().enumerate() {
            let wanted = room.state(slot).map(|state| &state.examples).filter(|new| !new.frames().is_empty());
            if wanted != taught.as_ref().map(|taught| &taught.examples) {
                *taught = wanted.filter(|_| !std::mem::replace(&mut made, true)).map(|&examples| TaughtSound {
                    examples,
                    detector: Detector::new(Signature::new(&examples, room.bin_hz())),
                    notes: Notes::of(&examples, room.bin_hz()),
                    shares: None,
                });
            }
        }
    }

    /// Takes the taught sounds out of `speech`, the speech model's probability for each bin.
    pub fn judge(&mut self, power: &Spectrum, ambience: &State, speech: &mut Spectrum) {
        self.lingering_frames = self.lingering_frames.saturating_sub(1);
        if self.slots.iter().all(Option::is_none) {
            return;
        }
        let over = over_floor(power, ambience.spectrum());
        let timbre = Timbre::new(&over);
        if timbre.power <= PAUSE_RATIO * sum(&ambience.spectrum()[FIRST_BIN..EXAMPLE_BINS]) {
            return self.pause();
        }
        let passed = std::array::from_fn(|bin| if bin < FIRST_BIN { 0.0 } else { power[bin] * speech[bin] });
        let envelope = &timbre.envelope[..self.live_bands];
        let (speech_nats, murmur_nats) = (self.speech.log_density(envelope), self.murmur.log_density(envelope));
        let frame = Observation { timbre, passed, bands: self.live_bands, speech_nats, murmur_nats };
        for taught in self.slots.iter_mut().flatten() {
            taught.shares = taught.detector.judge(&frame);
            if let Some(purity) = taught.notes.as_ref().map(|notes| notes.purity(&over)).filter(|&purity| purity > 0.0)
            {
                let shares = &mut taught.shares.get_or_insert([0.0; BINS])[..EXAMPLE_BINS];
                shares.iter_mut().for_each(|share| *share = share.max(purity));
            }
            if let Some(shares) = &taught.shares {
                vectorised!(speech.iter_mut().zip(shares).for_each(|(speech, share)| *speech *= 1.0 - share));
            }
            if taught.detector.is_present() {
                self.lingering_frames = RECENT_FRAMES;
            }
        }
    }

    /// Takes a frame that holds no more than the ambience.
    pub fn pause(&mut self) {
        for taught in self.slots.iter_mut().flatten() {
            taught.detector.miss();
            taught.shares = None;
        }
    }
}
