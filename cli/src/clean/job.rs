//! Takes one file through its passes.

use anyhow::{Result, ensure};
use hushmark_engine::{Denoiser, RoomChooser};
use indicatif::ProgressBar;
use rayon::ThreadPool;
use rayon::prelude::*;

use super::args::Args;
use super::history::History;
use super::microphone::Microphone;
use super::outputs::{self, Outputs};
use super::plan::{Job, Passes};
use super::plot;
use super::report::FileReport;
use crate::audio::{Block, Reader};
use crate::console::clock;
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
    let mut reader = Reader::open(&job.input)?;
    let mut microphones = Microphone::all_in(reader.spec(), context.args)?;
    if job.room.is_some() {
        outputs::only(&microphones)?;
    }
    let mut outputs = Outputs::create(job, &reader, context.args.force.existing())?;
    load_rooms(job, &mut microphones, context)?;
    if job.plot.is_some() {
        for microphone in microphones.iter_mut().take(plot::MAX_MICROPHONES) {
            microphone.findings.history = Some(History::new(reader.spec().rate_hz));
        }
    }

    let passes = Passes::of(job, context.args);
    if passes == Passes::Two {
        pass(&mut Reader::open(&job.input)?, &mut microphones, context, None)?;
        for_each(&mut microphones, &mut opening_of(job)?, context, Microphone::rewind);
    }
    pass(&mut reader, &mut microphones, context, Some(&mut outputs))?;

    let mut report = FileReport::cleaned(job, &reader, &microphones, passes);
    report.warn(outputs.finish(&reader, &microphones)?);
    Ok(report)
}

/// Gives each microphone the one room, or the one of several that best explains the first pauses that it heard.
fn load_rooms(job: &Job, microphones: &mut [Microphone], context: &Context) -> Result<()> {
    if context.rooms.len() <= 1 {
        context.rooms.iter().for_each(|stored| microphones.iter_mut().for_each(|it| it.start_from(stored)));
        return Ok(());
    }
    ensure!(!job.reads_pipe(), "a pipe cannot be read ahead to choose among rooms; give --room one file");
    let mut reader = Reader::open(&job.input)?;
    let mut scouts = Microphone::all_in(reader.spec(), context.args)?;
    scouts.iter_mut().for_each(Microphone::scout);
    while !scouts.iter().flat_map(|scout| &scout.findings.chooser).all(RoomChooser::has_heard_enough)
        && let Some(mut block) = reader.read()?
    {
        for_each(&mut scouts, &mut block, context, Microphone::process);
    }
    for (microphone, chooser) in microphones.iter_mut().zip(scouts.iter().flat_map(|it| &it.findings.chooser)) {
        match chooser.likeliest(context.rooms.iter().map(|stored| &*stored.room)) {
            Some(index) => microphone.start_from(&context.rooms[index]),
            None => microphone.findings.warnings.push("it has no pause to choose a room by, so none was used"),
        }
    }
    Ok(())
}

fn opening_of(job: &Job) -> Result<Block> {
    let mut reader = Reader::open(&job.input)?;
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
    let (channels, latency) = (reader.spec().channels, microphones[0].denoiser.latency_samples());
    let mut early = latency;
    let mut step = |mut block: Block, microphones: &mut [Microphone]| {
        outputs.iter_mut().for_each(|outputs| outputs.note_input(&block));
        for_each(microphones, &mut block, context, Microphone::process);
        let skipped = early.min(block[0].len());
        early -= skipped;
        block.iter_mut().for_each(|samples| drop(samples.drain(..skipped)));
        outputs.iter_mut().try_for_each(|outputs| outputs.write(&block))
    };
    let mut counted_bytes = 0;
    while let Some(block) = reader.read()? {
        step(block, microphones)?;
        context.progress.inc(reader.bytes_read() - counted_bytes);
        counted_bytes = reader.bytes_read();
    }
    microphones.iter_mut().for_each(Microphone::end_lessons);
    step(vec![vec![0.0; latency]; channels], microphones)?;

    let length_s = reader.seconds_read();
    let is_inside = context.args.controls.learn.iter().all(|lesson| lesson.start < length_s);
    ensure!(is_inside, "--learn starts after its end, which is at {}", clock(length_s));
    Ok(())
}

/// Gives each microphone its channels of the block, in parallel where there are several.
fn for_each(microphones: &mut [Microphone], block: &mut Block, context: &Context, action: Action) {
    match microphones {
        [only] => action(only, block),
        _ => context.threads.install(|| {
            microphones.par_iter_mut().zip(block.par_chunks_mut(1)).for_each(|(it, channel)| action(it, channel));
        }),
    }
}
