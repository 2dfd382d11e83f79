//! The spectrum view: input, output, the noise estimate and every state, with a read-out under the pointer.

use egui::{Align, Color32, Painter, Pos2, Rect, Shape, Stroke, Ui, vec2};
use egui_plot::{Line, LineStyle, PlotPoint, PlotTransform};
use hushmark_engine::AMBIENCE;

use crate::editor::Scene;
use crate::editor::live::curve::{Curve, Point};
use crate::editor::theme::{self, ACCENT, CAPTION, FAINT, MUTED, OUTLINE, STATES, TEXT, WINDOW};
use crate::editor::widgets::Cut;
use crate::editor::widgets::chart::{Axis, Chart, X_LABELS_HEIGHT, Y_LABELS_WIDTH};
use crate::editor::widgets::paint::{self, Text};

pub const RANGE_HZ: [f32; 2] = [32.0, 20_000.0];
const FLOOR_DBFS: f32 = -110.0;

const CEILING_DBFS: f32 = -10.0;
const FREQUENCY_TICKS: [(f64, &str); 8] = [
    (50.0, "50 Hz"),
    (100.0, "100"),
    (200.0, "200"),
    (500.0, "500"),
    (1e3, "1 kHz"),
    (2e3, "2k"),
    (5e3, "5k"),
    (10e3, "10k"),
];
const LEVEL_TICKS: [(f64, &str); 5] =
    [(-20.0, "−20"), (-40.0, "−40"), (-60.0, "−60"), (-80.0, "−80"), (-100.0, "−100")];
const INPUT: Color32 = FAINT;
const DASH_POINTS: f32 = 4.0;

pub fn show(ui: &mut Ui, rect: Rect, scene: &Scene) {
    let mut area = paint::panel(ui.painter(), rect);
    legend(ui.painter(), paint::title(ui.painter(), &mut area, "Spectrum", "dBFS"));
    area.cut_left(Y_LABELS_WIDTH - theme::PADDING);
    area.cut_bottom(X_LABELS_HEIGHT - 4.0);

    let [min, max] = RANGE_HZ.map(|hz| f64::from(hz).log10());
    let chart = Chart {
        name: "Spectrum",
        x: Axis { min, max, ticks: FREQUENCY_TICKS.map(|(hz, label)| (hz.log10(), label)).into() },
        y: Axis { min: FLOOR_DBFS.into(), max: CEILING_DBFS.into(), ticks: LEVEL_TICKS.into() },
    };
    let plot = chart.show(ui, area, lines(scene));
    let painter = ui.painter_at(area);
    number_the_states(&painter, &plot.transform, scene);
    super::curve::show(ui, &plot.transform, scene);
    if let Some(pointer) = plot.response.hover_pos().filter(|_| ui.dragged_id().is_none()) {
        read_out(ui, &plot.transform, pointer, scene);
    }
}

fn lines(scene: &Scene) -> Vec<Line<'static>> {
    let line = |points: &[Point], width: f32, colour: Color32| {
        let points: Vec<_> = points.iter().map(|point| point.map(f64::from)).collect();
        Line::new("", points).stroke((width, colour)).allow_band(false)
    };
    let mut lines = Vec::new();
    if let Some(spectra) = &scene.live.spectra {
        lines.push(line(&spectra.input.points(), 1.0, INPUT).fill(FLOOR_DBFS).fill_alpha(0.22));
        lines.push(line(&spectra.output.points(), 1.0, ACCENT).fill(FLOOR_DBFS).fill_alpha(0.16));
        lines.push(line(&spectra.noise.points(), 1.5, TEXT).style(LineStyle::Dashed { length: DASH_POINTS }));
    }
    for (slot, outline) in scene.outlines() {
        let strength = if slot == AMBIENCE { 0.5 } else { 0.75 + 0.25 * scene.live.glow(slot) };
        lines.extend(outline.features.iter().map(|points| line(points, 1.4, STATES[slot].gamma_multiply(strength))));
    }
    lines
}

