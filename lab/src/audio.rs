//! Recordings in and out, as mono samples.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

const EXTENSIONS: [&str; 8] = ["aif", "aiff", "flac", "m4a", "mp3", "ogg", "opus", "wav"];

/// Decodes a recording of any format to mono at `rate_hz`.
pub fn read(path: &Path, rate_hz: u32) -> Result<Vec<f32>> {
    // An absolute path is never taken for an option or a URL.
    let file = path.canonicalize().with_context(|| format!("cannot open {}", path.display()))?;
    let decoded = Command::new("ffmpeg")
        .args(["-nostdin", "-v", "error", "-i"])
        .arg(file)
        .args(["-ac", "1", "-ar", &rate_hz.to_string(), "-f", "f32le", "-"])
        .output()
        .context("cannot run ffmpeg, through which the lab reads recordings")?;
    let complaint = String::from_utf8_lossy(&decoded.stderr);
    ensure!(decoded.status.success(), "cannot decode {}: {}", path.display(), complaint.trim());
    ensure!(!decoded.stdout.is_empty(), "{} holds no audio", path.display());
    Ok(decoded.stdout.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect())
}

/// The recordings directly inside `folder`, sorted by name. Finding none is an error.
pub fn recordings(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().with_context(|| format!("cannot list {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| is_recording(path));
    paths.sort();
    ensure!(!paths.is_empty(), "no recordings ({}) in {}", EXTENSIONS.join(", "), folder.display());
    Ok(paths)
}

fn is_recording(path: &Path) -> bool {
    let hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !hidden && path.extension().is_some_and(|found| EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

/// Writes mono samples as a 32-bit float WAV file.
pub fn write(path: &Path, samples: &[f32], rate_hz: u32) -> Result<()> {
    let sample_format = hound::SampleFormat::Float;
    let spec = hound::WavSpec { channels: 1, sample_rate: rate_hz, bits_per_sample: 32, sample_format };
    let mut writer =
        hound::WavWriter::create(path, spec).with_context(|| format!("cannot write {}", path.display()))?;
    samples.iter().try_for_each(|&sample| writer.write_sample(sample))?;
    Ok(writer.finalize()?)
}
