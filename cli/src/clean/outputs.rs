//! The files that one job writes. None gets its name until all are complete.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::blend::Blend;
use super::microphone::Microphone;
use super::plan::Job;
use super::{plot, timeline};
use crate::audio::{Block, Container, Intent, Reader, Sink, Writer, extension, is_standard_stream};
use crate::output::{Existing, Pending, cannot_write};
use crate::room;

/// Empty, under their temporary names.
pub struct Files {
    cleaned: AudioFile,
    removed: Option<AudioFile>,
    extras: Extras,
}

struct Extras {
    plot: Option<Pending>,
    timeline: Option<Pending>,
    room: Option<Pending>,
}

impl Files {
    /// Comes before any decoding, so that a name that is taken is refused at once.
    pub fn create(job: &Job, existing: Existing) -> Result<Self> {
        let pending = |path: &Option<PathBuf>| path.as_ref().map(|path| Pending::create(path, existing)).transpose();
        let audio = |path: &PathBuf| {
            let mut pending = pending(&Some(path.clone()).filter(|path| !is_standard_stream(path)))?;
            pending.iter_mut().filter(|_| job.among_recordings.contains(path)).for_each(Pending::guard_recordings);
            anyhow::Ok(AudioFile { pending, path: path.clone() })
        };
        Ok(Self {
            cleaned: audio(&job.output)?,
            removed: job.removed.as_ref().map(audio).transpose()?,
            extras: Extras { plot: pending(&job.plot)?, timeline: pending(&job.timeline)?, room: pending(&job.room)? },
        })
    }
}

pub struct Outputs {
    cleaned: AudioOutput,
    removed: Option<AudioOutput>,
    extras: Extras,
    blend: Blend,
    /// The input whose result is still to come.
    waiting: Block,
}

impl Outputs {
    pub fn start(files: Files, original: &Reader, blend: Blend, intent: &Intent) -> Result<Self> {
        let of_removed = Intent { prefers_lossy: intent.prefers_lossy, ..Intent::changing_all(original.spec()) };
        Ok(Self {
            cleaned: AudioOutput::start(files.cleaned, original, intent)?,
            removed: files.removed.map(|file| AudioOutput::start(file, original, &of_removed)).transpose()?,
            extras: files.extras,
            blend,
            waiting: vec![Vec::new(); original.spec().channels],
        })
    }

    /// Must see each block of input before its result is written.
    pub fn note_input(&mut self, original: &Reader, block: &Block) {
        self.waiting.iter_mut().zip(block).for_each(|(waiting, samples)| waiting.extend(samples));
        self.removed.iter_mut().chain([&mut self.cleaned]).for_each(|output| output.writer.follow(original));
    }

    pub fn write(&mut self, mut cleaned: Block) -> Result<()> {
        self.blend.apply(&self.waiting, &mut cleaned);
        self.cleaned.write(&cleaned)?;
        if let Some(removed) = &mut self.removed {
            let difference = |(dry, cleaned): (&f32, &f32)| if dry.is_finite() { dry - cleaned } else { 0.0 };
            let channels = self.waiting.iter().zip(&cleaned);
            removed.write(&channels.map(|(dry, it)| dry.iter().zip(it).map(difference).collect()).collect())?;
        }
        self.waiting.iter_mut().for_each(|dry| drop(dry.drain(..cleaned[0].len())));
        Ok(())
    }

    /// Says what could not be kept.
    pub fn finish(self, original: &Reader, microphones: &[Microphone]) -> Result<Vec<String>> {
        let Extras { plot, timeline, room } = self.extras;
        if let Some(plot) = &plot {
            plot.fill(|file| plot::write(file, microphones, original.seconds_read()))?;
        }
        if let Some(timeline) = &timeline {
            let is_csv = extension(timeline.path()) == "csv";
            let write = if is_csv { timeline::write_csv } else { timeline::write_labels };
            timeline.fill(|file| write(file, microphones, original.seconds_read()))?;
        }
        if let Some(pending) = &room {
            room::write(only(microphones)?.room(), pending)?;
        }
        let (mut files, mut warnings) = (vec![plot, timeline, room], Vec::new());
        for AudioOutput { writer, file: AudioFile { pending, path } } in self.removed.into_iter().chain([self.cleaned])
        {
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
        [] => bail!("none of its channels is cleaned, so it has no room to save"),
        _ => bail!("each of its channels has a room of its own; --save-room needs --channels linked"),
    }
}

struct AudioFile {
    /// None for the standard output.
    pending: Option<Pending>,
    path: PathBuf,
}

struct AudioOutput {
    /// Dropped first, so that no child still writes when the file is removed.
    writer: Writer,
    file: AudioFile,
}

impl AudioOutput {
    fn start(file: AudioFile, original: &Reader, intent: &Intent) -> Result<Self> {
        let sink = match (&file.pending, Container::named_by(&file.path)) {
            (Some(pending), Some(container)) => Sink::File(pending.file()?, pending.temporary_path(), container),
            _ => Sink::StandardOutput,
        };
        let writer = Writer::like(original, sink, intent).with_context(|| cannot_write(&file.path))?;
        Ok(Self { writer, file })
    }

    fn write(&mut self, block: &Block) -> Result<()> {
        self.writer.write(block).with_context(|| cannot_write(&self.file.path))
    }
}
