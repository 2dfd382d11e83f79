//! Spectra as the eye wants them: smooth curves of level against log frequency.

use std::ops::Range;
use std::sync::LazyLock;

use hushmark_engine::{BINS, Spectrum, power_to_dbfs};

/// A band is one bin wide at the bottom, and this share of its frequency higher up.
const BAND_WIDTH_RATIO: f32 = 0.04;
/// Bands further apart than this, in decades, are joined by a spline.
const SPLINE_STEP_DECADES: f32 = 0.015;

/// An event is drawn where it lifts the noise by more than this.
const STANDS_OUT_DB: f32 = 4.0;

static BANDS: LazyLock<Vec<Range<usize>>> = LazyLock::new(|| {
    let from = |start: usize| start..BINS.min(start + 1 + (start as f32 * BAND_WIDTH_RATIO) as usize);
    std::iter::successors(Some(from(1)), |band| (band.end < BINS).then(|| from(band.end))).collect()
});

/// The common logarithm of a frequency in hertz, and a level in dBFS.
pub type Point = [f32; 2];

/// The mean power per bin in each band.
#[derive(Clone)]
pub struct Curve {
    powers: Vec<f32>,
    bin_hz: f32,
}

impl Curve {
    pub fn new(power: &Spectrum, bin_hz: f32) -> Self {
        let mean = |band: &Range<usize>| power[band.clone()].iter().sum::<f32>() / band.len() as f32;
        Self { powers: BANDS.iter().map(mean).collect(), bin_hz }
    }

    /// Moves a share of the way to `target`, in power, so that the curve settles on the true mean.
    pub fn approach(&mut self, target: &Self, share: f32) {
        for (power, target) in self.powers.iter_mut().zip(&target.powers) {
            *power += share * (target - *power);
        }
        self.bin_hz = target.bin_hz;
    }

    pub fn plus(mut self, other: &Self) -> Self {
        self.powers.iter_mut().zip(&other.powers).for_each(|(power, other)| *power += other);
        self
    }

    pub fn total_power(&self) -> f32 {
        self.powers.iter().zip(&*BANDS).map(|(power, band)| power * band.len() as f32).sum()
    }

    /// The level of the band that `frequency_hz` lies in.
    pub fn level_dbfs(&self, frequency_hz: f32) -> f32 {
        let bin = (frequency_hz / self.bin_hz).round() as usize;
        power_to_dbfs(self.powers[BANDS.partition_point(|band| band.end <= bin).min(BANDS.len() - 1)])
    }

    /// Points on a Catmull-Rom spline through the bands.
    pub fn points(&self) -> Vec<Point> {
        let decade = |band: &Range<usize>| ((band.start + band.end - 1) as f32 / 2.0 * self.bin_hz).log10();
        let knot = |(band, &power)| [decade(band), power_to_dbfs(power)];
        let knots: Vec<_> = BANDS.iter().zip(&self.powers).map(knot).collect();
        let last = knots.len() - 1;
        let span = |at: usize| {
            let [before, from, to, after] = [at.max(1) - 1, at, at + 1, last.min(at + 2)].map(|index| knots[index]);
            let steps = ((to[0] - from[0]) / SPLINE_STEP_DECADES).round().max(1.0);
            (0..steps as usize).map(move |step| {
                let t = step as f32 / steps;
                [egui::lerp(from[0]..=to[0], t), catmull_rom([before[1], from[1], to[1], after[1]], t)]
            })
        };
        (0..last).flat_map(span).collect()
    }
}

/// The noise while a state sounds: for an event, its own power with the ambience's.
pub struct Outline {
    pub curve: Curve,
    pub points: Vec<Point>,
    /// The stretches of `points` that are this state's doing.
    pub features: Vec<Vec<Point>>,
}

impl Outline {
    pub fn whole(curve: Curve) -> Self {
        let points = curve.points();
        Self { curve, features: vec![points.clone()], points }
    }

    /// Each feature starts and ends one point outside itself, so that it stands on the ambience.
    pub fn above(curve: Curve, ambience: &[Point]) -> Self {
        let points = curve.points();
        let stands_out = |index: &usize| points[*index][1] > ambience[*index][1] + STANDS_OUT_DB;
        let lifted: Vec<_> = (0..points.len()).filter(stands_out).collect();
        let runs = lifted.chunk_by(|index, next| next - index <= 2);
        let features = runs.map(|run| points[run[0].max(1) - 1..points.len().min(run[run.len() - 1] + 2)].to_vec());
        Self { curve, features: features.collect(), points }
    }
}

fn catmull_rom([a, b, c, d]: [f32; 4], t: f32) -> f32 {
    b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
}
