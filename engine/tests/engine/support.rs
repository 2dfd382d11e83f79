//! Ways to clean a test sound.

use hushmark_engine::{Denoiser, Engine, Occurrence, RoomChange, Settings, Timeline};
pub use hushmark_scenes::quick::*;

pub fn every_engine() -> [Settings; 3] {
    Engine::ALL.map(|engine| Settings { engine, ..Settings::default() })
}

pub fn mono() -> Denoiser {
    Denoiser::new(RATE_HZ, 1).unwrap()
}

/// A cleaned clip, and what the tracker did meanwhile.
pub struct Run {
    pub output: Vec<f32>,
    /// With their times. Refusals are left out.
    pub changes: Vec<(f64, RoomChange)>,
    pub occurrences: Vec<Occurrence>,
}

pub fn run(denoiser: &mut Denoiser, input: &[f32], settings: &Settings) -> Run {
    let (mut channels, mut changes, mut timeline) = ([input.to_vec()], Vec::new(), Timeline::default());
    denoiser.process_clip(&mut channels, settings, |frame| {
        timeline.push(frame);
        changes.extend(
            frame.changes.iter().filter(|change| **change != RoomChange::Refused).map(|change| (frame.time_s, *change)),
        );
    });
    let [output] = channels;
    Run { output, changes, occurrences: timeline.occurrences() }
}

/// From a cold start.
pub fn clean(input: &[f32], settings: &Settings) -> Vec<f32> {
    run(&mut mono(), input, settings).output
}

/// From a cold start. Also gives the share of the frames in which the channels were linked.
pub fn clean_stereo(left: &[f32], right: &[f32], settings: &Settings) -> ([Vec<f32>; 2], f32) {
    let (mut channels, mut linked) = ([left.to_vec(), right.to_vec()], Vec::new());
    Denoiser::new(RATE_HZ, 2)
        .unwrap()
        .process_clip(&mut channels, settings, |frame| linked.push(f32::from(frame.linked)));
    (channels, linked.iter().sum::<f32>() / linked.len() as f32)
}
