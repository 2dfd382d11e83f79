//! `hushmark tone`: makes room tone from a take or a room.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hushmark_engine::{RoomTone, SAMPLE_RATES_HZ, Synthesiser, ToneFinder};

use crate::audio::{Container, Intent, Purpose, Reader, Sink, Writer, extension};
use crate::console::{self, Channel, clock};
use crate::output::{Force, Inputs, Pending, cannot_write, folder_of};
use crate::{clean, room};

const LONGEST_S: f64 = 24.0 * 3600.0;
const ROOM_RATE_HZ: u32 = 48_000;

#[derive(clap::Args)]
pub struct Args {
    /// A recording with some pauses in it, or a .room file
    #[arg(value_name = "TAKE|ROOM")]
    input: PathBuf,
    /// The audio file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How much to make, such as 30 or 2:00
    #[arg(long, value_name = "SECONDS", value_parser = length_s)]
    length: f64,
    /// The sample rate [default: the take's, or 48000]
    #[arg(long, value_name = "HZ")]
    rate: Option<u32>,
    #[command(flatten)]
    force: Force,
}

pub fn run(args: &Args) -> Result<()> {
    Inputs::new([args.input.as_path()]).check_untouched_by(&args.output)?;
    let container = Container::named_by(&args.output).filter(|container| !container.holds_picture());
    let container =
        container.with_context(|| format!("{}: name an audio file, such as fill.wav", cannot_write(&args.output)))?;
    let pending = Pending::create(&args.output, args.force.existing())?;
    let (tone, own_rate_hz) = if extension(&args.input) == "room" {
        let tone = RoomTone::of_room(&*room::load(&args.input)?);
        (tone.with_context(|| format!("{}: it has heard no ambience", args.input.display()))?, ROOM_RATE_HZ)
    } else {
        measure(&args.input, folder_of(&args.output)).with_context(|| args.input.display().to_string())?
    };
    let rate_hz = args.rate.unwrap_or(own_rate_hz);
    ensure!(SAMPLE_RATES_HZ.contains(&rate_hz), hushmark_engine::Error::SampleRate(rate_hz));
    // Fills under other names differ, so that two can be laid over each other.
    let seed = BuildHasherDefault::<DefaultHasher>::new().hash_one(args.output.file_name());
    let sink = Sink::File(pending.file()?, pending.temporary_path(), container);
    write(&tone, (rate_hz, args.length, seed), sink).with_context(|| cannot_write(&args.output))?;
    Pending::commit([pending])?;
    Channel::Stdout.print(format_args!(
        "{} -> {} ({})",
        args.input.display(),
        args.output.display(),
        clock(args.length)
    ));
    Ok(())
}

/// Gives the take's sample rate too.
fn measure(take: &Path, scratch_folder: &Path) -> Result<(RoomTone, u32)> {
    let mut reader = Reader::open(take, Purpose { keeps_picture: false, scratch_folder })?;
    let mut finder = ToneFinder::new(reader.spec().rate_hz, reader.spec().channels)?;
    while let Some(block) = reader.read()? {
        finder.push(&block);
    }
    reader.warnings().iter().for_each(|warning| console::warning(take, warning));
    let tone = finder.room_tone().context("it has no pause of half a second with room tone in it")?;
    Ok((tone, reader.spec().rate_hz))
}

fn write(tone: &RoomTone, (rate_hz, length_s, seed): (u32, f64, u64), sink: Sink) -> Result<()> {
    // A writer takes its format from a reader. This one has none of the take's metadata, which is not true of a fill.
    let format = hound::WavSpec {
        channels: tone.channels().try_into()?,
        sample_rate: rate_hz,
        bits_per_sample: 24,
        sample_format: hound::SampleFormat::Int,
    };
    let blank = Reader::from_stream(Cursor::new(format.into_header_for_infinite_file()))?;
    let mut writer = Writer::like(&blank, sink, &Intent::changing_all(blank.spec()))?;
    let (mut synthesiser, mut left) =
        (Synthesiser::new(tone, rate_hz, seed), (length_s * f64::from(rate_hz)).round() as usize);
    while left > 0 {
        let mut block = synthesiser.block();
        block.iter_mut().for_each(|samples| samples.truncate(left));
        left -= block[0].len();
        writer.write(&block)?;
    }
    writer.finish(&blank).map(drop)
}

fn length_s(text: &str) -> Result<f64, String> {
    let length_s = clean::time_s(text).filter(|&length_s| length_s > 0.0 && length_s <= LONGEST_S);
    length_s.ok_or_else(|| "expected a time above 0 and up to 24 hours, such as 30 or 2:00".into())
}
