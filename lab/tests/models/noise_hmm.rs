//! Chapter 3 of the thesis, on the output of a known HMM.

use hushmark_engine::BINS;
use hushmark_engine::lab::{MOST_STATES, NoiseHmm, argmax};
use hushmark_lab::thesis::under_speech;

const TEST_BINS: usize = 257;
const TRANSITIONS: [[f32; 3]; 3] = [[0.95, 0.04, 0.01], [0.1, 0.8, 0.1], [0.02, 0.08, 0.9]];

/// A floor, a tone over it, and a hiss over it.
fn true_mean(state: usize, bin: usize) -> f32 {
    let floor = 1e-6 / (1.0 + bin as f32 / 20.0);
    floor + [0.0, if (60..70).contains(&bin) { 1e-4 } else { 0.0 }, 1e-8 * bin as f32][state]
}

/// The states and the periodograms of a run of the known HMM.
fn simulate(frames: usize, seed: u64) -> (Vec<usize>, Vec<Vec<f32>>) {
    let (mut random, mut state) = (fastrand::Rng::with_seed(seed), 0);
    let step = |_| {
        let (draw, row) = (random.f32(), TRANSITIONS[state]);
        state = usize::from(draw > row[0]) + usize::from(draw > row[0] + row[1]);
        (state, (0..TEST_BINS).map(|bin| -true_mean(state, bin) * (1.0 - random.f32()).ln()).collect())
    };
    (0..frames).map(step).unzip()
}

fn error_db(mean: &[f32], state: usize) -> f32 {
    let errors = mean.iter().enumerate().map(|(bin, mean)| (10.0 * (mean / true_mean(state, bin)).log10()).powi(2));
    (errors.sum::<f32>() / TEST_BINS as f32).sqrt()
}

/// A trained model, and which of its states stands for each true one.
fn train(frames: usize, seed: u64) -> (NoiseHmm, [usize; 3]) {
    let mut hmm = NoiseHmm::new(3, TEST_BINS, frames as f32);
    for power in simulate(frames, seed).1 {
        hmm.push(&power);
    }
    let nearest = [0, 1, 2].map(|truth| argmax(&[0, 1, 2].map(|state| -error_db(hmm.mean(state), truth))));
    (hmm, nearest)
}

#[test]
fn recovers_the_spectra_and_transitions_of_a_known_hmm() {
    for seed in 0..10 {
        let (hmm, nearest) = train(6_000, seed);
        for (truth, &state) in nearest.iter().enumerate() {
            assert!(error_db(hmm.mean(state), truth) < 0.4, "seed {seed}: {}", error_db(hmm.mean(state), truth));
            for (to, probability) in TRANSITIONS[truth].iter().enumerate() {
                assert!((hmm.transition(state, nearest[to]) - probability).abs() < 0.03, "seed {seed}");
            }
        }
    }
}

#[test]
fn a_frozen_model_is_followed_under_speech() {
    let (hmm, nearest) = train(1_000, 1);
    let (truth, mut frames) = simulate(300, 2);
    for (index, frame) in frames.iter_mut().enumerate() {
        let level = 1e-3 * (index % 10) as f32;
        frame.iter_mut().zip(under_speech::speech_spectrum()).for_each(|(power, speech)| *power += level * speech);
    }
    let path = under_speech::decode(&hmm, &frames);
    let right = truth.iter().zip(path).filter(|(truth, state)| nearest[**truth] == *state).count();
    assert!(right > 290, "{right}");
}

#[test]
fn stays_finite_on_extreme_frames_and_replays_after_clear() {
    let mut hmm = NoiseHmm::new(MOST_STATES, BINS, NoiseHmm::THESIS_MEMORY_FRAMES);
    let mut run = |frames: usize| {
        let mut random = fastrand::Rng::with_seed(5);
        hmm.clear();
        for _ in 0..frames {
            hmm.push(&[[0.0, 1e-12, 1.0, 1e9][random.usize(..4)]; BINS]);
        }
        hmm.start();
        assert!(
            hmm.z().is_finite() && (0..MOST_STATES).all(|state| hmm.mean(state).iter().all(|mean| mean.is_normal()))
        );
        hmm.mean(hmm.state()).to_vec()
    };
    let first = [1, 5, 200].map(&mut run);
    assert_eq!(first, [1, 5, 200].map(run));
}
