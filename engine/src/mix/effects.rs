//! Keep Effects: gives back all that stands over the ambience, with or without a state.
//!
//! Music would pass for an ambience within a second. So while notes or onsets keep coming, what counts as the ambience
//! here may fall and not rise.

use std::array::from_fn;

use crate::dsp::{BANDS, BINS, Bands, CHANCE_VARIANCE, MEL, Spectrum, TINY_POWER};
use crate::dsp::{decay, dot, frames, ln, ramp, rate, ripple, sum, vectorised};
use crate::room::Profile;

/// A band opens from so many nepers and deviations over the ambience, and is fully open this much further on.
const OPENING_NEPERS: f32 = 1.0;
const OPENING_DEVIATIONS: f32 = 2.0;
const OPENING_WIDTH_NEPERS: f32 = 0.7;
/// It then stays open for a decay, while that is between these ratios to the ambience or over them.
const RELEASE: f32 = decay(0.25);
const DECAY_NEPERS: (f32, f32) = (0.5, 1.2);
/// Notes are sought up to 4 kHz, as peaks over the mean of so many bins to each side.
const NOTE_BINS: usize = 120;
const SURROUND_BINS: usize = 4;
/// Peaks that outlast this are the ambience's own tones.
const TONE_RATE: f32 = rate(2.0);
/// There are notes while the peaks of frames that do not overlap correlate this well, over this long.
const NOTE_CORRELATION: f32 = 0.3;
const CORRELATION_RATE: f32 = rate(0.064);
/// An onset raises the mean band by this much.
const ONSET_NEPERS: f32 = 1.0;
/// So long after the last note or onset, the ambience is believed again. Frames with this much speech do not count.
const BUSY_FRAMES: f32 = frames(0.6);
const MOST_SPEECH_SHARE: f32 = 0.5;
/// Meanwhile it rises by 0.5 dB a second, in case it is a place that is never calm.
const BUSY_RISE: f32 = 1.0 + rate(8.7);
/// It falls only to this many times what is heard, or every chance dip would take it down.
const BUSY_MARGIN: f32 = 2.0;
/// If there was no such time of calm first, the ambience is unknown, and is taken to be this share of what is heard.
const CALM_FRAMES: f32 = frames(0.25);
const UNKNOWN_SHARE: f32 = 0.01;

#[derive(Clone, Copy)]
struct Past {
    peaks: [f32; NOTE_BINS],
    nepers: Bands,
}

pub struct Effects {
    ambience: Profile,
    openings: Bands,
    /// The last two frames, the older first.
    past: [Past; 2],
    heard_frames: f32,
    calm_frames: f32,
    busy_frames: f32,
    tones: [f32; NOTE_BINS],
    correlation: f32,
}

impl Effects {
    pub const fn new() -> Self {
        let (bands, bins) = ([0.0; BANDS], [0.0; NOTE_BINS]);
        Self {
            ambience: Profile { power: [TINY_POWER; BANDS], variance: bands },
            openings: bands,
            past: [Past { peaks: bins, nepers: bands }; 2],
            heard_frames: 0.0,
            calm_frames: 0.0,
            busy_frames: 0.0,
            tones: bins,
            correlation: 0.0,
        }
    }

    /// Raises `gain` towards `amount` in the bands where something other than speech stands out.
    pub fn restore(
        &mut self,
        (power, speech): (&Spectrum, &Spectrum),
        ambience: &Profile,
        amount: f32,
        gain: &mut Spectrum,
    ) {
        let heard = MEL.pool(&vectorised!(from_fn(|bin| power[bin] * (1.0 - speech[bin]).powi(2) + TINY_POWER)));
        self.follow_activity(
            power,
            &from_fn(|band| heard[band] + ambience.power[band]),
            vectorised!(dot(power, speech) < MOST_SPEECH_SHARE * sum(power)),
        );
        if self.busy_frames == 0.0 {
            self.ambience = *ambience;
        } else if self.calm_frames < CALM_FRAMES {
            let power = from_fn(|band| (UNKNOWN_SHARE * ambience.power[band]).min(self.ambience.power[band]));
            self.ambience = Profile { power, variance: *CHANCE_VARIANCE };
        } else {
            self.ambience.power =
                from_fn(|band| (BUSY_RISE * self.ambience.power[band]).min(BUSY_MARGIN * ambience.power[band]));
        }
        for (band, opening) in self.openings.iter_mut().enumerate() {
            let nepers = ln(heard[band] / (self.ambience.power[band] + TINY_POWER) + TINY_POWER);
            let least = OPENING_NEPERS + OPENING_DEVIATIONS * self.ambience.variance[band].sqrt();
            let held = (*opening * RELEASE - f32::EPSILON).min(ramp(nepers, DECAY_NEPERS.0, DECAY_NEPERS.1));
            *opening = ramp(nepers, least, least + OPENING_WIDTH_NEPERS).max(held);
        }
        // An open band's bins are all open, and they reach to its neighbours' centres.
        let mut openings = [0.0; BINS];
        MEL.spread(&self.openings, &mut openings);
        vectorised!(for (gain, opening) in gain.iter_mut().zip(openings) {
            *gain = gain.max(*gain + (amount - *gain) * (opening * (2.0 - opening)).min(1.0));
        });
    }

    fn follow_activity(&mut self, power: &Spectrum, heard: &Bands, counts: bool) {
        let [earlier, last] = self.past;
        self.heard_frames += 1.0;
        let now = vectorised!({
            let peaks = ripple::<NOTE_BINS>(&from_fn::<_, { NOTE_BINS + 2 * SURROUND_BINS }, _>(|bin| {
                ln(power[bin] + TINY_POWER)
            }));
            self.tones = from_fn(|bin| self.tones[bin] + TONE_RATE * (peaks[bin] - self.tones[bin]));
            // A tone that has stopped must not leave a trough behind.
            let new = |bin: usize| (peaks[bin] - self.tones[bin]).clamp(peaks[bin].min(0.0), peaks[bin].max(0.0));
            Past { peaks: from_fn(new), nepers: heard.map(ln) }
        });
        self.past = [last, now];
        // The first frame is half empty, and the second has no earlier one.
        if !counts || self.heard_frames <= 3.0 {
            // With no ambience to hold on to, an intro that has given way to talk is taken to be over.
            self.busy_frames = (self.busy_frames - f32::from(self.calm_frames < CALM_FRAMES)).max(0.0);
            return;
        }
        let lengths = (dot(&now.peaks, &now.peaks) * dot(&earlier.peaks, &earlier.peaks)).sqrt();
        self.correlation +=
            CORRELATION_RATE * (dot(&now.peaks, &earlier.peaks) / (lengths + f32::EPSILON) - self.correlation);
        let rise_nepers = sum(&from_fn::<_, BANDS, _>(|band| (now.nepers[band] - earlier.nepers[band]).max(0.0)));
        let is_active = self.correlation > NOTE_CORRELATION || rise_nepers > ONSET_NEPERS * BANDS as f32;
        self.busy_frames = if is_active { BUSY_FRAMES } else { (self.busy_frames - 1.0).max(0.0) };
        self.calm_frames += f32::from(self.busy_frames == 0.0);
    }
}
