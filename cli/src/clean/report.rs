//! What was found in each file, for people and for scripts.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use anyhow::Result;
use hushmark_engine::{AMBIENCE, FloorMeter, StateId};
use serde::Serialize;

use super::args::Args;
use super::microphone::Microphone;
use super::plan::{Job, Passes};
use super::selection::{Reason, Selection};
use crate::audio::{Reader, is_standard_stream};
use crate::console::{self, Channel, clock, counted};

#[derive(Serialize)]
pub struct FileReport {
    input: String,
    pub error: Option<String>,
    warnings: Vec<String>,
    #[serde(flatten)]
    cleaned: Option<Cleaned>,
}

#[derive(Serialize)]
struct Cleaned {
    output: String,
    length_s: f64,
    sample_rate_hz: u32,
    channels: usize,
    passes: u8,
    tracks: Vec<TrackReport>,
    microphones: Vec<MicrophoneReport>,
}

#[derive(Serialize)]
struct TrackReport {
    /// Counted from 1.
    channel: usize,
    name: Option<String>,
    /// Why it was not cleaned.
    copied: Option<Reason>,
}

#[derive(Serialize)]
struct MicrophoneReport {
    /// Counted from 1.
    channels: Vec<usize>,
    /// The file that its states started from.
    room: Option<String>,
    /// How long its channels were cleaned apart, for holding different sounds.
    separate_s: f64,
    floor: Option<FloorReport>,
    /// The room's reverberation time.
    decay_s: Option<f64>,
    #[serde(skip)]
    suggests_dereverb: bool,
    hum: Option<HumReport>,
    states: Vec<StateReport>,
}

/// The RMS level of the pauses.
#[derive(Serialize)]
struct FloorReport {
    before_dbfs: f64,
    after_dbfs: f64,
}

#[derive(Serialize)]
struct HumReport {
    frequency_hz: f64,
    level_dbfs: f64,
    sounding_s: f64,
    first_s: f64,
}

#[derive(Serialize)]
struct StateReport {
    /// None for one that has since lost its slot, to which that number may not lead.
    state: Option<usize>,
    name: String,
    occurrences: usize,
    sounding_s: f64,
    first_s: Option<f64>,
    #[serde(skip)]
    id: StateId,
}

impl FileReport {
    pub fn failed(input: &Path, error: &anyhow::Error) -> Self {
        Self {
            input: input.display().to_string(),
            error: Some(console::explain(error)),
            warnings: vec![],
            cleaned: None,
        }
    }

    pub fn cleaned(
        job: &Job,
        reader: &Reader,
        selection: &Selection,
        microphones: &[Microphone],
        passes: Passes,
    ) -> Self {
        let track = |(index, (name, copied)): (usize, (&Option<String>, &Option<Reason>))| TrackReport {
            channel: index + 1,
            name: name.clone(),
            copied: *copied,
        };
        let mut report = Self {
            input: job.input.display().to_string(),
            error: None,
            warnings: reader.warnings(),
            cleaned: Some(Cleaned {
                output: job.output.display().to_string(),
                length_s: reader.seconds_read(),
                sample_rate_hz: reader.spec().rate_hz,
                channels: reader.spec().channels,
                passes: passes as u8,
                tracks: selection.names.iter().zip(&selection.copied).enumerate().map(track).collect(),
                microphones: microphones.iter().map(MicrophoneReport::new).collect(),
            }),
        };
        report.warn(microphones.iter().flat_map(|it| &it.findings.warnings).map(ToString::to_string));
        let is_unmatched = |choice: &_| microphones.iter().all(|it| it.mixer.unmatched().any(|other| other == *choice));
        let unmatched = microphones.iter().take(1).flat_map(|it| it.mixer.unmatched()).filter(is_unmatched);
        report.warn(unmatched.map(|it| format!("it has no {it}")));
        report.warn(selection.warnings.clone());
        report
    }

