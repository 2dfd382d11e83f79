//! What kind of file something is, by its contents and by the libraries' tables.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use file_format::{FileFormat, Kind};

use super::chunks::Form;
use super::compressed::mp4::Movie;
use super::ffmpeg::Probe;
use super::{Container, extension};

/// The error for a file that only ffmpeg can read. It may say what the file is, as in "its audio is A-law".
#[derive(Debug)]
pub struct Foreign(pub Option<String>);

impl Display for Foreign {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.0.as_deref().unwrap_or("it is not a WAV, AIFF, FLAC or other recording that can be read"))
    }
}

impl std::error::Error for Foreign {}

/// The name of the audio or video format that a file holds.
pub fn media_name(path: &Path) -> Option<String> {
    let mut magic = Vec::new();
    File::open(path).ok()?.take(12).read_to_end(&mut magic).ok()?;
    // The library's table lacks the long-form relatives of WAV and AIFF.
    match magic.as_slice() {
        [b'r', b'i', b'f', b'f', 0x2E, 0x91, ..] => Some("Wave64".into()),
        [b'c', b'a', b'f', b'f', 0, 1, ..] => Some("Core Audio Format (CAF)".into()),
        magic if Form::of(magic).is_some() => Some("WAV or AIFF".into()),
        _ => FileFormat::from_file(path).ok().filter(|&format| is_media(format)).map(|format| {
            let short = format.short_name().map(|short| format!(" ({short})")).unwrap_or_default();
            format!("{}{short}", format.name())
        }),
    }
}

/// Whether the file is known to hold something other than MP3, whatever it is called.
pub fn is_other_than_mp3(path: &Path) -> bool {
    media_name(path).is_some() && FileFormat::from_file(path).is_ok_and(|it| it != FileFormat::Mpeg12AudioLayer3)
}

/// A file that is only named like one counts too: it may be a recording that has been destroyed.
pub fn is_recording(path: &Path) -> bool {
    let is_unknown = || {
        FileFormat::from_file(path).is_ok_and(|it| matches!(it, FileFormat::ArbitraryBinaryData | FileFormat::Id3v2))
            && mime_guess::from_path(path).is_empty()
    };
    is_named_like_recording(path)
        || media_name(path).is_some()
        || (is_unknown() && Probe::of(path).is_ok_and(|probe| probe.sounds().next().is_some()))
}

pub fn is_named_like_recording(path: &Path) -> bool {
    let formats = FileFormat::from_extension(&extension(path));
    let by_mime = || mime_guess::from_path(path).iter().any(|it| matches!(it.type_().as_str(), "audio" | "video"));
    Container::named_by(path).is_some()
        || if formats.is_empty() { by_mime() } else { formats.iter().any(|&format| is_media(format)) }
}

/// The container, by its ending, that is likeliest to suit the file's picture; none if it has no picture.
pub fn ending_for_picture(path: &Path) -> Option<&'static str> {
    if !(path.is_file() && FileFormat::from_file(path).is_ok_and(|format| format.kind() == Kind::Video)) {
        return None;
    }
    if let Some(movie) = File::open(path).ok().and_then(|mut file| Movie::read(&mut file).ok()?) {
        return movie.has_picture.then_some("mov");
    }
    let Ok(probe) = Probe::of(path) else { return Some("mkv") };
    // Editors take MOV more readily than MKV, which holds anything.
    let codec = probe.picture()?.codec_name.as_str();
    Some(if matches!(codec, "h264" | "hevc" | "mpeg2video" | "dvvideo" | "mjpeg") { "mov" } else { "mkv" })
}

/// Notes and instruments are filed under audio, but are no recordings.
fn is_media(format: FileFormat) -> bool {
    matches!(format.kind(), Kind::Audio | Kind::Video) && !matches!(format.extension(), "mid" | "sf2")
}
