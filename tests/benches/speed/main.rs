//! The speed table, beside `nnnoiseless` in the same run: `cargo bench -p hushmark-tests`.
//!
//! Add `-- --help` to see how to print only some of it.

mod cases;
mod events;
mod once;
mod programs;
mod timing;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, ValueEnum};
use hushmark_engine::Engine;

/// Prints Hushmark's speed as Markdown tables.
#[derive(Parser)]
struct Options {
    /// Which tables to print [default: all]
    tables: Vec<Table>,
    /// Which engines to time [default: all]
    #[arg(long = "engine", value_parser = PossibleValuesParser::new(Engine::ALL.map(Engine::name)).map(engine))]
    engines: Vec<Engine>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    /// CPU, with one thing changed at a time
    Cases,
    /// The longest callbacks: those that create or merge a state, or finish a lesson
    Events,
    /// Start-up, memory and rooms
    Once,
    /// The command line, from start to exit
    CommandLine,
    /// Training the models of `classic` and `trended`; needs ffmpeg
    Training,
    /// An editor frame
    Editor,
}

fn engine(name: String) -> Engine {
    Engine::ALL.into_iter().find(|engine| engine.name() == name).expect("clap has checked the name")
}

fn or_all<'a, T>(chosen: &'a [T], all: &'a [T]) -> &'a [T] {
    if chosen.is_empty() { all } else { chosen }
}

fn main() {
    let options = Options::parse();
    let engines = or_all(&options.engines, &Engine::ALL);
    // Before anything else, or the models would be in memory already.
    let first_instance = once::first_instance();
    println!("Each time is the least of {} identical runs. CPU is the share of one core.", timing::RUNS);
    for table in or_all(&options.tables, Table::value_variants()) {
        match table {
            Table::Cases => cases::print(engines),
            Table::Events => events::print(engines),
            Table::Once => once::print(&first_instance),
            Table::CommandLine => programs::print_command_line(engines),
            Table::Training => programs::print_training(),
            Table::Editor => programs::print_editor(),
        }
    }
}

/// Starts a Markdown table whose first column is text and whose others are figures.
fn heading(columns: &[&str]) {
    println!("\n| {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len() - 1));
}
