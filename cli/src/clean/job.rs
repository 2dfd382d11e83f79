//! Takes one file through its passes.

use std::{env, mem};

use anyhow::{Result, ensure};
use hushmark_engine::{Denoiser, RoomChooser, SAMPLE_RATES_HZ};
use indicatif::ProgressBar;
use rayon::ThreadPool;
use rayon::prelude::*;

use super::args::Args;
use super::blend::Blend;
use super::history::History;
use super::microphone::Microphone;
use super::outputs::{self, Outputs};
use super::plan::{Job, Passes};
use super::plot;
use super::report::FileReport;
use super::selection::Selection;
use super::survey;
use crate::audio::{Block, Container, Purpose, Reader, is_standard_stream};
use crate::output::folder_of;
use crate::room::StoredRoom;

type Action = fn(&mut Microphone, &mut [Vec<f32>]);

/// What all the jobs of a batch share.
pub struct Context<'a> {
    pub args: &'a Args,
    pub rooms: &'a [StoredRoom],
    pub threads: &'a ThreadPool,
    pub progress: &'a ProgressBar,
}

pub fn run(job: &Job, context: &Context) -> Result<FileReport> {
    let args = context.args;
    let files = outputs::Files::create(job, args.force.existing())?;
    let mut reader = open(job)?;
    let rate_hz = reader.spec().rate_hz;
    ensure!(SAMPLE_RATES_HZ.contains(&rate_hz), hushmark_engine::Error::SampleRate(rate_hz));
    survey::check_stretches(&reader, args)?;
    let selection = Selection::new(reader.channels(), &survey::timecode_channels(&mut reader)?, args)?;
    let mut microphones = Microphone::all_in(&selection, rate_hz, args)?;
    if job.room.is_some() {
        outputs::only(&microphones)?;
    }
    let mut outputs = Outputs::start(files, &reader, Blend::new(&selection, rate_hz, args), &selection.intent(args))?;
    load_rooms(&reader, &selection, &mut microphones, context)?;
    if job.plot.is_some() {
        for microphone in microphones.iter_mut().take(plot::MAX_MICROPHONES) {
            microphone.findings.history = Some(History::new(reader.spec().rate_hz));
        }
    }

    let passes = Passes::of(job, args);
    if passes == Passes::Two {
        pass(&mut reader.reopen()?, &mut microphones, context, None)?;
        for_each(&mut microphones, &mut opening_of(reader.reopen()?)?, context, Microphone::rewind);
    } else if reader.path().is_some() && microphones.iter_mut().any(|it| it.mixer.awaits_name(it.denoiser.room())) {
        // A state is named only after it has sounded. A rehearsal shows which will get the name, from its birth on.
        let mut scouts = Microphone::all_in(&selection, rate_hz, args)?;
        scouts.iter_mut().zip(&microphones).for_each(|(scout, it)| scout.denoiser.load_room(it.room()));
        pass(&mut reader.reopen()?, &mut scouts, &Context { progress: &ProgressBar::hidden(), ..*context }, None)?;
        for (microphone, mut scout) in microphones.iter_mut().zip(scouts) {
            scout.finish();
            microphone.mixer = scout.mixer;
        }
    }
    pass(&mut reader, &mut microphones, context, Some(&mut outputs))?;
    microphones.iter_mut().for_each(Microphone::finish);
    // Only now is a pipe's length known.
    survey::check_stretches_within(reader.seconds_read(), args)?;

    let mut report = FileReport::cleaned(job, &reader, &selection, &microphones, passes);
    report.warn(outputs.finish(&reader, &microphones)?);
    Ok(report)
}

fn open(job: &Job) -> Result<Reader> {
    let keeps_picture = Container::named_by(&job.output).is_some_and(Container::holds_picture);
    // The output's disk has room for the sound, and the system's temporary folder may be memory.
    let scratch_folder = if is_standard_stream(&job.output) { &env::temp_dir() } else { folder_of(&job.output) };
    Reader::open(&job.input, Purpose { keeps_picture, scratch_folder })
}

