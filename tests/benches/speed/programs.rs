//! Whole programs, timed from outside: the command line, training and the editor's benchmark.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use hound::{SampleFormat, WavSpec, WavWriter};
use hushmark_engine::Engine;
use hushmark_scenes::measures::samples;
use hushmark_scenes::sounds;
use tempfile::TempDir;

use crate::cases::{RATE_HZ, nnnoiseless, speech};
use crate::heading;
use crate::timing::{least_s, time_s};

const CLIP_S: f32 = 60.0;
const CORPUS_S: f32 = 600.0;
const HISS_GAIN: f32 = 0.03;

fn run(command: &mut Command) -> String {
    let done = command.stdin(Stdio::null()).output().unwrap();
    assert!(done.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&done.stderr));
    String::from_utf8_lossy(&done.stdout).into()
}

fn cargo(arguments: &str) -> String {
    run(Command::new(env!("CARGO")).args(arguments.split(' ')))
}

/// Builds a package's program, which lands one folder above this benchmark.
fn build(package: &str) -> PathBuf {
    eprintln!("Building {package}");
    cargo(&format!("build --release --package {package}"));
    std::env::current_exe().unwrap().parent().unwrap().with_file_name(format!("{package}{EXE_SUFFIX}"))
}

fn on_one_thread(program: &Path, arguments: &str, folder: &TempDir) -> String {
    run(Command::new(program).args(arguments.split(' ')).current_dir(folder).env("RAYON_NUM_THREADS", "1"))
}

/// A new folder that holds `sound`, looped to a length, as `in.wav`.
fn folder_with(sound: &[f32], duration_s: f32) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let format = WavSpec { channels: 1, sample_rate: RATE_HZ, bits_per_sample: 32, sample_format: SampleFormat::Float };
    let mut writer = WavWriter::create(folder.path().join("in.wav"), format).unwrap();
    for &sample in sound.iter().cycle().take(samples(duration_s, RATE_HZ)) {
        writer.write_sample(sample).unwrap();
    }
    writer.finalize().unwrap();
    folder
}

pub fn print_command_line(engines: &[Engine]) {
    let cli = build("hushmark");
    heading(&[&format!("{CLIP_S} s of mono at 48 kHz, start to exit"), "Time, s", "CPU, %", "× `nnnoiseless`"]);
    let yardstick = nnnoiseless().cpu();
    let row = |label: &str, files: &str, folder: &TempDir| {
        let time_s = least_s(|| on_one_thread(&cli, &format!("{label} {files} --force"), folder));
        let cpu = time_s / f64::from(CLIP_S);
        println!("| `hushmark {label}` | {time_s:.2} | {:.3} | {:.2} |", 100.0 * cpu, cpu / yardstick);
    };
    let folder = folder_with(&speech(RATE_HZ), CLIP_S);
    for engine in engines {
        for passes in [" --one-pass", ""] {
            row(&format!("clean --engine {}{passes}", engine.name()), "in.wav -o out.wav --jobs 1", &folder);
        }
    }
    row("learn", "in.wav -o out.room", &folder_with(&sounds::busy(CLIP_S, RATE_HZ, 1), CLIP_S));
}

/// The network is left out: it trains in Python, for hours, on a real corpus.
pub fn print_training() {
    let lab = build("hushmark-lab");
    // At many paces and over a faint fan, so that it has sounds enough for every codeword.
    let length = samples(CORPUS_S, RATE_HZ);
    let hiss = sounds::fan(length, RATE_HZ, 1).into_iter().map(|sample| HISS_GAIN * sample);
    let voices = (70..130).cycle().flat_map(|percent| sounds::voice(RATE_HZ * percent / 100));
    let corpus: Vec<_> = voices.zip(hiss).map(|(voice, hiss)| voice + hiss).collect();
    let folder = folder_with(&corpus, CORPUS_S);
    heading(&[&format!("Training on {CORPUS_S} s of speech (one run, one thread)"), "Time, s"]);
    for command in ["codebook", "train-trended"] {
        let time_s = time_s(|| on_one_thread(&lab, &format!("{command} . -o model.safetensors"), &folder));
        println!("| `hushmark-lab {command}` | {time_s:.1} |");
    }
}

pub fn print_editor() {
    eprintln!("Building and running the editor's benchmark");
    let report = cargo("bench --package hushmark-plugin --bench editor");
    println!("\nThe editor:\n");
    report.lines().for_each(|line| println!("- {line}"));
}
