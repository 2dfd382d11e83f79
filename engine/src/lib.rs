//! Real-time dialogue denoising on an adaptive hidden Markov model of the room's noises.
//!
//! A [`Denoiser`] cleans blocks of any size in place. As it runs it learns a [`Room`]: the ambience, and a
//! [`State`] for each sound that comes and goes. After construction nothing allocates, locks or waits.
//!
//! ```
//! use hushmark_engine::{Denoiser, Room, Settings};
//!
//! let mut denoiser = Denoiser::new(48_000, 2)?;
//! let settings = Settings { reduction_db: 18.0, ..Settings::default() };
//!
//! // In the audio callback. The result is `denoiser.latency_samples()` late.
//! let (mut left, mut right) = ([0.0; 512], [0.0; 512]);
//! denoiser.process(&mut [&mut left, &mut right], &settings);
//!
//! // What it has learned can be shown, stored, and loaded at any rate.
//! for (slot, state) in denoiser.room().states() {
//!     println!("{}: {}", slot + 1, state.name());
//! }
//! let stored = denoiser.room().to_json();
//! Denoiser::new(44_100, 1)?.load_room(&*Room::from_json(&stored)?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod bands;
mod classic;
mod denoiser;
mod dropout;
mod frame;
mod hybrid;
mod learn;
mod math;
mod minimum;
mod noise;
mod pipeline;
mod residual;
mod room;
mod settings;
mod spectrum;
mod speech;
mod stft;
mod tensors;
mod timeline;
pub mod trended;

pub use denoiser::{Denoiser, Error, SAMPLE_RATES_HZ};
/// An instruction set for [`Denoiser::with_simd`].
pub use fearless_simd::Level as SimdLevel;
pub use frame::{Event, Frame};
pub use learn::{NoiseHmm, RoomChooser};
pub use room::{AMBIENCE, Edit, EditError, Name, Room, RoomError, SLOTS, State, StateId};
pub use settings::{Engine, Settings};
pub use spectrum::{BINS, HOP_S, Spectrum, power_to_dbfs};
pub use timeline::{Occurrence, Timeline};

/// What a trainer and a baseline must compute and store exactly as the `classic` engine does.
pub mod lab {
    pub use crate::classic::codebook::CODEWORDS;
    pub use crate::classic::features::{BANDS, Bands, Features};
    pub use crate::classic::suppressor::log_mmse_gain;
    pub use crate::tensors::tensor_file;
}
