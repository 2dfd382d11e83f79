//! Decides which channels are cleaned, and which of them together.

use anyhow::{Result, ensure};
use hushmark_engine::Channels as Linking;
use serde::Serialize;

use super::args::{Args, Channels, TrackChoice};
use crate::audio::{Bond, Channel, Fate, Intent};

/// Why a channel is copied.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Timecode,
    Lfe,
    NotChosen,
}

/// The channels of one denoiser.
pub struct Group {
    pub channels: Vec<usize>,
    pub linking: Linking,
}

pub struct Selection {
    pub groups: Vec<Group>,
    /// These two have an entry for each channel.
    pub names: Vec<Option<String>>,
    pub copied: Vec<Option<Reason>>,
    pub warnings: Vec<String>,
}

impl Selection {
    pub fn new(channels: Vec<Channel>, is_timecode: &[bool], args: &Args) -> Result<Self> {
        let is_match = |choice: &TrackChoice, index: usize| match choice {
            TrackChoice::Number(number) => number.get() == index + 1,
            TrackChoice::Name(name) => {
                channels[index].name.as_ref().is_some_and(|it| it.to_lowercase() == name.to_lowercase())
            }
        };
        // Across a day's takes a track may be missing from some, so only a file with none of them is refused.
        let missing = args.tracks.iter().filter(|choice| !(0..channels.len()).any(|index| is_match(choice, index)));
        let warnings: Vec<_> = missing.map(|choice| describe_missing(choice, &channels)).collect();
        ensure!(warnings.is_empty() || warnings.len() < args.tracks.len(), "{}", warnings[0]);

        let reason = |index: usize| match args.tracks.iter().any(|choice| is_match(choice, index)) {
            true => None,
            false if is_timecode[index] => Some(Reason::Timecode),
            false if !args.tracks.is_empty() => Some(Reason::NotChosen),
            false => channels[index].is_lfe.then_some(Reason::Lfe),
        };
        let copied: Vec<_> = (0..channels.len()).map(reason).collect();

        let mut sets: Vec<(Bond, Vec<usize>)> = Vec::new();
        for index in (0..channels.len()).filter(|&index| copied[index].is_none()) {
            let bond = match args.channels {
                Channels::Auto => channels[index].bond,
                Channels::Linked => Bond::Field(0),
                Channels::Separate => Bond::None,
            };
            match sets.iter_mut().find(|(other, _)| *other == bond && bond != Bond::None) {
                Some((_, members)) => members.push(index),
                None => sets.push((bond, vec![index])),
            }
        }
        let group = |(bond, channels): (Bond, Vec<usize>)| {
            let linking = match bond {
                Bond::Pair(_) if channels.len() == 2 => Linking::Auto,
                Bond::Field(_) => Linking::Linked,
                _ => Linking::Separate,
            };
            Group { channels, linking }
        };
        let names = channels.into_iter().map(|channel| channel.name).collect();
        Ok(Self { groups: sets.into_iter().map(group).collect(), names, copied, warnings })
    }

    pub fn intent(&self, args: &Args) -> Intent {
        let fate = |reason: &Option<Reason>| match reason {
            _ if args.controls.writes_removed() => Fate::Changed,
            Some(Reason::Timecode | Reason::NotChosen) => Fate::Copied,
            None if !args.controls.changes_nothing() => Fate::Changed,
            _ => Fate::Spared,
        };
        Intent { fates: self.copied.iter().map(fate).collect(), prefers_lossy: args.lossy }
    }
}

fn describe_missing(choice: &TrackChoice, channels: &[Channel]) -> String {
    let names: Vec<_> = channels.iter().filter_map(|channel| channel.name.as_deref()).collect();
    match choice {
        TrackChoice::Number(number) => format!("it has no track {number}, only {}", channels.len()),
        TrackChoice::Name(name) if names.is_empty() => {
            format!("it has no track called \"{name}\"; its tracks have no names")
        }
        TrackChoice::Name(name) => format!("it has no track called \"{name}\", only {}", names.join(", ")),
    }
}
