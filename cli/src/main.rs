//! The `hushmark` command: cleans dialogue in files, and teaches and edits the rooms that it shares with the plugin.

mod audio;
mod clean;
mod console;
mod demo;
mod learn;
mod output;
mod room;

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
    /// Clean a built-in clip, and write before, after and a picture
    Demo(demo::Args),
}

fn main() -> ExitCode {
    run(Command::parse()).unwrap_or_else(|error| {
        console::error(format_args!("{error:#}"));
        ExitCode::FAILURE
    })
}

fn run(command: Command) -> Result<ExitCode> {
    output::discard_when_interrupted()?;
    match command {
        Command::Clean(args) => clean::run(&args),
        Command::Learn(args) => learn::run(&args).map(|()| ExitCode::SUCCESS),
        Command::Room(args) => room::run(&args).map(|()| ExitCode::SUCCESS),
        Command::Demo(args) => demo::run(&args),
    }
}
