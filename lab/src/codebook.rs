//! Trains the `classic` engine's speech codebook (section 4.4.1 of the thesis).

use std::array;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hushmark_engine::lab::{BANDS, Bands, CODEWORDS, band_powers, ln, voicing};
use rayon::prelude::*;

use crate::measures::mean;
use crate::tensors::tensor_file;
use crate::thesis::{RATE_HZ, stft};
use crate::{audio, kmeans, level};

const SEED: u64 = 1;
/// Each stretch this long gets its own P.56 level and its own colour.
const STRETCH_SAMPLES: usize = 8 * RATE_HZ as usize;
/// Frames with less than this share of the active level are silence: -32 dB.
const SILENT_SHARE: f32 = 6e-4;
/// Frames above this share of the active level make a stretch's long-term spectrum: -20 dB.
const LOUD_SHARE: f32 = 0.01;
/// The engine learns a talker's colour as it goes. This much is left in, for what it has not yet learned.
const COLOUR_LEFT: f32 = 0.5;
/// What voicing and loudness weigh in the clustering, against one band's log power.
const VOICING_WEIGHT: f32 = 5.0;
const LOUDNESS_WEIGHT: f32 = 1.0;
const CLUSTERED_FRAMES: usize = 400 * CODEWORDS;
const LEAST_FRAMES: usize = 30 * CODEWORDS;
const LEAST_DEVIATION: f32 = 0.3;
/// Added to each count of transitions, so that none is impossible.
const PSEUDO_COUNT: f32 = 0.5;

#[derive(clap::Args)]
pub struct Options {
    /// Recordings of clean speech, or folders of them
    #[arg(required = true)]
    speech: Vec<PathBuf>,
    /// The codebook to write; the engine compiles in assets/speech-codebook.safetensors
    #[arg(long, short)]
    out: PathBuf,
}

/// One frame as the codebook sees it.
#[derive(Clone, Copy)]
struct Features {
    log_bands: Bands,
    voicing: f32,
}

/// A stretch's frames at an active level of one; `None` for silence.
struct Stretch {
    frames: Vec<Option<Features>>,
    long_term: Bands,
}

/// A frame of speech, split into what the engine models apart.
struct Sound {
    shape: Bands,
    loudness: f32,
    voicing: f32,
}

pub fn run(options: &Options) -> Result<()> {
    let mut stretches = Vec::new();
    for path in &options.speech {
        for recording in if path.is_dir() { audio::recordings(path)? } else { vec![path.clone()] } {
            let samples = audio::read(&recording, RATE_HZ)?;
            stretches.par_extend(samples.par_chunks(STRETCH_SAMPLES).filter_map(Stretch::new));
        }
    }
    write(&options.out, &train(&stretches)?)
}

impl Stretch {
    fn new(samples: &[f32]) -> Option<Self> {
        let gain = level::active_power(samples, RATE_HZ)?.recip();
        let (mut frames, mut loud) = (Vec::new(), Vec::new());
        for power in stft().powers(samples) {
            let share = gain * power.iter().sum::<f32>();
            let power = array::from_fn(|bin| gain * power.get(bin).unwrap_or(&0.0));
            let features = Features { log_bands: band_powers(&power).map(ln), voicing: voicing(&power, []) };
            frames.push((share > SILENT_SHARE).then_some(features));
            loud.extend((share > LOUD_SHARE).then_some(features.log_bands));
        }
        (!loud.is_empty())
            .then(|| Self { frames, long_term: array::from_fn(|band| mean(loud.iter().map(|x| x[band]))) })
    }

    fn sounds(&self, usual: &Bands) -> impl Iterator<Item = Option<Sound>> {
        let colour: Bands = array::from_fn(|band| (1.0 - COLOUR_LEFT) * (self.long_term[band] - usual[band]));
        self.frames.iter().map(move |frame| {
            let Features { log_bands, voicing } = (*frame)?;
            let plain: Bands = array::from_fn(|band| log_bands[band] - colour[band]);
            let loudness = mean(plain);
            Some(Sound { shape: plain.map(|band| band - loudness), loudness, voicing })
        })
    }
}

