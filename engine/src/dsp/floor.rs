//! The steady noise: Bai's safety-net state (section 4.3.5), which no wrong decision leads astray for long.
//!
//! It averages the bins that look like noise, as Gerkmann and Hendriks do, and minimum statistics pull it up when
//! the room gets louder.

use std::array::from_fn;

use super::bands::{BANDS, Bands, MEL, SPEECH};
use super::math::{larger, limit, ln, ramp, smaller, sum, vectorised};
use super::minimum::Minimum;
use super::spectrum::{BINS, Spectrum, TINY_POWER, frames, rate};

/// A bin this many times the floor is as likely as not something else. Leaving those out biases the mean down.
const PRESENT_RATIO: f32 = 5.0;
const BIAS: f32 = 1.15;
/// The minimum is that of the smoothed power over three or four of these subwindows.
const SUBWINDOW_S: f32 = 0.36;
const SMOOTHING: f32 = rate(0.107);
/// After a fall to this share of the floor, as at a cut, the smoothing is quick and the floor starts young again.
const FALLEN_RATIO: f32 = 0.02;
const FALLING_SMOOTHING: f32 = rate(0.023);
/// A first frame under this share of a known ambience, in a quarter of the bands, is of a quieter place.
const ELSEWHERE_RATIO: f32 = 0.1;
/// Steady noise rests within this ratio of its minimum for these shares of the time or more, and speech does not.
const RESTING_RATIO: f32 = 4.0;
const RESTING_SHARES: (f32, f32) = (0.55, 0.85);
/// The rates at which that share is followed, in a pause and among voiced frames.
const RESTING_RATES: (f32, f32) = (rate(0.23), rate(0.53));
/// In a resting bin the floor climbs to this multiple of the minimum. A voiced frame slows that by this share.
const MEAN_OVER_MINIMUM: f32 = 1.5;
const VOICED_BRAKE: f32 = 0.9;
/// The floor stays under this multiple of the smoothed power: the first at a start, and the second once grown.
const CEILINGS: (f32, f32) = (2.0, 5.0);
const GROWN_FRAMES: f32 = frames(0.8);
const YOUNG_FRAMES: f32 = frames(0.48);
/// After a cold start these first frames are taken for noise, though they may be a word.
const FIRST_FRAMES: f32 = frames(0.064);
/// So trust comes slowly: at one rate to a band that is unvoiced and near its floor, and at another to any.
const TRUST_RATES: (f32, f32) = (rate(0.256), rate(2.4));
const NEAR_NEPERS: (f32, f32) = (1.2, 0.6);
/// Meanwhile the room learns all that is heard at first, and then the bins up to this multiple of the best guess.
const WAKING_FRAMES: (f32, f32) = (frames(0.1), frames(0.2));
const UNTRUSTED_RATIO: f32 = 3.0;

/// A spectrum, and the same in the [`SPEECH`] bands.
#[derive(Clone, Copy)]
pub struct Powers {
    pub bins: Spectrum,
    pub bands: Bands,
}

/// A frame, and what is known of it.
pub struct Heard<'a> {
    pub power: &'a Spectrum,
    /// Per bin, the probability that speech or an event is what is heard.
    pub occupied: &'a Spectrum,
    /// From 0 to 1: how voiced it is, and how lately a frame was.
    pub voicing: f32,
    pub lately_voiced: f32,
}

pub struct Floor {
    pub best_guess: Powers,
    /// The part of the guess that is safe to remove: none at a cold start, and all of it within two seconds.
    pub trusted: Powers,
    trust: Bands,
    age_frames: f32,
    minimum: Minimum<BINS, 3>,
    resting_shares: Spectrum,
}

impl Floor {
    pub const fn new() -> Self {
        let none = Powers { bins: [TINY_POWER; BINS], bands: [TINY_POWER; BANDS] };
        let minimum = Minimum::new(SUBWINDOW_S, 0.0);
        Self {
            best_guess: none,
            trusted: none,
            trust: [0.0; BANDS],
            age_frames: 0.0,
            minimum,
            resting_shares: [0.0; BINS],
        }
    }

    /// Before a first frame, takes the ambience that is `known` from 0 Hz up, unless the frame belies it.
    pub fn start_from(&mut self, known: &[f32], power: &Spectrum) {
        if self.age_frames > 0.0 || known.is_empty() {
            return;
        }
        // Bins that the room has never heard are not silent: they are guessed from this frame, which is half empty.
        let (mut start, pooled) = ([0.0; BINS], MEL.pool(power));
        MEL.spread(&from_fn(|band| 2.0 * pooled[band] / MEL.widths_bins[band] + TINY_POWER), &mut start);
        start[..known.len()].copy_from_slice(known);
        if bands_under(&SPEECH.pool(power), &SPEECH.pool(&start), ELSEWHERE_RATIO) <= BANDS / 4 {
            (self.best_guess.bins, self.minimum.smoothed) = (start, start);
            (self.trust, self.age_frames) = ([1.0; BANDS], GROWN_FRAMES);
            self.publish();
        }
    }

