//! Runs the built program on files, as its users do.

mod batches;
mod channels;
mod cleaning;
mod compressed;
mod damage;
mod foreign;
mod formats;
mod media;
mod metadata;
mod pipes;
mod safety;
mod states;
mod support;
mod video;
