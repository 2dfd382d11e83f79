//! Overrules the speech model where what it passes is a taught sound.

use super::envelope::Envelope;
use super::glimpse::{FIRST_BIN, Glimpse, SHAPE_BANDS, over_floor};
use super::signature::{Signature, Suspect};
use super::watch::Watch;
use crate::math::{sum, vectorised};
use crate::noise::NoiseModel;
use crate::room::{EXAMPLE_BINS, Examples, SLOTS};
use crate::spectrum::{BINS, Spectrum};

/// A frame that adds less than this share to the ambience is a pause.
const PAUSE_RATIO: f32 = 0.5;

pub struct Veto {
    /// Per slot, a watch and the examples that it was made from.
    slots: Box<[Option<(Examples, Watch)>]>,
    speech: Envelope,
    murmur: Envelope,
    live_bands: usize,
    /// Per bin, what is left of the last frame's gain. Only valid while a sound is present.
    left: Spectrum,
}

impl Veto {
    pub fn new(live_bands: usize) -> Self {
        Self {
            slots: (0..SLOTS).map(|_| None).collect(),
            speech: Envelope::speech(),
            murmur: Envelope::murmur(),
            live_bands: (live_bands - 1).min(SHAPE_BANDS),
            left: [1.0; BINS],
        }
    }

    pub fn reset(&mut self) {
        self.slots.fill_with(|| None);
    }

    pub fn hears_a_sound(&self) -> bool {
        self.slots.iter().flatten().any(|(_, watch)| watch.is_present())
    }

    /// Catches up with the room's examples. Only one watch is made per call, which bounds a frame's work.
    pub fn follow(&mut self, noise: &NoiseModel) {
        let mut made = false;
        for (slot, watched) in self.slots.iter_mut().enumerate() {
            let wanted = noise.room().state(slot).map(|state| &state.examples).filter(|new| !new.frames().is_empty());
            if wanted != watched.as_ref().map(|(examples, _)| examples) {
                let wanted = wanted.filter(|_| !std::mem::replace(&mut made, true));
                *watched = wanted.map(|new| (*new, Watch::new(Signature::new(new, noise.room().bin_hz()))));
            }
        }
    }

    /// Takes the taught sounds out of `speech`, the share of each bin that the speech model passes.
    pub fn judge(&mut self, power: &Spectrum, noise: &NoiseModel, keep: &[f32; SLOTS], speech: &mut Spectrum) {
        if self.slots.iter().all(Option::is_none) {
            return;
        }
        self.left.fill(1.0);
        let glimpse = Glimpse::new(&over_floor(power, noise.ambience()));
        if glimpse.power <= PAUSE_RATIO * sum(&noise.ambience()[FIRST_BIN..EXAMPLE_BINS]) {
            return self.pause();
        }
        let passed = std::array::from_fn(|bin| if bin < FIRST_BIN { 0.0 } else { power[bin] * speech[bin] });
        let shape = &glimpse.shape[..self.live_bands];
        let (speech_nats, murmur_nats) = (self.speech.log_density(shape), self.murmur.log_density(shape));
        let frame = Suspect { glimpse, passed, bands: self.live_bands, speech_nats, murmur_nats };
        for (watched, keep) in self.slots.iter_mut().zip(keep) {
            if let Some(vetoed) = watched.as_mut().and_then(|(_, watch)| watch.judge(&frame)) {
                vectorised!(for ((speech, left), vetoed) in speech.iter_mut().zip(&mut self.left).zip(&vetoed) {
                    // A kept sound is still noise to the noise model, so that its state sounds.
                    *speech *= 1.0 - vetoed;
                    *left *= 1.0 - (1.0 - keep) * vetoed;
                });
            }
        }
    }

    /// Takes a frame that holds no more than the ambience.
    pub fn pause(&mut self) {
        self.slots.iter_mut().flatten().for_each(|(_, watch)| watch.miss());
    }

    /// Lowers the suppressor's gain for the frame just judged.
    pub fn suppress(&self, gain: &mut Spectrum) {
        if self.hears_a_sound() {
            vectorised!(gain.iter_mut().zip(&self.left).for_each(|(gain, left)| *gain *= left));
        }
    }
}
