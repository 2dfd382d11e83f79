//! A scratch folder to run the program in, and audio files made byte by byte.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

pub use hushmark_scenes::quick::*;
use hushmark_scenes::sounds;
use tempfile::TempDir;

pub struct Desk(TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// Interleaved, as a reader other than ours sees them.
    pub fn samples(&self, name: &str) -> Vec<f32> {
        let reader = hound::WavReader::open(self.path(name)).unwrap();
        let spec = reader.spec();
        let full_scale = 2f32.powi(i32::from(spec.bits_per_sample) - 1);
        match spec.sample_format {
            hound::SampleFormat::Float => reader.into_samples().map(Result::unwrap).collect(),
            hound::SampleFormat::Int => {
                reader.into_samples::<i32>().map(|it| it.unwrap() as f32 / full_scale).collect()
            }
        }
    }

    /// Every file, hidden ones too, by its path from the desk.
    pub fn files(&self) -> Vec<String> {
        let entries = walkdir::WalkDir::new(self.0.path()).sort_by_file_name().into_iter().map(Result::unwrap);
        let name = |path: &Path| path.strip_prefix(self.0.path()).unwrap().to_string_lossy().replace('\\', "/");
        entries.filter(|entry| !entry.file_type().is_dir()).map(|entry| name(entry.path())).collect()
    }

    #[cfg(unix)]
    pub fn is_empty(&self, folder: &str) -> bool {
        fs::read_dir(self.path(folder)).unwrap().next().is_none()
    }

    /// Words are parted by spaces; `~` stands for a space within one.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hushmark"));
        command.args(words.split(' ').map(|word| word.replace('~', " "))).current_dir(self.0.path());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Must succeed with no warning; gives what it printed.
    #[track_caller]
    pub fn run(&self, words: &str) -> String {
        let output = self.command(words).output().unwrap();
        assert_eq!(ended_with(&output, 0), "", "{words}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// Must succeed with a warning that says `cause`.
    #[track_caller]
    pub fn warns(&self, words: &str, cause: &str) {
        let said = ended_with(&self.command(words).output().unwrap(), 0);
        assert!(said.starts_with("warning: ") && said.contains(cause), "{words}: {said}");
    }

    /// Must fail with an error that says `cause`, and leave the same files as before.
    #[track_caller]
    pub fn refuses(&self, words: &str, cause: &str) {
        let contents = || self.files().into_iter().map(|name| (self.read(&name), name)).collect::<Vec<_>>();
        let before = contents();
        let said = ended_with(&self.command(words).output().unwrap(), 1);
        assert!(said.starts_with("error: ") && said.contains(cause), "{words}: {said}");
        assert!(contents() == before, "{words} changed the files, which are now {:?}", self.files());
    }

    pub fn pipe(&self, words: &str, input: &[u8]) -> Output {
        let mut child = self.command(words).stdin(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        })
    }
}

/// Checks the exit status, and gives the standard error.
#[track_caller]
pub fn ended_with(output: &Output, status: i32) -> String {
    let said = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(status), "{said}");
    said
}

#[cfg(unix)]
pub fn signal(name: &str, process: u32) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {process}")]).status().unwrap().success());
}

/// For what another process brings about in its own time.
#[cfg(unix)]
pub fn eventually(mut holds: impl FnMut() -> bool) -> bool {
    (0..6000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        holds()
    })
}

pub fn fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)).unwrap()
}

pub fn chunk(id: &[u8; 4], contents: &[u8]) -> Vec<u8> {
    [id, &(contents.len() as u32).to_le_bytes(), contents, &[0][..contents.len() % 2]].concat()
}

pub fn riff(chunks: &[&[u8]]) -> Vec<u8> {
    let contents = [b"WAVE", &chunks.concat()[..]].concat();
    [b"RIFF", &(contents.len() as u32).to_le_bytes(), &contents[..]].concat()
}

/// The contents of a plain format chunk.
pub fn format(tag: u16, channels: u16, rate_hz: u32, [word_bits, bits]: [u16; 2]) -> Vec<u8> {
    let frame_bytes = channels * word_bits / 8;
    let rates = [rate_hz, rate_hz * u32::from(frame_bytes)].map(u32::to_le_bytes).concat();
    [[tag, channels].map(u16::to_le_bytes).concat(), rates, [frame_bytes, bits].map(u16::to_le_bytes).concat()].concat()
}

pub fn extensible(tag: u8, channels: u16, word_bits: u16, bits: u8, mask: u32) -> Vec<u8> {
    let plain = format(0xFFFE, channels, RATE_HZ, [word_bits; 2]);
    let guid = b"\0\0\0\0\0\x10\0\x80\0\0\xAA\0\x38\x9B\x71";
    chunk(b"fmt ", &[&plain[..], &[22, 0, bits, 0], &mask.to_le_bytes(), &[tag], guid].concat())
}

/// Mono, 16 bits, 16 kHz.
pub fn plain_format() -> Vec<u8> {
    chunk(b"fmt ", &format(1, 1, 16_000, [16, 16]))
}

/// A short file of noise in the plain format.
pub fn take(seed: u64) -> Vec<u8> {
    riff(&[&plain_format(), &chunk(b"data", &random_bytes(4000, seed))])
}

pub fn float_wav(channels: &[&[f32]]) -> Vec<u8> {
    riff(&[&chunk(b"fmt ", &format(3, channels.len() as u16, RATE_HZ, [32, 32])), &float_audio(channels)])
}

pub fn float_audio(channels: &[&[f32]]) -> Vec<u8> {
    let frames = (0..channels[0].len()).flat_map(|frame| channels.iter().map(move |channel| channel[frame]));
    chunk(b"data", &frames.flat_map(f32::to_le_bytes).collect::<Vec<_>>())
}

pub fn channel(interleaved: &[f32], index: usize, channels: usize) -> Vec<f32> {
    interleaved.iter().copied().skip(index).step_by(channels).collect()
}

/// Three seconds of speech over hiss.
pub fn noisy(seed: u64) -> Vec<f32> {
    with_hiss(&speech(8.5)[..samples(3.0)], seed)
}

/// Biphase frames of 80 bits that end in the sync word, as a timecode generator plays them.
pub fn timecode(frames_per_s: f32, duration_s: f32, amplitude: f32) -> Vec<f32> {
    let bits =
        (0u128..).flat_map(|frame| (0..80).map(move |bit| (0xBFFC << 64 | 1 << 48 | (frame % 10)) >> bit & 1 == 1));
    let mut level = amplitude;
    let halves = bits.take((80.0 * frames_per_s * duration_s) as usize + 80).flat_map(|bit| {
        let first = -level;
        level = if bit { -first } else { first };
        [first, level]
    });
    let halves: Vec<f32> = halves.collect();
    (0..samples(duration_s)).map(|at| halves[(at as f32 * 160.0 * frames_per_s / RATE_HZ as f32) as usize]).collect()
}

pub fn position(bytes: &[u8], part: &[u8]) -> usize {
    memchr::memmem::find(bytes, part).unwrap()
}

pub fn random_bytes(count: usize, seed: u64) -> Vec<u8> {
    let mut bytes = vec![0; count];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

pub fn contains(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}

pub fn with_hiss(sound: &[f32], seed: u64) -> Vec<f32> {
    sounds::sum(sound, &scaled(&sounds::white_noise(sound.len(), seed), -41.0))
}
