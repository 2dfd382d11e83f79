//! Writes when each event state sounded.

use std::fs::File;
use std::io::{BufWriter, Write};

use anyhow::Result;

use super::microphone::Microphone;

/// A spreadsheet runs a cell that starts with one of these as a formula.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

struct Row {
    start_s: f64,
    end_s: f64,
    state: usize,
    name: String,
    /// Only where channels are cleaned separately.
    channel: Option<usize>,
}

pub fn write_csv(file: &File, microphones: &[Microphone], length_s: f64) -> Result<()> {
    let mut csv = csv::Writer::from_writer(file);
    let channel = (microphones.len() > 1).then_some("channel");
    csv.write_record(["start_s", "end_s", "state", "name"].into_iter().chain(channel))?;
    for Row { start_s, end_s, state, name, channel } in rows(microphones, length_s) {
        let name = if name.starts_with(FORMULA_STARTS) { format!("'{name}") } else { name };
        let cells = [format!("{start_s:.3}"), format!("{end_s:.3}"), state.to_string(), name];
        csv.write_record(cells.into_iter().chain(channel.map(|channel| channel.to_string())))?;
    }
    Ok(csv.flush()?)
}

/// As Audacity imports them.
pub fn write_labels(file: &File, microphones: &[Microphone], length_s: f64) -> Result<()> {
    let mut labels = BufWriter::new(file);
    for Row { start_s, end_s, name, channel, .. } in rows(microphones, length_s) {
        let channel = channel.map(|channel| format!(" (channel {channel})")).unwrap_or_default();
        writeln!(labels, "{start_s:.3}\t{end_s:.3}\t{}{channel}", name.replace(char::is_control, " "))?;
    }
    Ok(labels.flush()?)
}

fn rows(microphones: &[Microphone], length_s: f64) -> Vec<Row> {
    let mut rows = Vec::new();
    for microphone in microphones {
        rows.extend(microphone.findings.timeline.occurrences().into_iter().map(|occurrence| Row {
            start_s: occurrence.start_s.min(length_s),
            end_s: occurrence.end_s.min(length_s),
            state: occurrence.slot + 1,
            name: occurrence.name.to_string(),
            channel: (microphones.len() > 1).then_some(microphone.channels[0] + 1),
        }));
    }
    rows.sort_by(|a, b| a.start_s.total_cmp(&b.start_s));
    rows
}
