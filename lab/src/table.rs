//! Markdown tables.

use std::fmt::{self, Display};

/// A table whose first column holds labels and whose others hold figures. `Display` writes it as Markdown.
pub struct Table {
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(corner: &str, columns: impl IntoIterator<Item = impl Display>) -> Self {
        let mut table = Self { rows: Vec::new() };
        table.row(corner, columns);
        table
    }

    pub fn row(&mut self, label: &str, cells: impl IntoIterator<Item = impl Display>) {
        let cells = cells.into_iter().map(|cell| cell.to_string());
        self.rows.push([label.to_owned()].into_iter().chain(cells).map(|cell| cell.replace('|', "\\|")).collect());
    }

    /// A row of numbers, all rounded alike.
    pub fn figures(&mut self, label: &str, values: impl IntoIterator<Item = f32>, decimals: usize) {
        self.row(label, values.into_iter().map(|value| format!("{value:.decimals$}")));
    }
}

impl Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, row) in self.rows.iter().enumerate() {
            writeln!(out, "| {} |", row.join(" | "))?;
            if index == 0 {
                writeln!(out, "|---|{}", "--:|".repeat(row.len() - 1))?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_markdown_and_keeps_bars_as_text() {
        let mut table = Table::new("", ["a|b", "c"]);
        table.figures("gain", [0.126, -2.0], 2);
        assert_eq!(table.to_string(), "|  | a\\|b | c |\n|---|--:|--:|\n| gain | 0.13 | -2.00 |\n");
    }
}
