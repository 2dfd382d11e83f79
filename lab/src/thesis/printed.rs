//! Steps of chapter 4 that the engine does without, each as printed, to be tried in its place.

use std::array::from_fn;
use std::cell::RefCell;
use std::collections::VecDeque;

use hushmark_engine::lab::{EXPERIMENT, Stage};
use hushmark_engine::{BINS, SLOTS, Spectrum};

/// L, Γ and ε of section 4.3.3.
const RECENT_FRAMES: usize = 30;
const SPEECH_RATIO: f32 = 5.0;
const SMOOTHING: f32 = 0.8;
/// The level states of section 4.4.1 are 2 dB apart. These reach 40 dB to each side of the first level.
const LEVELS: usize = 41;
const LEVEL_STEP_NEPERS: f32 = 0.46;
/// κ of (4.12).
const LEVEL_STAYS: f32 = 0.98;
/// An unknown sound is one more noise state, which is entered and kept with these chances.
const UNKNOWN_CHANCES: (f32, f32) = (0.005, 0.7);
/// What a path pays for passing between a known state and the tentative one.
const SWITCH_NATS: f32 = 2.0;

#[derive(Clone, Copy, Debug)]
pub enum Step {
    JointViterbi,
    MinimumRatio,
    Retraining,
}

#[derive(Default)]
struct Memory {
    /// Per slot, the smoothed frames that were last assigned to it.
    smoothed: [VecDeque<Spectrum>; SLOTS],
    /// The lowest level state, and φ per noise state and level.
    paths: Option<(f32, [[f32; LEVELS]; SLOTS + 1])>,
}

thread_local! {
    static MEMORY: RefCell<Memory> = RefCell::default();
}

impl Step {
    pub const ALL: [Self; 3] = [Self::JointViterbi, Self::MinimumRatio, Self::Retraining];

    pub fn name(self) -> &'static str {
        ["joint Viterbi search (4.11)", "minimum-ratio test for η", "retraining loop (4.22, 4.23)"][self as usize]
    }

    /// Runs `work` with this step in every denoiser on this thread.
    pub fn during<T>(self, work: impl FnOnce() -> T) -> T {
        MEMORY.take();
        EXPERIMENT.set(Some([joint_viterbi, minimum_ratio, retraining][self as usize]));
        let result = work();
        EXPERIMENT.set(None);
        result
    }
}

/// A bin is speech where its state's smoothed power is Γ times its minimum.
fn minimum_ratio(stage: Stage<'_>) {
    let Stage::Mask { power, slot, mask } = stage else { return };
    MEMORY.with_borrow_mut(|memory| {
        let frames = &mut memory.smoothed[slot];
        let last = *frames.front().unwrap_or(power);
        frames.truncate(RECENT_FRAMES - 1);
        frames.push_front(from_fn(|bin| SMOOTHING * last[bin] + (1.0 - SMOOTHING) * power[bin]));
        let least = |bin: usize| frames.iter().map(|frame| frame[bin]).fold(f32::MAX, f32::min);
        *mask = from_fn(|bin| f32::from(frames[0][bin] <= SPEECH_RATIO * least(bin)));
    });
}

/// Decodes the recent frames, takes the masked median of the tentative state's, and goes on while the fit improves.
fn retraining(stage: Stage<'_>) {
    let Stage::Seed { frames, gains, ambience, seed } = stage else { return };
    let (mut members, mut best_nats) = decode(&gains(seed));
    while !members.is_empty() {
        let mean =
            |bin: usize| masked_median(members.iter().map(|&at| frames[at][bin]), seed[bin].max(0.0) + ambience[bin]);
        let retrained: [f32; BINS] = from_fn(|bin| mean(bin) - ambience[bin]);
        let (next, nats) = decode(&gains(&retrained));
        if nats <= best_nats {
            break;
        }
        (*seed, members, best_nats) = (retrained, next, nats);
    }
}

