//! The host's command line and main loop.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use clack_host::prelude::PluginEntry;
use clap::Parser;

use crate::instance::{Clip, Instance, play};

const IDLE_INTERVAL: Duration = Duration::from_millis(10);

/// Shows the editor over a looped recording, and prints the parameters at the end.
#[derive(Parser)]
struct Arguments {
    /// The CLAP bundle, or the library that cargo builds.
    plugin: PathBuf,
    /// A 16-bit WAV file. Its first channel is played.
    recording: PathBuf,
    /// How long each opening lasts.
    seconds: f64,
    /// How many times to open and close each editor.
    #[arg(long, default_value_t = 1)]
    openings: usize,
    /// How many plugins play at once.
    #[arg(long, default_value_t = 1)]
    instances: usize,
}

pub fn run() -> Result<()> {
    let arguments = Arguments::parse();
    let clip = read(&arguments.recording)?;
    // SAFETY: the user names the library, and trusts it.
    let entry = unsafe { PluginEntry::load(&arguments.plugin)? };
    let (display, _) = x11rb::connect(None)?;
    let mut instances =
        (0..arguments.instances).map(|_| Instance::new(&entry, &display)).collect::<Result<Vec<_>>>()?;
    let processors = instances.iter_mut().map(|each| each.activate(clip.sample_rate)).collect::<Result<Vec<_>>>()?;

    let stop = AtomicBool::new(false);
    thread::scope(|scope| {
        let players: Vec<_> = processors.into_iter().map(|each| scope.spawn(|| play(each, &clip, &stop))).collect();
        let shown = (1..=arguments.openings).try_for_each(|opening| show(&mut instances, opening, arguments.seconds));
        stop.store(true, Ordering::Relaxed);
        for player in players {
            println!("Bad blocks: {}", player.join().map_err(|_| anyhow!("an audio thread panicked"))??);
        }
        shown
    })?;
    instances.iter_mut().take(1).try_for_each(Instance::print_parameters)
}

fn show(instances: &mut [Instance], opening: usize, seconds: f64) -> Result<()> {
    instances.iter_mut().try_for_each(Instance::open)?;
    let opened = Instant::now();
    while opened.elapsed().as_secs_f64() < seconds {
        instances.iter_mut().try_for_each(Instance::idle)?;
        thread::sleep(IDLE_INTERVAL);
    }
    instances.iter_mut().for_each(Instance::close);
    let resident_mb = memory_stats::memory_stats().map_or(f64::NAN, |memory| memory.physical_mem as f64 / 1e6);
    println!("Closed {opening} times: {resident_mb:.1} MB resident");
    Ok(())
}

fn read(path: &Path) -> Result<Clip> {
    let reader = hound::WavReader::open(path)?;
    let format = reader.spec();
    let samples = reader.into_samples::<i16>().step_by(format.channels.into());
    let samples = samples.map(|sample| Ok(f32::from(sample?) / f32::from(i16::MAX))).collect::<Result<_>>()?;
    Ok(Clip { samples, sample_rate: format.sample_rate.into() })
}
