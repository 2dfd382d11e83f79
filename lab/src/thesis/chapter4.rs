//! Chapter 4: the `classic` engine against the one-state estimators. Tables 4.1 and 4.9 to 4.11, and figure 4.5.

use std::path::Path;

use anyhow::Result;
use hushmark_engine::{Denoiser, Engine, HOP_S, RoomChange, SLOTS, Settings};

use super::comparison::{Method, compare};
use super::corpus::{Corpus, Scene};
use super::printed::Step;
use super::{RATE_HZ, STATE_COUNTS, chapter3, stft};
use crate::baselines::{gerkmann_hendriks, minimum_statistics};
use crate::measures::cosh_distance;
use crate::picture::{self, Panel};
use crate::stft::Spectrogram;
use crate::table::Table;

/// The thesis starts with a second of noise alone (section 4.4.2), and tracks noise at 0 dB SNR.
const LEAD_S: f32 = 1.0;
const TRACKING_SNR_INDEX: usize = 1;
const PICTURED_STATES: usize = 3;

/// Prints the tables, and draws figure 4.5 for each noise into `out`.
pub fn run(corpus: &Corpus, out: &Path) -> Result<()> {
    let scenes: Vec<Scene> =
        corpus.noises.iter().map(|noise| corpus.scene(noise, TRACKING_SNR_INDEX, LEAD_S)).collect();
    println!("Table 4.1\n\n{}", cosh_table(corpus, &scenes));

    let mut methods = vec![
        Method::from_estimator("MS", |powers, _| minimum_statistics(powers)),
        Method::from_estimator("UM", |powers, _| gerkmann_hendriks(powers)),
    ];
    methods.extend(model_sizes().map(adaptive_hmm));
    let gains = compare(corpus, LEAD_S, &methods)?;
    println!("Table 4.9\n\n{}\nTable 4.10\n\n{}", gains.segmental_snr, gains.pesq);

    let pairs = STATE_COUNTS.map(|states| [chapter3::frozen_hmm(states), adaptive_hmm(states)]);
    let gains = compare(corpus, chapter3::LEAD_S, pairs.as_flattened())?;
    println!("Table 4.11\n\n{}\n{}", gains.segmental_snr, gains.pesq);

    let mut pictured = corpus.noises.iter().zip(&scenes);
    pictured.try_for_each(|(noise, scene)| draw(scene, &out.join(format!("figure-4.5-{}.png", noise.name))))
}

/// Tables 4.9 and 4.10 for the engine, and for it with each step that it does without.
pub fn print_departures(corpus: &Corpus) -> Result<()> {
    let mut methods = vec![adaptive_hmm(PICTURED_STATES), adaptive_hmm(SLOTS)];
    methods.extend(
        Step::ALL.map(|step| Method::new(step.name(), move |scene| step.during(|| track(&scene.noisy, SLOTS).cleaned))),
    );
    let gains = compare(corpus, LEAD_S, &methods)?;
    println!("{}\n{}", gains.segmental_snr, gains.pesq);
    Ok(())
}

/// The thesis's, and the product's own.
fn model_sizes() -> impl Iterator<Item = usize> {
    STATE_COUNTS.into_iter().chain([SLOTS])
}

fn row_name(states: usize) -> String {
    format!("HMM, {states} states")
}

fn adaptive_hmm(states: usize) -> Method {
    Method::new(&row_name(states), move |scene| track(&scene.noisy, states).cleaned)
}

/// What the engine made of a recording.
#[derive(Default)]
struct Tracking {
    cleaned: Vec<f32>,
    estimate: Spectrogram,
    z: Vec<f32>,
    births_s: Vec<f32>,
}

