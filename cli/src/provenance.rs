//! Tells an earlier output from a recording, where the two share a folder.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

#[cfg(unix)]
const ATTRIBUTE: &str = "user.hushmark.output";

/// Marks a complete output, on disks that keep extended attributes.
pub fn mark(_path: &Path) {
    #[cfg(unix)]
    let _ = stamp(_path).map(|stamp| xattr::set(_path, ATTRIBUTE, &stamp));
}

/// Whether we wrote the file, and nothing has written to it since.
pub fn is_marked(_path: &Path) -> bool {
    #[cfg(unix)]
    if let Ok(Some(mark)) = xattr::get(_path, ATTRIBUTE) {
        return Some(mark) == stamp(_path);
    }
    false
}

#[cfg(unix)]
fn stamp(path: &Path) -> Option<Vec<u8>> {
    let metadata = path.metadata().ok()?;
    let written = metadata.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    Some(format!("{} {}", metadata.len(), written.as_nanos()).into_bytes())
}

pub fn have_same_bytes(first: &Path, second: &Path) -> io::Result<bool> {
    let (mut first, mut second) = (BufReader::new(File::open(first)?), BufReader::new(File::open(second)?));
    loop {
        let (a, b) = (first.fill_buf()?, second.fill_buf()?);
        let count = a.len().min(b.len());
        if count == 0 || a[..count] != b[..count] {
            return Ok(a == b);
        }
        first.consume(count);
        second.consume(count);
    }
}
