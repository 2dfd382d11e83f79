//! Seeded sounds, and measures of them, for every test and benchmark.

pub mod measures;
pub mod quick;
pub mod sounds;
pub mod voices;
