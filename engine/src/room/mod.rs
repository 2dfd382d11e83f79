//! Everything that has been learned about a place, as plain data.

mod change;
mod edit;
mod examples;
mod format;
mod model;
mod naming;
mod slot;
mod state;
mod transitions;

pub use self::change::RoomChange;
pub use self::edit::{Edit, EditError};
pub(crate) use self::examples::{EXAMPLE_BINS, Examples, MOST_EXAMPLES};
pub use self::format::RoomError;
pub use self::model::Room;
pub(crate) use self::model::{HUM_HARMONICS, HumLines};
pub(crate) use self::naming::{is_hum, is_whistle};
pub use self::slot::{AMBIENCE, SLOTS};
pub(crate) use self::state::{MOST_PARTS, Profile, VARIANCE_RANGE, YOUNG_FRAMES};
pub use self::state::{Name, State, StateId};
