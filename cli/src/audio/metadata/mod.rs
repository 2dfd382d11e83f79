//! What a file's metadata says of its channels, and what must change in it when the audio does.

mod adm;
mod channels;
mod loudness;
mod restate;
mod tags;
mod xml;

pub use channels::{Bond, Channel, in_decoded, in_file};
pub use restate::Restatement;
pub use tags::{is_stale_tag, without_stale_comments, without_stale_frames};
