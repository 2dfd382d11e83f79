//! Messages for the user. A reader that has gone away, such as `head`, must not stop the work, so a message that
//! cannot be printed is dropped. JSON is a result, and is not.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use hushmark_engine::RoomChange;

/// Where results are printed.
#[derive(Clone, Copy)]
pub enum Channel {
    Stdout,
    /// For when the standard output carries audio.
    Stderr,
}

impl Channel {
    pub fn print(self, text: impl Display) {
        let _ = self.try_print(text);
    }

    pub fn print_json(self, value: &impl serde::Serialize) -> Result<()> {
        self.try_print(serde_json::to_string_pretty(value)?).context("cannot write the JSON")
    }

    fn try_print(self, text: impl Display) -> io::Result<()> {
        // Names come from files, and must not drive the terminal.
        let text = text.to_string().replace(|letter: char| letter.is_control() && letter != '\n', "\u{FFFD}");
        match self {
            Self::Stdout => writeln!(io::stdout(), "{text}"),
            Self::Stderr => writeln!(io::stderr(), "{text}"),
        }
    }
}

/// An error with its causes, and without the system's number for the last.
pub fn explain(error: &anyhow::Error) -> String {
    let text = format!("{error:#}");
    text.rsplit_once(" (os error ").map_or(text.as_str(), |(words, _)| words).into()
}

pub fn error(message: impl Display) {
    Channel::Stderr.print(format_args!("error: {message}"));
}

pub fn warning(path: &Path, message: impl Display) {
    Channel::Stderr.print(format_args!("warning: {}: {message}", path.display()));
}

/// Such as "1 file" and "2 files".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Such as 0:12.0 and 1:03:07.5.
pub fn clock(time_s: f64) -> String {
    let tenths = (time_s * 10.0).round() as u64;
    let (hours, minutes, seconds) = (tenths / 36_000, tenths / 600 % 60, (tenths % 600) as f64 / 10.0);
    if hours == 0 { format!("{minutes}:{seconds:04.1}") } else { format!("{hours}:{minutes:02}:{seconds:04.1}") }
}

/// What the user should be told of a change, if anything.
pub fn warning_about(change: &RoomChange) -> Option<&'static str> {
    match change {
        RoomChange::LessonLikeVoice => Some("the lesson seems to be the speaker's own voice, so nothing was taught"),
        RoomChange::LessonTooShort => Some("the lesson was too short, or silent, so nothing was taught"),
        RoomChange::Full => Some("a sound got no state, because every state is locked, taught or kept"),
        _ => None,
    }
}
