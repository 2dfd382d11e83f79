//! The engines. Each tells speech from noise in its own way, and none changes the room.

pub mod classic;
mod enhancer;
mod hybrid;
#[cfg_attr(not(feature = "lab"), expect(dead_code, reason = "the paper's experiments use the rest"))]
pub mod trended;

pub use self::enhancer::{Enhanced, Enhancer};
use crate::settings::Engine;

/// In the order of [`Engine::ALL`].
pub fn all() -> [Box<dyn Enhancer>; Engine::ALL.len()] {
    [
        Box::new(hybrid::Hybrid::new(fearless_simd::Level::new())),
        Box::new(classic::Classic::new()),
        Box::new(trended::Trended::new()),
    ]
}