    /// Takes a frame. The floor stays under `most`.
    pub fn follow(&mut self, frame: &Heard, memory_frames: f32, most: Option<&Spectrum>) {
        let (bands, guess) = (SPEECH.pool(frame.power), &self.best_guess.bands);
        self.age_frames += 1.0;
        let mut smoothing = SMOOTHING;
        if bands_under(&bands, guess, FALLEN_RATIO) > BANDS / 2 && sum(&bands) < FALLEN_RATIO * sum(guess) {
            (smoothing, self.age_frames) = (FALLING_SMOOTHING, self.age_frames.min(FIRST_FRAMES + 1.0));
        }
        vectorised!({
            self.minimum.push(|bin| frame.power[bin] + TINY_POWER, smoothing.max(self.age_frames.recip()));
            self.track(frame, memory_frames.min(self.age_frames).recip());
            most.inspect(|most| limit(&mut self.best_guess.bins, *most));
            for ((trust, heard), guess) in self.trust.iter_mut().zip(bands).zip(self.best_guess.bands) {
                let near = ramp(ln((heard + TINY_POWER) / guess).abs(), NEAR_NEPERS.0, NEAR_NEPERS.1);
                *trust = smaller(*trust + near * (1.0 - frame.voicing) * TRUST_RATES.0 + TRUST_RATES.1, 1.0);
            }
        });
        self.publish();
    }

    /// Whether it rests on too few frames to judge a state's fit by, after a cold start or a fall.
    pub fn is_young(&self) -> bool {
        self.age_frames < YOUNG_FRAMES
    }

    /// Takes noise that is not yet trusted out of the probabilities of speech, so that the room learns it at once.
    pub fn discount_untrusted(&self, power: &Spectrum, speech: &mut Spectrum) {
        if self.trust != [1.0; BANDS] {
            let awake = ramp(self.age_frames, WAKING_FRAMES.0, WAKING_FRAMES.1);
            vectorised!(for bin in 0..BINS {
                let untrusted = UNTRUSTED_RATIO * (self.best_guess.bins[bin] - self.trusted.bins[bin]);
                speech[bin] *= awake * larger(1.0 - untrusted / (power[bin] + TINY_POWER), 0.0);
            });
        }
    }

    #[inline(always)]
    fn track(&mut self, frame: &Heard, rate: f32) {
        let least_absence = f32::from(self.age_frames <= FIRST_FRAMES);
        let ceiling = CEILINGS.0 + (CEILINGS.1 - CEILINGS.0) * (self.age_frames / GROWN_FRAMES).min(1.0).powi(2);
        let climb_rate = SMOOTHING * (1.0 - VOICED_BRAKE * frame.voicing);
        let resting_rate = RESTING_RATES.0 + frame.lately_voiced.sqrt() * (RESTING_RATES.1 - RESTING_RATES.0);
        let resting_slope = (RESTING_SHARES.1 - RESTING_SHARES.0).recip();
        for bin in 0..BINS {
            let (power, old) = (frame.power[bin] + TINY_POWER, self.best_guess.bins[bin]);
            let (smoothed, least) = (self.minimum.smoothed[bin], self.minimum.least(bin));
            let squared = smaller(power / (PRESENT_RATIO * old), 1e4).powi(2) + f32::EPSILON;
            let absence = (1.0 - frame.occupied[bin]) / (1.0 + squared * squared);
            let averaged = old + rate * larger(absence, least_absence) * (BIAS * power - old);

            let (rests, share) = (smoothed < RESTING_RATIO * least, &mut self.resting_shares[bin]);
            *share += resting_rate * (if rests { 1.0 } else { f32::EPSILON } - *share);
            let climb = climb_rate * ((*share - RESTING_SHARES.0) * resting_slope).clamp(0.0, 1.0);
            let climbed = averaged + climb * larger(MEAN_OVER_MINIMUM * least - averaged, 0.0);
            self.best_guess.bins[bin] = smaller(climbed, ceiling * smoothed);
        }
    }

    fn publish(&mut self) {
        self.best_guess.bands = SPEECH.pool(&self.best_guess.bins);
        self.trusted = self.best_guess;
        if self.trust != [1.0; BANDS] {
            let mut shares = [0.0; BINS];
            SPEECH.spread(&self.trust.map(|trust| trust.powi(4)), &mut shares);
            self.trusted.bins.iter_mut().zip(shares).for_each(|(power, share)| *power = share * *power + TINY_POWER);
            self.trusted.bands = SPEECH.pool(&self.trusted.bins);
        }
    }
}

fn bands_under(heard: &Bands, floor: &Bands, ratio: f32) -> usize {
    heard.iter().zip(floor).filter(|(heard, floor)| **heard < ratio * **floor).count()
}
