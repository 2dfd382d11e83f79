//! Learn: while it is held, all of the input is noise. `docs/learning.md` describes what becomes of a lesson.

mod detector;
mod enrol;
mod envelope;
pub mod hmm;
mod lesson;
mod notes;
mod signature;
mod sources;
mod timbre;
mod veto;

pub use self::enrol::enrol;
pub use self::lesson::Lesson;
pub use self::timbre::{Timbre, is_talk};
pub use self::veto::Veto;
