//! The files that one job writes. None gets its name until all are complete.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::microphone::Microphone;
use super::plan::Job;
use super::{plot, timeline};
use crate::audio::{Block, Container, Reader, Sink, Writer, extension, is_standard_stream};
use crate::output::{Existing, Pending, cannot_write};
use crate::room;

pub struct Outputs {
    cleaned: AudioOutput,
    removed: Option<AudioOutput>,
    /// For `removed`: the input whose result is still to come.
    waiting: Block,
    plot: Option<Pending>,
    timeline: Option<Pending>,
    room: Option<Pending>,
}

impl Outputs {
    /// Comes before any cleaning, so that a name that is taken is refused at once.
    pub fn create(job: &Job, original: &Reader, existing: Existing) -> Result<Self> {
        let pending = |path: &Option<PathBuf>| path.as_ref().map(|path| Pending::create(path, existing)).transpose();
        Ok(Self {
            cleaned: AudioOutput::create(&job.output, original, existing)?,
            removed: job.removed.as_ref().map(|path| AudioOutput::create(path, original, existing)).transpose()?,
            waiting: vec![Vec::new(); original.spec().channels],
            plot: pending(&job.plot)?,
            timeline: pending(&job.timeline)?,
            room: pending(&job.room)?,
        })
    }

    /// Must see each block of input before its result is written.
    pub fn note_input(&mut self, block: &Block) {
        if self.removed.is_some() {
            self.waiting.iter_mut().zip(block).for_each(|(waiting, samples)| waiting.extend(samples));
        }
    }

    pub fn write(&mut self, cleaned: &Block) -> Result<()> {
        self.cleaned.write(cleaned)?;
        let Some(removed) = &mut self.removed else { return Ok(()) };
        let difference = |(dry, cleaned): (f32, &f32)| if dry.is_finite() { dry - cleaned } else { 0.0 };
        let channels = self.waiting.iter_mut().zip(cleaned);
        removed.write(&channels.map(|(dry, it)| dry.drain(..it.len()).zip(it).map(difference).collect()).collect())
    }

    /// Says what could not be kept.
    pub fn finish(self, original: &Reader, microphones: &[Microphone]) -> Result<Vec<String>> {
        if let Some(plot) = &self.plot {
            plot.fill(|file| plot::write(file, microphones, original.seconds_read()))?;
        }
        if let Some(timeline) = &self.timeline {
            let is_csv = extension(timeline.path()) == "csv";
            let write = if is_csv { timeline::write_csv } else { timeline::write_labels };
            timeline.fill(|file| write(file, microphones, original.seconds_read()))?;
        }
        if let Some(pending) = &self.room {
            room::write(only(microphones)?.room(), pending)?;
        }
        let (mut files, mut warnings) = (vec![self.plot, self.timeline, self.room], Vec::new());
        for AudioOutput { writer, pending, path } in self.removed.into_iter().chain([self.cleaned]) {
            let found = writer.finish(original).with_context(|| cannot_write(&path))?;
            warnings.extend(found.into_iter().map(|warning| format!("in {}, {warning}", path.display())));
            files.push(pending);
        }
        Pending::commit(files.into_iter().flatten())?;
        Ok(warnings)
    }
}

/// The microphone whose room `--save-room` writes.
pub fn only(microphones: &[Microphone]) -> Result<&Microphone> {
    match microphones {
        [only] => Ok(only),
        _ => bail!("each of its channels has a room of its own; --save-room needs --channels linked"),
    }
}

struct AudioOutput {
    writer: Writer,
    /// None for the standard output.
    pending: Option<Pending>,
    path: PathBuf,
}

impl AudioOutput {
    fn create(path: &Path, original: &Reader, existing: Existing) -> Result<Self> {
        let pending = (!is_standard_stream(path)).then(|| Pending::create(path, existing)).transpose()?;
        let sink = match (&pending, Container::named_by(path)) {
            (Some(pending), Some(container)) => Sink::File(pending.file()?, container),
            _ => Sink::StandardOutput,
        };
        let writer = Writer::like(original, sink).with_context(|| cannot_write(path))?;
        Ok(Self { writer, pending, path: path.into() })
    }

    fn write(&mut self, block: &Block) -> Result<()> {
        self.writer.write(block).with_context(|| cannot_write(&self.path))
    }
}
