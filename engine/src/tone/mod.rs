//! Room tone made to measure: any length of a place's steady noise, for filling gaps.

mod finder;
mod spectrum;
mod synthesiser;
mod windows;

pub use self::finder::ToneFinder;
pub use self::spectrum::RoomTone;
pub use self::synthesiser::Synthesiser;
