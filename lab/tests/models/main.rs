//! The papers' models, on data whose truth is known.

mod noise_hmm;
mod trended;
