//! Lets the lab try steps of Bai's thesis that the engine does without. The product is built without this.

use std::cell::Cell;

use crate::dsp::{Matrix, Spectrum};
use crate::room::SLOTS;

thread_local! {
    /// What every denoiser on this thread shows its work to.
    pub static EXPERIMENT: Cell<Option<fn(Stage<'_>)>> = const { Cell::new(None) };
}

/// A result that an experiment may change.
#[expect(missing_docs, reason = "each variant describes its fields")]
#[expect(clippy::large_enum_variant, reason = "one is made for each call, and never stored")]
pub enum Stage<'a> {
    /// The bins of a frame that the likeliest state, in `slot`, learns from.
    Mask { power: &'a Spectrum, slot: usize, mask: &'a mut Spectrum },
    /// A tentative state's spectrum over the ambience. `frames` is the recent noise, the newest first, and `gains`
    /// says by how many nats an event of some spectrum explains each better than its own state did.
    Seed {
        frames: Vec<&'a Spectrum>,
        gains: &'a dyn Fn(&Spectrum) -> Vec<f32>,
        ambience: &'a Spectrum,
        seed: &'a mut Spectrum,
    },
    /// `classic`'s posterior of each noise with each codeword, and its talker's level in nepers. Each noise has a slot,
    /// unless it is an unknown sound, and a prior. Each codeword implies a level, with a logistic scale.
    Joint {
        pairs: Vec<&'a mut [f32]>,
        noises: Vec<(Option<usize>, f32)>,
        levels: Vec<(f32, f32)>,
        transitions: Matrix<SLOTS>,
        level: &'a mut f32,
    },
}
