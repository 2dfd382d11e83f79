//! Marks that several panels make.

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align, Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Role, Sense, StrokeKind, Ui, WidgetInfo};
use egui::{Response, pos2, vec2};

use super::Cut;
use crate::editor::theme::{self, CAPTION, MUTED, OUTLINE, PADDING, PANEL, PANEL_RADIUS, STATES, TEXT, WINDOW};

/// One line of text.
pub struct Text(LayoutJob);

impl Text {
    pub fn new(text: impl Into<String>, font: FontId, colour: Color32) -> Self {
        Self(LayoutJob::simple_singleline(text.into(), font, colour))
    }

    pub fn caption(text: impl Into<String>) -> Self {
        Self::new(text, CAPTION, MUTED)
    }

    /// Paints it halfway down `rect`, ending in an ellipsis if it is too long. Gives the space that it took.
    pub fn fit(mut self, painter: &Painter, rect: Rect, align: Align) -> Rect {
        self.0.wrap = TextWrapping::truncate_at_width(rect.width());
        let galley = painter.layout_job(self.0);
        let taken = Align2([align, Align::Center]).align_size_within_rect(galley.size(), rect);
        painter.galley(taken.min, galley, TEXT);
        taken
    }
}

/// Paints an empty panel, and gives the space inside it.
pub fn panel(painter: &Painter, rect: Rect) -> Rect {
    painter.rect(rect, PANEL_RADIUS, PANEL, (1.0, OUTLINE), StrokeKind::Inside);
    rect.shrink(PADDING)
}

/// Cuts a title row off a panel's inside, and gives what the title leaves of that row.
pub fn title(painter: &Painter, inside: &mut Rect, title: &str, subtitle: &str) -> Rect {
    inside.min.y -= 4.0;
    let row = inside.cut_top(18.0);
    inside.cut_top(6.0);
    let taken = Text::new(title, theme::strong(12.5), TEXT).fit(painter, row, Align::Min);
    let rest = row.with_min_x(taken.right() + theme::GAP);
    rest.with_min_x(Text::new(subtitle, CAPTION, theme::FAINT).fit(painter, rest, Align::Min).right())
}

/// Adds an entry at the right of what is left of a legend's row, and gives the place for its symbol.
pub fn legend_entry(painter: &Painter, row: &mut Rect, label: &str) -> Pos2 {
    let taken = Text::caption(label).fit(painter, *row, Align::Max);
    row.max.x = taken.left() - 32.0;
    taken.left_center() - vec2(11.0, 0.0)
}

/// A state's number on its colour.
pub fn badge(painter: &Painter, centre: Pos2, radius: f32, slot: usize) {
    painter.circle_filled(centre, radius, STATES[slot]);
    painter.text(centre, Align2::CENTER_CENTER, slot + 1, theme::strong((radius * 1.3).round()), WINDOW);
}

/// Fills from a line of points, in order of x, down to the foot of `rect`, whose height the shades span.
pub fn area(painter: &Painter, points: &[Pos2], rect: Rect, [top, bottom]: [Color32; 2]) {
    let base_y = rect.bottom();
    let mut mesh = Mesh::default();
    for pair in points.windows(2).filter(|pair| pair[0].y < base_y || pair[1].y < base_y) {
        let first = mesh.vertices.len() as u32;
        for point in pair {
            mesh.colored_vertex(*point, top.lerp_to_gamma(bottom, (point.y - rect.top()) / rect.height()));
            mesh.colored_vertex(pos2(point.x, base_y), bottom);
        }
        mesh.add_triangle(first, first + 1, first + 2);
        mesh.add_triangle(first + 1, first + 2, first + 3);
    }
    painter.add(mesh);
}

/// Tells assistive tools what a painted read-out says.
pub fn describe(ui: &Ui, rect: Rect, name: &str, reading: &str) -> Response {
    let response = ui.interact(rect, ui.scope_id().with(name), Sense::hover());
    response.widget_info(|| WidgetInfo {
        current_text_value: Some(reading.into()),
        ..WidgetInfo::labeled(Role::Status, true, name)
    });
    response
}

/// Whole decibels, with a true minus sign.
pub fn decibels(level_db: f32) -> String {
    (level_db.round() as i32).to_string().replace('-', "−")
}
