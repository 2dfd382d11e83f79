//! The last half second, and the Z-test of Bai (4.20): how badly the known states fit it.

use super::belief::Likeliest;
use super::evidence::Evidence;
use crate::dsp::{BANDS, Bands, Step, dot, frames, vectorised};
use crate::room::{AMBIENCE, SLOTS};

/// L of the thesis.
pub const RECENT_FRAMES: usize = frames(0.485) as usize;
/// Bands and frames overlap, so Z spreads this much wider than (4.20) assumes.
const Z_SPREAD: f32 = 3.0;
/// Caps on one band's squared error, in variances: for Z and the updates, and for ranking frames.
const MAX_SQUARED_ERROR: f32 = 9.0;
const MAX_MISFIT: f32 = 100.0;

/// The state that explained a frame best, and how well.
#[derive(Clone, Copy, Default)]
pub struct Fit {
    pub likeliest: Likeliest,
    /// Per band, the squared error in variances, less its expectation of one.
    pub surprise: Bands,
    /// The squared errors of the bands that were louder than the state allows.
    pub misfit: f32,
    /// Whether the state has been adapted to the frame.
    pub learned: bool,
    z_term: f32,
    step: Step<SLOTS>,
}

impl Fit {
    pub fn new(frame: &Evidence, likeliest: Likeliest, step: Step<SLOTS>, learned: bool) -> Self {
        vectorised!({
            let (mut surprise, mut misfits) = ([0.0; BANDS], [0.0; BANDS]);
            for band in 0..BANDS {
                let error = frame.log_noise[band] - likeliest.proposal.log_mean[band];
                let squared = error * error / likeliest.proposal.variance[band];
                surprise[band] = squared.min(MAX_SQUARED_ERROR) - 1.0;
                misfits[band] = if error > 0.0 { squared.min(MAX_MISFIT) } else { 0.0 };
            }
            let z_term = dot(&frame.trust, &surprise) / (2.0 * dot(&frame.trust, &frame.trust) + 1.0).sqrt();
            Self { likeliest, surprise, misfit: dot(&frame.trust, &misfits), learned, z_term, step }
        })
    }
}

/// A ring of the last frames.
pub struct Recent {
    frames: Box<[(Evidence, Fit)]>,
    newest: usize,
    length: usize,
}

impl Recent {
    pub fn new() -> Self {
        Self { frames: vec![(Evidence::new(), Fit::default()); RECENT_FRAMES].into(), newest: 0, length: 0 }
    }

    fn coming_index(&self) -> usize {
        (self.newest + 1) % RECENT_FRAMES
    }

    /// Makes the oldest frame the newest, to be overwritten.
    pub fn advance(&mut self) -> &mut Evidence {
        self.newest = self.coming_index();
        self.length = (self.length + 1).min(RECENT_FRAMES);
        &mut self.frames[self.newest].0
    }

    /// The frame that the next one will push out, unless it has been learned from. An event's probability in it is now
    /// known from the later frames too, by the backward pass of (4.2).
    pub fn leaving(&self) -> Option<(&Evidence, Fit)> {
        let (frame, fit) = &self.frames[self.coming_index()];
        if self.length < RECENT_FRAMES || fit.learned {
            return None;
        }
        let mut fit = *fit;
        if fit.likeliest.slot != AMBIENCE {
            let steps = self.iter().take(RECENT_FRAMES - 1).map(|(_, later)| &later.step);
            let smoothed =
                steps.fold(self.frames[self.newest].1.step.posterior, |posterior, step| step.back(&posterior));
            fit.likeliest.probability = smoothed[fit.likeliest.slot];
        }
        Some((frame, fit))
    }

    pub fn set_newest_fit(&mut self, fit: Fit) {
        self.frames[self.newest].1 = fit;
    }

    pub fn len(&self) -> usize {
        self.length
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }

    /// The newest first.
    pub fn iter(&self) -> impl Iterator<Item = &(Evidence, Fit)> + Clone {
        (0..self.length).map(|age| &self.frames[(self.newest + RECENT_FRAMES - age) % RECENT_FRAMES])
    }

    /// Positive for a poor fit, where the thesis has it negative.
    pub fn z(&self) -> f32 {
        self.iter().map(|(_, fit)| fit.z_term).sum::<f32>() / (RECENT_FRAMES as f32).sqrt() / Z_SPREAD
    }
}
