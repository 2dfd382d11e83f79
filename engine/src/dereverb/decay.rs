//! A blind estimate of the room's decay time: the weighted median slope of the falls after speech.

use super::fall::{Fall, Slope};
use crate::dsp::{DB_PER_NEPER, Spectrum, TINY_POWER, dot, ln, sum};

/// Five bands from 310 Hz to 3.4 kHz.
const EDGES_BINS: [usize; 6] = [10, 20, 34, 52, 76, 108];
/// The share of the ambience that is taken off. Its estimate holds some reverberation, so all of it would steepen falls.
const SUBTRACTED_SHARE: f32 = 0.5;
/// A band's sound counts as no weaker than this share of the ambience.
const LEAST_OVER_AMBIENCE: f32 = 0.1;

/// The histogram of the falls' decay times has even steps in the logarithm, up to 6 s.
const SHORTEST_S: f32 = 0.05;
const STEP_NEPERS: f32 = 0.1;
const STEPS: usize = 48;
/// Running speech gives a few falls a second.
const LEAST_FALLS: u32 = 6;
const REMEMBERED_FALLS: f32 = 100.0;

/// Slow falls are cut short by the next word, and quick ones are slowed by the voice's own release, so the median
/// goes as this power of the true time, and is this at one second. Both were fitted on measured and modelled rooms.
const MEDIAN_EXPONENT: f32 = 0.83;
const MEDIAN_AT_ONE_SECOND_S: f32 = 1.07;
/// The words' own endings read as up to about this.
const ECHOING_S: f32 = 0.5;

/// Measures the time in which the room's reverberation falls by 60 dB (RT60), from the speech in it.
#[derive(Clone)]
pub struct DecayMeter {
    falls: [Fall; EDGES_BINS.len() - 1],
    histogram: [f32; STEPS],
    counted_falls: u32,
    /// Read in every frame, and changed only by a fall.
    decay_s: Option<f32>,
}

impl DecayMeter {
    /// One that has heard nothing.
    pub fn new() -> Self {
        Self { falls: Default::default(), histogram: [0.0; STEPS], counted_falls: 0, decay_s: None }
    }

    /// Takes a frame's power, the probability of speech in each bin, and the ambience's power.
    pub fn hear(&mut self, power: &Spectrum, speech: &Spectrum, ambience: &Spectrum) {
        for (band, edges) in EDGES_BINS.windows(2).enumerate() {
            let [power, speech, ambience] = [power, speech, ambience].map(|bins| &bins[edges[0]..edges[1]]);
            let whole = sum(power);
            let over_ambience = (whole / (sum(ambience) + TINY_POWER) - SUBTRACTED_SHARE).max(LEAST_OVER_AMBIENCE);
            let is_speech = dot(power, speech) > 0.5 * whole;
            if let Some(slope) = self.falls[band].follow(DB_PER_NEPER * ln(over_ambience), is_speech) {
                self.count(slope);
            }
        }
    }

    /// `None` until a few words have ended. It follows about the last minute of speech.
    pub fn decay_s(&self) -> Option<f32> {
        self.decay_s
    }

    fn estimate_s(&self) -> Option<f32> {
        if self.counted_falls < LEAST_FALLS {
            return None;
        }
        let mut rest = sum(&self.histogram) / 2.0;
        let steps = self.histogram.iter().enumerate().find_map(|(step, weight)| {
            rest -= weight;
            (rest < 0.0).then(|| (step + 1) as f32 + rest / weight)
        })?;
        let median_s = SHORTEST_S * (steps * STEP_NEPERS).exp();
        Some((median_s / MEDIAN_AT_ONE_SECOND_S).powf(1.0 / MEDIAN_EXPONENT))
    }

    /// Whether the voice has enough of a room on it for De-reverb to be worth suggesting.
    pub fn is_echoing(&self) -> bool {
        self.decay_s.is_some_and(|decay_s| decay_s >= ECHOING_S)
    }

    fn count(&mut self, slope: Slope) {
        const NEGLIGIBLE_WEIGHT: f32 = 1e-9;
        let kept = 1.0 - 1.0 / REMEMBERED_FALLS;
        self.histogram.iter_mut().for_each(|weight| *weight = (*weight * kept - NEGLIGIBLE_WEIGHT).max(0.0));
        let step = ln(60.0 / slope.db_per_s / SHORTEST_S) / STEP_NEPERS;
        self.histogram[(step as usize).min(STEPS - 1)] += slope.length_s * slope.depth_db();
        self.counted_falls = self.counted_falls.saturating_add(1);
        self.decay_s = self.estimate_s();
    }
}

impl Default for DecayMeter {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    use std::array;

    use hushmark_scenes::quick::*;
    use hushmark_scenes::voices::talkers;

    use super::*;
    use crate::dereverb::rooms::{in_room, powers};
    use crate::dsp::BINS;

    /// Plays the sound over a room tone 30 dB under speech, as speech of that probability.
    fn hear(meter: &mut DecayMeter, sound: &[f32], speech: f32) {
        let tone = room_tone(1, sound.len() as f32 / RATE_HZ as f32, -54.0);
        let frames = powers(&tone);
        let ambience = array::from_fn(|bin| frames.iter().map(|power| power[bin]).sum::<f32>() / frames.len() as f32);
        powers(&with(tone, sound, &[0.0])).iter().for_each(|power| meter.hear(power, &[speech; BINS], &ambience));
    }

    fn measured(sound: &[f32], speech: f32) -> DecayMeter {
        let mut meter = DecayMeter::new();
        hear(&mut meter, sound, speech);
        meter
    }

    #[test]
    fn four_rooms_in_five_are_within_a_quarter() {
        let mut ratios = Vec::new();
        for talker in talkers(17.0) {
            for decay_s in [0.3, 0.45, 0.7, 1.0, 1.5] {
                let meter = measured(&in_room(&talker, decay_s, ratios.len() as u64), 1.0);
                ratios.push(meter.decay_s().unwrap() / decay_s);
            }
        }
        assert!(ratios.iter().filter(|ratio| (0.75..1.25).contains(*ratio)).count() >= 12, "{ratios:?}");
    }

    #[test]
    fn a_live_room_is_echoing_and_a_booth_is_not() {
        for talker in talkers(17.0) {
            assert!(measured(&in_room(&talker, 0.7, 1), 1.0).is_echoing());
            assert!(!measured(&in_room(&talker, 0.15, 1), 1.0).is_echoing() && !measured(&talker, 1.0).is_echoing());
        }
    }

    #[test]
    fn only_speech_is_measured() {
        assert_eq!(measured(&silence(20.0), 1.0).decay_s(), None);
        assert_eq!(measured(&in_room(&speech(17.0), 0.7, 1), 0.1).decay_s(), None);
    }

    #[test]
    fn it_follows_a_move_to_another_room() {
        let mut meter = measured(&in_room(&speech(34.0), 1.2, 1), 1.0);
        hear(&mut meter, &in_room(&speech(68.0), 0.4, 2), 1.0);
        assert!((0.3..0.5).contains(&meter.decay_s().unwrap()), "{:?}", meter.decay_s());
    }
}
