//! `hushmark learn`: holds Learn over recordings of noise.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use hushmark_engine::{Denoiser, Edit, Frame, Room, RoomChange, Settings, StateId};

use crate::audio::{Purpose, Reader, extension};
use crate::clean::EngineChoice;
use crate::console::{self, Channel, warning_about};
use crate::lesson::{Lesson, Outcome};
use crate::output::{Force, Inputs, Pending, cannot_write, folder_of};
use crate::room;

#[derive(clap::Args)]
pub struct Args {
    /// Recordings of noise with no dialogue in them, or - for WAV on the standard input. Each is one lesson
    #[arg(required = true, value_name = "NOISE")]
    inputs: Vec<PathBuf>,
    /// The room to write
    #[arg(short, long, value_name = "NAME.room")]
    output: PathBuf,
    #[command(flatten)]
    force: Force,
    /// Add to the states in this room
    #[arg(long, value_name = "FILE")]
    room: Option<PathBuf>,
    /// What to call the taught states [default: a description]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    engine: EngineChoice,
}

pub fn run(args: &Args) -> Result<()> {
    Inputs::new(args.inputs.iter().map(PathBuf::as_path)).check_untouched_by(&args.output)?;
    ensure!(extension(&args.output) == "room", "{}: its name must end in .room", cannot_write(&args.output));
    let mut room = args.room.as_deref().map(room::load).transpose()?.unwrap_or_default();
    let pending = Pending::create(&args.output, args.force.existing())?;
    let settings = Settings { engine: args.engine.engine, ..Settings::default() };
    for input in &args.inputs {
        let purpose = Purpose { keeps_picture: false, scratch_folder: folder_of(&args.output) };
        let taught = teach(input, purpose, &mut room, settings).with_context(|| input.display().to_string())?;
        if let Some(name) = &args.name {
            taught.into_iter().try_for_each(|id| room.apply(Edit::rename(id, name)))?;
        }
    }
    room::write(&room, &pending)?;
    Pending::commit([pending])?;
    room::print(&room);
    Ok(())
}

/// Gives the states that the lesson taught.
fn teach(input: &Path, purpose: Purpose, room: &mut Room, settings: Settings) -> Result<Vec<StateId>> {
    let mut reader = Reader::open(input, purpose)?;
    let start = || {
        let mut denoiser = Denoiser::new(reader.spec().rate_hz, reader.spec().channels)?;
        denoiser.load_room(room);
        anyhow::Ok(denoiser)
    };
    // A crowd cannot be a lesson, so a second denoiser only listens, as it would under dialogue.
    let (mut pupil, mut listener) = (start()?, start()?);
    let (mut lesson, mut outcome, mut changes) = (Lesson::starting_in(room), None, Vec::new());
    let mut note = |frame: &Frame| {
        outcome = outcome.or(lesson.hear(frame));
        changes.extend_from_slice(frame.changes);
    };
    while let Some(mut block) = reader.read()? {
        listener.process(&mut block.clone(), &settings);
        pupil.process_watched(&mut block, &Settings { learn: true, ..settings }, &mut note);
    }
    // The lesson ends with the first frame after Learn is released.
    let mut silence = vec![vec![0.0; pupil.latency_samples()]; reader.spec().channels];
    pupil.process_watched(&mut silence, &Settings { freeze: true, ..settings }, &mut note);

    if let Some(Outcome::Refused(change)) = outcome
        && let Some(cause) = warning_about(&change)
    {
        bail!(cause);
    }
    reader.warnings().iter().for_each(|warning| console::warning(input, warning));
    if outcome == Some(Outcome::Crowd) {
        let note = "voices without a pause were learned as the ambience; one that stands out still counts as dialogue";
        Channel::Stdout.print(format_args!("{}: {note}", input.display()));
        room.clone_from(listener.room());
        return Ok(vec![room.ambience().id()]);
    }
    room.clone_from(pupil.room());
    changes.iter().filter_map(warning_about).for_each(|warning| console::warning(input, warning));
    Ok(changes
        .iter()
        .filter_map(|change| if let RoomChange::Taught { id, .. } = change { Some(*id) } else { None })
        .collect())
}
