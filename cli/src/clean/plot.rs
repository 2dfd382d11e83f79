//! Draws spectrograms before and after, the state lane and the Z trace on one time axis.

use std::fs::File;
use std::io::BufWriter;
use std::ops::Range;

use anyhow::{Result, anyhow};
use hushmark_engine::SLOTS;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::history::{Column, History, ROWS};
use super::microphone::Microphone;
use crate::console::clock;

const WIDTH_PX: i32 = 1200;
const LEFT_PX: i32 = 76;
const PANEL_WIDTH_PX: i32 = WIDTH_PX - LEFT_PX - 24;
const TITLE_PX: i32 = 30;
const LANE_PX: i32 = 32;
const TRACE_PX: i32 = 90;
const MICROPHONE_PX: i32 = 2 * ROWS as i32 + LANE_PX + TRACE_PX + 5 * TITLE_PX;
/// A taller picture would be of no use, and would take more memory than the cleaning.
pub const MAX_MICROPHONES: usize = 8;

/// How far below the strongest cell the colours reach.
const SHOWN_DB: f32 = 80.0;
const FREQUENCY_MARKS_HZ: [f32; 7] = [250.0, 500.0, 1000.0, 2000.0, 4000.0, 8000.0, 16_000.0];
const TIME_STEPS_S: [f64; 15] = [0.1, 0.5, 1., 2., 5., 10., 30., 60., 120., 300., 600., 1800., 3600., 7200., 21_600.];
const MAX_TIME_MARKS: f64 = 14.0;
const SHOWN_Z: Range<f32> = -4.0..8.0;

const FONT: (&str, u32) = ("monospace", 15);
const PAPER: RGBColor = RGBColor(0x14, 0x17, 0x1d);
const PANEL: RGBColor = RGBColor(0x22, 0x27, 0x30);
const INK: RGBColor = RGBColor(0xf0, 0xf2, 0xf6);
/// The editor's colours, but for a darker ambience, against which short events stand out.
const STATE_COLOURS: [RGBColor; SLOTS] = [
    RGBColor(0x4a, 0x52, 0x62),
    RGBColor(0xf5, 0xa6, 0x23),
    RGBColor(0x56, 0xb4, 0xf5),
    RGBColor(0xd0, 0x6c, 0xa8),
    RGBColor(0xf5, 0xec, 0x6a),
    RGBColor(0x14, 0xa8, 0x7c),
    RGBColor(0xe0, 0x5a, 0x1e),
    RGBColor(0x64, 0x6c, 0xf5),
];

pub fn write(file: &File, microphones: &[Microphone], length_s: f64) -> Result<()> {
    plotters::style::register_font(FONT.0, FontStyle::Normal, epaint_default_fonts::HACK_REGULAR)
        .map_err(|_| anyhow!("the built-in font is unreadable"))?;
    let shown: Vec<_> = microphones.iter().filter_map(|it| Some((it, it.findings.history.as_ref()?))).collect();
    let size = (WIDTH_PX as u32, MICROPHONE_PX as u32 * shown.len() as u32);
    let mut pixels = vec![0; 3 * (size.0 * size.1) as usize];
    {
        let canvas = BitMapBackend::with_buffer(&mut pixels, size).into_drawing_area();
        canvas.fill(&PAPER)?;
        for ((microphone, history), area) in shown.iter().zip(canvas.split_evenly((shown.len(), 1))) {
            let channel = (microphones.len() > 1).then(|| format!(", channel {}", microphone.channels[0] + 1));
            let mut sheet = Sheet { area, history, length_s, top: 0 };
            sheet.spectrogram(&format!("Before{}", channel.unwrap_or_default()), |column| &column.before)?;
            sheet.spectrogram("After", |column| &column.after)?;
            sheet.states(microphone)?;
            sheet.z_trace(microphone.mixer.novelty())?;
            sheet.time_axis()?;
        }
    }
    let mut encoder = png::Encoder::new(BufWriter::new(file), size.0, size.1);
    encoder.set_color(png::ColorType::Rgb);
    let mut png = encoder.write_header()?;
    png.write_image_data(&pixels)?;
    Ok(png.finish()?)
}

/// One microphone's panels, drawn from the top down.
struct Sheet<'a> {
    area: DrawingArea<BitMapBackend<'a>, Shift>,
    history: &'a History,
    length_s: f64,
    top: i32,
}

