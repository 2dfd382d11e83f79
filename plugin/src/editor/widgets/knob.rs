//! A rotary knob for a continuous parameter, and the value that goes with it.

use egui::{Align, Color32, CursorIcon, Event, FontId, MouseWheelUnit, Painter, Rect, Response, Shape, Stroke, Ui};
use egui::{WidgetInfo, lerp, vec2};
use nice_plug::prelude::{FloatParam, Param, ParamSetter};

use super::entry::Entry;
use super::icon::{arc, polar};
use super::{CLICK_AND_DRAG, gesture};
use crate::editor::theme::{FAINT, HOVERED, RAISED, TEXT};

/// Each way from the top.
const SWEEP_DEGREES: f32 = 135.0;
const FULL_DRAG_POINTS: f32 = 220.0;
const FINE_DRAG_RATIO: f32 = 0.1;
/// How far a trackpad scrolls for one notch of a wheel.
const NOTCH_POINTS: f32 = 24.0;
/// Notches this close together count on from the last one, which the host may not have echoed yet.
const WHEEL_MEMORY_S: f64 = 0.4;
/// Knobs of this radius and over have a scale.
const SCALE_RADIUS: f32 = 40.0;
const SCALE_DIVISIONS: usize = 8;
const HOW_TO: &str = "Drag or scroll, with Shift for fine steps. Double-click to reset. Click the value to type one.";

pub struct Knob<'a> {
    pub param: &'a FloatParam,
    pub setter: &'a ParamSetter<'a>,
    pub colour: Color32,
    /// What the user will hear.
    pub help: &'a str,
}

#[derive(Clone, Copy)]
struct Wheel {
    normalised: f32,
    spare_notches: f32,
    time_s: f64,
}

impl Knob<'_> {
    /// The largest dial that fits in `rect`.
    pub fn dial(&self, ui: &Ui, rect: Rect) {
        let rect = Rect::from_center_size(rect.center(), egui::Vec2::splat(rect.size().min_elem()));
        let response = ui.interact(rect, ui.scope_id().with(self.param.name()), CLICK_AND_DRAG);
        response.widget_info(|| WidgetInfo::slider(true, self.param.value().into(), self.param.name()));

        let ratio = if ui.input(|input| input.modifiers.shift) { FINE_DRAG_RATIO } else { 1.0 };
        let travel = response.drag_delta().x - response.drag_delta().y;
        gesture::drag(&response, self.setter, self.param, |from| from + ratio * travel / FULL_DRAG_POINTS);
        if response.hovered() && !response.dragged() {
            self.scroll(ui, &response);
        }

        self.paint(ui.painter(), &response);
        response.on_hover_and_drag_cursor(CursorIcon::ResizeVertical).on_hover_ui(|ui| {
            ui.label(self.help);
            ui.label(egui::RichText::new(HOW_TO).small().weak());
        });
    }

    /// The value with its unit, to be clicked and typed over.
    pub fn value(&self, ui: &mut Ui, rect: Rect, font: FontId, align: Align) {
        let name = format!("{} value", self.param.name());
        let text = &self.param.to_string();
        let typed = Entry { id: ui.scope_id().with(&name), name, text, font, colour: TEXT, align }.show(ui, rect);
        if let Some(normalised) = typed.and_then(|text| self.param.string_to_normalized_value(&text)) {
            gesture::set(self.setter, self.param, self.param.preview_plain(normalised));
        }
    }

    fn scroll(&self, ui: &Ui, response: &Response) {
        let (notches, fine, time_s) =
            ui.input(|input| (input.events.iter().map(wheel_notches).sum::<f32>(), input.modifiers.shift, input.time));
        if notches == 0.0 {
            return;
        }
        let last = ui.data(|data| data.get_temp::<Wheel>(response.id));
        let (mut normalised, notches) = match last.filter(|last| time_s - last.time_s < WHEEL_MEMORY_S) {
            Some(last) => (last.normalised, last.spare_notches + notches),
            None => (self.param.unmodulated_normalized_value(), notches),
        };
        let step = if notches > 0.0 { Param::next_normalized_step } else { Param::previous_normalized_step };
        for _ in 0..notches.abs() as usize {
            normalised = step(self.param, normalised, fine);
        }
        gesture::set(self.setter, self.param, self.param.preview_plain(normalised));
        ui.data_mut(|data| data.insert_temp(response.id, Wheel { normalised, spare_notches: notches.fract(), time_s }));
    }

    fn paint(&self, painter: &Painter, response: &Response) {
        let centre = response.rect.center();
        let degrees = |normalised: f32| lerp(-SWEEP_DEGREES..=SWEEP_DEGREES, normalised);
        let mut radius = response.rect.width() / 2.0;
        if radius >= SCALE_RADIUS {
            for angle in (0..=SCALE_DIVISIONS).map(|tick| degrees(tick as f32 / SCALE_DIVISIONS as f32)) {
                painter.line_segment([polar(centre, radius - 4.0, angle), polar(centre, radius, angle)], (1.0, FAINT));
            }
            radius -= 8.0;
        }

        let width = (radius * 0.09).max(2.5);
        let ring = radius - width / 2.0;
        let angle = degrees(self.param.modulated_normalized_value());
        for (end, colour) in [(SWEEP_DEGREES, HOVERED), (angle, self.colour)] {
            if end > -SWEEP_DEGREES {
                painter.add(Shape::line(arc(centre, ring, -SWEEP_DEGREES, end), Stroke::new(width, colour)));
                painter.circle_filled(polar(centre, ring, -SWEEP_DEGREES), width / 2.0, colour);
                painter.circle_filled(polar(centre, ring, end), width / 2.0, colour);
            }
        }

        let cap = radius - 2.3 * width;
        let lift = if response.hovered() || response.dragged() { 0.3 } else { 0.12 };
        painter.circle_filled(centre + vec2(0.0, 0.09 * cap), 1.04 * cap, Color32::from_black_alpha(110));
        painter.add(shaded_disc(centre, cap, HOVERED.lerp_to_gamma(FAINT, lift), RAISED));
        painter.circle_stroke(centre, cap - 0.5, (1.0, HOVERED.lerp_to_gamma(FAINT, lift)));
        let pointer = [polar(centre, 0.42 * cap, angle), polar(centre, 0.86 * cap, angle)];
        painter.line_segment(pointer, (0.7 * width, TEXT));
    }
}

/// Some systems turn the wheel's motion sideways while Shift is held, so both directions count.
fn wheel_notches(event: &Event) -> f32 {
    match event {
        Event::MouseWheel { unit: MouseWheelUnit::Point, delta, .. } => (delta.x + delta.y) / NOTCH_POINTS,
        Event::MouseWheel { delta, .. } => delta.x + delta.y,
        _ => 0.0,
    }
}

fn shaded_disc(centre: egui::Pos2, radius: f32, top: Color32, bottom: Color32) -> egui::Mesh {
    let mut mesh = egui::Mesh::default();
    for point in arc(centre, radius - 0.5, 0.0, 360.0) {
        mesh.colored_vertex(point, top.lerp_to_gamma(bottom, 0.5 + 0.5 * (point.y - centre.y) / radius));
    }
    for corner in 2..mesh.vertices.len() as u32 {
        mesh.add_triangle(0, corner - 1, corner);
    }
    mesh
}
