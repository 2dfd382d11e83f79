//! Claps, knocks and shots: loud, unvoiced, and gone before a vowel could follow.

use std::ops::Range;

use super::sound::Sound;
use crate::dsp::{BINS, Bands, NewSound, Spectrum, ln, ramp, rate, sum, vectorised};

/// A frame is judged this many frames later, against the three before it.
const HINDSIGHT: usize = 4;
const KEPT: usize = HINDSIGHT + 4;
/// The bands of a frame's height, 400 Hz to 5 kHz, and of its body, 300 Hz to 3 kHz, where plosives are weak.
const HEIGHT_BANDS: Range<usize> = 5..27;
const BODY_BANDS: Range<usize> = 4..21;
/// Each pair is where an impulse starts to count, and where it counts fully. Heights are in nats.
const RISES: (f32, f32) = (2.3, 3.7);
const SUDDEN_RISES: (f32, f32) = (1.0, 3.0);
const FALLS: (f32, f32) = (1.4, 2.5);
const VOICINGS: (f32, f32) = (0.4, 0.15);
const BODIES_LEFT: (f32, f32) = (0.4, 0.16);
const BODIES_DB: (f32, f32) = (-14.0, -4.0);
/// What a perfect impulse adds to the evidence, and what each frame takes from it.
const IMPULSE_GAIN: f32 = 1.6;
const IMPULSE_LEAK: f32 = rate(4.0);

#[derive(Clone, Copy)]
struct Past {
    height: f32,
    body: f32,
    voicing: f32,
    /// The chance that a known event explained it.
    known: f32,
}

pub struct Impulses {
    pub found: NewSound,
    /// The newest first.
    past: [Past; KEPT],
    /// A ring of the frames' powers over the ambience.
    excesses: [Spectrum; HINDSIGHT + 1],
    frames: usize,
}

impl Impulses {
    pub const fn new() -> Self {
        let past = Past { height: f32::MAX, body: 0.0, voicing: 0.0, known: 0.0 };
        Self { found: NewSound::NONE, past: [past; KEPT], excesses: [[0.0; BINS]; HINDSIGHT + 1], frames: HINDSIGHT }
    }

    #[inline(always)]
    pub(super) fn hear(&mut self, sound: &Sound) {
        self.frames += 1;
        for (bin, excess) in self.excesses[self.frames % (HINDSIGHT + 1)].iter_mut().enumerate() {
            *excess = sound.excess(bin);
        }
        self.past.copy_within(..KEPT - 1, 1);
        self.past[0] = Past {
            height: height(sound.frame.bands),
            body: sum(&sound.distinct[BODY_BANDS]),
            voicing: sound.frame.noise.voicing,
            known: sound.frame.noises.known(),
        };

        self.found.weaken(IMPULSE_LEAK);
        let weight = self.impulsiveness(sound).powi(2);
        // The peak and the frame after it make the spectrum, and share the gain.
        for age in [HINDSIGHT, HINDSIGHT - 1] {
            let excess = &self.excesses[(self.frames - age) % (HINDSIGHT + 1)];
            self.found.support(IMPULSE_GAIN / 2.0, weight, |bin| excess[bin]);
        }
    }

    /// From 0 to 1, how abruptly the coming frame rises, unvoiced, over the one before the last.
    pub fn suddenness(&self, coming: &Bands, voicing: f32) -> f32 {
        ramp(height(coming) - self.past[1].height, SUDDEN_RISES.0, SUDDEN_RISES.1) * (1.0 - voicing)
    }

    /// From 0 to 1, how much the frame under judgement is the peak of an unknown impulse.
    fn impulsiveness(&self, sound: &Sound) -> f32 {
        let [now, _, later, next, peak, last, earlier, earliest] = self.past;
        if peak.height < last.height || peak.height <= next.height || peak.body == 0.0 {
            return 0.0;
        }
        let voicing = (last.voicing + peak.voicing + next.voicing + later.voicing) / 4.0;
        ramp(peak.height - earlier.height.min(earliest.height), RISES.0, RISES.1)
            * ramp(peak.height - now.height, FALLS.0, FALLS.1)
            * ramp(voicing, VOICINGS.0, VOICINGS.1)
            * ramp(now.body / peak.body, BODIES_LEFT.0, BODIES_LEFT.1)
            * sound.loudness(peak.body, BODIES_DB)
            * (1.0 - peak.known)
    }
}

/// The mean log power.
fn height(bands: &Bands) -> f32 {
    sum(&vectorised!(bands.map(ln))[HEIGHT_BANDS]) / HEIGHT_BANDS.len() as f32
}