impl Sheet<'_> {
    fn spectrogram(&mut self, title: &str, rows: fn(&Column) -> &[f32; ROWS]) -> Result<()> {
        let bottom = self.panel(title, ROWS as i32)?;
        let peaks = self.history.columns.iter().flat_map(|it| it.before.map(|power| power / it.frames as f32));
        let strongest = peaks.fold(f32::MIN_POSITIVE, f32::max);
        for (x, columns) in self.pixel_columns() {
            for row in 0..ROWS {
                let level_db = 10.0 * (self.mean(&columns, |column| rows(column)[row]) / strongest).log10();
                let colour = ViridisRGB::get_color((1.0 + level_db / SHOWN_DB).clamp(0.0, 1.0));
                self.area.draw_pixel((x, bottom - 1 - row as i32), &colour)?;
            }
        }
        for frequency_hz in FREQUENCY_MARKS_HZ.into_iter().filter(|&mark| mark < self.history.top_hz) {
            let y = bottom - (self.history.height_of(frequency_hz) * ROWS as f32) as i32;
            self.text(&format!("{} kHz", frequency_hz / 1000.0), (LEFT_PX - 4, y), HPos::Right)?;
        }
        Ok(())
    }

    fn states(&mut self, microphone: &Microphone) -> Result<()> {
        let bottom = self.panel("States", LANE_PX)?;
        for (x, columns) in self.pixel_columns() {
            let mut share = 0.0;
            for (slot, colour) in STATE_COLOURS.iter().enumerate() {
                let y = |share: f32| bottom - (share * LANE_PX as f32).round() as i32;
                let below = y(share);
                share += self.mean(&columns, |column| column.posterior[slot]);
                (y(share)..below).try_for_each(|y| self.area.draw_pixel((x, y), colour))?;
            }
        }
        let (mut x, y) = (2 * LEFT_PX, bottom - LANE_PX - TITLE_PX / 2);
        for (slot, state) in microphone.room().states() {
            let label = format!("{} {}", slot + 1, state.name());
            self.area.draw(&Circle::new((x + 6, y), 6, STATE_COLOURS[slot].filled()))?;
            self.text(&label, (x + 18, y), HPos::Left)?;
            x += 34 + self.area.estimate_text_size(&label, &FONT.into())?.0 as i32;
        }
        Ok(())
    }

    fn z_trace(&mut self, novelty: f32) -> Result<()> {
        let bottom = self.panel("Z: how new the noise is. Past the Novelty line a state may be born", TRACE_PX)?;
        let height = |z: f32| (z.clamp(SHOWN_Z.start, SHOWN_Z.end) - SHOWN_Z.start) / (SHOWN_Z.end - SHOWN_Z.start);
        let y = |z: f32| bottom - (height(z) * TRACE_PX as f32) as i32;
        let line = [(LEFT_PX, y(novelty)), (LEFT_PX + PANEL_WIDTH_PX, y(novelty))];
        self.area.draw(&PathElement::new(line, STATE_COLOURS[1]))?;
        let trace: Vec<_> = self.pixel_columns().map(|(x, columns)| (x, y(self.history.peak_z(columns)))).collect();
        self.area.draw(&PathElement::new(trace, INK))?;
        [0.0, novelty].into_iter().try_for_each(|z| self.text(&z.to_string(), (LEFT_PX - 4, y(z)), HPos::Right))
    }

    fn time_axis(&self) -> Result<()> {
        let step_s = TIME_STEPS_S.into_iter().find(|step_s| step_s * MAX_TIME_MARKS >= self.length_s);
        let step_s = step_s.unwrap_or(self.length_s / MAX_TIME_MARKS);
        for time_s in (0..).map(|mark| f64::from(mark) * step_s).take_while(|&time_s| time_s < self.length_s) {
            let x = LEFT_PX + (time_s / self.length_s * f64::from(PANEL_WIDTH_PX)) as i32;
            self.area.draw(&PathElement::new([(x, self.top), (x, self.top + 4)], INK))?;
            self.text(clock(time_s).trim_end_matches(".0"), (x, self.top + TITLE_PX / 2), HPos::Center)?;
        }
        Ok(())
    }

    /// Draws the next panel's title and ground, and gives its lower edge.
    fn panel(&mut self, title: &str, height_px: i32) -> Result<i32> {
        self.text(title, (LEFT_PX, self.top + TITLE_PX / 2), HPos::Left)?;
        self.top += TITLE_PX + height_px;
        let corners = [(LEFT_PX, self.top - height_px), (LEFT_PX + PANEL_WIDTH_PX - 1, self.top - 1)];
        self.area.draw(&Rectangle::new(corners, PANEL.filled()))?;
        Ok(self.top)
    }

    fn text(&self, text: &str, at: (i32, i32), anchor: HPos) -> Result<()> {
        Ok(self.area.draw_text(text, &FONT.into_font().color(&INK).pos(Pos::new(anchor, VPos::Center)), at)?)
    }

    /// Each x of a panel, with the one or more columns of the history that fall on it.
    fn pixel_columns(&self) -> impl Iterator<Item = (i32, Range<usize>)> {
        let (columns, pixel_s) = (&self.history.columns, self.length_s / f64::from(PANEL_WIDTH_PX));
        let index = move |x: i32| columns.partition_point(|it| it.time_s <= f64::from(x) * pixel_s).saturating_sub(1);
        let width_px = if columns.is_empty() { 0 } else { PANEL_WIDTH_PX };
        (0..width_px).map(move |x| (LEFT_PX + x, index(x)..index(x + 1).max(index(x) + 1)))
    }

    /// The mean per frame of something that the columns sum.
    fn mean(&self, columns: &Range<usize>, sum: impl Fn(&Column) -> f32) -> f32 {
        let columns = &self.history.columns[columns.clone()];
        columns.iter().map(sum).sum::<f32>() / columns.iter().map(|column| column.frames).sum::<u32>() as f32
    }
}
