//! The plugin and its editor, with no display and no host: a stand-in records what a host would be told.

mod cards;
mod knobs;
mod layout;
mod lessons;
mod lifetime;
mod rig;
mod room_files;
mod saved_state;
mod views;
