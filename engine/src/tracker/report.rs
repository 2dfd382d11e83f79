//! What passes between the tracker and an enhancer.

use std::array::from_fn;

use crate::dsp::{BANDS, BINS, Bands, Floor, Level, MEL, Spectrum, larger, smaller, vectorised};
use crate::room::{AMBIENCE, Room, SLOTS, State};

/// The ratios to the floor within which the ambience is believed.
const AMBIENCE_OVER_FLOOR: (f32, f32) = (0.3, 6.0);
/// The ambience learns least from its loudest frames, which leaves it this many times too low.
pub const AMBIENCE_BIAS: f32 = 1.25;
/// An event that is less likely than this adds nothing to the estimate.
const LEAST_POSTERIOR: f32 = 1e-6;
/// A new scene outdoes the ambience in this many bands. It is under 6 dB over that, or else 10 dB under the speech.
const SCENE_BANDS: usize = BANDS * 3 / 8;
const SCENE_OVER_AMBIENCE: f32 = 4.0;
const SCENE_UNDER_SPEECH: f32 = 0.1;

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
    /// The part of that which has gone on for a second or more, and the slots that it comes from.
    pub lasting_events: Spectrum,
    pub lasting: [bool; SLOTS],
    /// Per event: the probability that it is sounding, and its expected power as a ratio to its mean. The ambience's
    /// probability is that of sounding alone.
    pub posterior: [f32; SLOTS],
    pub levels: [f32; SLOTS],
    /// Per event that is likely sounding, how much of its mean power was there.
    pub presences: [f32; SLOTS],
    /// How badly the states fit the last half second: Bai (4.20).
    pub z: f32,
    /// From 0 to 1: how voiced the present frame is, and how lately one surely was.
    pub voicing: f32,
    pub lately_voiced: f32,
    /// The mean power of speech. Zero until there has been a vowel.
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
            lasting_events: [0.0; BINS],
            lasting: [false; SLOTS],
            posterior,
            levels,
            presences: [0.0; SLOTS],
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

    /// Per event, its expected power as a ratio to its mean.
    pub fn expected_levels(&self) -> [f32; SLOTS] {
        from_fn(
            |slot| if self.posterior[slot] > LEAST_POSTERIOR { self.posterior[slot] * self.levels[slot] } else { 0.0 },
        )
    }

    /// The ambience with the lasting events: what a new sound is heard over.
    pub fn background(&self) -> State {
        let mut background = self.ambience;
        if self.lasting.contains(&true) {
            background.reshape(|bins| bins.iter_mut().zip(&self.lasting_events).for_each(|(sum, add)| *sum += add));
        }
        background
    }

    /// Whether a sound of this power is so loud, against the ambience and against the speech, that it is no new scene.
    pub fn is_too_loud_for_a_scene(&self, power: f32) -> bool {
        power > (SCENE_OVER_AMBIENCE * self.ambience.power()).max(SCENE_UNDER_SPEECH * self.speech_level.mean)
    }

    pub fn is_widely_outdone_by(&self, sound: &State) -> bool {
        sound.bands().iter().zip(self.ambience.bands()).filter(|(new, old)| new > old).count() >= SCENE_BANDS
    }

    /// Whether a sound may be a cut or a fade to another scene.
    pub fn may_be_new_scene(&self, sound: &State) -> bool {
        self.is_widely_outdone_by(sound) && !self.is_too_loud_for_a_scene(sound.power())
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