impl Sound {
    fn point(&self) -> Vec<f32> {
        [&self.shape[..], &[VOICING_WEIGHT * self.voicing, LOUDNESS_WEIGHT * self.loudness]].concat()
    }
}

/// Named tensors, each with its width.
type Tensors = Vec<(String, usize, Vec<f32>)>;

fn train(stretches: &[Stretch]) -> Result<Tensors> {
    let long_term: Bands = array::from_fn(|band| mean(stretches.iter().map(|stretch| stretch.long_term[band])));
    let frames: Vec<Option<Sound>> = stretches.iter().flat_map(|stretch| stretch.sounds(&long_term)).collect();
    let spoken = frames.iter().flatten().count();
    ensure!(spoken >= LEAST_FRAMES, "found {spoken} frames of speech, and a codebook needs {LEAST_FRAMES} or more");

    let sample = frames.iter().flatten().step_by(spoken.div_ceil(CLUSTERED_FRAMES));
    let centres = kmeans::cluster(&sample.map(Sound::point).collect::<Vec<_>>(), CODEWORDS, SEED).centres;
    let label = |sound: &Sound| kmeans::nearest(&centres, &sound.point());
    let labels: Vec<usize> = frames.par_iter().map(|frame| frame.as_ref().map_or(CODEWORDS, label)).collect();

    // For each codeword, its sounds and how far each rose from the frame before.
    let mut members: Vec<Vec<(&Sound, Option<f32>)>> = vec![Vec::new(); CODEWORDS];
    for (pair, &label) in frames.windows(2).zip(&labels[1..]) {
        if let [before, Some(sound)] = pair {
            members[label].push((sound, before.as_ref().map(|before| sound.loudness - before.loudness)));
        }
    }
    let shapes = members.iter().flat_map(|of| (0..BANDS).map(|band| moments(of.iter().map(move |m| m.0.shape[band]))));
    let spreads: [(_, _, Vec<_>); 3] = [
        ("shape", BANDS, shapes.collect()),
        ("loudness", 1, members.iter().map(|of| moments(of.iter().map(|member| member.0.loudness))).collect()),
        ("step", 1, members.iter().map(|of| moments(of.iter().filter_map(|member| member.1))).collect()),
    ];
    let mut tensors = vec![
        ("voicing".to_owned(), 1, members.iter().map(|of| mean(of.iter().map(|member| member.0.voicing))).collect()),
        ("transitions".to_owned(), CODEWORDS + 1, transitions(&labels)),
        ("long_term".to_owned(), BANDS, long_term.to_vec()),
    ];
    for (name, width, pairs) in spreads {
        let (means, deviations) = pairs.into_iter().unzip();
        tensors.extend([(format!("{name}.mean"), width, means), (format!("{name}.deviation"), width, deviations)]);
    }
    let finite = tensors.iter().flat_map(|tensor| &tensor.2).all(|value| value.is_finite());
    ensure!(finite, "the speech is too uniform to fill {CODEWORDS} codewords");
    Ok(tensors)
}

/// The mean and the standard deviation.
fn moments(values: impl Iterator<Item = f32> + Clone) -> (f32, f32) {
    let centre = mean(values.clone());
    (centre, mean(values.map(|value| (value - centre).powi(2))).sqrt().max(LEAST_DEVIATION))
}

fn transitions(labels: &[usize]) -> Vec<f32> {
    let mut counts = vec![[PSEUDO_COUNT; CODEWORDS + 1]; CODEWORDS + 1];
    labels.windows(2).for_each(|pair| counts[pair[0]][pair[1]] += 1.0);
    counts.iter().flat_map(|row| row.map(|count| count / row.iter().sum::<f32>())).collect()
}

fn write(path: &Path, tensors: &Tensors) -> Result<()> {
    let shaped =
        tensors.iter().map(|(name, width, values)| (&name[..], vec![values.len() / width, *width], &values[..]));
    std::fs::write(path, tensor_file(shaped)).with_context(|| format!("cannot write {}", path.display()))
}
