//! Hushmark as a VST3 and CLAP plugin. The sound is all [`hushmark_engine`]'s: this crate holds the parameters,
//! the saved state, the exchange between threads and the editor.

mod audition;
mod editor;
mod feed;
mod formats;
mod geometry;
mod notice;
mod params;
mod processor;
mod queue;
mod refused;
mod rooms;
mod saved;
mod shared;
mod undo;

pub use editor::{Action, View};
pub use geometry::Geometry;
pub use notice::Notice;
pub use params::EngineChoice;
pub use processor::Hushmark;
pub use shared::Shared;

nice_plug::nice_export_clap!(Hushmark);
nice_plug::nice_export_vst3!(Hushmark);
