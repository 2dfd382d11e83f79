//! `hushmark clean`: runs a batch of jobs in parallel and reports on them.

mod args;
mod blend;
mod findings;
mod history;
mod job;
mod microphone;
mod mixer;
mod outputs;
mod plan;
mod plot;
mod report;
mod search;
mod selection;
mod survey;
mod timeline;

use std::cmp::Reverse;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;
use std::sync::Mutex;
use std::thread;

use anyhow::{Result, anyhow};
use indicatif::{ProgressBar, ProgressStyle};

pub use args::{Args, EngineChoice, time_s};
use job::Context;
use plan::{Job, Passes, Plan};
use report::{FileReport, Printer};

use crate::room;

/// A file that fails is reported, and shows only in the exit status.
pub fn run(args: &Args) -> Result<ExitCode> {
    let rooms = args.controls.room.as_deref().map(room::load_all).transpose()?.unwrap_or_default();
    let Plan { jobs, failures, skipped } = Plan::new(args, rooms.iter().map(|room| room.path.as_path()))?;
    let threads = rayon::ThreadPoolBuilder::new().num_threads(args.jobs.map_or(0, Into::into)).build()?;
    let progress = if args.quiet { ProgressBar::hidden() } else { progress_bar(args, &jobs)? };
    let context = Context { args, rooms: &rooms, threads: &threads, progress: &progress };
    let printer = Printer::new(args);

    let mut reports: Vec<_> = failures.iter().map(|(path, error)| FileReport::failed(path, error)).collect();
    reports.iter().for_each(|report| printer.file(report));
    reports.extend(in_parallel(&jobs, threads.current_num_threads(), |job| {
        // Third-party decoders read untrusted bytes, and one's panic must not cost the rest of the batch.
        let result = panic::catch_unwind(AssertUnwindSafe(|| job::run(job, &context)))
            .unwrap_or_else(|_| Err(anyhow!("it is damaged in a way that stopped the decoder")));
        let report = result.unwrap_or_else(|error| FileReport::failed(&job.input, &error));
        progress.suspend(|| printer.file(&report));
        report
    }));
    progress.finish_and_clear();
    printer.batch(&reports, &skipped)?;

    Ok(if reports.iter().any(|report| report.error.is_some()) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn progress_bar(args: &Args, jobs: &[Job]) -> Result<ProgressBar> {
    let bytes: u64 = jobs.iter().map(|job| job.input_bytes() * Passes::of(job, args) as u64).sum();
    let template = if bytes > 0 { "{wide_bar} {percent:>3}%  {eta} left" } else { "{bytes} cleaned" };
    Ok(ProgressBar::new(bytes).with_style(ProgressStyle::with_template(template)?))
}

/// Gives the reports in the order of the jobs. The largest start first, so that no core ends up alone with one.
///
/// These are plain threads because a pool's thread that waits for a file's channels would start on another file.
fn in_parallel(jobs: &[Job], threads: usize, run: impl Fn(&Job) -> FileReport + Sync) -> Vec<FileReport> {
    let mut reports: Vec<Option<FileReport>> = jobs.iter().map(|_| None).collect();
    let mut queue: Vec<_> = jobs.iter().zip(&mut reports).collect();
    queue.sort_by_cached_key(|(job, _)| Reverse(job.input_bytes()));
    let queue = Mutex::new(queue.into_iter());
    let next = || queue.lock().ok()?.next();
    thread::scope(|scope| {
        for _ in 0..threads.min(jobs.len()) {
            scope.spawn(|| std::iter::from_fn(next).for_each(|(job, report)| *report = Some(run(job))));
        }
    });
    drop(queue);
    reports.into_iter().flatten().collect()
}
