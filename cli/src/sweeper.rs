//! A second process that removes our temporary files if we are killed outright, which no handler can see.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

/// The hidden subcommand that runs [`run`].
pub const COMMAND: &str = "sweep-when-orphaned";

pub struct Sweeper(Child);

impl Sweeper {
    pub fn start() -> io::Result<Self> {
        let mut command = Command::new(env::current_exe()?);
        command.arg(COMMAND).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.spawn().map(Self)
    }

    pub fn watch(&mut self, path: &Path) {
        if let (Some(pipe), Ok(name)) = (&mut self.0.stdin, serde_json::to_vec(path.as_os_str())) {
            let _ = pipe.write_all(&name);
        }
    }

    pub fn dismiss(mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The names end when their writer does.
pub fn run() {
    let names = serde_json::Deserializer::from_reader(io::stdin().lock()).into_iter::<OsString>();
    let paths: Vec<PathBuf> = names.map_while(Result::ok).map(PathBuf::from).collect();
    paths.iter().filter(|path| path.extension() == Some("part".as_ref())).for_each(|path| drop(fs::remove_file(path)));
}
