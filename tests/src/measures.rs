//! Levels and differences of sounds.

use std::ops::Range;

/// The samples of a stretch of time.
pub fn span(stretch_s: &Range<f32>, rate_hz: u32) -> Range<usize> {
    samples(stretch_s.start, rate_hz)..samples(stretch_s.end, rate_hz)
}

pub fn samples(duration_s: f32, rate_hz: u32) -> usize {
    (duration_s * rate_hz as f32) as usize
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
    assert_eq!(wanted.len(), sound.len());
    level_dbfs(wanted)
        - level_dbfs(&wanted.iter().zip(sound).map(|(wanted, sample)| sample - wanted).collect::<Vec<_>>())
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
