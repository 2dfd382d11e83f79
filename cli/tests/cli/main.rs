//! Runs the built program on files, as its users do.

mod batches;
mod cleaning;
mod compressed;
mod damage;
mod formats;
mod pipes;
mod safety;
mod states;
mod support;
