//! Tables 2 and 3 and figure 4 (4.2): the approximate MMSE method, trained on the very utterance that it cleans.

use std::path::Path;

use anyhow::Result;
use hushmark_engine::lab::trended::{MAX_ORDER, Topology};

use super::corpus::{RATE_HZ, SHORTEST_EXCERPT_S, samples_in};
use super::scene::{self, BINS, FRAME_SAMPLES, Mixture, Noise, NoiseHmm};
use super::viterbi;
use crate::measures::mean;
use crate::picture::{self, Panel};
use crate::table::Table;

const STATES: usize = 4;
const COMPONENTS: usize = 4;
const INPUT_SNR_DB: f32 = 0.0;
/// Figures 4 and 5 show these bins, at these orders.
const SHOWN_BINS: [usize; 2] = [3, 27];
const SHOWN_ORDERS: [usize; 2] = [1, 2];

/// What one model makes of one utterance.
struct Fit {
    wiener_snr_db: f32,
    trend_snr_db: f32,
    log_likelihood_per_frame: f32,
    trend: Vec<[f32; BINS]>,
}

/// AMMSE (3.2): in each frame, the one Wiener filter that lies on the Viterbi path.
fn fit(topology: Topology, mixture: &Mixture, noise: &NoiseHmm<1>) -> Fit {
    let model = scene::train(topology, &[scene::magnitudes(mixture.clean)]);
    let observation = noise.observe(mixture);
    let frames = observation.frames(&model);
    let path = viterbi::search(&frames, &noise.transitions, hushmark_engine::lab::trended::Pruning::NONE);
    let filters = frames.iter().zip(&path.steps).map(|(frame, step)| frame.wiener_filter(&step.stay, step.noise));
    let trend: Vec<_> = path.steps.iter().map(|step| *model.mean(step.stay.component, step.stay.age)).collect();
    let replacements = trend.iter().zip(&observation.magnitudes).map(|(y, z)| std::array::from_fn(|k| y[k] / z[k]));
    Fit {
        wiener_snr_db: mixture.filtered_snr_db(filters),
        trend_snr_db: mixture.filtered_snr_db(replacements),
        log_likelihood_per_frame: (path.log_likelihood / frames.len() as f64) as f32,
        trend,
    }
}

/// The limit: Wiener filters made from the clean spectra themselves.
fn oracle_snr_db(mixture: &Mixture) -> f32 {
    let noise_power = mixture.noise_level.powi(2) / (FRAME_SAMPLES / 2) as f32;
    let wiener = |magnitude: f32| magnitude.powi(2) / (magnitude.powi(2) + noise_power);
    mixture.filtered_snr_db(scene::magnitudes(mixture.clean).into_iter().map(|frame| frame.map(wiener)))
}

/// The most energetic stretch of an excerpt, as long as the paper's utterance.
fn utterance(excerpt: &[f32]) -> &[f32] {
    let energy = |stretch: &[f32]| stretch.iter().map(|sample| sample * sample).sum::<f32>();
    let stretches = excerpt.windows(samples_in(SHORTEST_EXCERPT_S)).step_by(FRAME_SAMPLES);
    stretches.max_by(|a, b| energy(a).total_cmp(&energy(b))).expect("no excerpt is shorter")
}

/// Both tables as one, each figure the mean over `excerpts`, and the picture of the first excerpt.
pub fn run(excerpts: &[Vec<f32>], picture: &Path) -> Result<Table> {
    let noise = NoiseHmm::train(Noise::White, 1);
    let mix = |(excerpt, seed)| Mixture::new(utterance(excerpt), Noise::White, INPUT_SNR_DB, seed);
    let mixtures: Vec<_> = excerpts.iter().map(Vec::as_slice).zip(0..).map(mix).collect();
    let shapes = scene::compared_shapes(STATES, COMPONENTS);
    let fits: Vec<Vec<Fit>> = shapes
        .iter()
        .map(|&(_, topology)| mixtures.iter().map(|mixture| fit(topology, mixture, &noise)).collect())
        .collect();
    draw(picture, &mixtures[0], std::array::from_fn(|order| &fits[order][0]))?;

    let mut table = Table::new("", shapes.iter().map(|(name, _)| name.as_str()).chain(["Clean data"]));
    let means = |figure: fn(&Fit) -> f32| fits.iter().map(move |fits| format!("{:.2}", mean(fits.iter().map(figure))));
    let oracle = format!("{:.2}", mean(mixtures.iter().map(oracle_snr_db)));
    table.row("Wiener filter, dB", means(|fit| fit.wiener_snr_db).chain([oracle]));
    table.row("Log likelihood per frame", means(|fit| fit.log_likelihood_per_frame).chain([String::new()]));
    table.row("Trend alone, dB", means(|fit| fit.trend_snr_db).chain([String::new()]));
    Ok(table)
}

fn draw(path: &Path, mixture: &Mixture, by_order: [&Fit; MAX_ORDER + 1]) -> Result<()> {
    let mut plots = Vec::new();
    for bin in SHOWN_BINS {
        let course = |frames: &[[f32; BINS]]| frames.iter().map(|frame| frame[bin]).collect::<Vec<f32>>();
        let clean = course(&scene::magnitudes(mixture.clean));
        let fitted = |order: usize| {
            let trend = course(&by_order[order].trend);
            let error: f32 = trend.iter().zip(&clean).map(|(trend, clean)| (trend - clean).powi(2)).sum();
            (format!("order {order}, squared error {error:.2}"), trend)
        };
        let hz = (bin * RATE_HZ as usize) as f32 / FRAME_SAMPLES as f32;
        let named_clean = || ("clean".to_owned(), clean.clone());
        for order in SHOWN_ORDERS {
            plots.push((format!("{hz} Hz: orders 0 and {order}"), vec![named_clean(), fitted(0), fitted(order)]));
        }
        let noisy = ("noisy".to_owned(), course(&scene::magnitudes(&mixture.noisy)));
        plots.push((format!("{hz} Hz: the input"), vec![named_clean(), noisy]));
    }
    let curves: Vec<Vec<_>> = plots
        .iter()
        .map(|(_, curves)| curves.iter().map(|(name, values)| (&name[..], &values[..])).collect())
        .collect();
    let panels = plots.iter().zip(&curves);
    let panels = panels.map(|((title, _), curves)| Panel::Curves { title, unit: "magnitude", curves, marks_s: &[] });
    picture::draw(path, SHORTEST_EXCERPT_S, &panels.collect::<Vec<_>>())
}
