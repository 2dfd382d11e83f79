//! Seeded k-means: k-means++ starts, then Lloyd's iterations.

use rayon::prelude::*;

const MOST_ITERATIONS: usize = 25;

pub struct Clusters {
    pub centres: Vec<Vec<f32>>,
    /// Each point's nearest centre.
    pub labels: Vec<usize>,
}

/// Groups at least one point into `count` clusters. The same seed gives the same result on any number of threads.
pub fn cluster<P: AsRef<[f32]> + Sync>(points: &[P], count: usize, seed: u64) -> Clusters {
    let label = |centres: &[Vec<f32>]| points.par_iter().map(|point| nearest(centres, point.as_ref())).collect();
    let mut centres = spread_starts(points, count, seed);
    let mut labels: Vec<usize> = label(&centres);
    for _ in 0..MOST_ITERATIONS {
        let mut members = vec![0.0; count];
        for (point, &label) in points.iter().zip(&labels) {
            members[label] += 1.0;
            for (mean, value) in centres[label].iter_mut().zip(point.as_ref()) {
                *mean += (value - *mean) / members[label];
            }
        }
        if std::mem::replace(&mut labels, label(&centres)) == labels {
            break;
        }
    }
    Clusters { centres, labels }
}

/// The index of the centre nearest to `point`.
pub fn nearest(centres: &[Vec<f32>], point: &[f32]) -> usize {
    let distances = centres.iter().map(|centre| squared_distance(centre, point)).enumerate();
    distances.min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is a centre").0
}

/// Draws each start with a chance in proportion to its squared distance from the earlier ones.
fn spread_starts<P: AsRef<[f32]>>(points: &[P], count: usize, seed: u64) -> Vec<Vec<f32>> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut distances = vec![f64::INFINITY; points.len()];
    let mut chosen = random.usize(..points.len());
    let mut starts = Vec::with_capacity(count);
    for _ in 0..count {
        let start = points[chosen].as_ref();
        for (distance, point) in distances.iter_mut().zip(points) {
            *distance = distance.min(squared_distance(start, point.as_ref()).into());
        }
        starts.push(start.to_vec());
        let mut left = random.f64() * distances.iter().sum::<f64>();
        let drawn = distances.iter().position(|distance| {
            left -= distance;
            left < 0.0
        });
        chosen = drawn.unwrap_or(chosen);
    }
    starts
}

fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    // Separate running sums let the compiler vectorise.
    const LANES: usize = 8;
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        sums = std::array::from_fn(|lane| sums[lane] + (a[lane] - b[lane]).powi(2));
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| (a - b).powi(2))).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_separate_clouds() {
        let mut random = fastrand::Rng::with_seed(1);
        let points: Vec<[f32; 9]> = (0..300).map(|n| [0; 9].map(|_| (n % 3 * 10) as f32 + random.f32())).collect();
        let Clusters { centres, labels } = cluster(&points, 3, 7);
        for (n, &label) in labels.iter().enumerate() {
            assert!((centres[label][8] - (n % 3 * 10) as f32 - 0.5).abs() < 0.15);
        }
    }
}
