//! CPU in the usual case, and with one thing changed at a time.

use std::iter::repeat_with;

use hushmark_engine::{Denoiser, Engine, Settings};
use hushmark_scenes::measures::samples;
use hushmark_scenes::sounds;
use hushmark_tests::clap::Track;
use hushmark_tests::vst3::Vst3;
use nnnoiseless::DenoiseState;

use crate::heading;
use crate::timing::{Callbacks, Effect, Load};

pub const RATE_HZ: u32 = 48_000;
const DURATION_S: f32 = 8.0;

#[derive(Clone, Copy)]
enum Host {
    Library,
    Clap,
    Vst3,
}

#[derive(Clone, Copy)]
struct Case {
    host: Host,
    rate_hz: u32,
    block_samples: usize,
    instances: usize,
    sound: fn(u32) -> Vec<f32>,
    /// What a second channel holds.
    right: Option<fn(u32) -> Vec<f32>>,
    /// For the library.
    settings: Settings,
}

impl Default for Case {
    fn default() -> Self {
        let (host, settings) = (Host::Library, Settings::default());
        Self { host, settings, right: None, rate_hz: RATE_HZ, block_samples: 512, instances: 1, sound: speech }
    }
}

impl Case {
    fn channels(&self) -> usize {
        1 + usize::from(self.right.is_some())
    }

    fn load(&self) -> Load {
        let sound = [self.sound].into_iter().chain(self.right).map(|sound| sound(self.rate_hz)).collect();
        Load { sound, rate_hz: self.rate_hz, block_samples: self.block_samples }
    }

    fn effect(&self, engine: Engine) -> Effect {
        match self.host {
            Host::Library => {
                let mut denoiser = Denoiser::new(self.rate_hz, self.channels()).unwrap();
                let settings = Settings { engine, ..self.settings };
                Box::new(move |block| denoiser.process(block, &settings))
            }
            Host::Clap => clap(Track::playing(engine, self.rate_hz, self.channels())),
            Host::Vst3 => {
                let mut plugin = Vst3::playing(engine, self.rate_hz, self.channels());
                Box::new(move |block| plugin.process(block))
            }
        }
    }

    fn time(&self, engine: Engine) -> Callbacks {
        self.load().time(|| repeat_with(|| self.effect(engine)).take(self.instances).collect())
    }
}

pub fn clap(mut track: Track) -> Effect {
    Box::new(move |block| track.player().process(block))
}

pub fn speech(rate_hz: u32) -> Vec<f32> {
    sounds::dialogue(rate_hz)[..samples(DURATION_S, rate_hz)].to_vec()
}

fn speech_in_other_noise(rate_hz: u32) -> Vec<f32> {
    sounds::sum(&sounds::fan(samples(DURATION_S, rate_hz), rate_hz, 2), &sounds::voice(rate_hz))
}

fn speech_in_buzz(rate_hz: u32) -> Vec<f32> {
    let buzz = sounds::mains(samples(DURATION_S, rate_hz), 50.0, 60, rate_hz, 1);
    sounds::sum(&speech(rate_hz), &sounds::scaled(&buzz, -36.0))
}

/// Speech for a second, so that there is something to decay, and then a constant.
fn fallen_silent(rate_hz: u32, filler: f32) -> Vec<f32> {
    let mut sound = speech(rate_hz);
    sound[samples(1.0, rate_hz)..].fill(filler);
    sound
}

fn variations() -> Vec<(String, Case)> {
    let usual = Case::default();
    let mut cases = Vec::new();
    let mut add = |label: &str, case| cases.push((label.to_owned(), case));
    add("CLAP", Case { host: Host::Clap, ..usual });
    add("VST3", Case { host: Host::Vst3, ..usual });
    for rate_hz in [16_000, 44_100, 96_000, 192_000] {
        add(&format!("{} kHz", rate_hz as f32 / 1e3), Case { rate_hz, ..usual });
    }
    add("true stereo", Case { right: Some(speech_in_other_noise), ..usual });
    add("two unrelated channels", Case { right: Some(|rate_hz| sounds::busy(DURATION_S, rate_hz, 1)), ..usual });
    add("mains buzz", Case { sound: speech_in_buzz, ..usual });
    add("De-reverb", Case { settings: Settings { dereverb: 1.0, ..usual.settings }, ..usual });
    let mixing = Settings { keep_effects: 1.0, room_tone_dbfs: Some(-60.0), curve_db: [3.0; 6], ..usual.settings };
    add("Keep Effects, Room Tone and curve", Case { settings: mixing, ..usual });
    for block_samples in [32, 4096] {
        add(&format!("blocks of {block_samples}"), Case { block_samples, ..usual });
    }
    add("32 instances, each", Case { instances: 32, ..usual });
    add("busy noise", Case { sound: |rate_hz| sounds::busy(DURATION_S, rate_hz, 1), ..usual });
    add("1 s of speech, then zeros", Case { sound: |rate_hz| fallen_silent(rate_hz, 0.0), ..usual });
    add("1 s of speech, then denormals", Case { sound: |rate_hz| fallen_silent(rate_hz, 1e-40), ..usual });
    cases
}

/// The yardstick, on the usual case's sound, in the 10 ms blocks and the 16-bit scale that it needs.
pub fn nnnoiseless() -> Callbacks {
    const BLOCK_SAMPLES: usize = DenoiseState::FRAME_SIZE;
    let sound = vec![speech(RATE_HZ).iter().map(|sample| sample * f32::from(i16::MAX)).collect()];
    Load { sound, rate_hz: RATE_HZ, block_samples: BLOCK_SAMPLES }.time(|| {
        let (mut state, mut output) = (DenoiseState::new(), [0.0; BLOCK_SAMPLES]);
        vec![Box::new(move |block| {
            state.process_frame(&mut output, block[0]);
            block[0].copy_from_slice(&output);
        })]
    })
}

pub fn print(engines: &[Engine]) {
    println!("\nThe usual case is the library at 48 kHz, mono, in blocks of 512, alone, on speech over steady noise.");
    heading(&["Case", "CPU, %", "× `nnnoiseless`", "× usual", "Mean callback, µs", "99.9%, µs", "Worst, µs"]);
    let yardstick = nnnoiseless();
    let row = |label: &str, callbacks: &Callbacks, usual: &Callbacks| {
        let cpu = callbacks.cpu();
        print!("| {label} | {:.3} | {:.2} | {:.2} ", 100.0 * cpu, cpu / yardstick.cpu(), cpu / usual.cpu());
        let times_s = [callbacks.mean_s(), callbacks.quantile_s(0.999), callbacks.quantile_s(1.0)];
        let [mean, nearly_all, worst] = times_s.map(|time_s| 1e6 * time_s);
        println!("| {mean:.1} | {nearly_all:.0} | {worst:.0} |");
    };
    row("**`nnnoiseless`**, blocks of 480", &yardstick, &yardstick);
    for &engine in engines {
        let usual = Case::default().time(engine);
        row(&format!("**`{}`**", engine.name()), &usual, &usual);
        for (label, case) in variations() {
            row(&label, &case.time(engine), &usual);
        }
    }
}
