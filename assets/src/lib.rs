//! Trained models and the demo clip, compiled in so that every binary and package carries them.
//!
//! The README beside this crate credits the recordings they were made from.
#![no_std]

/// The `hybrid` engine's network, as safetensors.
pub static GAIN_NET: &[u8] = include_bytes!("../gain-net.safetensors");
