//! Input, output and reduction meters.

use egui::{Align, Align2, Color32, Rect, Ui, pos2, remap_clamp, vec2};

use crate::editor::Scene;
use crate::editor::live::Meter;
use crate::editor::theme::{ACCENT, ALARM, CAPTION, CAUTION, FAINT, MUTED, TEXT, WELL};
use crate::editor::widgets::Cut;
use crate::editor::widgets::chart::X_LABELS_HEIGHT;
use crate::editor::widgets::paint::{self, Text};

const RANGE_DB: f32 = 60.0;
const SCALE_DB: [f32; 5] = [0.0, -12.0, -24.0, -36.0, -48.0];
const BAR_WIDTH: f32 = 12.0;

pub fn show(ui: &Ui, rect: Rect, scene: &Scene) {
    let mut inside = paint::panel(ui.painter(), rect).expand2(vec2(4.0, 4.0));
    let scale = inside.cut_left(22.0);
    let [input, output, cut] = inside.columns(0.0);

    peak_meter(ui, input, ("In", "Input level"), scene.live.input, MUTED);
    peak_meter(ui, output, ("Out", "Output level"), scene.live.output, ACCENT);
    let spectra = scene.live.spectra.as_ref().filter(|_| !scene.settings.bypass);
    let gain_db = spectra.map(|spectra| -spectra.reduction_db());
    let bar = column(ui, cut, ("Cut", "Reduction level"), gain_db);
    if let Some(gain_db) = gain_db {
        ui.painter().rect_filled(bar.with_max_y(height_of(bar, gain_db)), 2.0, CAUTION);
    }
    for level_db in SCALE_DB {
        let at = pos2(scale.right(), height_of(bar, level_db));
        ui.painter().text(at, Align2::RIGHT_CENTER, paint::decibels(level_db), CAPTION, FAINT);
    }
}

fn peak_meter(ui: &Ui, rect: Rect, names: (&str, &str), meter: Meter, colour: Color32) {
    let reading = Some(meter.held_dbfs).filter(|&held_dbfs| held_dbfs > nice_plug::util::MINUS_INFINITY_DB);
    let bar = column(ui, rect, names, reading);
    let colour = if meter.held_dbfs > 0.0 { ALARM } else { colour };
    let top = height_of(bar, meter.level_dbfs);
    let shades = [colour, colour.gamma_multiply(0.35)];
    paint::area(ui.painter(), &[pos2(bar.left(), top), pos2(bar.right(), top)], bar, shades);
    if meter.held_dbfs > -RANGE_DB {
        ui.painter().hline(bar.x_range(), height_of(bar, meter.held_dbfs), (1.5, colour));
    }
}

/// Paints a meter's label, number and empty bar, and gives the bar.
fn column(ui: &Ui, mut rect: Rect, (label, name): (&str, &str), level_db: Option<f32>) -> Rect {
    let reading = level_db.map_or("–".into(), paint::decibels);
    paint::describe(ui, rect, name, &reading).on_hover_text(format!("{name}, in decibels."));
    Text::caption(label).fit(ui.painter(), rect.cut_top(18.0), Align::Center);
    Text::new(reading, CAPTION, TEXT).fit(ui.painter(), rect.cut_bottom(X_LABELS_HEIGHT).expand(4.0), Align::Center);
    let bar = Rect::from_center_size(rect.center() + vec2(0.0, 2.0), vec2(BAR_WIDTH, rect.height() - 8.0));
    ui.painter().rect_filled(bar, 2.0, WELL);
    bar
}

fn height_of(bar: Rect, level_db: f32) -> f32 {
    remap_clamp(level_db, -RANGE_DB..=0.0, bar.bottom()..=bar.top())
}
