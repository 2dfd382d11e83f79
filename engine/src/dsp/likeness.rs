//! How alike two power spectra are.

use super::math::{ln, sum, sum_pairs, vectorised};
use super::spectrum::TINY_POWER;

/// From 0 to 1, how far they have their power in the same places, whatever their levels: Bhattacharyya's coefficient.
pub fn overlap(a: &[f32], b: &[f32]) -> f32 {
    vectorised!({
        let [a_scale, b_scale] = [a, b].map(|powers| (sum(powers) + TINY_POWER).recip());
        sum_pairs(a, b, |a, b| (a * a_scale * (b * b_scale)).sqrt())
    })
}

/// The likelihood that two sounds' frames lose by sharing one mean: their Itakura-Saito distances to it, each times
/// its frames (Bai, section 3.4.6). The distances' ratio terms cancel against the mean.
pub fn merge_cost_nats((a, a_frames): (&[f32], f32), (b, b_frames): (&[f32], f32)) -> f32 {
    let a_share = a_frames / (a_frames + b_frames);
    vectorised!(sum_pairs(a, b, |a, b| {
        let mean = a_share * a + (1.0 - a_share) * b;
        a_frames * ln(mean / a) + b_frames * ln(mean / b)
    }))
}

/// The root mean square of their ratio's logarithm, in nepers. See [`floored`].
pub fn log_distance(a: &[f32], b: &[f32]) -> f32 {
    let least = floor_of(a).max(floor_of(b));
    (sum_pairs(a, b, |a, b| ln((a + least) / (b + least)).powi(2)) / a.len() as f32).sqrt()
}

/// Bands 40 dB under the whole hold only leakage, or what a codec left, and all count alike.
pub fn floored<const N: usize>(powers: &[f32; N]) -> [f32; N] {
    powers.map(|power| power + floor_of(powers))
}

fn floor_of(powers: &[f32]) -> f32 {
    1e-4 * sum(powers) + TINY_POWER
}
