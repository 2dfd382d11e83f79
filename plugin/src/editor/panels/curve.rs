//! The reduction curve, drawn over the spectrum, with a point to drag for each band.

use egui::{Align2, CursorIcon, Pos2, Rect, Shape, Ui, Vec2, WidgetInfo, pos2, remap};
use egui_plot::PlotTransform;
use hushmark_engine::Settings;
use nice_plug::prelude::Param;

use crate::editor::Scene;
use crate::editor::theme::{CAPTION, CAUTION, WELL};
use crate::editor::widgets::{CLICK_AND_DRAG, gesture};

/// The curve's whole range takes this share of the view's height, from the top.
const HEIGHT_SHARE: f32 = 0.4;
const REACH: f32 = 8.0;
const HELP: &str = "Drag down to remove more noise here, and up to leave more. Double-click to reset.";

pub fn show(ui: &Ui, transform: &PlotTransform, scene: &Scene) {
    let area = *transform.frame();
    let heights = area.top() + REACH..=area.top() + REACH + HEIGHT_SHARE * area.height();
    let centres: [Pos2; _] = std::array::from_fn::<_, { Settings::CURVE_HZ.len() }, _>(|point| {
        let x = transform.position_from_point_x(Settings::CURVE_HZ[point].log10().into());
        pos2(x, remap(scene.settings.curve_db[point], Settings::CURVE_DB, heights.clone()))
    });
    // While it is flat it does nothing, and stays out of the way.
    let ink = CAUTION.gamma_multiply(if scene.settings.curve_db == [0.0; _] { 0.4 } else { 1.0 });
    let ends = [pos2(area.left(), centres[0].y), pos2(area.right(), centres[centres.len() - 1].y)];
    ui.painter().add(Shape::line([&ends[..1], &centres, &ends[1..]].concat(), (1.0, ink)));

    for (centre, point) in centres.into_iter().zip(&scene.shared.params.curve) {
        let (param, rect) = (&point.offset, Rect::from_center_size(centre, Vec2::splat(2.0 * REACH)));
        let response = ui.interact(rect, ui.scope_id().with(param.name()), CLICK_AND_DRAG);
        response.widget_info(|| WidgetInfo::slider(true, param.value().into(), param.name()));
        let travel = response.drag_delta().y / (HEIGHT_SHARE * area.height());
        gesture::drag(&response, &scene.setter, param, |from| from + travel);
        let is_held = response.hovered() || response.dragged();
        ui.painter().circle(centre, 4.0, if is_held { CAUTION } else { WELL }, (1.5, ink));
        if is_held || param.value() != 0.0 {
            let label = format!("{:+.1} dB", param.value()).replace('-', "−");
            ui.painter().text(centre - Vec2::new(0.0, REACH), Align2::CENTER_BOTTOM, label, CAPTION, CAUTION);
        }
        response
            .on_hover_and_drag_cursor(CursorIcon::ResizeVertical)
            .on_hover_text(format!("{}. {HELP}", param.name()));
    }
}
