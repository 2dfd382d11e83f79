//! The network of the `hybrid` engine: its kernel, its layers, and the files of all built-in models.

mod layers;
mod linear;
pub mod network;
pub mod tensors;
