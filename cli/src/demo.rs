//! `hushmark demo`: cleans the built-in clip just as `clean` would.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;

use crate::audio::{Container, Intent, Reader, Sink, Writer};
use crate::clean;
use crate::console::Channel;
use crate::output::{Existing, Force, Pending, cannot_write};

const FOLDER: &str = "hushmark-demo";

#[derive(clap::Args)]
pub struct Args {
    /// Where to write [default: a new folder, hushmark-demo]
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    // With a leading ./ no folder's name can be taken for an option.
    let folder = Path::new(".").join(args.output.clone().unwrap_or_else(new_folder));
    let [before, after, picture] = ["before.wav", "after.wav", "picture.png"].map(|name| folder.join(name));
    write_clip(&before, args.force.existing())?;

    Channel::Stdout.print("A voice in an office: a fan, mains hum, and a phone that rings three times.\n");
    let words =
        [OsStr::new("clean"), before.as_ref(), "-o".as_ref(), after.as_ref(), "--plot".as_ref(), picture.as_ref()];
    let status = clean::run(&clean::Args { force: args.force, ..clean::Args::try_parse_from(words)? })?;
    if status == ExitCode::SUCCESS {
        Channel::Stdout.print(format_args!("\nPlay the two files, and see {}.", picture.display()));
    }
    Ok(status)
}

/// So that the demo can be run again without replacing anything.
fn new_folder() -> PathBuf {
    let numbered = (2..).map(|number| PathBuf::from(format!("{FOLDER}-{number}")));
    [FOLDER.into()].into_iter().chain(numbered).find(|folder| !folder.exists()).unwrap_or_default()
}

fn write_clip(path: &Path, existing: Existing) -> Result<()> {
    let (mut clip, pending) = (Reader::from_stream(hushmark_assets::DEMO_CLIP)?, Pending::create(path, existing)?);
    let mut copy = || {
        let sink = Sink::File(pending.file()?, pending.temporary_path(), Container::Wav);
        let mut writer = Writer::like(&clip, sink, &Intent::changing_all(clip.spec()))?;
        while let Some(block) = clip.read()? {
            writer.write(&block)?;
        }
        writer.finish(&clip)
    };
    copy().with_context(|| cannot_write(path))?;
    Pending::commit([pending])
}
