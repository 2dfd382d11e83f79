//! What passes between the tracker and an enhancer.

use std::array::from_fn;

use crate::dsp::{BANDS, BINS, Bands, Floor, Level, MEL, Spectrum, larger, smaller, vectorised};
use crate::room::{AMBIENCE, Room, SLOTS, State};

/// The ratios to the floor within which the ambience is believed.
const AMBIENCE_OVER_FLOOR: (f32, f32) = (0.3, 2.5);
/// The ambience learns least from its loudest frames, which leaves it this many times too low.
const AMBIENCE_BIAS: f32 = 1.25;

/// What the tracker knows of one channel's noise. Others only read it.
pub struct NoiseEstimate {
    /// The bins, and the mel bands, that lie under Nyquist.
    pub live_bins: usize,
    pub live_bands: usize,
    pub floor: Floor,
    /// The ambience as it is now. It starts from the room's, and goes on where that is frozen or another channel's.
    pub ambience: State,
    /// The expected power of the events in the last frame.
    pub events: Spectrum,
    /// Per slot: the probability that its state is the one sounding, and its expected power as a ratio to its mean.
    pub posterior: [f32; SLOTS],
    pub levels: [f32; SLOTS],
    /// How much of the likeliest event's mean power was there. Zero for the ambience.
    pub presence: f32,
    /// How badly the states fit the last half second: Bai (4.20).
    pub z: f32,
    /// From 0 to 1: how voiced the present frame is, and how lately one surely was.
    pub voicing: f32,
    pub lately_voiced: f32,
    /// The mean power of voiced speech. Zero until there has been some.
    pub speech_level: Level,
    /// The evidence that a new sound needs.
    pub novelty: f32,
}

impl NoiseEstimate {
    pub(super) fn new(live_bins: usize, ambience: &State) -> Self {
        let under_nyquist = MEL.centres_bins.iter().filter(|&&centre| centre < live_bins as f32).count();
        let (posterior, levels, speech_level) = Default::default();
        Self {
            live_bins,
            // A band reaches up to the next one's centre.
            live_bands: if live_bins == BINS { BANDS } else { under_nyquist - 1 },
            floor: Floor::new(),
            ambience: *ambience,
            events: [0.0; BINS],
            posterior,
            levels,
            presence: 0.0,
            z: 0.0,
            voicing: 0.0,
            lately_voiced: 0.0,
            speech_level,
            novelty: 0.0,
        }
    }

    /// The ambience, held near the floor: so it falls at once at a cut, never sticks far too low, and is not removed
    /// before the floor is trusted.
    pub fn steady(&self) -> Spectrum {
        let (floor, ambience) = (&self.floor.trusted.bins, self.ambience.spectrum());
        let (least, most) = AMBIENCE_OVER_FLOOR;
        vectorised!(
            from_fn(|bin| AMBIENCE_BIAS * smaller(larger(ambience[bin], least * floor[bin]), most * floor[bin]))
        )
    }

    /// Writes one slot's share of the noise, per bin.
    pub fn share_of(&self, slot: usize, room: &Room, shares: &mut Spectrum) {
        let (state, weight) = match room.state(slot) {
            None => return shares.fill(0.0),
            Some(_) if slot == AMBIENCE => (&self.ambience, 1.0),
            Some(event) => (event, self.posterior[slot] * self.levels[slot]),
        };
        for (bin, share) in shares.iter_mut().enumerate() {
            *share = (weight * (state.spectrum()[bin] / (self.ambience.spectrum()[bin] + self.events[bin]))).min(1.0);
        }
    }
}

/// What a speech model makes of one frame.
pub struct SpeechReport {
    /// Per bin, the probability that speech is louder than noise. For Gaussian sounds that is ξ / (1 + ξ), the speech's
    /// expected share of the power.
    pub speech: Spectrum,
    /// Per mel band, how far the tracker may rely on that, from 0 to 1.
    pub confidence: Bands,
    /// A model that passes whatever it cannot explain hides new sounds from the Z-test, so it names them itself.
    pub nominee: Option<Nominee>,
}

impl SpeechReport {
    pub const NONE: Self = Self { speech: [0.0; BINS], confidence: [1.0; BANDS], nominee: None };
}

/// A new sound that a speech model has found.
pub struct Nominee {
    /// What it adds to the ambience.
    pub spectrum: Spectrum,
    /// How much likelier it makes the recent frames. `None` if other cues stand in for the likelihood test.
    pub gain_nats: Option<f32>,
}
