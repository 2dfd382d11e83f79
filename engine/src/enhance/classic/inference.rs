//! A frame, and all that `classic` has inferred of it.

use super::joint::Posterior;
use super::noises::NoiseHypotheses;
use crate::dsp::{Bands, Spectrum};
use crate::tracker::NoiseEstimate;

pub struct Inference<'a> {
    pub power: &'a Spectrum,
    pub bands: &'a Bands,
    pub noise: &'a NoiseEstimate,
    pub noises: &'a NoiseHypotheses,
    pub posterior: &'a Posterior,
    /// The posterior per bin: the chance that speech is what is heard, and that an event or an unknown sound is.
    pub dominance: &'a Spectrum,
    pub claim: &'a Spectrum,
    /// The power that the posterior expects of the known events.
    pub events: &'a Spectrum,
}
