//! Trained models and the demo clip, compiled in so that every binary and package carries them.
//!
//! The README beside this crate credits the recordings they were made from.
#![no_std]

/// The `hybrid` engine's network, as safetensors.
pub static GAIN_NET: &[u8] = include_bytes!("../gain-net.safetensors");

/// The De-reverb stage that was trained on that network, as safetensors.
pub static DEREVERB_NET: &[u8] = include_bytes!("../dereverb-net.safetensors");

/// The demo's clip, as FLAC: a synthetic voice over a fan, mains hum and a phone that rings three times.
pub static DEMO_CLIP: &[u8] = include_bytes!("../demo.flac");

/// The `classic` engine's speech codebook, as safetensors.
pub static SPEECH_CODEBOOK: &[u8] = include_bytes!("../speech-codebook.safetensors");

/// The `trended` engine's speech model, as safetensors.
pub static TRENDED_HMM: &[u8] = include_bytes!("../trended-hmm.safetensors");
