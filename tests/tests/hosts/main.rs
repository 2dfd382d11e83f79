//! The built plugin in a host, with each engine.

mod automation;
mod bad_state;
mod chaos;
mod formats;
mod mutation;
mod playing;
mod projects;
mod support;
