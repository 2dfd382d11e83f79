//! Spectrograms and curves stacked on one time axis, as a PNG file.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf32;
use plotters::prelude::*;

const WIDTH_PX: u32 = 1100;
const PANEL_PX: u32 = 210;
const FONT: &str = "sans-serif";
/// How far below the picture's strongest bin the colours reach.
const SHOWN_DB: f32 = 80.0;
const CURVE_COLOURS: [RGBColor; 5] =
    [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115), RGBColor(204, 121, 167), RGBColor(90, 90, 90)];

type Area<'a> = DrawingArea<BitMapBackend<'a>, Shift>;
type Chart<'a, 'b> = ChartContext<'a, BitMapBackend<'b>, Cartesian2d<RangedCoordf32, RangedCoordf32>>;

pub enum Panel<'a> {
    /// Powers, a row of bins from 0 Hz to `top_hz` for each frame. A picture's spectrograms share one colour scale.
    Spectrogram { title: &'a str, powers: &'a [Vec<f32>], top_hz: f32 },
    /// Named curves with a value for each frame, and a red line at each of `marks_s`.
    Curves { title: &'a str, unit: &'a str, curves: &'a [(&'a str, &'a [f32])], marks_s: &'a [f32] },
}

/// Draws `panels` one above the other, each spanning `duration_s`.
pub fn draw(path: &Path, duration_s: f32, panels: &[Panel]) -> Result<()> {
    plotters::style::register_font(FONT, FontStyle::Normal, epaint_default_fonts::UBUNTU_LIGHT)
        .map_err(|_| anyhow!("the built-in font is unreadable"))?;
    let strongest = panels.iter().fold(f32::MIN_POSITIVE, |most, panel| match panel {
        Panel::Spectrogram { powers, .. } => powers.iter().flatten().copied().fold(most, f32::max),
        Panel::Curves { .. } => most,
    });
    let canvas = BitMapBackend::new(path, (WIDTH_PX, PANEL_PX * panels.len() as u32)).into_drawing_area();
    canvas.fill(&WHITE)?;
    for (panel, area) in panels.iter().zip(canvas.split_evenly((panels.len(), 1))) {
        match *panel {
            Panel::Spectrogram { title, powers, top_hz } => {
                let chart = axes(&area, title, "kHz", [0.0..duration_s, 0.0..top_hz / 1000.0])?;
                paint(&chart.plotting_area().strip_coord_spec(), powers, strongest)?;
            }
            Panel::Curves { title, unit, curves, marks_s } => {
                let values = curves.iter().flat_map(|curve| curve.1).filter(|value| value.is_finite());
                let span = values.fold(f32::MAX..f32::MIN, |span, &value| span.start.min(value)..span.end.max(value));
                trace(axes(&area, title, unit, [0.0..duration_s, span])?, curves, marks_s)?;
            }
        }
    }
    canvas.present().with_context(|| format!("cannot write {}", path.display()))
}

fn axes<'a, 'b>(area: &'a Area<'b>, title: &str, unit: &str, [x, y]: [Range<f32>; 2]) -> Result<Chart<'a, 'b>> {
    let mut chart = ChartBuilder::on(area)
        .caption(title, (FONT, 19))
        .margin(4)
        .margin_right(16)
        .x_label_area_size(22)
        .y_label_area_size(56)
        .build_cartesian_2d(x, y)?;
    let seconds = |time: &f32| format!("{time} s");
    chart
        .configure_mesh()
        .disable_mesh()
        .label_style((FONT, 15))
        .x_label_formatter(&seconds)
        .y_labels(6)
        .y_desc(unit)
        .draw()?;
    Ok(chart)
}

fn paint(area: &Area, powers: &[Vec<f32>], strongest: f32) -> Result<()> {
    let (width, height) = area.dim_in_pixel();
    for x in 0..width {
        let Some(frame) = powers.get(x as usize * powers.len() / width as usize) else { break };
        for y in 0..height {
            // A pixel shows the strongest of its bins, so that no tone falls between rows.
            let edge = |row: u32| row as usize * frame.len() / height as usize;
            let power = frame[edge(y)..edge(y + 1).max(edge(y) + 1)].iter().copied().fold(0.0, f32::max);
            let shade = (1.0 + 10.0 * (power / strongest).log10() / SHOWN_DB).clamp(0.0, 1.0);
            area.draw_pixel((x as i32, (height - 1 - y) as i32), &ViridisRGB::get_color(shade))?;
        }
    }
    Ok(())
}

fn trace<'a, 'b: 'a>(mut chart: Chart<'a, 'b>, curves: &[(&str, &[f32])], marks_s: &[f32]) -> Result<()> {
    let (duration_s, span) = (chart.x_range().end, chart.y_range());
    for (&(name, values), &colour) in curves.iter().zip(CURVE_COLOURS.iter().cycle()) {
        let time_s = |frame: usize| duration_s * frame as f32 / values.len() as f32;
        let points = values.iter().enumerate().map(|(frame, &value)| (time_s(frame), value));
        chart
            .draw_series(LineSeries::new(points.filter(|point| point.1.is_finite()), colour))?
            .label(name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], colour.stroke_width(2)));
    }
    chart.draw_series(marks_s.iter().map(|&at| PathElement::new([(at, span.start), (at, span.end)], RED)))?;
    let corner = SeriesLabelPosition::UpperRight;
    chart.configure_series_labels().position(corner).label_font((FONT, 15)).background_style(WHITE.mix(0.8)).draw()?;
    Ok(())
}
