//! Whether channels hold the same sounds, and so should share one gain.
//!
//! The channels of one recording rise and fall together, band by band, however its microphones are spaced. Evidence
//! of that is summed over frames. It starts from none, since a wrong link loses words and a late one loses nothing.

use std::array::from_fn;

use crate::dsp::{BANDS, Bands, SPEECH, Spectrum, TINY_POWER, dot, larger, ln, ramp, rate, sum, vectorised};

/// A band's movement is its smoothed level against its recent mean.
const SMOOTHING: f32 = rate(0.032);
const MEAN_RATE: f32 = rate(0.16);
/// Bands 60 dB under the frame do not move.
const LEAST_BAND_SHARE: f32 = 1e-6;
/// Mean squared movements, in nepers, between which a frame comes to hold more than steady noise.
const ACTIVE_MOVEMENTS: (f32, f32) = (0.25, 0.6);
/// Past this one, as at a cut in one channel, disagreement counts in proportion.
const LARGE_MOVEMENT: f32 = 2.0;
/// The agreement of two channels' movements from which a frame counts for a link: if it is active, and if it is not.
const AGREEMENTS: (f32, f32) = (0.35, 0.7);
/// A band is drowned when it rises alone by this many nepers, under another channel that is this many times louder.
const LONE_RISE_NEPERS: f32 = 1.0;
const DROWNING_RATIO: f32 = 3.0;
/// Chance drowns so many nepers in a frame. Each further one costs this much evidence.
const CHANCE_DROWNED_NEPERS: f32 = 2.0;
const DROWNED_COST: f32 = 0.4;
/// Channels link above this evidence, and part at zero.
const LINKING_EVIDENCE: f32 = 8.0;
const EVIDENCE_RANGE: (f32, f32) = (-24.0, 16.0);

#[derive(Clone, Default)]
struct Channel {
    frames: u8,
    power: Bands,
    mean_nepers: Bands,
    movement: Bands,
}

pub struct Link {
    channels: Box<[Channel]>,
    evidence: f32,
    related: bool,
}

impl Link {
    pub fn new(channels: usize) -> Self {
        Self { channels: vec![Channel::default(); channels].into(), evidence: 0.0, related: false }
    }

    pub fn reset(&mut self) {
        self.channels.fill(Channel::default());
        (self.evidence, self.related) = (0.0, false);
    }

    /// Takes each channel's power, or `None` for silence, and says whether to link them.
    pub fn follow<'a>(&mut self, powers: impl Iterator<Item = Option<&'a Spectrum>>) -> bool {
        self.channels.iter_mut().zip(powers).for_each(|(channel, power)| channel.follow(power));
        // A channel that has never sounded drowns nothing.
        let mut sounding = self.channels.iter().filter(|channel| channel.frames > 0);
        let Some(first) = sounding.next() else { return false };
        let Some(step) = sounding.map(|other| vectorised!(first.evidence(other))).reduce(f32::min) else {
            return false;
        };
        self.evidence = (self.evidence + step).clamp(EVIDENCE_RANGE.0, EVIDENCE_RANGE.1);
        self.related = self.evidence > if self.related { 0.0 } else { LINKING_EVIDENCE };
        self.related
    }
}

impl Channel {
    fn follow(&mut self, power: Option<&Spectrum>) {
        let Some(bands) = power.map(|power| SPEECH.pool(power)) else { return self.movement = [0.0; BANDS] };
        // The first frame is half empty, so the second starts afresh too.
        self.frames = self.frames.saturating_add(1);
        let (smoothing, mean_rate) = if self.frames <= 2 { (1.0, 1.0) } else { (SMOOTHING, MEAN_RATE) };
        let least = LEAST_BAND_SHARE * sum(&bands) + TINY_POWER;
        vectorised!(for (band, heard) in bands.iter().enumerate() {
            self.power[band] += smoothing * (heard + least - self.power[band]);
            let nepers = ln(larger(self.power[band], least));
            self.mean_nepers[band] += mean_rate * (nepers - self.mean_nepers[band]);
            self.movement[band] = nepers - self.mean_nepers[band];
        });
    }

    /// What the last frame says for a link.
    #[inline(always)]
    fn evidence(&self, other: &Self) -> f32 {
        let [ours, theirs] = [self, other].map(|channel| dot(&channel.movement, &channel.movement));
        let agreement = 2.0 * dot(&self.movement, &other.movement) / (ours + theirs + f32::EPSILON);
        let movement = ours.max(theirs) / BANDS as f32;
        let active = ramp(movement, ACTIVE_MOVEMENTS.0, ACTIVE_MOVEMENTS.1);
        let agreed = active * (agreement - AGREEMENTS.0) + (1.0 - active) * (agreement - AGREEMENTS.1).max(0.0);
        let drowned = self.drowned_nepers(other) + other.drowned_nepers(self);
        agreed.min(agreed * (movement / LARGE_MOVEMENT).max(1.0))
            - DROWNED_COST * (drowned - CHANCE_DROWNED_NEPERS).max(0.0)
    }

    /// How much of this channel's sound the other would hide from a shared speech model.
    #[inline(always)]
    fn drowned_nepers(&self, other: &Self) -> f32 {
        sum(&from_fn::<_, BANDS, _>(|band| {
            let lone_rise = self.movement[band] - 2.0 * larger(other.movement[band], 0.0) - LONE_RISE_NEPERS;
            if other.power[band] > DROWNING_RATIO * self.power[band] { larger(lone_rise, 0.0) } else { 0.0 }
        }))
    }
}