fn legend(painter: &Painter, mut row: Rect) {
    let reach = vec2(6.0, 0.0);
    painter.circle_stroke(paint::legend_entry(painter, &mut row, "Reduction curve"), 4.0, (1.5, theme::CAUTION));
    let at = paint::legend_entry(painter, &mut row, "Noise now");
    painter.extend(Shape::dashed_line(&[at - reach, at + reach], Stroke::new(1.5, TEXT), DASH_POINTS + 0.5, 3.0));
    for (label, colour) in [("Output", ACCENT), ("Input", INPUT)] {
        let at = paint::legend_entry(painter, &mut row, label);
        painter.rect_filled(Rect::from_center_size(at, vec2(9.0, 9.0)), 2.0, colour);
    }
}

/// Colour alone must not tell the curves apart. Each gets its number where it is highest and the spot is free.
fn number_the_states(painter: &Painter, transform: &PlotTransform, scene: &Scene) {
    const RADIUS: f32 = 7.0;
    let inside = transform.frame().shrink2(vec2(3.0 * RADIUS, RADIUS));
    let mut taken: Vec<Pos2> = Vec::new();
    for (slot, outline) in scene.outlines() {
        let points = outline.features.iter().flatten().copied();
        let free = points
            .map(|[decade, level]| {
                transform.position_from_point(&PlotPoint::new(decade, level)) - vec2(0.0, RADIUS + 2.0)
            })
            .filter(|at| inside.contains(*at) && taken.iter().all(|other| other.distance(*at) > 2.4 * RADIUS));
        if let Some(at) = free.min_by(|a, b| a.y.total_cmp(&b.y)) {
            paint::badge(painter, at, RADIUS, slot);
            taken.push(at);
        }
    }
}

fn read_out(ui: &Ui, transform: &PlotTransform, pointer: Pos2, scene: &Scene) {
    const ROW_HEIGHT: f32 = 15.0;
    let area = *transform.frame();
    let frequency_hz = 10f32.powf(transform.value_from_position(pointer).x as f32);
    let height = |curve: &Curve| transform.position_from_point_y(curve.level_dbfs(frequency_hz).into());

    let mut rows = Vec::new();
    if let Some(spectra) = &scene.live.spectra {
        let live = [
            ("Input", &spectra.input, MUTED),
            ("Output", &spectra.output, ACCENT),
            ("Noise now", &spectra.noise, TEXT),
        ];
        rows.extend(live.map(|(name, curve, colour)| (name.to_owned(), curve, colour)));
    }
    let nearest = scene
        .outlines()
        .map(|(slot, outline)| (slot, &outline.curve))
        .min_by_key(|(_, curve)| (height(curve) - pointer.y).abs() as u32);
    rows.extend(nearest.map(|(slot, curve)| (format!("State {}", slot + 1), curve, STATES[slot])));

    let painter = ui.painter_at(area);
    painter.vline(pointer.x, area.y_range(), (1.0, FAINT));
    for (_, curve, colour) in &rows {
        painter.circle(egui::pos2(pointer.x, height(curve)), 3.0, *colour, (1.0, WINDOW));
    }
    let size = vec2(146.0, ROW_HEIGHT * (rows.len() + 1) as f32 + 12.0);
    let left = if pointer.x > area.center().x { pointer.x - size.x - 12.0 } else { pointer.x + 12.0 };
    let card = Rect::from_min_size(egui::pos2(left, area.top() + 6.0), size);
    painter.rect(card, theme::CONTROL_RADIUS, WINDOW.gamma_multiply(0.92), (1.0, OUTLINE), egui::StrokeKind::Inside);

    let mut inside = card.shrink2(vec2(9.0, 6.0));
    let mut reading = match frequency_hz {
        ..1e3 => format!("{frequency_hz:.0} Hz"),
        _ => format!("{:.2} kHz", frequency_hz / 1e3),
    };
    Text::new(&reading, theme::strong(11.0), TEXT).fit(&painter, inside.cut_top(ROW_HEIGHT), Align::Min);
    for (name, curve, colour) in rows {
        let (row, level) =
            (inside.cut_top(ROW_HEIGHT), format!("{} dBFS", paint::decibels(curve.level_dbfs(frequency_hz))));
        reading += &format!(", {name} {level}");
        Text::new(name, CAPTION, colour).fit(&painter, row, Align::Min);
        Text::new(level, CAPTION, TEXT).fit(&painter, row, Align::Max);
    }
    paint::describe(ui, card, "Read-out", &reading);
}
