//! The time-frequency grid that every model works on, whatever the sample rate.

/// Bins in a [`Spectrum`]: 0 Hz to 24 kHz.
pub const BINS: usize = 769;
/// Time from one frame to the next, to within 0.5% at every sample rate.
pub const HOP_S: f32 = 0.016;
/// Distance between bins, to within 0.5% at every sample rate.
pub(crate) const BIN_HZ: f32 = 31.25;

/// Keeps ratios and logarithms of bin powers finite. About -200 dBFS.
pub(crate) const TINY_POWER: f32 = 1e-20;

/// The decibels in one unit of a power's natural logarithm.
pub(crate) const DB_PER_NEPER: f32 = 10.0 / std::f32::consts::LN_10;

/// One value per bin. Powers sum to the signal's mean square, and are zero above Nyquist.
pub type Spectrum = [f32; BINS];

/// A mean square in decibels, where a full-scale sine is 0.
pub fn power_to_dbfs(power: f32) -> f32 {
    10.0 * (2.0 * power + TINY_POWER).log10()
}

/// How many frames pass in `duration_s`.
pub(crate) const fn frames(duration_s: f32) -> f32 {
    duration_s / HOP_S
}

/// The weight of each new frame in a running mean that remembers about `memory_s`.
pub(crate) const fn rate(memory_s: f32) -> f32 {
    HOP_S / memory_s
}

/// What a frame leaves of a value that fades over about `memory_s`.
pub(crate) const fn decay(memory_s: f32) -> f32 {
    1.0 - rate(memory_s)
}

/// Moves powers to bins that are `ratio` times as far apart.
pub(crate) fn resample(powers: &mut [f32], ratio: f32) {
    let (mut old, last) = ([0.0; BINS], powers.len().saturating_sub(1));
    old[..powers.len()].copy_from_slice(powers);
    for (bin, power) in powers.iter_mut().enumerate() {
        let at = (bin as f32 * ratio).min(last as f32);
        let below = at as usize;
        let share = at - below as f32;
        *power = (1.0 - share) * old[below] + share * old[(below + 1).min(last)];
    }
}
