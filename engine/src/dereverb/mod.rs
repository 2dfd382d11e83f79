//! De-reverb: how much of the voice is direct sound, and how long its room rings.

mod cues;
mod decay;
mod fall;
#[cfg(test)]
mod rooms;
mod stage;

pub use self::decay::DecayMeter;
pub use self::stage::Dereverb;
