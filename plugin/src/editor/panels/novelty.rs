//! The timeline: the Z-test's trace against the Novelty line, marks for what came of it, and the lanes below.

use egui::{Align, Align2, CursorIcon, Painter, Pos2, Rect, Shape, Stroke, Ui, WidgetInfo, pos2, vec2};
use egui_plot::{Line, PlotTransform};
use hushmark_engine::RoomChange;
use nice_plug::prelude::Param;

use super::lanes;
use crate::editor::live::history::SPAN_S;
use crate::editor::theme::{ACCENT, CAPTION, CAUTION, FAINT, MUTED, PADDING, PANEL, STATES, WELL};
use crate::editor::widgets::chart::{Axis, Chart, X_LABELS_HEIGHT, Y_LABELS_WIDTH};
use crate::editor::widgets::icon::Icon;
use crate::editor::widgets::paint::{self, Text};
use crate::editor::widgets::{CLICK_AND_DRAG, Cut, gesture};
use crate::editor::{Scene, status};
use crate::feed::Moment;

/// The trace is held within these. Above the top there is room for the marks.
const Z_SHOWN: [f32; 2] = [-2.0, 7.0];
const MARKS_HEIGHT: f32 = 20.0;
const MARK_RADIUS: f32 = 7.5;
/// The lanes' share of the panel's height.
const LANES_SHARE: f32 = 0.44;
const TIME_TICKS: [(f64, &str); 4] = [(-15.0, "15 s ago"), (-10.0, "10 s"), (-5.0, "5 s"), (0.0, "now")];
const HELP: &str = "The Novelty threshold. A sound that stays above it may get a state of its own. Drag to move it.";

pub fn show(ui: &mut Ui, rect: Rect, scene: &Scene) {
    let mut area = paint::panel(ui.painter(), rect);
    let row = paint::title(ui.painter(), &mut area, "Noise timeline", "Z-test above, sounding states below");
    legend(ui.painter(), row);
    area.cut_left(Y_LABELS_WIDTH - PADDING);
    let labels = area.cut_bottom(X_LABELS_HEIGHT - 4.0).translate(vec2(0.0, 3.0));
    lanes::show(ui, area.cut_bottom((area.height() * LANES_SHARE).round()), scene);
    area.cut_bottom(4.0);

    let [bottom, top] = Z_SHOWN.map(f64::from);
    let headroom = (top - bottom) * f64::from(MARKS_HEIGHT / (area.height() - MARKS_HEIGHT));
    let chart = Chart {
        name: "Z-test",
        x: Axis { min: (-SPAN_S).into(), max: 0.0, ticks: TIME_TICKS.map(|(time_s, _)| (time_s, "")).into() },
        y: Axis { min: bottom - 0.2, max: top + headroom, ticks: vec![(0.0, "0"), (3.0, "3"), (6.0, "6")] },
    };
    let transform = chart.show(ui, area, trace(scene)).transform;
    for (time_s, label) in TIME_TICKS {
        let anchor = if time_s == 0.0 { Align2::RIGHT_CENTER } else { Align2::CENTER_CENTER };
        ui.painter().text(
            pos2(transform.position_from_point_x(time_s), labels.center().y),
            anchor,
            label,
            CAPTION,
            FAINT,
        );
    }
    marks(ui, &transform, scene);
    threshold(ui, &transform, scene);
}

/// The whole trace, and again in another colour each run of it that is over the threshold.
fn trace(scene: &Scene) -> Vec<Line<'static>> {
    let (history, threshold) = (&scene.live.history, f64::from(scene.settings.novelty));
    let point = |at: &Moment| [-history.age_s(at.frame), shown(at.z)].map(f64::from);
    let points: Vec<_> = history.moments.iter().map(point).collect();
    let novel = points.split(|[_, z]| *z < threshold).filter(|run| !run.is_empty()).map(|run| {
        let ends = [run[0], run[run.len() - 1]].map(|[time_s, _]| [time_s, threshold]);
        Line::new("", [&ends[..1], run, &ends[1..]].concat())
            .stroke((1.5, CAUTION))
            .fill(threshold as f32)
            .fill_alpha(0.1)
    });
    let novel: Vec<_> = novel.collect();
    std::iter::once(Line::new("", points).stroke((1.2, MUTED)))
        .chain(novel)
        .map(|line| line.allow_band(false))
        .collect()
}

/// Below zero, a fit that is better than expected, the scale is squeezed so that the trace never hits a floor.
fn shown(z: f32) -> f32 {
    let [bottom, top] = Z_SHOWN;
    if z < 0.0 { z / (1.0 + z / bottom) } else { z.min(top) }
}

