//! Keeps a crowd down through a long pause.
//!
//! When one voice of a crowd stands out, the network half believes in it, and believes more the longer the talker
//! is away. So once it has wavered over such a voice, the pause lasts until one rises well over the crowd,
//! or leaves the network in no doubt.

use std::ops::Range;

use crate::math::{dot, ramp, sum, vectorised};
use crate::minimum::Minimum;
use crate::settings::Settings;
use crate::spectrum::{Spectrum, TINY_POWER, frames};

/// 125 Hz to 8 kHz, and the part of that which holds most of a vowel and little of a breath.
const VOICE_BINS: Range<usize> = 4..256;
const VOWEL_BINS: Range<usize> = 4..48;
/// The steady noise is this many times the least smoothed power of the last two seconds. Past the second ratio,
/// noise is more than chance.
const STEADY_BIAS: f32 = 1.3;
const CHANCE_RATIO: f32 = 2.0;
const SUBWINDOW_FRAMES: usize = 25;
const SMOOTHING: f32 = 0.5;

/// The crowd's power is learned from frames whose voice has less than this share of the talker's.
const QUIET_SHARE: f32 = 0.1;
const RISE_FRAMES: f32 = frames(2.0);
const FALL_FRAMES: f32 = frames(6.4);
/// One frame counts up to this many times the noise so far, so that a slam is no crowd.
const MOST_RISE_RATIO: f32 = 30.0;

/// The shares of a frame that the network keeps when it wavers, is sure of a voice, and is certain.
const WAVERING_SHARE: f32 = 0.06;
const SURE_SHARE: f32 = 0.85;
const CERTAIN_SHARE: f32 = 0.93;
/// For this long after a word, a wavering frame is its decay.
const DECAY_FRAMES: f32 = frames(0.3);
/// So many wavering frames make a crowd, which is then remembered this long.
const CROWD_FRAMES: f32 = frames(0.1);
const CROWD_MEMORY_FRAMES: f32 = frames(30.0);
/// A crowd goes on stirring, unlike a chair that creaked once: it counts from between these times the steady noise.
const RESTLESS_RATIOS: (f32, f32) = (0.25, 0.5);
/// A talker rises this many times over a crowd's mean power, or over the last talker's.
const OVER_CROWD_RATIO: f32 = 12.0;
const OVER_TALKER_RATIO: f32 = 1.5;
/// A pause is long from this time on, with a fade at its start.
const LONG_PAUSE_FRAMES: f32 = frames(2.0);
const FADE_FRAMES: f32 = frames(0.2);
/// The Speech Guard settings between which every doubtful voice comes to be let through.
const SPARING_GUARDS: (f32, f32) = (0.6, 0.75);

pub struct Crowd {
    least: Minimum<1, 4>,
    /// The mean of what is removed, beyond the steady noise.
    power: f32,
    /// A crowd is there from 1 on. Up to 2.
    evidence: f32,
    pause_frames: f32,
}

impl Crowd {
    pub const fn new() -> Self {
        Self { least: Minimum::new(SUBWINDOW_FRAMES, f32::MAX), power: 0.0, evidence: 0.0, pause_frames: 0.0 }
    }

