//! Mains hum, as a waveform to subtract: no gain per bin can take it from under a word. Causal, with no delay.

mod cycles;
mod finder;
mod harmonics;

use self::cycles::Cycles;
use self::finder::Finder;
use self::harmonics::Harmonics;
use crate::dsp::{BINS, Spectrum, dot, power_to_dbfs, sum, vectorised};
use crate::room::HumLines;

const MAINS_HZ: [f32; 2] = [50.0, 60.0];
/// A hum that has strayed this far from the mains was something else.
const MOST_DETUNING_HZ: f64 = 1.0;
/// The finders hear the input at this rate or a little over, which holds all their harmonics.
const FINDER_RATE_HZ: u32 = 2_400;
/// Harmonics are followed up to this share of the sample rate.
const USABLE_SHARE: f32 = 0.45;
/// So many zeros in a row are digital silence, which must stay silent.
const SILENT_SAMPLES: usize = 8;
/// A stretch of this many samples is a gap if it has under this share of the hum's power there.
const GAP_SAMPLES: usize = 64;
const GAP_SHARE: f32 = 1e-3;

/// Mains hum or buzz that has been found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hum {
    /// Of the mains: close to 50 or 60.
    pub frequency_hz: f32,
    /// Of all its harmonics together.
    pub level_dbfs: f32,
}

/// Looks for hum in one channel, and follows it once it is found.
#[derive(Clone)]
pub struct HumTracker {
    rate_hz: u32,
    bin_hz: f32,
    finders: [Finder; MAINS_HZ.len()],
    /// The sum of the samples that the finders have yet to hear as one, and their number.
    pending: (f32, usize),
    cycles: Cycles,
    harmonics: Option<Harmonics>,
    /// How many more cycles must end before the last two are whole.
    unmeasured_cycles: u8,
}

impl HumTracker {
    pub fn new(rate_hz: u32, bin_hz: f32) -> Self {
        let finders = MAINS_HZ.map(|hz| Finder::new(hz, f64::from(rate_hz) / f64::from(rate_hz / FINDER_RATE_HZ)));
        let cycles = Cycles::new(harmonics::HARMONICS);
        Self { rate_hz, bin_hz, finders, pending: (0.0, 0), cycles, harmonics: None, unmeasured_cycles: 0 }
    }

    pub fn reset(&mut self) {
        self.finders.iter_mut().for_each(Finder::reset);
        (self.pending, self.harmonics) = ((0.0, 0), None);
    }

    pub fn power(&self) -> f32 {
        self.harmonics.iter().flat_map(Harmonics::played).map(|amplitude| amplitude.norm_sqr() / 2.0).sum()
    }

    pub fn hum(&self) -> Option<Hum> {
        let (frequency_hz, power) = (self.harmonics.as_ref()?.frequency_hz as f32, self.power());
        (power > 0.0).then(|| Hum { frequency_hz, level_dbfs: power_to_dbfs(power) })
    }

    pub fn lines(&self) -> Option<HumLines> {
        let (frequency_hz, mut played) = (self.hum()?.frequency_hz, self.harmonics.as_ref()?.played());
        Some(HumLines {
            frequency_hz,
            powers: std::array::from_fn(|_| played.next().map_or(0.0, |it| it.norm_sqr() / 2.0)),
        })
    }

    /// Writes the hum in the next samples. `speech` is its probability in each bin of the last frame.
    pub fn estimate(&mut self, samples: &[f32], speech: &Spectrum, hum: &mut [f32]) {
        hum.fill(0.0);
        let zeros = samples.iter().rev().take_while(|&&sample| sample == 0.0).count();
        if zeros >= SILENT_SAMPLES {
            let sounding = samples.len() - zeros;
            self.follow(&samples[..sounding], speech, hum);
            return self.reset();
        }
        let followed = self.follow(samples, speech, hum);
        self.find(&samples[followed..], speech);
        if followed > 0 {
            spare_gaps(samples, hum);
        }
    }

    /// Follows the hum back through the samples last heard, so that it is known as they are heard again.
    pub fn rewind(&mut self, samples: &[f32]) {
        let (mut hum, backwards) = (vec![0.0; samples.len()], samples.iter().rev().copied().collect::<Vec<_>>());
        self.reverse();
        self.follow(&backwards, &[1.0; BINS], &mut hum);
        self.reverse();
    }

    fn reverse(&mut self) {
        let Some(harmonics) = &mut self.harmonics else { return self.reset() };
        harmonics.reverse();
        self.cycles.reverse(harmonics.played());
        self.unmeasured_cycles = 2;
    }

    fn find(&mut self, mut samples: &[f32], speech: &Spectrum) {
        let (length, mut found) = ((self.rate_hz / FINDER_RATE_HZ) as usize, None);
        vectorised!(while !samples.is_empty() {
            let (part, rest) = samples.split_at(samples.len().min(length - self.pending.1));
            (self.pending, samples) = ((self.pending.0 + sum(part), self.pending.1 + part.len()), rest);
            if self.pending.1 == length {
                let sample = std::mem::take(&mut self.pending).0;
                let hums = self.finders.iter_mut().filter_map(|finder| finder.hear(sample, speech, self.bin_hz));
                found = hums.chain(found).max_by(|a, b| a.1.total_cmp(&b.1));
            }
        });
        if let Some((frequency_hz, _)) = found {
            self.harmonics = Some(Harmonics::new(frequency_hz, USABLE_SHARE * self.rate_hz as f32));
            self.cycles.clear();
            self.cycles.tune(f64::from(frequency_hz) / f64::from(self.rate_hz));
            (self.cycles.phase, self.unmeasured_cycles) = (0, 1);
        }
    }

    /// Gives how many samples it took, which is fewer than all if the hum has gone.
    fn follow(&mut self, samples: &[f32], speech: &Spectrum, hum: &mut [f32]) -> usize {
        let mut done = 0;
        while let Some(harmonics) = self.harmonics.as_mut().filter(|_| done < samples.len()) {
            let cycle_end = done + self.cycles.samples_left();
            let end = cycle_end.min(samples.len());
            hum[done..end]
                .iter_mut()
                .zip(&samples[done..])
                .for_each(|(hum, &sample)| *hum = self.cycles.exchange(sample));
            done = end;
            if end < cycle_end {
                break;
            }
            let has_strayed =
                MAINS_HZ.iter().all(|&hz| (harmonics.frequency_hz - f64::from(hz)).abs() > MOST_DETUNING_HZ);
            if harmonics.has_gone() || has_strayed {
                self.reset();
                break;
            }
            let measured = self.cycles.measure();
            if self.unmeasured_cycles == 0 {
                harmonics.follow(measured, speech, self.bin_hz);
            } else {
                drop(measured);
                self.unmeasured_cycles -= 1;
            }
            self.cycles.tune(harmonics.frequency_hz / f64::from(self.rate_hz));
            // A hum that has gone fades out over one more cycle.
            self.cycles.play(harmonics.played().take_while(|_| !harmonics.has_gone()));
        }
        done
    }
}

/// Subtracting hum from a short mute, or from dither in its place, would put hum there.
fn spare_gaps(samples: &[f32], hum: &mut [f32]) {
    vectorised!(for (samples, hum) in samples.chunks(GAP_SAMPLES).zip(hum.chunks_mut(GAP_SAMPLES)) {
        if dot(samples, samples) < GAP_SHARE * dot(hum, hum) {
            hum.fill(0.0);
        }
    });
}
