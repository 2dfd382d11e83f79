//! The `hushmark` command: cleans dialogue in files, and teaches and edits the rooms that it shares with the plugin.

mod audio;
mod clean;
mod console;
mod demo;
mod learn;
mod lesson;
mod output;
mod provenance;
mod room;
mod sweeper;
mod tone;
mod unfinished;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

/// Cleans dialogue, and learns each noise in the room as a state that you can keep, teach and share.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Clean files, folders or a pipe
    Clean(Box<clean::Args>),
    /// Teach noises from recordings of them, and write a .room file
    Learn(learn::Args),
    /// List or edit the states in a .room file
    #[command(subcommand)]
    Room(room::Args),
    /// Make any length of a place's room tone, for filling gaps
    Tone(tone::Args),
    /// Clean a built-in clip, and write before, after and a picture
    Demo(demo::Args),
    #[command(name = sweeper::COMMAND, hide = true)]
    Sweep,
}

fn main() -> ExitCode {
    let result = run(Command::parse());
    unfinished::lock().discard();
    result.unwrap_or_else(|error| {
        console::error(console::explain(&error));
        ExitCode::FAILURE
    })
}

fn run(command: Command) -> Result<ExitCode> {
    unfinished::discard_when_interrupted()?;
    match command {
        Command::Clean(args) => clean::run(&args),
        Command::Learn(args) => learn::run(&args).map(|()| ExitCode::SUCCESS),
        Command::Room(args) => room::run(&args).map(|()| ExitCode::SUCCESS),
        Command::Tone(args) => tone::run(&args).map(|()| ExitCode::SUCCESS),
        Command::Demo(args) => demo::run(&args),
        Command::Sweep => {
            sweeper::run();
            Ok(ExitCode::SUCCESS)
        }
    }
}
