//! Video, and every kind of audio that we do not read or write ourselves, through the user's ffmpeg.

mod codecs;
mod damage;
mod decode;
mod encode;
mod probe;
mod process;
mod streams;

pub use decode::{Decoded, Purpose};
pub use encode::Encoder;
pub use probe::Probe;
pub use process::NotInstalled;
