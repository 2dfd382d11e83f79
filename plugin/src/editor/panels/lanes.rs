//! A lane for each slot, filled to the probability that its state was sounding.

use egui::{Align2, Rect, Ui, pos2, remap};
use hushmark_engine::{AMBIENCE, SLOTS};

use crate::editor::Scene;
use crate::editor::live::history::SPAN_S;
use crate::editor::theme::{self, STATES, WELL};
use crate::editor::widgets::{Cut, paint};

/// A lower probability would be less than a pixel high.
const VISIBLE_POSTERIOR: f32 = 0.03;
/// A free slot's lane is this much of the height of one in use.
const FREE_LANE_WEIGHT: f32 = 0.3;

pub fn show(ui: &Ui, mut area: Rect, scene: &Scene) {
    let (painter, history) = (ui.painter(), &scene.live.history);
    let x_range = area.x_range();
    let x_of = |frame| remap(history.age_s(frame), SPAN_S..=0.0, x_range);
    let weights: [f32; SLOTS] = std::array::from_fn(|slot| {
        let in_use = scene.room.state(slot).is_some() || history.moments.iter().any(|at| at.posterior[slot] > 0.5);
        egui::lerp(FREE_LANE_WEIGHT..=1.0, ui.animate_bool(ui.scope_id().with(("lane", slot)), in_use))
    });
    for (slot, colour) in STATES.into_iter().enumerate() {
        let mut lane = area.cut_top((area.height() * weights[slot] / weights[slot..].iter().sum::<f32>()).round());
        lane.cut_bottom(1.0);
        painter.rect_filled(lane, 2.0, WELL.lerp_to_gamma(colour, 0.06 * (weights[slot] - FREE_LANE_WEIGHT)));
        if weights[slot] == 1.0 {
            let name = format!("State {} lane", slot + 1);
            paint::describe(ui, lane, &name, "").on_hover_text(format!(
                "When state {} was sounding{}.",
                slot + 1,
                if slot == AMBIENCE { " alone" } else { "" }
            ));
            let font = theme::strong((lane.height() + 2.0).min(11.0));
            painter.text(pos2(lane.left() - 5.0, lane.center().y), Align2::RIGHT_CENTER, slot + 1, font, colour);
        }

        let height = |posterior: f32| if posterior < VISIBLE_POSTERIOR { 0.0 } else { posterior * lane.height() };
        let moments = history.moments.iter();
        let points: Vec<_> =
            moments.map(|at| pos2(x_of(at.frame), lane.bottom() - height(at.posterior[slot]))).collect();
        let strength = if slot == AMBIENCE { 0.4 } else { 1.0 };
        paint::area(painter, &points, lane, [strength, 0.7 * strength].map(|alpha| colour.gamma_multiply(alpha)));
    }
}
