//! What the Python networks made of a short clip.

use fearless_simd::Level;
use safetensors::SafeTensors;

use super::tensors::floats;
use crate::dsp::{BINS, Spectrum};

/// What 16-bit products may move a gain by.
const ROUNDING: f32 = 1e-3;

/// The frames of `power`, `gain` or `dry_share`.
pub fn stored(name: &str) -> Vec<Spectrum> {
    let tensors = SafeTensors::deserialize(include_bytes!("../../tests/data/network.safetensors")).unwrap();
    floats(&tensors, name).as_chunks().0.to_vec()
}

/// Runs a model over the stored powers, in scalar code and on each instruction set of this CPU.
pub fn assert_matches_python<M>(name: &str, new: impl Fn(Level) -> M, step: impl Fn(&mut M, &Spectrum, &mut Spectrum)) {
    let best = Level::new();
    let mut levels = vec![Level::fallback(), best];
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        [best.as_sse2().map(Level::Sse2), best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)]
            .into_iter()
            .flatten(),
    );
    let (powers, expected) = (stored("power"), stored(name));
    assert!(!powers.is_empty() && powers.len() == expected.len());
    for level in levels {
        let (mut model, mut output) = (new(level), [0.0; BINS]);
        for (frame, (power, expected)) in powers.iter().zip(&expected).enumerate() {
            step(&mut model, power, &mut output);
            let error = output.iter().zip(expected).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap();
            assert!(error < ROUNDING, "{level:?}, frame {frame}: {error}");
        }
    }
}
