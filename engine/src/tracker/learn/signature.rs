//! What the examples of a taught sound have in common, and how like them a frame is.

use std::array;
use std::ops::Range;

use arrayvec::ArrayVec;

use super::envelope::Envelope;
use super::timbre::{
    COMBS, FIRST_BIN, Fine, PITCHES, TOP_SPEAKING_PITCH, TOP_USUAL_PITCH, Timbre, best_match, quartiles,
};
use crate::dsp::{TINY_POWER, sum, vectorised};
use crate::room::{EXAMPLE_BINS, Examples, MOST_EXAMPLES};

/// In a held sound, this share of the examples has a twin whose ripple is this like its own.
const HELD_SHARE: f32 = 0.65;
const HELD_LIKENESS: f32 = 0.8;
/// A sound is pitched if this share of its examples is.
const PITCHED_SHARE: f32 = 0.3;
/// A tone with this share of its power under 700 Hz is too like a raised voice to be told by its pitch alone.
const LOW_TONE_SHARE: f32 = 0.6;
const LOW_TONE_BINS: usize = 23;
/// Its pitch may stray this many interquartile ranges from the median, within these quarter tones.
const PITCH_REACH: f32 = 1.5;
const PITCH_REACH_STEPS: (f32, f32) = (3.0, 9.0);
/// A held sound, and one that varies: how far each may move in frequency, and how far a bin may rise over its mean.
const HELD_LEEWAY: (f32, f32) = (1.02, 8.0);
const VARYING_LEEWAY: (f32, f32) = (1.36, 32.0);
/// Noise fits some comb this well.
const CHANCE_SALIENCE: f32 = 0.3;
/// In fitting an example under a frame, no bin counts as more than this many times the example's.
const FIT_RISE_RATIO: f32 = 2.0;
const FIT_ROUNDS: usize = 6;

/// What sets a sound apart from speech most surely.
pub enum Kind {
    /// Its pitch is over that of speech, as a baby's is. Holds the range of its [`COMBS`].
    HighPitched(Range<usize>),
    /// Its fine structure repeats, as a sung note's does.
    Held,
    /// Only its envelope does.
    Other,
}

pub struct Signature {
    pub kind: Kind,
    envelope: Envelope,
    loudnesses: ArrayVec<Fine, MOST_EXAMPLES>,
    ripples: ArrayVec<Fine, MOST_EXAMPLES>,
    /// The most that each bin may hold of a frame's power.
    ceiling: [f32; EXAMPLE_BINS],
}

/// A frame that may hold a taught sound.
pub struct Observation {
    /// Of all that is over the ambience, since a speech model may pass a mere part of the sound.
    pub timbre: Timbre,
    /// The power that the speech model passes.
    pub passed: [f32; EXAMPLE_BINS],
    /// How many bands of the envelope lie under Nyquist, and their log density as speech and as a murmur.
    pub bands: usize,
    pub speech_nats: f32,
    pub murmur_nats: f32,
}

/// A frame, set against a [`Signature`].
#[derive(Default)]
pub struct Likeness {
    /// How much better the sound's envelope fits than that of speech.
    pub envelope_nats: f32,
    /// The share of the passed power that is over the sound's ceiling, and so something else.
    pub foreign_db: f32,
    /// The cosine to the nearest example's ripple, or to the nearest comb.
    pub harmonics: f32,
    /// For a high-pitched sound, how much better the comb of some speaking pitch fits.
    pub rival: f32,
    /// For a held sound, the cosine to the nearest example's loudness.
    pub whole: f32,
}

/// The example whose ripple is most like a frame's, at the level at which it fits under that frame.
pub struct ExampleFit {
    /// Of the frame's power.
    pub shares: Fine,
    pub power: f32,
    /// The cosine between the ripples.
    pub likeness: f32,
}

impl Signature {
    /// Takes at least one example.
    pub fn new(examples: &Examples, bin_hz: f32) -> Self {
        let count = examples.frames().len();
        let (mut loudnesses, mut ripples) = (ArrayVec::new(), ArrayVec::new());
        let mut envelopes = ArrayVec::<_, MOST_EXAMPLES>::new();
        let mut pitches = ArrayVec::<_, MOST_EXAMPLES>::new();
        let mut mean = [0.0; EXAMPLE_BINS];
        for timbre in examples.spectra(bin_hz).map(|spectrum| Timbre::new(&spectrum)) {
            loudnesses.push(timbre.loudness);
            ripples.push(timbre.ripple);
            envelopes.push(timbre.envelope);
            pitches.extend(timbre.pitch());
            mean.iter_mut().zip(timbre.shares).for_each(|(mean, share)| *mean += share / count as f32);
        }
        let kind = Kind::of(&ripples, &mut pitches, sum(&mean[..LOW_TONE_BINS]));
        let ceiling = ceiling(&mean, if matches!(kind, Kind::Held) { HELD_LEEWAY } else { VARYING_LEEWAY });
        Self { kind, envelope: Envelope::fit(&envelopes), loudnesses, ripples, ceiling }
    }

