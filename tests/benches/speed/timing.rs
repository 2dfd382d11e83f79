//! Times callbacks. Each keeps its least time over identical runs, which sheds the scheduler's noise.

use std::hint::black_box;
use std::iter::repeat;
use std::time::Instant;

use hushmark_tests::in_blocks;

pub const RUNS: usize = 5;

/// Something that processes a block in place.
pub type Effect = Box<dyn FnMut(&mut [&mut [f32]])>;

pub struct Load {
    pub sound: Vec<Vec<f32>>,
    pub rate_hz: u32,
    pub block_samples: usize,
}

pub struct Callbacks {
    /// In the order in which they came.
    pub times_s: Vec<f64>,
    /// How much audio they processed together.
    audio_s: f64,
}

impl Load {
    /// Plays the sound through new effects in each run. They take each block in turn, as a DAW's tracks do.
    pub fn time(&self, mut effects: impl FnMut() -> Vec<Effect>) -> Callbacks {
        let mut instances = 0;
        let runs = (0..RUNS).map(|_| {
            let mut effects = effects();
            instances = effects.len();
            self.run(&mut effects)
        });
        let times_s = runs.reduce(|least, run| least.into_iter().zip(run).map(|(a, b)| a.min(b)).collect()).unwrap();
        Callbacks { times_s, audio_s: (instances * self.sound[0].len()) as f64 / f64::from(self.rate_hz) }
    }

    fn run(&self, effects: &mut [Effect]) -> Vec<f64> {
        let mut times_s = Vec::new();
        in_blocks(&mut self.sound.clone(), repeat(self.block_samples), |input| {
            for effect in effects.iter_mut() {
                let mut copy: Vec<_> = input.iter().map(|channel| channel.to_vec()).collect();
                let mut block: Vec<_> = copy.iter_mut().map(Vec::as_mut_slice).collect();
                times_s.push(time_s(|| effect(black_box(&mut block))));
            }
        });
        times_s
    }
}

impl Callbacks {
    /// The share of one core that one instance takes.
    pub fn cpu(&self) -> f64 {
        self.times_s.iter().sum::<f64>() / self.audio_s
    }

    pub fn mean_s(&self) -> f64 {
        self.times_s.iter().sum::<f64>() / self.times_s.len() as f64
    }

    /// The time that `share` of the callbacks stay within.
    pub fn quantile_s(&self, share: f64) -> f64 {
        let mut sorted = self.times_s.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[(share * sorted.len() as f64).ceil() as usize - 1]
    }
}

/// Dropping the result is not timed.
pub fn time_s<T>(job: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let _result = black_box(job());
    start.elapsed().as_secs_f64()
}

pub fn least_s<T>(mut job: impl FnMut() -> T) -> f64 {
    (0..RUNS).map(|_| time_s(&mut job)).fold(f64::INFINITY, f64::min)
}
