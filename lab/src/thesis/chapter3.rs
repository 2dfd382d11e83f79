//! Chapter 3: the noise-only HMM against the one-state estimators. Tables 3.1, 3.9 and 3.10, and figure 3.8.

use std::path::Path;

use anyhow::Result;
use hushmark_engine::lab::NoiseHmm;
use hushmark_engine::{HOP_S, power_to_dbfs};

use super::comparison::{Method, compare};
use super::corpus::{Corpus, Noise};
use super::{RATE_HZ, STATE_COUNTS, stft, under_speech};
use crate::baselines::{gerkmann_hendriks, minimum_statistics, recursive_average};
use crate::measures::cosh_distance;
use crate::picture::{self, Panel};
use crate::stft::Spectrogram;
use crate::table::Table;

/// The noise that is heard alone before the speech (section 3.6.2).
pub const LEAD_S: f32 = 5.0;
const PICTURED_STATES: usize = 3;

/// Prints the tables, and draws figure 3.8 for each noise into `out`.
pub fn run(corpus: &Corpus, out: &Path) -> Result<()> {
    println!("Table 3.1\n\n{}", cosh_table(&corpus.noises));
    let mut methods = vec![
        Method::from_estimator("RA", frozen_average),
        Method::from_estimator("MS", |powers, _| minimum_statistics(powers)),
        Method::from_estimator("UM", |powers, _| gerkmann_hendriks(powers)),
    ];
    methods.extend(STATE_COUNTS.map(frozen_hmm));
    let gains = compare(corpus, LEAD_S, &methods)?;
    println!("Table 3.9\n\n{}\nTable 3.10\n\n{}", gains.segmental_snr, gains.pesq);
    corpus.noises.iter().try_for_each(|noise| draw(noise, &out.join(format!("figure-3.8-{}.png", noise.name))))
}

/// The HMM trained on the lead-in, then frozen and decoded with the long-term speech spectrum (section 3.5).
pub fn frozen_hmm(states: usize) -> Method {
    Method::from_estimator(&format!("HMM-LTASS, {states} states"), move |powers, lead_frames| {
        let mut hmm = thesis_hmm(states);
        for power in &powers[..lead_frames] {
            hmm.push(power);
        }
        hmm.start();
        under_speech::decode(&hmm, powers).into_iter().map(|state| hmm.mean(state).to_vec()).collect()
    })
}

fn frozen_average(powers: &[Vec<f32>], lead_frames: usize) -> Spectrogram {
    let mut noise = recursive_average(&powers[..lead_frames]);
    noise.resize(powers.len(), noise[lead_frames - 1].clone());
    noise
}

fn thesis_hmm(states: usize) -> NoiseHmm {
    NoiseHmm::new(states, stft().bins(), NoiseHmm::THESIS_MEMORY_FRAMES)
}

/// What an HMM made of a noise, frame by frame from the one in which it started.
#[derive(Default)]
struct Tracking {
    estimate: Spectrogram,
    z: Vec<f32>,
    /// Per state, its level in each frame.
    levels_dbfs: Vec<Vec<f32>>,
    births_s: Vec<f32>,
}

fn track(powers: &[Vec<f32>], states: usize) -> Tracking {
    let mut hmm = thesis_hmm(states);
    let mut tracking = Tracking { levels_dbfs: vec![Vec::new(); states], ..Tracking::default() };
    for (frame, power) in powers.iter().enumerate() {
        let born = hmm.push(power);
        if frame >= NoiseHmm::START_FRAMES {
            tracking.births_s.extend(born.then_some(tracking.z.len() as f32 * HOP_S));
            tracking.estimate.push(hmm.mean(hmm.state()).to_vec());
            tracking.z.push(hmm.z());
            for (state, levels) in tracking.levels_dbfs.iter_mut().enumerate() {
                levels.push(power_to_dbfs(hmm.mean(state).iter().sum()));
            }
        }
    }
    tracking
}

/// The frames from which the HMM's estimates begin.
fn after_start(frames: &[Vec<f32>]) -> &[Vec<f32>] {
    frames.get(NoiseHmm::START_FRAMES..).unwrap_or_default()
}

