//! PESQ, through the Python package that wraps the ITU's code.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::audio;

const SCRIPT: &str = include_str!("../python/pesq_files.py");

/// The raw narrow-band score of each of `degraded` against `clean`, at 8 or 16 kHz.
///
/// Starting Python is slow, so pass all the versions of one recording together.
pub fn raw_scores(clean: &[f32], degraded: &[impl AsRef<[f32]>], rate_hz: u32) -> Result<Vec<f32>> {
    let folder = tempfile::tempdir()?;
    let mut python = Command::new("python3");
    python.args(["-c", SCRIPT]);
    for (index, samples) in [clean].into_iter().chain(degraded.iter().map(AsRef::as_ref)).enumerate() {
        let path = folder.path().join(format!("{index}.wav"));
        audio::write(&path, samples, rate_hz)?;
        python.arg(path);
    }
    let scored = python.output().context("cannot run python3, which scores PESQ")?;
    let complaint = String::from_utf8_lossy(&scored.stderr);
    ensure!(scored.status.success(), "PESQ failed (it needs `pip install pesq soundfile`): {}", complaint.trim());
    String::from_utf8(scored.stdout)?.lines().map(|line| Ok(line.parse()?)).collect()
}
