//! The few codewords that a frame is scored against exactly.

/// Silence, then the codewords that fit best.
pub const CANDIDATES: usize = 16;
pub type PerCandidate = [f32; CANDIDATES];
/// The share of a frame's log likelihood that counts, since bands and frames overlap.
pub const INDEPENDENT_SHARE: f32 = 0.5;
/// They are found against the ambience alone, and against anything else that might be sounding.
pub const VIEWS: usize = 2;

pub struct Shortlist {
    pub words: [usize; CANDIDATES],
    pub gains: PerCandidate,
    pub log_priors: PerCandidate,
}
