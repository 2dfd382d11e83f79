//! A lane for each slot, filled to the probability that its state was the one sounding.

use egui::{Align2, Rect, Ui, pos2, remap};
use hushmark_engine::SLOTS;

use crate::editor::Scene;
use crate::editor::live::history::SPAN_S;
use crate::editor::theme::{self, FAINT, STATES, WELL};
use crate::editor::widgets::paint;

/// A lower probability would be less than a pixel high.
const VISIBLE_POSTERIOR: f32 = 0.03;

pub fn show(ui: &Ui, area: Rect, scene: &Scene) {
    let (painter, history) = (ui.painter(), &scene.live.history);
    let pitch = area.height() / SLOTS as f32;
    let x_of = |frame| remap(history.age_s(frame), SPAN_S..=0.0, area.left()..=area.right());
    for (slot, colour) in STATES.into_iter().enumerate() {
        let edge = |slot: usize| (area.top() + pitch * slot as f32).round();
        let lane = Rect::from_x_y_ranges(area.x_range(), edge(slot)..=edge(slot + 1) - 1.0);
        let occupied = scene.room.state(slot).is_some();
        painter.rect_filled(lane, 2.0, if occupied { WELL.lerp_to_gamma(colour, 0.07) } else { WELL });
        let (font, ink) = (theme::strong(pitch.min(11.0).floor()), if occupied { colour } else { FAINT });
        painter.text(pos2(lane.left() - 6.0, lane.center().y), Align2::RIGHT_CENTER, slot + 1, font, ink);

        let height = |posterior: f32| if posterior < VISIBLE_POSTERIOR { 0.0 } else { posterior * lane.height() };
        let moments = history.moments.iter();
        let points: Vec<_> =
            moments.map(|at| pos2(x_of(at.frame), lane.bottom() - height(at.posterior[slot]))).collect();
        let strength = if slot == hushmark_engine::AMBIENCE { 0.45 } else { 1.0 };
        paint::area(
            painter,
            &points,
            lane.bottom(),
            [colour.gamma_multiply(strength), colour.gamma_multiply(0.7 * strength)],
        );
    }
}