/// Gives each microphone the one room, or the one of several that best explains the first pauses that it heard.
fn load_rooms(reader: &Reader, selection: &Selection, microphones: &mut [Microphone], context: &Context) -> Result<()> {
    if context.rooms.len() <= 1 {
        context.rooms.iter().for_each(|stored| microphones.iter_mut().for_each(|it| it.start_from(stored)));
        return Ok(());
    }
    ensure!(reader.path().is_some(), "a pipe cannot be read ahead to choose among rooms; give --room one file");
    let mut reader = reader.reopen()?;
    let mut scouts = Microphone::all_in(selection, reader.spec().rate_hz, context.args)?;
    scouts.iter_mut().for_each(Microphone::scout);
    while !scouts.iter().flat_map(|scout| &scout.findings.chooser).all(RoomChooser::has_heard_enough)
        && let Some(mut block) = reader.read()?
    {
        for_each(&mut scouts, &mut block, context, Microphone::process);
    }
    for (microphone, chooser) in microphones.iter_mut().zip(scouts.iter().flat_map(|it| &it.findings.chooser)) {
        match chooser.likeliest(context.rooms.iter().map(|stored| &*stored.room)) {
            Some(index) => microphone.start_from(&context.rooms[index]),
            None if chooser.pauses_s() > 0.0 => {
                microphone.findings.warnings.push("none of the rooms fits it, so none was used")
            }
            None => microphone.findings.warnings.push("it has no pause to choose a room by, so none was used"),
        }
    }
    Ok(())
}

fn opening_of(mut reader: Reader) -> Result<Block> {
    let length = (Denoiser::OPENING_S * reader.spec().rate_hz) as usize;
    let mut opening: Block = vec![Vec::new(); reader.spec().channels];
    while opening[0].len() < length
        && let Some(block) = reader.read()?
    {
        let count = block[0].len().min(length - opening[0].len());
        opening.iter_mut().zip(&block).for_each(|(opening, samples)| opening.extend(&samples[..count]));
    }
    Ok(opening)
}

/// Runs the whole file through the microphones, and writes the result with their delay taken out.
fn pass(
    reader: &mut Reader,
    microphones: &mut [Microphone],
    context: &Context,
    mut outputs: Option<&mut Outputs>,
) -> Result<()> {
    let latency = microphones.first().map_or(0, |microphone| microphone.denoiser.latency_samples());
    let mut early = latency;
    let mut clean = |mut block: Block, microphones: &mut [Microphone]| {
        for_each(microphones, &mut block, context, Microphone::process);
        let skipped = early.min(block[0].len());
        early -= skipped;
        block.iter_mut().for_each(|samples| drop(samples.drain(..skipped)));
        block
    };
    let mut counted_bytes = 0;
    while let Some(block) = reader.read()? {
        outputs.iter_mut().for_each(|outputs| outputs.note_input(reader, &block));
        let cleaned = clean(block, microphones);
        outputs.as_mut().map_or(Ok(()), |outputs| outputs.write(cleaned))?;
        context.progress.inc(reader.bytes_read() - counted_bytes);
        counted_bytes = reader.bytes_read();
    }
    microphones.iter_mut().for_each(Microphone::end_lessons);
    let rest = clean(vec![vec![0.0; latency]; reader.spec().channels], microphones);
    outputs.map_or(Ok(()), |outputs| outputs.write(rest))
}

/// Gives each microphone its channels of the block, in parallel where there are several.
fn for_each(microphones: &mut [Microphone], block: &mut Block, context: &Context, action: Action) {
    let take = |microphone: &Microphone| microphone.channels.iter().map(|&it| mem::take(&mut block[it])).collect();
    let mut parts: Vec<Block> = microphones.iter().map(take).collect();
    match microphones {
        [only] => action(only, &mut parts[0]),
        _ => context.threads.install(|| {
            microphones.par_iter_mut().zip(&mut parts).for_each(|(microphone, part)| action(microphone, part));
        }),
    }
    for (microphone, part) in microphones.iter().zip(parts) {
        microphone.channels.iter().zip(part).for_each(|(&channel, samples)| block[channel] = samples);
    }
}
