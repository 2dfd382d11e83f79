//! The options of `clean`.

use std::num::NonZeroUsize;
use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use hushmark_engine::{Engine, Settings};

use crate::output::Force;
use crate::room::StateChoice;

const PERCENT: RangeInclusive<f32> = 0.0..=100.0;

type Curve = [f32; Settings::CURVE_HZ.len()];

#[derive(clap::Parser)]
pub struct Args {
    /// Audio or video files, folders of them, or - for WAV on the standard input
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// An audio or video file, a folder, or - for WAV on the standard output
    #[arg(short, long, value_name = "FILE|FOLDER")]
    pub output: PathBuf,
    #[command(flatten)]
    pub force: Force,
    /// Clean as the plugin does, learning on the way. Pipes always do
    #[arg(long)]
    pub one_pass: bool,
    /// Whether channels share one gain
    #[arg(long, value_enum, value_name = "HOW", default_value_t)]
    pub channels: Channels,
    /// Clean only these channels, by number or name, such as 1,boom. The rest are copied
    #[arg(long, value_name = "TRACK,...", value_delimiter = ',', value_parser = track)]
    pub tracks: Vec<TrackChoice>,
    /// Clean only this stretch, such as 0:12..0:40. May be repeated
    #[arg(long, value_name = "START..END", value_parser = stretch_s)]
    pub only: Vec<Range<f64>>,
    /// Leave this stretch as it is. May be repeated
    #[arg(long, value_name = "START..END", value_parser = stretch_s)]
    pub except: Vec<Range<f64>>,
    /// Give MP4 and MOV their sound as AAC, which every player takes [default: lossless]
    #[arg(long)]
    pub lossy: bool,
    /// Threads to work with [default: one per core]
    #[arg(short, long, value_name = "COUNT")]
    pub jobs: Option<NonZeroUsize>,
    /// Print the summary as JSON
    #[arg(long)]
    pub json: bool,
    /// Print only warnings and errors
    #[arg(short, long, conflicts_with = "json")]
    pub quiet: bool,
    #[command(flatten, next_help_heading = "Controls")]
    pub controls: Controls,
    #[command(flatten, next_help_heading = "More outputs (in a batch, a folder or a name with {name} in it)")]
    pub extras: Extras,
}