    /// `speech_level` is zero until someone has spoken. Until then no pause begins.
    pub fn hush(&mut self, power: &Spectrum, speech_level: f32, controls: &Settings, gain: &mut Spectrum) {
        let kept_in = |bins: Range<usize>| dot(&power[bins.clone()], &gain[bins]);
        let (total, kept, vowel) = vectorised!((sum(&power[VOICE_BINS]), kept_in(VOICE_BINS), kept_in(VOWEL_BINS)));
        self.least.push(|_| total + TINY_POWER, SMOOTHING);
        let steady = STEADY_BIAS * self.least.least(0);
        if kept < QUIET_SHARE * speech_level {
            let removed =
                (total - kept - CHANCE_RATIO * steady).clamp(TINY_POWER, MOST_RISE_RATIO * (self.power + steady));
            self.power += (removed - self.power) / if removed > self.power { RISE_FRAMES } else { FALL_FRAMES };
        }

        let crowded = ramp(self.evidence, 0.5, 1.0) * ramp(self.power / steady, RESTLESS_RATIOS.0, RESTLESS_RATIOS.1);
        let stands_out = crowded < 1.0 || kept > OVER_CROWD_RATIO * self.power;
        let sure = kept > steady.max(SURE_SHARE * (total - steady));
        if (sure && stands_out) || kept > CERTAIN_SHARE * total || kept >= OVER_TALKER_RATIO * speech_level {
            self.pause_frames = 0.0;
        } else {
            self.pause_frames = (self.pause_frames + 1.0).min(LONG_PAUSE_FRAMES + FADE_FRAMES);
        }
        let wavers = total > 2.0 * CHANCE_RATIO * steady && vowel > WAVERING_SHARE * total;
        let change =
            if wavers && self.pause_frames > DECAY_FRAMES { 1.0 / CROWD_FRAMES } else { -1.0 / CROWD_MEMORY_FRAMES };
        self.evidence = (self.evidence + change).clamp(0.0, 2.0);

        // A lesson must hear a voice as one, in order to refuse it.
        let spared = ramp(controls.speech_guard, SPARING_GUARDS.0, SPARING_GUARDS.1).max(controls.learn.into());
        let long = ramp(self.pause_frames - LONG_PAUSE_FRAMES, 0.0, FADE_FRAMES);
        let share = 1.0 - crowded * long * (1.0 - spared);
        vectorised!(for gain in gain {
            *gain *= share;
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spectrum::BINS;

    const STEADY_POWER: f32 = 1e-3;
    /// 15 dB under the talker, and 15 dB over the steady noise.
    const NEIGHBOUR_POWER: f32 = 0.03;

    /// Plays a frame of which the network keeps `share`, and gives what is left of that.
    fn hear(crowd: &mut Crowd, power: f32, share: f32, controls: &Settings) -> f32 {
        let (mut spectrum, mut gain) = ([0.0; BINS], [share; BINS]);
        spectrum[VOWEL_BINS.start] = power;
        crowd.hush(&spectrum, 1.0, controls, &mut gain);
        gain[0] / share
    }

    /// Four seconds of a pause in which a neighbour's syllables come and go.
    fn after_syllables(power: f32, share: f32) -> Crowd {
        let mut crowd = Crowd::new();
        for frame in 0..250 {
            let (power, share) = if frame % 25 < 15 { (STEADY_POWER, 0.01) } else { (power, share) };
            hear(&mut crowd, power, share, &Settings::default());
        }
        crowd
    }

    #[test]
    fn a_voice_of_the_crowd_stays_out_when_the_network_grows_sure_of_it() {
        let mut crowd = after_syllables(NEIGHBOUR_POWER, 0.4);
        assert_eq!(hear(&mut crowd, NEIGHBOUR_POWER, 0.9, &Settings::default()), 0.0);
    }

    #[test]
    fn a_voice_that_is_certain_or_stands_out_ends_the_pause_at_once() {
        for (power, share) in [(NEIGHBOUR_POWER, 0.97), (8.0 * NEIGHBOUR_POWER, 0.9), (4.0, 0.5)] {
            let mut crowd = after_syllables(NEIGHBOUR_POWER, 0.4);
            assert_eq!(hear(&mut crowd, power, share, &Settings::default()), 1.0, "{power}, {share}");
            assert_eq!(hear(&mut crowd, NEIGHBOUR_POWER, 0.3, &Settings::default()), 1.0, "{power}, {share}");
        }
    }

    #[test]
    fn neither_steady_noise_nor_clatter_is_a_crowd() {
        for (power, share) in [(STEADY_POWER, 0.4), (NEIGHBOUR_POWER, 0.01)] {
            assert_eq!(hear(&mut after_syllables(power, share), NEIGHBOUR_POWER, 0.3, &Settings::default()), 1.0);
        }
    }

    #[test]
    fn speech_guard_and_learn_spare_every_voice() {
        let usual = Settings::default();
        for controls in [Settings { speech_guard: 0.75, ..usual }, Settings { learn: true, ..usual }] {
            assert_eq!(hear(&mut after_syllables(NEIGHBOUR_POWER, 0.4), NEIGHBOUR_POWER, 0.3, &controls), 1.0);
        }
    }
}
