//! The engine through its public API, on synthetic speech and noise.

mod classic;
mod learn;
mod rooms;
mod scenes;
mod sounds;
mod states;
mod stream;
mod trended;
mod voices;
