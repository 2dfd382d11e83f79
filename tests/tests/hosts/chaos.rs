//! A host that does everything, in seeded random order.
//!
//! Two instances get the same audio and the same treatment, but differently cut blocks, and must agree.

use std::iter::{repeat, repeat_with};

use fastrand::Rng;
use hushmark_engine::Engine;
use hushmark_scenes::measures::{assert_same, peak, samples};
use hushmark_scenes::sounds;
use hushmark_tests::clap::{Change, Track};
use hushmark_tests::{MAX_BLOCK_SAMPLES, saved};

use crate::mutation::mutated;
use crate::support::{RATE_HZ, RATES_HZ};

const SEEDS: u64 = 9;
const STEPS: usize = 50;

struct Twins {
    tracks: [Track; 2],
    rate_hz: u32,
    channels: usize,
    /// Every state saved so far.
    projects: Vec<Vec<u8>>,
    random: Rng,
}

impl Twins {
    fn new(engine: Engine, seed: u64) -> Self {
        let mut tracks = [(); 2].map(|()| Track::playing(engine, RATE_HZ, 1));
        Self { projects: vec![tracks[0].save()], tracks, rate_hz: RATE_HZ, channels: 1, random: Rng::with_seed(seed) }
    }

    fn both(&mut self, act: impl FnMut(&mut Track)) {
        self.tracks.iter_mut().for_each(act);
    }

    fn step(&mut self, context: (u64, usize)) {
        let project = self.random.choice(&self.projects).unwrap().clone();
        match self.random.u8(..12) {
            0 => self.both(|track| track.player().reset()),
            1 => self.both(|track| track.player().stop_and_start()),
            2 => self.change_format(),
            3 => self.projects.push(self.tracks[0].save()),
            4 => self.both(|track| track.load(&project).unwrap()),
            5 => {
                let damaged = saved::with_length(&mutated(&saved::parse(&project).to_string(), self.random.u64(..)));
                self.both(|track| _ = track.load(&damaged));
            }
            _ => self.play(context),
        }
    }

    fn change_format(&mut self) {
        let (rate_hz, channels) = (self.random.choice(RATES_HZ).unwrap(), self.random.usize(1..=2));
        self.both(|track| track.activate(rate_hz, channels));
        (self.rate_hz, self.channels) = (rate_hz, channels);
    }

    fn play(&mut self, context: (u64, usize)) {
        let sound = self.sound();
        for _ in 0..self.random.usize(..8) {
            let control = *self.random.choice(self.tracks[0].controls.values()).unwrap();
            // A switch is on half of the time only if it is as often sent an end of its range as a point within.
            let share = if self.random.bool() { self.random.f64() } else { 0.0 };
            let (at, change) =
                (self.random.usize(..sound.len()), Change { id: control.id, value: share * control.max });
            self.both(|track| track.player().automate(at, change));
        }
        let [mut steady, mut ragged] = [(); 2].map(|()| vec![sound.clone(); self.channels]);
        self.tracks[0].player().play(&mut steady, repeat(512));
        let lengths = repeat_with(|| 1 + (self.random.usize(..MAX_BLOCK_SAMPLES) >> self.random.u32(..9)));
        self.tracks[1].player().play(&mut ragged, lengths);
        assert_same(&steady.concat(), &ragged.concat(), context);
        assert!(peak(steady.concat()) < 16.0, "{context:?}");
    }

    /// Up to two seconds of noise, of dialogue or of nothing, from -40 to +12 dB.
    fn sound(&mut self) -> Vec<f32> {
        let source = match self.random.u8(..5) {
            0 => vec![0.0; samples(1.0, self.rate_hz)],
            1 | 2 => sounds::busy(3.0, self.rate_hz, self.random.u64(..)),
            _ => sounds::voice(self.rate_hz),
        };
        let (start, gain) = (self.random.usize(..source.len()), self.random.choice([0.01, 1.0, 1.0, 4.0]).unwrap());
        source[start..].iter().take(samples(2.0, self.rate_hz)).map(|sample| gain * sample).collect()
    }
}

#[test]
fn random_blocks_automation_loads_resets_and_rates_never_trip_it() {
    for (seed, engine) in (0..SEEDS).zip(Engine::ALL.into_iter().cycle()) {
        let mut twins = Twins::new(engine, seed);
        for step in 0..STEPS {
            twins.step((seed, step));
        }
        let [track, _] = &mut twins.tracks;
        for project in &twins.projects {
            track.load(project).unwrap();
            assert!(track.save() == *project, "seed {seed}: a state that it saved does not load");
        }
        // Nothing that happened may have left a mark that a new project does not wipe.
        let call = sounds::phone_call(3.0, &(1.5..2.5), RATE_HZ);
        let [used, new] = [track, &mut Track::default()].map(|track| {
            track.load(&twins.projects[0]).unwrap();
            track.activate(RATE_HZ, 1);
            track.play(&call)
        });
        assert_same(&used, &new, seed);
    }
}
