//! Real-time dialogue denoising.