fn periodograms(noise: &Noise) -> Spectrogram {
    let mut powers: Spectrogram = stft().powers(&noise.samples).collect();
    // The last two frames run past the end, and the cut splashes over every bin.
    powers.truncate(powers.len().saturating_sub(2));
    powers
}

fn cosh_table(noises: &[Noise]) -> Table {
    let powers: Vec<Spectrogram> = noises.iter().map(periodograms).collect();
    let mut table = Table::new("COSH distance", noises.iter().map(|noise| &noise.name));
    table.figures("RA", powers.iter().map(|powers| average_cosh(powers)), 1);
    for states in STATE_COUNTS {
        table.figures(&format!("HMM, {states} states"), powers.iter().map(|powers| hmm_cosh(powers, states)), 1);
    }
    table
}

fn average_cosh(powers: &[Vec<f32>]) -> f32 {
    cosh_distance(after_start(powers), after_start(&recursive_average(powers)))
}

fn hmm_cosh(powers: &[Vec<f32>], states: usize) -> f32 {
    cosh_distance(after_start(powers), &track(powers, states).estimate)
}

fn draw(noise: &Noise, path: &Path) -> Result<()> {
    let powers = periodograms(noise);
    let (average, tracking) = (recursive_average(&powers), track(&powers, PICTURED_STATES));
    let names: Vec<String> = (1..=PICTURED_STATES).map(|state| format!("state {state}")).collect();
    let levels: Vec<_> = names.iter().zip(&tracking.levels_dbfs).map(|(name, dbfs)| (&name[..], &dbfs[..])).collect();
    let (top_hz, marks_s) = (RATE_HZ as f32 / 2.0, &tracking.births_s[..]);
    let panels = [
        Panel::Spectrogram { title: &noise.name, powers: after_start(&powers), top_hz },
        Panel::Curves { title: "Z, and new states", unit: "Z", curves: &[("Z", &tracking.z)], marks_s },
        Panel::Curves { title: "Mean power of each state", unit: "dBFS", curves: &levels, marks_s: &[] },
        Panel::Spectrogram { title: "Recursive averaging", powers: after_start(&average), top_hz },
        Panel::Spectrogram { title: "HMM", powers: &tracking.estimate, top_hz },
    ];
    picture::draw(path, tracking.z.len() as f32 * HOP_S, &panels)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ten seconds of faint hiss, under a sound given as a function of time and of a random number.
    fn over_hiss(sound: impl Fn(f32, f32) -> f32) -> Spectrogram {
        let mut random = fastrand::Rng::with_seed(3);
        let sample = |n| 1e-3 * (random.f32() - 0.5) + sound(n as f32 / RATE_HZ as f32, random.f32() - 0.5);
        periodograms(&Noise { name: String::new(), samples: (0..10 * RATE_HZ).map(sample).collect() })
    }

    #[test]
    fn cosh_on_a_gun_and_a_phone_is_under_a_tenth_of_recursive_averagings() {
        let gun =
            over_hiss(|time_s, random| if time_s % 2.0 > 1.0 { random * (time_s % 0.2 / -0.03).exp() } else { 0.0 });
        let phone = over_hiss(|time_s, _| if time_s % 3.0 > 2.0 { 0.3 * (time_s % 3.0 * 8e3).sin() } else { 0.0 });
        for powers in [gun, phone] {
            let (hmm, average) = (hmm_cosh(&powers, 3), average_cosh(&powers));
            assert!(hmm < average / 10.0, "{hmm} against {average}");
        }
    }

    #[test]
    fn z_is_standard_on_white_noise() {
        let mut random = fastrand::Rng::with_seed(4);
        let samples = (0..120 * RATE_HZ).map(|_| (0..4).map(|_| random.f32() - 0.5).sum()).collect();
        let powers = periodograms(&Noise { name: String::new(), samples });
        for states in STATE_COUNTS {
            let Tracking { z, births_s, .. } = track(&powers, states);
            let mean = crate::measures::mean(z.iter().copied());
            let deviation = crate::measures::mean(z.iter().map(|z| (z - mean).powi(2))).sqrt();
            println!("{states} states: mean {mean:.2}, deviation {deviation:.2}");
            assert!(mean.abs() < 0.3 && (deviation - 1.0).abs() < 0.3 && births_s.is_empty());
        }
    }
}