    pub fn likeness(&self, frame: &Observation) -> Likeness {
        let Observation { timbre: frame, passed, bands, speech_nats, murmur_nats } = frame;
        // A hummed note is a murmur itself, and is told by its harmonics.
        let speech_nats = if matches!(self.kind, Kind::Held) { *speech_nats } else { speech_nats.max(*murmur_nats) };
        let mut foreign = *passed;
        vectorised!(for (power, most) in foreign.iter_mut().zip(&self.ceiling) {
            *power = (*power - most * frame.power).max(0.0);
        });
        let likeness = Likeness {
            envelope_nats: self.envelope.log_density(&frame.envelope[..*bands]) - speech_nats,
            foreign_db: 10.0 * (sum(&foreign) / (sum(passed) + TINY_POWER) + f32::EPSILON).log10(),
            ..Likeness::default()
        };
        match &self.kind {
            Kind::Held => {
                let harmonics = best_match(&frame.ripple, &self.ripples).1;
                Likeness { harmonics, whole: best_match(&frame.loudness, &self.loudnesses).1, ..likeness }
            }
            Kind::HighPitched(pitches) => {
                let harmonics = frame.salience(&COMBS[pitches.clone()]);
                let rival = frame.salience(&COMBS[..=TOP_USUAL_PITCH]) - harmonics.max(CHANCE_SALIENCE);
                Likeness { harmonics, rival: rival.max(0.0), ..likeness }
            }
            Kind::Other => likeness,
        }
    }

    pub fn fit(&self, frame: &Timbre) -> ExampleFit {
        let (example, likeness) = best_match(&frame.ripple, &self.ripples);
        let template = self.loudnesses[example].map(|loudness| loudness.powi(4));
        let scale = 1.0 / sum(&template);
        // Bins in which a voice rises over the example count as if it did not.
        let refit = |share: f32, _| {
            let bins = frame.shares[FIRST_BIN..].iter().zip(template);
            bins.map(|(heard, template)| heard.min(FIT_RISE_RATIO * share * scale * template)).sum()
        };
        let share = (0..FIT_ROUNDS).fold(1.0, refit);
        ExampleFit {
            shares: template.map(|power| share * scale * power),
            power: share * frame.power + TINY_POWER,
            likeness,
        }
    }
}

impl Kind {
    fn of(ripples: &[Fine], pitches: &mut [usize], low_share: f32) -> Self {
        let has_twin = |index: &usize| {
            let others = [&ripples[..*index], &ripples[index + 1..]];
            others.iter().any(|others| best_match(&ripples[*index], others).1 > HELD_LIKENESS)
        };
        let pitched = pitches.len() as f32 >= PITCHED_SHARE * ripples.len() as f32;
        let held = (0..ripples.len()).filter(has_twin).count() as f32 >= HELD_SHARE * ripples.len() as f32;
        match quartiles(pitches) {
            _ if held && low_share > LOW_TONE_SHARE => Self::Held,
            Some([low, median, high]) if pitched && median > TOP_SPEAKING_PITCH => {
                let reach =
                    (PITCH_REACH * (high - low) as f32).clamp(PITCH_REACH_STEPS.0, PITCH_REACH_STEPS.1) as usize;
                Self::HighPitched((median - reach).max(TOP_SPEAKING_PITCH)..(median + reach + 1).min(PITCHES))
            }
            _ if held => Self::Held,
            _ => Self::Other,
        }
    }
}

fn ceiling(mean: &[f32; EXAMPLE_BINS], (stretch, rise): (f32, f32)) -> [f32; EXAMPLE_BINS] {
    array::from_fn(|bin| {
        let (low, high) = ((bin as f32 / stretch).ceil() as usize, (bin as f32 * stretch) as usize);
        // Positive floats order as their bits do, and integers have a vector maximum.
        let most = mean[low..=high.min(EXAMPLE_BINS - 1)].iter().map(|share| share.to_bits()).max();
        rise * f32::from_bits(most.unwrap_or(0))
    })
}
