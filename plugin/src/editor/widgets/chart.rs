//! A plot with fixed axes in the editor's style.

use egui::{Rangef, Rect, Role, Sense, Ui, UiBuilder, WidgetInfo};
use egui_plot::{AxisHints, GridMark, Line, Plot, PlotBounds, PlotResponse};

use crate::editor::theme::{CAPTION, CONTROL_RADIUS, FAINT, GRID, WELL};

/// The room for labels, left of every plot and below it. Stacked plots line up because they share it.
pub const Y_LABELS_WIDTH: f32 = 42.0;
pub const X_LABELS_HEIGHT: f32 = 15.0;

pub struct Axis {
    pub min: f64,
    pub max: f64,
    pub ticks: Vec<(f64, &'static str)>,
}

impl Axis {
    fn marks(&self) -> Vec<GridMark> {
        // egui_plot fades the marks whose step is small. These are chosen to fit, so each claims the whole axis.
        self.ticks.iter().map(|&(value, _)| GridMark { value, step_size: self.max - self.min }).collect()
    }

    fn hints<'a>(&'a self, plain: AxisHints<'a>) -> Vec<AxisHints<'a>> {
        let label = |mark: GridMark, _: &_| {
            self.ticks.iter().filter(|tick| tick.0 == mark.value).map(|tick| format!(" {} ", tick.1)).collect()
        };
        vec![plain.formatter(label).tick_label_font(CAPTION).tick_label_color(FAINT).label_spacing(0.0..=1.0)]
    }
}

pub struct Chart<'a> {
    pub name: &'a str,
    pub x: Axis,
    pub y: Axis,
}

impl Chart<'_> {
    /// Draws the lines in `area`. The labels go outside it.
    pub fn show(&self, ui: &mut Ui, area: Rect, lines: Vec<Line<'static>>) -> PlotResponse<()> {
        ui.painter().rect_filled(area, CONTROL_RADIUS, WELL);
        let with_labels = area.with_min_x(area.left() - Y_LABELS_WIDTH).with_max_y(area.bottom() + X_LABELS_HEIGHT);
        let plot = Plot::new(self.name)
            .width(with_labels.width())
            .height(with_labels.height())
            .sense(Sense::hover())
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_axis_zoom_drag(false)
            .show_background(false)
            .show_x(false)
            .show_y(false)
            .grid_color(GRID)
            .grid_spacing(Rangef::new(0.0, 1.0))
            .x_grid_spacer(|_| self.x.marks())
            .y_grid_spacer(|_| self.y.marks())
            .custom_x_axes(self.x.hints(AxisHints::new_x().min_thickness(X_LABELS_HEIGHT)))
            .custom_y_axes(self.y.hints(AxisHints::new_y().min_thickness(Y_LABELS_WIDTH)))
            .show(&mut ui.new_child(UiBuilder::new().id_salt(self.name).max_rect(with_labels)), |plot| {
                plot.set_plot_bounds(PlotBounds::from_min_max([self.x.min, self.y.min], [self.x.max, self.y.max]));
                lines.into_iter().for_each(|line| plot.line(line.allow_hover(false)));
            });
        plot.response.widget_info(|| WidgetInfo::labeled(Role::Figure, true, self.name));
        plot
    }
}
