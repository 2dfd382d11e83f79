//! What a steady sound is made of: noise of some spectrum, and steady tones.

use std::array::from_fn;

use realfft::num_complex::Complex32;

use crate::dsp::{BINS, MEL, TINY_POWER, dot, sum};
use crate::room::{AMBIENCE, Room, State};
use crate::tracker::AMBIENCE_BIAS;

/// A peak this far over the median around it is a steady tone, which fills so many bins to each side.
const TONE_RATIO: f32 = 6.0;
const SURROUND_BINS: usize = 12;
const LOBE_BINS: usize = 2;

/// The steady sound of a place, or of one state, to be played by a [`Synthesiser`](super::Synthesiser).
#[derive(Clone, Debug)]
pub struct RoomTone {
    pub(super) bin_hz: f32,
    pub(super) channels: Vec<Channel>,
}

#[derive(Clone, Debug)]
pub(super) struct Channel {
    /// Per bin, the noise's power, and its coherence with the first channel.
    pub powers: Vec<f32>,
    pub coherences: Vec<Complex32>,
    pub tones: Vec<Tone>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tone {
    pub frequency_hz: f32,
    pub power: f32,
}

impl RoomTone {
    /// A room's ambience with its hum, in mono. `None` if it has heard none.
    pub fn of_room(room: &Room) -> Option<Self> {
        let ambience = room.ambience();
        // Its spectrum is of the last moment, and its first place is the mean of the last seconds.
        let (lately, mut scales) = (ambience.parts[0].map_or(*ambience.bands(), |place| place.power), [0.0; BINS]);
        MEL.spread(&from_fn(|band| AMBIENCE_BIAS * lately[band] / ambience.bands()[band]), &mut scales);
        // The first bin may hold an offset, which the sine window leaks into the others by a known share.
        let offset = (ambience.spectrum()[0] - 2.0 * ambience.spectrum()[1]).max(0.0);
        let leaked = |bin: usize| offset / (4.0 * (bin * bin) as f32 - 1.0).powi(2) / (1.0 - 2.0 / 9.0);
        let power = |(bin, power): (usize, &f32)| (power - leaked(bin)).max(0.0) * scales[bin];
        let mut tone = Self::mono(ambience.known().iter().enumerate().map(power).collect(), room.bin_hz())?;
        if let Some(hum) = &room.hum {
            let line =
                |(number, &power): (u8, &f32)| Tone { frequency_hz: f32::from(number) * hum.frequency_hz, power };
            tone.channels[0].tones.extend((1..).zip(&hum.powers).map(line).filter(|tone| tone.power > TINY_POWER));
        }
        Some(tone)
    }

    /// The mean sound of the state in a slot, in mono.
    pub fn of_state(room: &Room, slot: usize) -> Option<Self> {
        let of_event = |state: &State| Self::mono(state.known().to_vec(), room.bin_hz());
        if slot == AMBIENCE { Self::of_room(room) } else { room.state(slot).and_then(of_event) }
    }

    fn mono(powers: Vec<f32>, bin_hz: f32) -> Option<Self> {
        let coherences = vec![Complex32::ONE; powers.len()];
        (!powers.is_empty()).then(|| Self { bin_hz, channels: vec![Channel::new(powers, coherences, bin_hz)] })
    }

    /// How many channels it has.
    pub fn channels(&self) -> usize {
        self.channels.len()
    }
}

impl Channel {
    /// Takes the tones out of the spectrum. Played as narrow noise, they would warble.
    pub fn new(mut powers: Vec<f32>, coherences: Vec<Complex32>, bin_hz: f32) -> Self {
        let (heard, mut tones) = (powers.clone(), Vec::new());
        for peak in LOBE_BINS..heard.len().saturating_sub(LOBE_BINS) {
            let lobe = peak - LOBE_BINS..peak + LOBE_BINS + 1;
            if heard[lobe.clone()].iter().any(|&power| power > heard[peak]) {
                continue;
            }
            // Each side is judged alone, or the crest of a rumble would be a tone.
            let sides = [
                &heard[peak.saturating_sub(SURROUND_BINS)..peak],
                &heard[peak + 1..heard.len().min(peak + 1 + SURROUND_BINS)],
            ];
            let surround = sides.map(median).into_iter().fold(0.0, f32::max);
            let excess: Vec<f32> = powers[lobe.clone()].iter().map(|power| (power - surround).max(0.0)).collect();
            if heard[peak] > TONE_RATIO * surround && sum(&excess) > TINY_POWER {
                let centre_bins = dot(&excess, &lobe.clone().map(|bin| bin as f32).collect::<Vec<_>>()) / sum(&excess);
                tones.push(Tone { frequency_hz: centre_bins * bin_hz, power: sum(&excess) });
                powers[lobe].iter_mut().for_each(|power| *power = power.min(surround));
            }
        }
        Self { powers, coherences, tones }
    }
}

fn median(values: &[f32]) -> f32 {
    *values.to_vec().select_nth_unstable_by((values.len() - 1) / 2, f32::total_cmp).1
}
