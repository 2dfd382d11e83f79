//! Gathers the licences of every crate and font that goes into the binaries.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use cargo_metadata::camino::Utf8Path;
use cargo_metadata::{MetadataCommand, Package};

const PREAMBLE: &str = "\
Hushmark is built with Rust's standard library (MIT OR Apache-2.0) and the crates below, all unmodified.
The source code of each is at https://crates.io/crates/NAME/VERSION.
assets/README.md credits the recordings that the models were trained on.
";
const LICENCE_FILE_PREFIXES: [&str; 5] = ["licen", "copying", "copyright", "notice", "unlicense"];
const RULE_COLUMNS: usize = 80;

/// One text for `products` as built on this platform, in which each distinct licence stands once.
pub fn of(products: &[&str]) -> Result<String> {
    let linked = linked_into(products)?;
    let metadata = MetadataCommand::new().other_options(["--filter-platform=host-tuple".into()]).exec()?;
    let mut users_by_text = BTreeMap::<String, BTreeSet<String>>::new();
    for package in metadata.packages.iter().filter(|package| linked.contains(&label(package))) {
        let licence = package.license.as_deref().with_context(|| format!("{} names no licence", package.name))?;
        for text in texts(package, licence)? {
            users_by_text.entry(text).or_default().insert(format!("{} ({licence})\n", label(package)));
        }
    }
    let rule = "=".repeat(RULE_COLUMNS);
    let sections =
        users_by_text.into_iter().map(|(text, users)| format!("\n{rule}\n{}\n{text}\n", String::from_iter(users)));
    Ok(PREAMBLE.to_owned() + &String::from_iter(sections))
}

fn label(package: &Package) -> String {
    format!("{} v{}", package.name, package.version)
}

/// `cargo metadata` would also list what only tests and the lab use.
fn linked_into(products: &[&str]) -> Result<BTreeSet<String>> {
    let tree = Command::new(env!("CARGO"))
        .args(["tree", "--edges=normal,no-proc-macro", "--prefix=none", "--color=never"])
        .args(products.iter().map(|product| format!("--package={product}")))
        .output()?;
    ensure!(tree.status.success(), "cargo tree failed: {}", String::from_utf8_lossy(&tree.stderr));
    Ok(String::from_utf8(tree.stdout)?.lines().filter_map(|line| line.split(" (").next()).map(Into::into).collect())
}

fn texts(package: &Package, licence: &str) -> Result<Vec<String>> {
    let folder = package.manifest_path.parent().context("a manifest is in a folder")?;
    let mut texts = read_files(folder, |name| LICENCE_FILE_PREFIXES.iter().any(|prefix| name.starts_with(prefix)))?;
    // Many crates are published without their licence file. Ours, which have no source, are covered beside this text.
    if texts.is_empty() && package.source.is_some() {
        let holders = if package.authors.is_empty() { "its contributors".into() } else { package.authors.join(", ") };
        texts.push(format!("Copyright {holders}. The standard text of its licence is given in this file."));
        let expression = spdx::Expression::parse_mode(licence, spdx::ParseMode::LAX)?;
        texts.extend(expression.requirements().filter_map(|each| each.req.license.id()).map(|id| id.text().into()));
    }
    let fonts = folder.join("fonts");
    if fonts.is_dir() {
        texts.extend(read_files(&fonts, |name| name.ends_with(".txt"))?);
    }
    Ok(texts)
}

/// The files directly in `folder` whose lower-case names are wanted.
fn read_files(folder: &Utf8Path, wanted: impl Fn(&str) -> bool) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in folder.read_dir_utf8()? {
        let entry = entry?;
        if entry.path().is_file() && wanted(&entry.file_name().to_lowercase()) {
            texts.push(String::from_utf8_lossy(&fs::read(entry.path())?).trim_end().replace("\r\n", "\n"));
        }
    }
    Ok(texts)
}

#[cfg(test)]
mod tests {
    #[test]
    fn covers_crates_and_fonts_of_the_products_and_no_others() {
        let text = super::of(&["hushmark", "hushmark-plugin"]).unwrap();
        for wanted in ["\nnice-plug v", "\nsymphonia v", "Mozilla Public License", "The Inter Project", "UBUNTU FONT"] {
            assert!(text.contains(wanted), "{wanted} is missing");
        }
        assert!(!text.contains("\nnnnoiseless v") && !text.contains("\nclack-host v"));
    }
}