/// Ω of (4.22), by a Viterbi search between the known states and the tentative one, and what that path gains.
fn decode(gains_nats: &[f32]) -> (Vec<usize>, f32) {
    let better = |a: (Vec<usize>, f32), b: (Vec<usize>, f32)| if a.1 >= b.1 { a } else { b };
    let switched = |path: &(Vec<usize>, f32)| (path.0.clone(), path.1 - SWITCH_NATS);
    let (mut known, mut tentative) = ((Vec::new(), 0.0), (Vec::new(), 0.0));
    for (frame, &gain) in gains_nats.iter().enumerate() {
        let (left, entered) = (switched(&tentative), switched(&known));
        (known, tentative) = (better(known, left), better(tentative, entered));
        tentative.0.push(frame);
        // A frame that gains nothing fits worse, by an amount that is not known.
        tentative.1 += if gain > 0.0 { gain } else { -SWITCH_NATS };
    }
    better(known, tentative)
}

/// (4.23), until it converges. The median of an exponential is ln 2 of its mean.
fn masked_median(powers: impl Iterator<Item = f32>, mut mean: f32) -> f32 {
    let mut sorted: Vec<f32> = powers.collect();
    sorted.sort_by(f32::total_cmp);
    for _ in 0..sorted.len() {
        mean = sorted[sorted.partition_point(|&power| power < SPEECH_RATIO * mean) / 2] / std::f32::consts::LN_2;
    }
    mean
}

/// (4.10) to (4.12): the likeliest path over noise states and speech levels decides both.
fn joint_viterbi(stage: Stage<'_>) {
    let Stage::Joint { mut pairs, noises, levels, transitions, level } = stage else { return };
    let state_of = |noise: usize| noises[noise].0.unwrap_or(SLOTS);
    let transition = |from: usize, to: usize| match (from, to) {
        (SLOTS, SLOTS) => UNKNOWN_CHANCES.1,
        (SLOTS, _) => 1.0 - UNKNOWN_CHANCES.1,
        (_, SLOTS) => UNKNOWN_CHANCES.0,
        _ => transitions[from][to],
    };
    // The posterior holds the prior of the level that the engine expected, in whose place each state's is put.
    let density = |(centre, scale): (f32, f32), level: f32| ((centre - level) / (2.0 * scale)).cosh().powi(-2) + 0.01;
    MEMORY.with_borrow_mut(|memory| {
        let start = (*level - LEVEL_STEP_NEPERS * (LEVELS / 2) as f32, [[1.0; LEVELS]; SLOTS + 1]);
        let (lowest, paths) = memory.paths.get_or_insert(start);
        let level_at = |state: usize| *lowest + LEVEL_STEP_NEPERS * state as f32;
        let mut next = [[f32::MIN_POSITIVE; LEVELS]; SLOTS + 1];
        for (noise, row) in pairs.iter().enumerate() {
            for (at, path) in next[state_of(noise)].iter_mut().enumerate() {
                let fit = |(pair, &implied)| pair * density(implied, level_at(at)) / density(implied, *level);
                let likelihood = row.iter().zip(&levels).map(fit).fold(0.0, f32::max) / noises[noise].1;
                for (from, last) in paths.iter().enumerate() {
                    let moved =
                        last[at.saturating_sub(1)].max(last[(at + 1).min(LEVELS - 1)]) * (1.0 - LEVEL_STAYS) / 2.0;
                    *path =
                        path.max(moved.max(last[at] * LEVEL_STAYS) * transition(from, state_of(noise)) * likelihood);
                }
            }
        }
        let (best, &most) =
            next.as_flattened().iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1)).expect("there are paths");
        (*level, *paths) = (level_at(best % LEVELS), next.map(|row| row.map(|path| (path / most).max(1e-12))));
        let chosen = |noise: usize| f32::from(state_of(noise) == best / LEVELS);
        let total: f32 = pairs.iter().enumerate().map(|(noise, row)| chosen(noise) * row.iter().sum::<f32>()).sum();
        for (noise, row) in pairs.iter_mut().enumerate() {
            row.iter_mut().for_each(|pair| *pair *= chosen(noise) / total);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_takes_a_run_of_gaining_frames_and_bridges_a_dip() {
        assert_eq!(decode(&[0.0, 0.0, 9.0, 0.0, 9.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0]).0, [2, 3, 4]);
    }

    #[test]
    fn the_median_leaves_out_what_is_far_over_it() {
        let mean = masked_median([1.0, 2.0, 3.0, 500.0, 600.0, 700.0].into_iter(), 4.0);
        assert_eq!(mean, 2.0 / std::f32::consts::LN_2);
    }
}
