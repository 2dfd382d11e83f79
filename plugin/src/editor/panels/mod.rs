//! The parts of the window, and where each goes.

mod banner;
mod cards;
mod controls;
mod curve;
mod header;
mod lanes;
mod learn;
mod meters;
mod novelty;
mod spectrum;
mod state_menu;

use egui::{CursorIcon, Rect, Role, Ui, Vec2, ViewportCommand, WidgetInfo, remap_clamp, vec2};

use self::banner::Banner;
use self::learn::LearnButton;
use super::Scene;
use super::theme::{FAINT, GAP, TEXT, WINDOW};
use super::widgets::{CLICK_AND_DRAG, Cut};
use crate::geometry::Geometry;

const MARGIN: f32 = 10.0;
const HEADER_HEIGHT: f32 = 30.0;
const RAIL_WIDTH: f32 = 248.0;
const METERS_WIDTH: f32 = 124.0;
/// The spectrum's share of the height that it has with the timeline.
const SPECTRUM_SHARE: f32 = 0.46;

#[derive(Default)]
pub struct Panels {
    learn: LearnButton,
    banner: Banner,
}

impl Panels {
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene) {
        let window = ui.max_rect();
        ui.painter().rect_filled(window, 0.0, WINDOW);
        // A host that ignores the smallest size gets a cropped editor, not a jumbled one.
        let mut rest = Rect::from_min_size(window.min, window.size().max(Geometry::SMALLEST)).shrink(MARGIN);
        header::show(ui, rest.cut_top(HEADER_HEIGHT), scene);
        rest.cut_top(MARGIN);
        cards::show(ui, rest.cut_bottom(remap_clamp(window.height(), 600.0..=900.0, 146.0..=190.0).round()), scene);
        rest.cut_bottom(GAP);
        controls::show(ui, rest.cut_left(RAIL_WIDTH), scene, &mut self.learn);
        rest.cut_left(GAP);

        let mut top = rest.cut_top((rest.height() * SPECTRUM_SHARE).round());
        rest.cut_top(GAP);
        meters::show(ui, top.cut_right(METERS_WIDTH), scene);
        top.cut_right(GAP);
        spectrum::show(ui, top, scene);
        controls::show_tracking(ui, rest.cut_right(METERS_WIDTH), scene);
        rest.cut_right(GAP);
        novelty::show(ui, rest, scene);
        self.banner.show(ui, top, scene);
        resize_grip(ui, window);
    }
}

/// Many hosts give a plugin's window no border to drag.
fn resize_grip(ui: &Ui, window: Rect) {
    let grip = Rect::from_min_max(window.max - Vec2::splat(16.0), window.max);
    let response = ui.interact(grip, ui.scope_id().with("grip"), CLICK_AND_DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Splitter, true, "Resize"));
    if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.drag_delta() != Vec2::ZERO) {
        let size = (pointer - window.min + grip.size() / 2.0).clamp(Geometry::SMALLEST, Geometry::LARGEST);
        ui.send_viewport_cmd(ViewportCommand::InnerSize(size.round()));
    }
    let corner = window.max - Vec2::splat(2.5);
    for reach in [4.0, 8.0] {
        let ink = if response.hovered() { TEXT } else { FAINT };
        ui.painter().line_segment([corner - vec2(reach, 0.0), corner - vec2(0.0, reach)], (1.0, ink));
    }
    response.on_hover_and_drag_cursor(CursorIcon::ResizeNwSe);
}
