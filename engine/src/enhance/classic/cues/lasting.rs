//! Motors, bells and tones: sounds that go on without the dips that speech has several times a second.

use super::sound::{DISTINCT_RATIO, Sound};
use crate::dsp::{Minimum, NewSound, SPEECH_BINS, TINY_POWER, frames, larger, rate, smaller, sum};

const LAST_BIN: usize = SPEECH_BINS.1;
/// From 500 Hz up, speech keeps little through a window of 0.6 to 0.8 s. Below, a level voice does.
const FIRST_LASTING_BIN: usize = 16;
const SUBWINDOW_S: f32 = 0.2;
const SMOOTHING: f32 = rate(0.032);
const LASTING_DB: (f32, f32) = (-18.0, -12.0);
/// A noise's mean is about this many times its minimum. Anything higher in the bin is taken for speech.
const MEAN_OVER_MINIMUM: f32 = 8.0;

/// A tone stays within these ratios of its level, which follows it at this rate, and this far over the ambience.
const TONE_RATIOS: (f32, f32) = (0.75, 1.3);
const TONE_RATE: f32 = rate(0.08);
const TONE_OVER_AMBIENCE: f32 = 10.0;
/// It has done so for this long, if under 1 kHz and if over.
const LOW_TONE_BINS: usize = 32;
const TONE_FRAMES: (f32, f32) = (frames(0.6), frames(0.19));
const TONE_DB: (f32, f32) = (-22.0, -12.0);

/// What each frame of either adds to its evidence, and what any frame takes.
const LASTING_GAIN: f32 = 0.4;
const LASTING_LEAK: f32 = rate(0.32);

pub struct Lasting {
    pub undipping: NewSound,
    pub tone: NewSound,
    minimum: Minimum<LAST_BIN, 3>,
    tone_levels: [f32; LAST_BIN],
    tone_frames: [f32; LAST_BIN],
}

impl Lasting {
    pub const fn new() -> Self {
        Self {
            undipping: NewSound::NONE,
            tone: NewSound::NONE,
            minimum: Minimum::new(SUBWINDOW_S, 0.0),
            tone_levels: [0.0; LAST_BIN],
            tone_frames: [0.0; LAST_BIN],
        }
    }

    #[inline(always)]
    pub(super) fn hear(&mut self, sound: &Sound) {
        self.hear_undipping(sound);
        self.hear_tones(sound);
    }

    #[inline(always)]
    fn hear_undipping(&mut self, sound: &Sound) {
        let known = sound.frame.noises.known();
        let unclaimed = |bin: usize| sound.frame.power[bin] * (1.0 - known * sound.frame.claim[bin]);
        self.minimum.push(|bin| larger(unclaimed(bin) - sound.frame.events[bin], TINY_POWER), SMOOTHING);
        let mut lasting = [0.0; LAST_BIN];
        for (bin, lasting) in lasting.iter_mut().enumerate() {
            *lasting = larger(self.minimum.least(bin) - sound.ambience[bin], 0.0);
        }
        let weight = sound.loudness(sum(&lasting[FIRST_LASTING_BIN..]), LASTING_DB);
        let most = |bin: usize| lasting.get(bin).map_or(f32::MAX, |lasting| MEAN_OVER_MINIMUM * lasting);
        self.undipping.weaken(LASTING_LEAK);
        self.undipping.support(LASTING_GAIN, weight, |bin| smaller(sound.excess(bin), most(bin)));
    }

    /// A louder frame may be speech over the tone, so it only shortens the run. A quieter one ends it.
    #[inline(always)]
    fn hear_tones(&mut self, sound: &Sound) {
        let mut held = [0.0; LAST_BIN];
        for (bin, held) in held.iter_mut().enumerate() {
            let (power, level, frames) = (sound.frame.power[bin], self.tone_levels[bin], self.tone_frames[bin]);
            let ended = (power < TONE_RATIOS.0 * level) | (power < TONE_OVER_AMBIENCE * sound.ambience[bin]);
            let near = power < TONE_RATIOS.1 * level;
            let frames = if ended { 0.0 } else { larger(frames + if near { 1.0 } else { -1.0 }, 0.0) };
            let followed = if near { level + TONE_RATE * (power - level) } else { level };
            (self.tone_levels[bin], self.tone_frames[bin]) = (if frames > 0.0 { followed } else { power }, frames);
            let unknown = larger(smaller(power, level) - DISTINCT_RATIO * sound.frame.events[bin], 0.0);
            *held =
                if frames >= if bin < LOW_TONE_BINS { TONE_FRAMES.0 } else { TONE_FRAMES.1 } { unknown } else { 0.0 };
        }
        let weight = sound.loudness(sum(&held), TONE_DB);
        let beside_tone = |bin: usize| held.iter().skip(bin.saturating_sub(1)).take(3).any(|&power| power > 0.0);
        self.tone.weaken(LASTING_LEAK);
        self.tone.support(LASTING_GAIN, weight, |bin| if beside_tone(bin) { sound.excess(bin) } else { 0.0 });
    }
}
