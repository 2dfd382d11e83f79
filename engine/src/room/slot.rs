//! Where states live.

/// How many states can be live at once, the ambience among them.
pub const SLOTS: usize = 8;
/// The ambience's slot. Users count slots from 1, and know it as that.
pub const AMBIENCE: usize = 0;
