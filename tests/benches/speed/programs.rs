//! Whole programs, timed from outside: the command line, training and the editor's benchmark.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use hushmark_engine::Engine;
use hushmark_tests::measures::samples;
use hushmark_tests::scenes;

use crate::cases::{RATE_HZ, nnnoiseless, speech};
use crate::heading;
use crate::timing::least_s;

const DURATION_S: f32 = 60.0;

fn run(command: &mut Command) {
    let done = command.stdin(Stdio::null()).output().unwrap();
    assert!(done.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&done.stderr));
}

/// Builds a package's program, which lands one folder above this benchmark.
fn build(package: &str) -> PathBuf {
    assert!(Command::new(env!("CARGO")).args(["build", "--release", "--package", package]).status().unwrap().success());
    std::env::current_exe().unwrap().parent().unwrap().with_file_name(format!("{package}{EXE_SUFFIX}"))
}

fn write_wav(path: &Path, sound: &[f32]) {
    let format = hound::WavSpec {
        channels: 1,
        sample_rate: RATE_HZ,
        bits_per_sample: 32,
        sample_format: hound::SampleFormat::Float,
    };
    let mut writer = hound::WavWriter::create(path, format).unwrap();
    for &sample in sound.iter().cycle().take(samples(DURATION_S, RATE_HZ)) {
        writer.write_sample(sample).unwrap();
    }
    writer.finalize().unwrap();
}

pub fn print(engines: &[Engine]) {
    let cli = build("hushmark");
    let folder = tempfile::tempdir().unwrap();
    write_wav(&folder.path().join("speech.wav"), &speech(RATE_HZ));
    write_wav(&folder.path().join("noise.wav"), &scenes::busy(DURATION_S, RATE_HZ, 1));

    heading(&[&format!("On {DURATION_S} s of mono at 48 kHz, start to exit"), "Time, s", "CPU, %", "× `nnnoiseless`"]);
    let yardstick = nnnoiseless().cpu();
    let row = |label: &str, program: &Path, arguments: &str| {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).current_dir(&folder).env("RAYON_NUM_THREADS", "1");
        let time_s = least_s(|| run(&mut command));
        let cpu = time_s / f64::from(DURATION_S);
        println!("| `{label}` | {time_s:.2} | {:.3} | {:.2} |", 100.0 * cpu, cpu / yardstick);
    };
    for engine in engines {
        for passes in [" --one-pass", ""] {
            let options = format!("--engine {}{passes}", engine.name());
            row(&format!("hushmark clean {options}"), &cli, &format!("clean speech.wav -o out.wav -f -j 1 {options}"));
        }
    }
    row("hushmark learn", &cli, "learn noise.wav -o out.room -f");
}