impl Args {
    /// Whether all of the output is the cleaned sound.
    pub fn cleans_throughout(&self) -> bool {
        self.only.is_empty() && self.except.is_empty() && !self.controls.bypass && !self.controls.writes_removed()
    }
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Channels {
    /// A pair is linked while it holds the same sounds, and surround or ambisonics always. Others are separate
    #[default]
    Auto,
    /// One gain for all
    Linked,
    /// Each as a microphone of its own, with its own states
    Separate,
}

#[derive(clap::Args)]
pub struct Controls {
    /// How far the room tone goes down, 0 to 48
    #[arg(long, value_name = "DB", default_value_t = Settings::default().reduction_db)]
    #[arg(allow_negative_numbers = true, value_parser = |text: &str| number_in(text, Settings::REDUCTION_DB))]
    reduction: f32,
    /// How much of the room's echo is taken off the voice, 0 to 100
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0, value_parser = percent)]
    dereverb: f32,
    /// Lower the pauses to this RMS level, such as -62, by no more than the reduction
    #[arg(long, value_name = "DBFS", allow_negative_numbers = true, value_parser = room_tone_dbfs)]
    room_tone: Option<f32>,
    /// Decibels to add to the reduction at 80, 200, 500, 1500, 4000 and 10000 Hz, such as 6,0,0,0,-3,-6
    #[arg(long, value_name = "DB,...", allow_hyphen_values = true, value_parser = curve_db)]
    curve: Option<Curve>,
    /// How unlike the known noises a sound must be to get a state, 1 to 6
    #[arg(long, value_name = "Z", default_value_t = Settings::default().novelty)]
    #[arg(value_parser = |text: &str| number_in(text, Settings::NOVELTY))]
    novelty: f32,
    /// The ambience's memory, 0.1 to 10
    #[arg(long, value_name = "SECONDS", default_value_t = Settings::default().adaptation_s)]
    #[arg(value_parser = |text: &str| number_in(text, Settings::ADAPTATION_S))]
    adaptation: f32,
    /// From 0, least noise left, to 100, least voice lost
    #[arg(long, value_name = "PERCENT", default_value_t = 100.0 * Settings::default().speech_guard)]
    #[arg(value_parser = percent)]
    speech_guard: f32,
    #[command(flatten)]
    pub engine: EngineChoice,
    /// Start from these states and their Keep; of a folder of rooms, from the likeliest
    #[arg(long, value_name = "FILE|FOLDER")]
    pub room: Option<PathBuf>,
    /// Teach the noise in this stretch, such as 0:02..0:07. May be repeated
    #[arg(long, value_name = "START..END", value_parser = stretch_s)]
    pub learn: Vec<Range<f64>>,
    /// Leave a state's sound in, by number or name, such as 2 or doorbell=50. May be repeated
    #[arg(long, value_name = "STATE[=PERCENT]", value_parser = keep)]
    pub keep: Vec<Keep>,
    /// Leave in this much of all that comes and goes, music included, 0 to 100
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0, value_parser = percent)]
    keep_effects: f32,
    /// Leave mains hum in
    #[arg(long)]
    keep_hum: bool,
    /// Write only what is removed of one state
    #[arg(long, value_name = "STATE", conflicts_with_all = ["listen", "bypass"])]
    pub solo: Option<StateChoice>,
    /// Neither change the states nor add any while cleaning
    #[arg(long)]
    freeze: bool,
    /// Write only what is removed
    #[arg(long, conflicts_with = "bypass")]
    listen: bool,
    /// Leave the audio as it is, and still report what is in it
    #[arg(long)]
    bypass: bool,
}

impl Controls {
    /// All but Keep, Solo and Learn, which depend on the states and on the time.
    pub fn settings(&self) -> Settings {
        Settings {
            engine: self.engine.engine,
            reduction_db: self.reduction,
            dereverb: self.dereverb / 100.0,
            room_tone_dbfs: self.room_tone,
            curve_db: self.curve.unwrap_or_default(),
            keep_effects: self.keep_effects / 100.0,
            novelty: self.novelty,
            adaptation_s: self.adaptation,
            speech_guard: self.speech_guard / 100.0,
            keep_hum: self.keep_hum,
            freeze: self.freeze,
            listen: self.listen,
            bypass: self.bypass,
            ..Settings::default()
        }
    }

    /// Whether the output is the input, so that its metadata stays true as it is.
    pub fn changes_nothing(&self) -> bool {
        self.bypass || (self.reduction == 0.0 && self.dereverb == 0.0 && !self.writes_removed())
    }

    /// Whether the output is what is taken out, rather than what is left.
    pub fn writes_removed(&self) -> bool {
        self.listen || self.solo.is_some()
    }
}

#[derive(clap::Args)]
pub struct EngineChoice {
    /// The model of speech
    #[arg(long, default_value = Engine::default().name(), ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(Engine::ALL.map(Engine::name)).map(engine))]
    pub engine: Engine,
}

#[derive(clap::Args)]
pub struct Extras {
    /// What was taken out: this plus the output is the input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["listen", "solo"])]
    pub removed: Option<PathBuf>,
    /// Spectrograms before and after, the states and Z
    #[arg(long, value_name = "FILE.png")]
    pub plot: Option<PathBuf>,
    /// When each state sounded, as CSV or as Audacity labels
    #[arg(long, value_name = "FILE.csv|FILE.txt")]
    pub timeline: Option<PathBuf>,
    /// The states as they stand at the end
    #[arg(long, value_name = "FILE.room")]
    pub save_room: Option<PathBuf>,
}

