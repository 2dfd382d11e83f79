//! Names a sound after its spectrum and envelope.

use std::fmt::Write;

use super::state::{Name, State};
use crate::dsp::{argmax, sum};

/// A steady sinusoid fills this many bins on each side of its peak.
const LOBE_BINS: usize = 2;
/// Peaks are measured against the median of this many bins on each side.
const SURROUND_BINS: usize = 10;
const PEAK_RATIO: f32 = 12.0;
const MOST_PEAKS: usize = 8;
/// A sound is tonal when its peaks hold this share of the power, and one tone when a single peak holds that.
const TONAL_SHARE: f32 = 0.5;
const SINGLE_TONE_SHARE: f32 = 0.8;
const MAINS_HZ: [f32; 2] = [50.0, 60.0];
const HUM_TOP_HZ: f32 = 130.0;
const HUM_TOLERANCE_HZ: f32 = 6.0;
/// Rumble reaches down to 0 Hz, with more than this share of its peak there. A hum does not.
const RUMBLE_DC_SHARE: f32 = 0.05;
/// A sound that has come several times, for less than this each, is a run of impacts.
const IMPACT_S: f32 = 0.2;
const LEAST_IMPACTS: u32 = 2;
/// The median frequency under which a sound is a rumble, and over which it is a hiss.
const RUMBLE_HZ: f32 = 250.0;
const HISS_HZ: f32 = 3_500.0;

/// Whether it is a hum by what it sounds like, whatever the user has named it.
pub fn is_hum(state: &State, bin_hz: f32) -> bool {
    describe(state, bin_hz).starts_with("hum")
}

pub fn describe(state: &State, bin_hz: f32) -> Name {
    let spectrum = &state.spectrum()[..];
    let strongest_hz = centroid_bins(spectrum, argmax(spectrum)) * bin_hz;
    let median_hz = median_bin(spectrum) as f32 * bin_hz;
    let (strongest_share, peaks_share) = peak_shares(spectrum);
    let brief = state.onsets >= LEAST_IMPACTS && state.heard_s() < IMPACT_S * state.onsets as f32;

    let (kind, hz) = match mains_hz(strongest_hz) {
        _ if strongest_hz < HUM_TOP_HZ && spectrum[0] > RUMBLE_DC_SHARE * spectrum[argmax(spectrum)] => {
            (if brief { "thumps" } else { "rumble" }, None)
        }
        Some(mains_hz) if peaks_share > TONAL_SHARE && !brief => ("hum", Some(mains_hz)),
        _ if strongest_share > SINGLE_TONE_SHARE => ("tone", Some(strongest_hz)),
        _ if peaks_share > TONAL_SHARE => ("tones", Some(strongest_hz)),
        _ if brief => ("impacts", None),
        _ if median_hz < RUMBLE_HZ => ("rumble", None),
        _ if median_hz > HISS_HZ => ("hiss", None),
        _ => ("noise", Some((median_hz / 100.0).round() * 100.0)),
    };
    let mut name = Name::new();
    match hz.map(|hz| (hz / 10.0).round() * 10.0) {
        None => write!(name, "{kind}"),
        Some(hz) if hz < 1_000.0 => write!(name, "{kind} {hz:.0} Hz"),
        Some(hz) => write!(name, "{kind} {:.1} kHz", hz / 1_000.0),
    }
    .expect("descriptions are short");
    name
}

/// The mains frequency that has a low harmonic at `hz`.
fn mains_hz(hz: f32) -> Option<f32> {
    let miss_hz = |mains_hz: &f32| (hz - (hz / mains_hz).round().max(1.0) * mains_hz).abs();
    let nearest = MAINS_HZ.into_iter().min_by(|a, b| miss_hz(a).total_cmp(&miss_hz(b)));
    nearest.filter(|mains_hz| hz < HUM_TOP_HZ && miss_hz(mains_hz) < HUM_TOLERANCE_HZ)
}

/// The share of the power in the strongest narrow peak, and in all of them.
fn peak_shares(spectrum: &[f32]) -> (f32, f32) {
    let mut rest = [0.0; crate::dsp::spectrum::BINS];
    rest.copy_from_slice(spectrum);
    let (total, mut shares) = (sum(spectrum), [0.0; MOST_PEAKS]);
    for share in &mut shares {
        let peak = argmax(&rest);
        let lobe = &mut rest[around(peak, LOBE_BINS, spectrum)];
        if spectrum[peak] > PEAK_RATIO * surrounding_power(spectrum, peak) {
            *share = sum(lobe) / total;
        }
        lobe.fill(0.0);
    }
    (shares[0], sum(&shares))
}

fn surrounding_power(spectrum: &[f32], peak: usize) -> f32 {
    let mut powers = [0.0; 2 * SURROUND_BINS + 1];
    let surround = &spectrum[around(peak, SURROUND_BINS, spectrum)];
    powers[..surround.len()].copy_from_slice(surround);
    *powers[..surround.len()].select_nth_unstable_by(surround.len() / 2, f32::total_cmp).1
}

/// Under a sine window, the centre of mass of the bins at a peak is close to the sinusoid's frequency.
fn centroid_bins(spectrum: &[f32], peak: usize) -> f32 {
    let bins = around(peak, 1, spectrum);
    bins.clone().map(|bin| bin as f32 * spectrum[bin]).sum::<f32>() / sum(&spectrum[bins])
}

fn median_bin(spectrum: &[f32]) -> usize {
    let mut left = sum(spectrum) / 2.0;
    let under_half = |power: &&f32| {
        left -= **power;
        left > 0.0
    };
    spectrum.iter().take_while(under_half).count()
}

fn around(bin: usize, reach_bins: usize, spectrum: &[f32]) -> std::ops::Range<usize> {
    bin.saturating_sub(reach_bins)..(bin + reach_bins + 1).min(spectrum.len())
}
