//! A message for the user.

#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    /// Something went as asked. It goes away by itself.
    Done(String),
    /// Something was refused or looks wrong. It stays until it is dismissed.
    Warning(String),
    /// A room is ready to be loaded, if the user says so.
    Offer(String),
}
