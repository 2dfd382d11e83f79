//! The networks of the `hybrid` engine and of De-reverb: their kernel, their layers, and the files of all built-in models.

pub mod branch;
pub mod features;
mod layers;
mod linear;
pub mod network;
pub mod tensors;
#[cfg(test)]
pub mod vector;
