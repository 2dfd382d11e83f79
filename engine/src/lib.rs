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
//!
//! // A whole clip is cleaned in one call, and comes back in time.
//! let mut clip = [vec![0.0; 48_000], vec![0.0; 48_000]];
//! denoiser.clean_clip(&mut clip, &settings, |_| {});
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod dereverb;
mod dsp;
mod enhance;
#[cfg(feature = "lab")]
mod experiment;
mod frame;
mod framing;
#[cfg(feature = "lab")]
pub mod lab;
mod link;
mod mix;
mod nn;
mod noise_floor;
mod offline;
mod room;
mod scene;
mod settings;
mod stream;
mod strip;
mod timeline;
mod tone;
mod tracker;

pub use dsp::spectrum::{BINS, HOP_S, Spectrum, power_to_dbfs};
pub use frame::Frame;
pub use mix::PausePowers;
pub use noise_floor::{FloorMeter, Floors};
pub use room::{AMBIENCE, Edit, EditError, Name, Room, RoomChange, RoomError, SLOTS, State, StateId};
pub use settings::{Channels, Engine, Settings};
pub use stream::{Denoiser, Error, SAMPLE_RATES_HZ};
pub use timeline::{Occurrence, Timeline};
pub use tone::{RoomTone, Synthesiser, ToneFinder};
pub use tracker::learn::Lesson;
pub use tracker::{Hum, RoomChooser};
