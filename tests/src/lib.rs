//! Small CLAP and VST3 hosts for the built plugin.
//!
//! Under `cargo test` the plugin has debug assertions on, so an allocation in its callback aborts the test.

pub mod clap;
pub mod saved;
pub mod vst3;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::PathBuf;

/// The longest block that the hosts promise the plugin.
pub const MAX_BLOCK_SAMPLES: usize = 4096;

/// The library inside both bundles. Cargo builds it beside the running test or benchmark, in the same profile.
fn library_path() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(format!("{DLL_PREFIX}hushmark_plugin{DLL_SUFFIX}"))
}

/// Cuts `channels` into blocks of the given lengths, and hands each to `process`.
pub fn in_blocks(
    channels: &mut [Vec<f32>],
    lengths: impl IntoIterator<Item = usize>,
    mut process: impl FnMut(&mut [&mut [f32]]),
) {
    let (mut lengths, mut start, total) = (lengths.into_iter(), 0, channels[0].len());
    while start < total {
        let end = total.min(start + lengths.next().expect("the lengths cover the clip"));
        process(&mut channels.iter_mut().map(|channel| &mut channel[start..end]).collect::<Vec<_>>());
        start = end;
    }
}

/// The memory that this process holds.
pub fn resident_mb() -> f32 {
    memory_stats::memory_stats().expect("the platform reports memory").physical_mem as f32 / 1e6
}