fn threshold(ui: &Ui, transform: &PlotTransform, scene: &Scene) {
    let (area, param) = (*transform.frame(), &scene.shared.params.novelty);
    let y = transform.position_from_point_y(scene.settings.novelty.into());
    let response = ui.interact(
        Rect::from_x_y_ranges(area.x_range(), y - 6.0..=y + 6.0),
        ui.scope_id().with("threshold"),
        CLICK_AND_DRAG,
    );
    response.widget_info(|| WidgetInfo::slider(true, param.value().into(), "Novelty threshold"));
    gesture::drag(&response, &scene.setter, param, |from| match response.interact_pointer_pos() {
        Some(pointer) => param.preview_normalized(transform.value_from_position(pointer).y as f32),
        None => from,
    });

    let painter = ui.painter_at(area);
    painter.rect_filled(area.with_max_y(y), 0.0, CAUTION.gamma_multiply(0.025));
    let width = if response.hovered() || response.dragged() { 2.0 } else { 1.0 };
    painter.hline(area.x_range(), painter.round_to_pixel_center(y), (width, ACCENT));
    let grip = Rect::from_min_size(pos2(area.left() + 84.0, y - 8.0), vec2(84.0, 16.0));
    painter.rect(grip, 8.0, PANEL, (1.0, ACCENT), egui::StrokeKind::Inside);
    Text::new(format!("Novelty {param}"), CAPTION, ACCENT).fit(&painter, grip, Align::Center);
    for (words, offset, colour) in [("new sound", -10.0, CAUTION), ("known noise", 10.0, MUTED)] {
        let words = painter.layout_no_wrap(words.into(), CAPTION, colour);
        let place = Align2::LEFT_CENTER.anchor_size(pos2(area.left() + 8.0, y + offset), words.size());
        painter.rect_filled(place.expand2(vec2(3.0, 0.0)), 3.0, WELL.gamma_multiply(0.7));
        painter.galley(place.min, words, colour);
    }
    response.on_hover_and_drag_cursor(CursorIcon::ResizeVertical).on_hover_text(HELP);
}

fn marks(ui: &Ui, transform: &PlotTransform, scene: &Scene) {
    let (area, history) = (*transform.frame(), &scene.live.history);
    let painter = ui.painter_at(area.expand2(vec2(MARK_RADIUS, 0.0)));
    // What changed the states goes on top of what was refused.
    let mut changes: Vec<_> = history.changes.iter().collect();
    changes.sort_by_key(|(_, change)| !matches!(change, RoomChange::Refused | RoomChange::Full));
    let mut last_birth_x = f32::NEG_INFINITY;
    for &(frame, change) in changes {
        let x = transform.position_from_point_x((-history.age_s(frame)).into());
        let mut at = pos2(x, area.top() + MARKS_HEIGHT / 2.0 + 1.0);
        match change {
            RoomChange::Born { slot, .. } | RoomChange::Recalled { slot, .. } | RoomChange::Taught { slot, .. } => {
                painter.vline(x, at.y..=area.bottom(), (1.0, STATES[slot].gamma_multiply(0.6)));
                // A lesson may add several states in one frame.
                at.x = x.max(last_birth_x + 2.0 * MARK_RADIUS);
                last_birth_x = at.x;
                paint::badge(&painter, at, MARK_RADIUS, slot);
            }

            RoomChange::Merged { slot, .. } | RoomChange::Displaced { slot, .. } | RoomChange::Settled { slot, .. } => {
                // The birth that it made room for has this very spot.
                if history.changes.iter().filter(|(other, _)| *other == frame).count() > 1 {
                    at.x -= 2.0 * MARK_RADIUS;
                }
                diamond(&painter, at, STATES[slot]);
            }
            RoomChange::Refused => Icon::Cross.paint(&painter, at, MUTED),
            RoomChange::Full => Icon::Pin.paint(&painter, at, CAUTION),
            RoomChange::LessonLikeVoice | RoomChange::LessonTooShort => continue,
        }
        let words = status::describe(change);
        let place = Rect::from_center_size(at, egui::Vec2::splat(2.0 * MARK_RADIUS));
        let response = ui.interact(place, ui.scope_id().with((frame, &words)), egui::Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Mark, true, &words));
        response.on_hover_text(words);
    }
}

fn diamond(painter: &Painter, centre: Pos2, colour: egui::Color32) {
    let corners = [vec2(0.0, -5.0), vec2(5.0, 0.0), vec2(0.0, 5.0), vec2(-5.0, 0.0)].map(|corner| centre + corner);
    painter.add(Shape::convex_polygon(corners.into(), WELL, Stroke::new(1.5, colour)));
}

fn legend(painter: &Painter, mut row: Rect) {
    Icon::Cross.paint(painter, paint::legend_entry(painter, &mut row, "Refused"), MUTED);
    diamond(painter, paint::legend_entry(painter, &mut row, "Merged"), MUTED);
    painter.circle_filled(paint::legend_entry(painter, &mut row, "State created"), 5.0, MUTED);
}
