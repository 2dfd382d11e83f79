//! Names a sound after its spectrum and envelope.

use std::fmt::Write;

use super::state::{Name, Profile, State};
use crate::dsp::{BIN_HZ, Spectrum, argmax, overlap, sum};

/// A steady sinusoid fills this many bins on each side of its peak.
const LOBE_BINS: usize = 2;
/// Peaks are measured against the median of this many bins on each side.
const SURROUND_BINS: usize = 10;
const PEAK_RATIO: f32 = 12.0;
const MOST_PEAKS: usize = 8;
/// A sound is tonal when its peaks hold this share of the power.
const TONAL_SHARE: f32 = 0.5;
const MAINS_HZ: [f32; 2] = [50.0, 60.0];
const HUM_TOP_HZ: f32 = 130.0;
const HUM_TOLERANCE_HZ: f32 = 6.0;
/// Rumble reaches down to 0 Hz, with more than this share of its peak there. A hum does not.
const RUMBLE_DC_SHARE: f32 = 0.05;
/// A sound that stays for less than the first each time is brief, and one that stays for the second is steady.
const BRIEF_S: f32 = 0.25;
const STEADY_S: f32 = 1.6;
/// The median frequency under which a sound is low, and over which it is high.
const LOW_HZ: f32 = 250.0;
const HIGH_HZ: f32 = 3_000.0;
/// A tone moves if one of its phases overlaps its mean by less than this.
const MOVING_OVERLAP: f32 = 0.8;
/// What a state is called until it has shown how it behaves.
pub const NEW_SOUND: &str = "new sound";

/// Whether it is a hum by what it sounds like, whatever the user has named it.
pub fn is_hum(state: &State, bin_hz: f32) -> bool {
    describe(state, bin_hz).starts_with("hum")
}

fn is_tonal(state: &State) -> bool {
    let (spectrum, peak) = (state.spectrum(), argmax(state.spectrum()));
    let is_rumble = (peak as f32 * BIN_HZ) < HUM_TOP_HZ && spectrum[0] > RUMBLE_DC_SHARE * spectrum[peak];
    !is_rumble && peaks_share(spectrum) > TONAL_SHARE
}

/// Whether it is a tone in each of its phases, which may glide. Their mean need not be.
pub fn is_whistle(state: &State) -> bool {
    // The lowest bands are where any thump has its power.
    let is_narrow = |it: Profile| it.power[2..].windows(2).any(|two| two[0] + two[1] > TONAL_SHARE * sum(&it.power));
    is_tonal(state) || state.sounds().all(is_narrow)
}

/// A word for how it behaves, and a frequency for where it lies.
pub fn describe(state: &State, bin_hz: f32) -> Name {
    let spectrum = &state.spectrum()[..];
    let strongest_hz = centroid_bins(spectrum, argmax(spectrum)) * bin_hz;
    let median_hz = (median_bin(spectrum) as f32 + 0.5) * bin_hz;
    let (is_brief, is_steady, repeats) = (state.stay_s() < BRIEF_S, state.stay_s() >= STEADY_S, state.onsets > 1);
    let moves = state.parts.iter().flatten().any(|part| overlap(&part.power, state.bands()) < MOVING_OVERLAP);
    let by_height =
        |words: [&'static str; 3]| words[usize::from(median_hz >= LOW_HZ) + usize::from(median_hz > HIGH_HZ)];

    let (kind, hz) = match (is_tonal(state), mains_hz(strongest_hz)) {
        (true, Some(mains_hz)) if !is_brief => ("hum", mains_hz),
        _ if moves && is_whistle(state) => ("melody", strongest_hz),
        (true, _) if is_steady => ("drone", strongest_hz),
        (true, _) if is_brief => (if repeats { "beeps" } else { "beep" }, strongest_hz),
        (true, _) => ("tone", strongest_hz),
        _ if is_steady => (by_height(["rumble", "whir", "hiss"]), median_hz),
        _ if is_brief && repeats => (by_height(["thumps", "knocks", "clicks"]), median_hz),
        _ if is_brief => (by_height(["thump", "knock", "click"]), median_hz),
        _ => (if repeats { "clatter" } else { "burst" }, median_hz),
    };
    let mut name = Name::new();
    match (hz / 10.0).round() * 10.0 {
        hz @ ..1_000.0 => write!(name, "{kind} {hz:.0} Hz"),
        hz => write!(name, "{kind} {:.1} kHz", hz / 1_000.0),
    }
    .expect("descriptions are short");
    name
}

/// The name itself, or the first of "name (2)", "name (3)" and so on that is not taken.
pub fn unique(name: Name, is_taken: impl Fn(&str) -> bool) -> Name {
    let numbered = |number: u32| {
        let mut numbered = name;
        numbered.truncate(name.floor_char_boundary(name.capacity() - " (99)".len()));
        write!(numbered, " ({number})").expect("a room has fewer states than that");
        numbered
    };
    std::iter::once(name).chain((2..).map(numbered)).find(|name| !is_taken(name)).expect("numbers do not run out")
}

/// The mains frequency that has a low harmonic at `hz`.
fn mains_hz(hz: f32) -> Option<f32> {
    let miss_hz = |mains_hz: &f32| (hz - (hz / mains_hz).round().max(1.0) * mains_hz).abs();
    let nearest = MAINS_HZ.into_iter().min_by(|a, b| miss_hz(a).total_cmp(&miss_hz(b)));
    nearest.filter(|mains_hz| hz < HUM_TOP_HZ && miss_hz(mains_hz) < HUM_TOLERANCE_HZ)
}

/// The share of the power that is in narrow peaks.
fn peaks_share(spectrum: &Spectrum) -> f32 {
    let (mut rest, mut in_peaks) = (*spectrum, 0.0);
    for _ in 0..MOST_PEAKS {
        let peak = argmax(&rest);
        let lobe = &mut rest[around(peak, LOBE_BINS, spectrum)];
        if spectrum[peak] > PEAK_RATIO * surrounding_power(spectrum, peak) {
            in_peaks += sum(lobe);
        }
        lobe.fill(0.0);
    }
    in_peaks / sum(spectrum)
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
