//! The plugin as a program, for people without a DAW. `--help` lists the audio options.

use std::process::ExitCode;

fn main() -> ExitCode {
    if nice_plug::nice_export_standalone::<hushmark_plugin::Hushmark>() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
