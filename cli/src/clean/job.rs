//! Takes one file through its passes.

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use rayon::ThreadPool;
use rayon::prelude::*;

use super::history::History;
use super::microphone::Microphone;
use super::outputs::{self, Outputs};
use super::plan::Job;
use super::report::FileReport;
use super::{Args, plot};
use crate::audio::{Block, Reader};
use crate::console::clock;
use crate::room::StoredRoom;

/// What all the jobs of a batch share.
pub struct Context<'a> {
    pub args: &'a Args,
    pub rooms: &'a [StoredRoom],
    pub threads: &'a ThreadPool,
    pub progress: &'a ProgressBar,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passes {
    One = 1,
    Two = 2,
}

impl Passes {
    pub fn of(job: &Job, args: &Args) -> Self {
        if args.one_pass || job.reads_pipe() || job.writes_pipe() { Self::One } else { Self::Two }
    }
}

pub fn run(job: &Job, context: &Context) -> Result<FileReport> {
    let mut reader = Reader::open(&job.input)?;
    let mut microphones = Microphone::all_in(reader.spec(), context.args)?;
    if job.room.is_some() {
        outputs::only(&microphones)?;
    }
    let mut outputs = Outputs::create(job, &reader, context.args.force.existing())?;
    if let Some(stored) = context.rooms.first() {
        microphones.iter_mut().for_each(|microphone| microphone.start_from(stored));
    }

    let passes = Passes::of(job, context.args);
    if passes == Passes::Two {
        pass(&mut Reader::open(&job.input)?, &mut microphones, context, |_, _| Ok(()))?;
        microphones.iter_mut().for_each(Microphone::rewind);
    }
    for microphone in microphones.iter_mut().take(plot::MAX_MICROPHONES) {
        microphone.findings.history = job.plot.is_some().then(|| History::new(reader.spec().rate_hz));
    }
    pass(&mut reader, &mut microphones, context, |dry, cleaned| outputs.write(dry, cleaned))?;

    let mut report = FileReport::cleaned(job, &reader, &microphones, passes);
    report.warn(outputs.finish(&reader, &microphones)?);
    Ok(report)
}

/// Runs the whole file through the microphones, and gives `emit` each stretch before and after, with no delay.
fn pass(
    reader: &mut Reader,
    microphones: &mut [Microphone],
    context: &Context,
    mut emit: impl FnMut(&Block, &Block) -> Result<()>,
) -> Result<()> {
    let (channels, latency) = (reader.spec().channels, microphones[0].denoiser.latency_samples());
    let (mut waiting, mut early) = (vec![Vec::new(); channels], latency);
    let mut step = |mut block: Block, microphones: &mut [Microphone]| {
        waiting.iter_mut().zip(&block).for_each(|(waiting, samples)| waiting.extend(samples));
        process(microphones, &mut block, context.threads);
        let skipped = early.min(block[0].len());
        early -= skipped;
        block.iter_mut().for_each(|samples| drop(samples.drain(..skipped)));
        emit(&waiting.iter_mut().map(|samples| samples.drain(..block[0].len()).collect()).collect(), &block)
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

fn process(microphones: &mut [Microphone], block: &mut Block, threads: &ThreadPool) {
    match microphones {
        [only] => only.process(block),
        _ => threads.install(|| {
            microphones.par_iter_mut().zip(block.par_chunks_mut(1)).for_each(|(it, channel)| it.process(channel));
        }),
    }
}