/// Runs the engine with at most `states` states, the ambience included.
fn track(noisy: &[f32], states: usize) -> Tracking {
    let mut denoiser = Denoiser::new(RATE_HZ, 1).expect("the thesis's rate is supported");
    denoiser.limit_states(states);
    let (settings, stft) = (Settings { engine: Engine::Classic, ..Settings::default() }, stft());
    let mut samples = [noisy, &vec![0.0; denoiser.latency_samples()]].concat();
    let mut tracking = Tracking::default();
    for block in samples.chunks_mut(stft.hop_samples()) {
        denoiser.process_watched(&mut [block], &settings, |frame| {
            let born = frame
                .changes
                .iter()
                .any(|change| matches!(change, RoomChange::Born { .. } | RoomChange::Recalled { .. }));
            tracking.births_s.extend(born.then_some(frame.time_s as f32));
            tracking.estimate.push(frame.noise[..stft.bins()].to_vec());
            tracking.z.push(frame.z);
        });
    }
    Tracking { cleaned: samples.split_off(denoiser.latency_samples()), ..tracking }
}

fn cosh_table(corpus: &Corpus, scenes: &[Scene]) -> Table {
    let mut table = Table::new("COSH distance", corpus.noises.iter().map(|noise| &noise.name));
    table.figures("MS", scenes.iter().map(|scene| cosh(scene, &minimum_statistics(&powers(&scene.noisy)))), 1);
    table.figures("UM", scenes.iter().map(|scene| cosh(scene, &gerkmann_hendriks(&powers(&scene.noisy)))), 1);
    for states in model_sizes() {
        table.figures(
            &row_name(states),
            scenes.iter().map(|scene| cosh(scene, &track(&scene.noisy, states).estimate)),
            1,
        );
    }
    table
}

/// Over the frames that lie wholly within the speech.
fn cosh(scene: &Scene, estimate: &[Vec<f32>]) -> f32 {
    let hop = stft().hop_samples();
    let frames = scene.lead_samples / hop + 1..scene.noise.len() / hop;
    cosh_distance(&powers(&scene.noise)[frames.clone()], &estimate[frames])
}

fn powers(samples: &[f32]) -> Spectrogram {
    stft().powers(samples).collect()
}

fn draw(scene: &Scene, path: &Path) -> Result<()> {
    let (noisy, tracking) = (powers(&scene.noisy), track(&scene.noisy, PICTURED_STATES));
    let (top_hz, marks_s) = (RATE_HZ as f32 / 2.0, &tracking.births_s[..]);
    let panels = [
        Panel::Spectrogram { title: "Speech in noise at 0 dB", powers: &noisy, top_hz },
        Panel::Curves { title: "Z, and new states", unit: "Z", curves: &[("Z", &tracking.z)], marks_s },
        Panel::Spectrogram { title: "Noise by minimum statistics", powers: &minimum_statistics(&noisy), top_hz },
        Panel::Spectrogram { title: "Noise by the HMM", powers: &tracking.estimate, top_hz },
        Panel::Spectrogram { title: "Cleaned", powers: &powers(&tracking.cleaned), top_hz },
    ];
    picture::draw(path, tracking.z.len() as f32 * HOP_S, &panels)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_for_each_tone_tracks_them_far_better_than_minimum_statistics_or_fewer_states() {
        let mut random = fastrand::Rng::with_seed(1);
        let sample = |n: u32| {
            let (second, phase) = (n / RATE_HZ, (n % RATE_HZ) as f32);
            let tone = [0.0, 0.0, (0.5 * phase).sin(), 0.0, (1.3 * phase).sin()][second as usize % 5];
            0.1 * tone + 0.01 * (random.f32() - 0.5)
        };
        let noise: Vec<f32> = (0..16 * RATE_HZ).map(sample).collect();
        let scene = Scene { clean: Vec::new(), noisy: noise.clone(), noise, lead_samples: 5 * RATE_HZ as usize };
        let tracking = track(&scene.noisy, 3);
        assert!(tracking.births_s.len() >= 2 && tracking.cleaned.len() == scene.noisy.len());
        let (hmm, minimum) =
            (cosh(&scene, &tracking.estimate), cosh(&scene, &minimum_statistics(&powers(&scene.noisy))));
        assert!(hmm < minimum / 2.0, "{hmm} against {minimum}");
        assert!(hmm < cosh(&scene, &track(&scene.noisy, 2).estimate) / 2.0);
    }
}
