//! The top bar: the name, the status line and the menus.

use egui::{Align, Painter, Pos2, Rect, Ui, UiBuilder, vec2};
use hushmark_engine::Edit;

use super::RAIL_WIDTH;
use crate::editor::Scene;
use crate::editor::actions::Action;
use crate::editor::files::DialogKind;
use crate::editor::presets::PRESETS;
use crate::editor::status::Status;
use crate::editor::theme::{self, ACCENT, BODY, CAUTION, GAP, MUTED, PANEL, TEXT};
use crate::editor::widgets::Cut;
use crate::editor::widgets::button::Button;
use crate::editor::widgets::icon::Icon;
use crate::editor::widgets::paint::{self, Text};
use crate::geometry::Geometry;

pub fn show(ui: &mut Ui, mut rect: Rect, scene: &Scene) {
    let mut brand = rect.cut_left(RAIL_WIDTH + GAP);
    logo(ui.painter(), brand.cut_left(42.0).center());
    Text::new("Hushmark", theme::strong(19.0), TEXT).fit(ui.painter(), brand, Align::Min);
    brand.cut_right(GAP);
    zoom_menu(ui, brand.cut_right(70.0));

    let mut next = |width: f32| rect.cut_right(width + 6.0).with_min_x(rect.right() + 6.0);
    Button::new("Bypass", "Hear the input untouched, at the same moment as the cleaned sound.")
        .icon(Icon::Power)
        .toggle(ui, next(86.0), &scene.setter, (&scene.shared.params.bypass, CAUTION));
    undo_button(ui, next(74.0), scene);
    room_menu(ui, next(142.0), scene);
    preset_menu(ui, next(142.0), scene);
    status_line(ui, rect, &Status::of(scene));
}

/// A waveform that dies away to a point.
fn logo(painter: &Painter, centre: Pos2) {
    for (bar, height) in [11.0, 22.0, 15.0, 8.0, 3.0].into_iter().enumerate() {
        let centre = centre + vec2(5.0 * (bar as f32 - 2.0), 0.0);
        painter.rect_filled(Rect::from_center_size(centre, vec2(3.0, height)), 1.5, ACCENT);
    }
}

fn status_line(ui: &Ui, rect: Rect, status: &Status) {
    let painter = ui.painter();
    paint::describe(ui, rect, "Status", &status.headline).on_hover_text(&status.detail);
    painter.rect_filled(rect, theme::CONTROL_RADIUS, PANEL);
    let mut line = rect.with_max_x(rect.right() - GAP);
    let lamp = line.cut_left(30.0).center();
    painter.circle_filled(lamp, 7.0, status.colour.gamma_multiply(0.2));
    painter.circle_filled(lamp, 3.5, status.colour);
    let headline = Text::new(&status.headline, theme::strong(13.0), TEXT).fit(painter, line, Align::Min);
    line.min.x = headline.right() + 10.0;
    // In a narrow window the tooltip has to do.
    if painter.layout_no_wrap(status.detail.clone(), BODY, MUTED).size().x < line.width() {
        Text::new(&status.detail, BODY, MUTED).fit(painter, line, Align::Min);
    }
}

fn undo_button(ui: &mut Ui, rect: Rect, scene: &Scene) {
    let help =
        scene.shared.undo.lock().last_deed().map(|deed| format!("Go back to the states as they were before {deed}."));
    let mut ui = ui.new_child(UiBuilder::new().id_salt("undo").max_rect(rect));
    if help.is_none() {
        ui.disable();
        ui.set_opacity(1.0);
    }
    if Button::new("Undo", &help.unwrap_or_default()).icon(Icon::Undo).show(&ui, rect).clicked() {
        scene.ask(Action::Undo);
    }
}

fn preset_menu(ui: &Ui, rect: Rect, scene: &Scene) {
    let params = &scene.shared.params;
    let current = PRESETS.iter().find(|preset| preset.is_set(params)).map_or("Custom", |preset| preset.name);
    Button::new("Preset", "Starting points for the knobs.").label(current).menu(ui, rect, |ui| {
        for preset in &PRESETS {
            if ui.selectable_label(preset.name == current, preset.name).on_hover_text(preset.help).clicked() {
                preset.apply(params, &scene.setter);
            }
        }
    });
}

fn room_menu(ui: &Ui, rect: Rect, scene: &Scene) {
    let label = scene.shared.room_name.lock().as_ref().map_or("Room".into(), |name| format!("Room: {name}"));
    Button::new("Room", "All the states together, with their Keep: save them, or bring others in.").label(&label).menu(
        ui,
        rect,
        |ui| {
            scene.menu_item(ui, "Load room…", Action::Browse(DialogKind::Load));
            scene.menu_item(ui, "Save room…", Action::Browse(DialogKind::Save));
            if scene.choosing {
                scene.menu_item(ui, "Stop choosing", Action::StopChoosing);
            } else {
                scene.menu_item(ui, "Choose from folder…", Action::Browse(DialogKind::Choose));
            }
            ui.separator();
            if !scene.room.remembered().is_empty() {
                ui.menu_button("Forget a remembered sound", |ui| {
                    for state in scene.room.remembered() {
                        scene.menu_item(ui, &state.name(), Action::Edit(Edit::Forget(state.id())));
                    }
                });
            }
            scene.menu_item(ui, "Forget all", Action::Edit(Edit::ForgetAll));
        },
    );
}

fn zoom_menu(ui: &Ui, rect: Rect) {
    let label = |zoom: f32| format!("{:.0}%", zoom * 100.0);
    let current = ui.zoom_factor();
    Button::new("Zoom", "The size of everything in this window.").label(&label(current)).menu(ui, rect, |ui| {
        for zoom in Geometry::ZOOMS {
            if ui.selectable_label(zoom == current, label(zoom)).clicked() {
                ui.set_zoom_factor(zoom);
            }
        }
    });
}