    pub fn warn(&mut self, warnings: impl IntoIterator<Item = String>) {
        for warning in warnings {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }
}

impl MicrophoneReport {
    /// The states in the room at the end, and any that sounded before they lost their slots.
    fn new(microphone: &Microphone) -> Self {
        let unheard = |slot: Option<usize>, id, name: String| StateReport {
            state: slot.map(|slot| slot + 1),
            name,
            occurrences: 0,
            sounding_s: 0.0,
            first_s: None,
            id,
        };
        let mut states: Vec<_> = microphone
            .room()
            .states()
            .map(|(slot, state)| unheard(Some(slot), state.id(), state.name().to_string()))
            .collect();
        for occurrence in microphone.findings.timeline.occurrences() {
            let index = states.iter().position(|state| state.id == occurrence.id).unwrap_or_else(|| {
                states.push(unheard(None, occurrence.id, occurrence.name.to_string()));
                states.len() - 1
            });
            let state = &mut states[index];
            state.occurrences += 1;
            state.sounding_s = to_thousandths(state.sounding_s + occurrence.end_s - occurrence.start_s);
            state.first_s.get_or_insert(to_thousandths(occurrence.start_s));
        }
        Self {
            channels: microphone.channels.iter().map(|channel| channel + 1).collect(),
            room: microphone.room_file.as_ref().map(|path| path.display().to_string()),
            separate_s: to_thousandths(microphone.findings.separate_s),
            floor: microphone.findings.floor.as_ref().and_then(FloorMeter::floors).map(|floors| FloorReport {
                before_dbfs: to_thousandths(floors.before_dbfs.into()),
                after_dbfs: to_thousandths(floors.after_dbfs.into()),
            }),
            decay_s: microphone.findings.decay_s.map(|decay_s| to_thousandths(decay_s.into())),
            suggests_dereverb: !microphone.mixer.dereverbs() && microphone.findings.echoing,
            hum: microphone.findings.hum.map(|hum| HumReport {
                frequency_hz: to_thousandths(hum.frequency_hz),
                level_dbfs: to_thousandths(hum.level_dbfs),
                sounding_s: to_thousandths(hum.sounding_s),
                first_s: to_thousandths(hum.first_s),
            }),
            states,
        }
    }
}

fn to_thousandths(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

impl Display for Cleaned {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (rate_khz, channels) = (f64::from(self.sample_rate_hz) / 1000.0, counted(self.channels, "channel"));
        write!(out, "{} ({}, {rate_khz} kHz, {channels})", self.output, clock(self.length_s))?;
        for microphone in &self.microphones {
            let tracks: Vec<_> = microphone.channels.iter().map(|channel| &self.tracks[channel - 1]).collect();
            if tracks.len() < self.channels || tracks.len() > 2 || tracks.iter().any(|track| track.name.is_some()) {
                let list = tracks.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
                let (plural, linked) = (if tracks.len() > 1 { "s" } else { "" }, tracks.len() > 2);
                write!(out, "\n  channel{plural} {list}{}", if linked { ": one gain" } else { "" })?;
            }
            if let Some(room) = &microphone.room {
                write!(out, "\n    room {room}")?;
            }
            if microphone.separate_s > self.length_s / 2.0 {
                write!(out, "\n    the channels hold different sounds, and were cleaned apart")?;
            }
            if let Some(FloorReport { before_dbfs, after_dbfs }) = microphone.floor {
                write!(out, "\n    floor    {before_dbfs:.1} dBFS before, {after_dbfs:.1} after")?;
            }
            if let Some(decay_s) = microphone.decay_s {
                let advice = if microphone.suggests_dereverb { ": it echoes, so try --dereverb 100" } else { "" };
                write!(out, "\n    decay    {decay_s:.1} s{advice}")?;
            }
            if let Some(HumReport { frequency_hz, level_dbfs, sounding_s, first_s }) = microphone.hum {
                let (name, from) = (format!("{frequency_hz:.0} Hz at {level_dbfs:.0} dBFS"), clock(first_s));
                write!(out, "\n    hum      {name:<20}  from {from}, {sounding_s:.1} s in all")?;
            }
            microphone.states.iter().try_for_each(|state| write!(out, "\n    {state}"))?;
        }
        for (track, reason) in self.tracks.iter().filter_map(|track| Some((track, track.copied?))) {
            let reason = match reason {
                Reason::Timecode => "timecode",
                Reason::Lfe => "LFE",
                Reason::NotChosen => "not chosen",
            };
            write!(out, "\n  channel {track}: {reason}, copied untouched")?;
        }
        Ok(())
    }
}

impl Display for TrackReport {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.channel)?;
        self.name.iter().try_for_each(|name| write!(out, " ({})", name.replace('\n', " ")))
    }
}

impl Display for StateReport {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:<9}{:<20}  ", self.state.map_or("earlier".into(), |state| format!("state {state}")), self.name)?;
        match self.first_s {
            Some(first_s) => {
                let times = counted(self.occurrences, "time");
                write!(out, "{times} from {}, {:.1} s in all", clock(first_s), self.sounding_s)
            }
            None if self.state == Some(AMBIENCE + 1) => write!(out, "throughout"),
            None => write!(out, "not heard"),
        }
    }
}

pub struct Printer<'a> {
    args: &'a Args,
    channel: Channel,
}

impl<'a> Printer<'a> {
    pub fn new(args: &'a Args) -> Self {
        let carries_audio = args.extras.removed.iter().chain([&args.output]).any(|path| is_standard_stream(path));
        Self { args, channel: if carries_audio { Channel::Stderr } else { Channel::Stdout } }
    }

    pub fn file(&self, report: &FileReport) {
        if let Some(cleaned) = report.cleaned.as_ref().filter(|_| !self.args.quiet && !self.args.json) {
            self.channel.print(format_args!("{} -> {cleaned}", report.input));
        }
        report.warnings.iter().for_each(|warning| console::warning(report.input.as_ref(), warning));
        report.error.iter().for_each(|error| console::error(format_args!("{}: {error}", report.input)));
    }

    pub fn batch(&self, reports: &[FileReport], skipped: &[PathBuf]) -> Result<()> {
        let lengths_s: Vec<f64> = reports.iter().flat_map(|report| &report.cleaned).map(|it| it.length_s).collect();
        let (cleaned, failed) = (lengths_s.len(), reports.len() - lengths_s.len());
        if self.args.json {
            let names: Vec<_> = skipped.iter().map(|path| path.display().to_string()).collect();
            self.channel.print_json(&serde_json::json!({
                "cleaned": cleaned, "failed": failed, "skipped": names.len(), "files": reports, "skipped_files": names
            }))?;
        } else if reports.len() + skipped.len() > 1 && !self.args.quiet {
            let (files, length) = (counted(cleaned, "file"), clock(lengths_s.iter().sum()));
            let warned = reports.iter().filter(|report| !report.warnings.is_empty()).count();
            let others = match skipped.len() {
                0 => String::new(),
                count => {
                    format!(" Skipped {}: hidden, earlier outputs, or no recordings.", counted(count, "other file"))
                }
            };
            self.channel
                .print(format_args!("Cleaned {files} ({length}); {warned} with warnings, {failed} failed.{others}"));
        }
        Ok(())
    }
}