#[derive(Clone)]
pub struct Keep {
    pub state: StateChoice,
    /// From 0 to 1.
    pub amount: f32,
}

#[derive(Clone)]
pub enum TrackChoice {
    /// Counted from 1.
    Number(NonZeroUsize),
    Name(String),
}

fn track(text: &str) -> Result<TrackChoice, String> {
    match text.trim() {
        "" | "0" => Err("expected a number from 1, or a name".into()),
        text => Ok(text.parse().map_or_else(|_| TrackChoice::Name(text.into()), TrackChoice::Number)),
    }
}

fn engine(name: String) -> Engine {
    Engine::ALL.into_iter().find(|engine| engine.name().eq_ignore_ascii_case(&name)).unwrap_or_default()
}

fn number_in(text: &str, range: RangeInclusive<f32>) -> Result<f32, String> {
    let number = text.trim().parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
}

fn percent(text: &str) -> Result<f32, String> {
    number_in(text.trim_end_matches('%'), PERCENT)
}

/// To an editor, 60 and -60 are the same floor.
fn room_tone_dbfs(text: &str) -> Result<f32, String> {
    number_in(&format!("-{}", text.trim().trim_start_matches('-')), Settings::ROOM_TONE_DBFS)
}

fn curve_db(text: &str) -> Result<Curve, String> {
    let offsets_db =
        text.split(',').map(|offset| number_in(offset, Settings::CURVE_DB)).collect::<Result<Vec<_>, _>>()?;
    offsets_db.try_into().map_err(|_| format!("expected {} numbers with commas between them", Settings::CURVE_HZ.len()))
}

fn keep(text: &str) -> Result<Keep, String> {
    let (state, amount) = text.rsplit_once('=').unwrap_or((text, "100"));
    Ok(Keep { state: state.parse()?, amount: percent(amount)? / 100.0 })
}

/// An end that is left out is the start or the end of the file.
fn stretch_s(text: &str) -> Result<Range<f64>, String> {
    let parse = || {
        let (start, end) = text.split_once("..")?;
        let start_s = if start.is_empty() { 0.0 } else { time_s(start)? };
        Some(start_s..if end.is_empty() { f64::INFINITY } else { time_s(end)? })
    };
    let stretch = parse().ok_or("expected two times, such as 0:02..0:07 or 2..7.5")?;
    if stretch.is_empty() { Err("it must end after it starts".into()) } else { Ok(stretch) }
}

pub fn in_samples(time_s: f64, rate_hz: u32) -> u64 {
    (time_s * f64::from(rate_hz)).round() as u64
}

pub fn all_in_samples(stretches_s: &[Range<f64>], rate_hz: u32) -> Vec<Range<u64>> {
    stretches_s.iter().map(|it| in_samples(it.start, rate_hz)..in_samples(it.end, rate_hz)).collect()
}

/// Seconds, minutes:seconds or hours:minutes:seconds.
pub fn time_s(text: &str) -> Option<f64> {
    let field = |field: &str| field.trim().parse().ok().filter(|value| (0.0..f64::INFINITY).contains(value));
    let fields: Vec<f64> = text.split(':').map(field).collect::<Option<_>>()?;
    (fields.len() <= 3).then(|| fields.iter().fold(0.0, |time_s, field| 60.0 * time_s + field))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stretches_are_read_as_editors_write_them() {
        assert_eq!(stretch_s("0:02..0:07"), Ok(2.0..7.0));
        assert_eq!(stretch_s("1.5..1:00:01.25"), Ok(1.5..3601.25));
        assert_eq!(stretch_s("..3"), Ok(0.0..3.0));
        assert_eq!(stretch_s("90.."), Ok(90.0..f64::INFINITY));
        for wrong in ["7..2", "2", "a..b", "-1..2", "nan..2", "0:00:00:01..2"] {
            assert!(stretch_s(wrong).is_err(), "{wrong}");
        }
    }
}
