//! Offline tools around the Hushmark engine: training, baselines and the papers' experiments.

pub mod audio;
pub mod baselines;
pub mod codebook;
pub mod kmeans;
pub mod level;
pub mod measures;
pub mod pesq;
pub mod picture;
pub mod stft;
pub mod table;
pub mod tensors;
pub mod thesis;
pub mod trended;
