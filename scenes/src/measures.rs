//! Levels and differences of sounds.

use std::ops::Range;

/// The samples of a stretch of time.
pub fn span(stretch_s: &Range<f32>, rate_hz: u32) -> Range<usize> {
    samples(stretch_s.start, rate_hz)..samples(stretch_s.end, rate_hz)
}

pub fn samples(duration_s: f32, rate_hz: u32) -> usize {
    (duration_s * rate_hz as f32).round() as usize
}

pub fn level_dbfs(sound: &[f32]) -> f32 {
    let energy: f64 = sound.iter().map(|&sample| f64::from(sample).powi(2)).sum();
    10.0 * (energy / sound.len() as f64).log10() as f32
}

/// How much louder `after` is than `before`, over a stretch of time.
pub fn gain_db(before: &[f32], after: &[f32], stretch_s: &Range<f32>, rate_hz: u32) -> f32 {
    level_dbfs(&after[span(stretch_s, rate_hz)]) - level_dbfs(&before[span(stretch_s, rate_hz)])
}

/// The ratio of `wanted` to everything else in `sound`.
pub fn snr_db(wanted: &[f32], sound: &[f32]) -> f32 {
    level_dbfs(wanted) - level_dbfs(&difference(wanted, sound))
}

pub fn difference(left: &[f32], right: &[f32]) -> Vec<f32> {
    assert_eq!(left.len(), right.len());
    left.iter().zip(right).map(|(left, right)| left - right).collect()
}

/// The greatest magnitude. NaN, if any sample is.
pub fn peak(sound: impl IntoIterator<Item = f32>) -> f32 {
    sound.into_iter().map(f32::abs).max_by(f32::total_cmp).unwrap_or(0.0)
}

/// Fails at the first sample that differs, without printing the thousands that do not.
#[track_caller]
pub fn assert_same(left: &[f32], right: &[f32], context: impl std::fmt::Debug) {
    assert_eq!(left.len(), right.len(), "{context:?}");
    if let Some(at) = left.iter().zip(right).position(|(left, right)| left != right) {
        panic!("{context:?}: sample {at} is {} against {}", left[at], right[at]);
    }
}

/// The share of a voice's loud tenths of a second that keep under a third of its waveform in `output`.
pub fn words_lost_pct(voice: &[f32], output: &[f32], rate_hz: u32) -> f32 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let words = voice.chunks(samples(0.1, rate_hz)).zip(output.chunks(samples(0.1, rate_hz)));
    let words: Vec<_> = words.map(|(voice, output)| (dot(voice, voice), dot(voice, output))).collect();
    let least_energy = 0.02 * peak(words.iter().map(|word| word.0));
    let loud = words.iter().filter(|(energy, _)| *energy > least_energy);
    100.0 * loud.clone().filter(|(energy, kept)| *kept < 0.316 * energy).count() as f32 / loud.count() as f32
}
