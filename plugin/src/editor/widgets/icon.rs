//! Line icons, drawn on a grid that runs from -6 to 6 points each way.

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, vec2};

#[derive(Clone, Copy)]
pub enum Icon {
    Chevron,
    Cross,
    Freeze,
    Listen,
    Lock,
    More,
    Pin,
    Play,
    Power,
    Record,
    Undo,
}

const LINE_WIDTH: f32 = 1.3;

/// Points on a circle, from one angle to another in degrees clockwise from the top.
pub fn arc(centre: Pos2, radius: f32, from_degrees: f32, to_degrees: f32) -> Vec<Pos2> {
    let steps = ((to_degrees - from_degrees).abs().to_radians() * radius.sqrt() * 1.5).ceil().max(1.0);
    let angle = |step: usize| egui::lerp(from_degrees..=to_degrees, step as f32 / steps);
    (0..=steps as usize).map(|step| polar(centre, radius, angle(step))).collect()
}

pub fn polar(centre: Pos2, radius: f32, degrees: f32) -> Pos2 {
    let (sin, cos) = degrees.to_radians().sin_cos();
    centre + radius * vec2(sin, -cos)
}

impl Icon {
    pub fn paint(self, painter: &Painter, centre: Pos2, colour: Color32) {
        let at = |x, y| centre + vec2(x, y);
        let line = |points: Vec<Pos2>| Shape::line(points, Stroke::new(LINE_WIDTH, colour));
        let block = |min, max| Shape::rect_filled(Rect::from_min_max(min, max), 1.5, colour);
        let dot = |x, radius| Shape::circle_filled(at(x, 0.0), radius, colour);
        let spoke = |degrees| line(vec![polar(centre, 6.0, degrees), polar(centre, -6.0, degrees)]);
        painter.extend(match self {
            Self::Chevron => vec![line(vec![at(-3.5, -1.5), at(0.0, 2.0), at(3.5, -1.5)])],
            Self::Cross => vec![line(vec![at(-3.5, -3.5), at(3.5, 3.5)]), line(vec![at(-3.5, 3.5), at(3.5, -3.5)])],
            Self::Freeze => vec![spoke(0.0), spoke(60.0), spoke(120.0)],
            Self::Listen => vec![
                line(arc(at(0.0, 0.5), 5.5, -100.0, 100.0)),
                block(at(-6.0, 1.0), at(-2.5, 6.0)),
                block(at(2.5, 1.0), at(6.0, 6.0)),
            ],
            Self::Lock => vec![line(arc(at(0.0, -2.5), 2.8, -125.0, 125.0)), block(at(-4.5, -1.0), at(4.5, 5.5))],
            Self::More => vec![dot(-4.5, 1.3), dot(0.0, 1.3), dot(4.5, 1.3)],
            Self::Pin => vec![
                block(at(-2.0, -5.0), at(2.0, 1.0)),
                line(vec![at(-4.0, 1.0), at(4.0, 1.0)]),
                line(vec![at(0.0, 1.0), at(0.0, 6.0)]),
            ],
            Self::Play => vec![line(vec![at(-2.5, -4.0), at(4.0, 0.0), at(-2.5, 4.0), at(-2.5, -4.0)])],
            Self::Power => vec![line(arc(at(0.0, 0.5), 5.0, 38.0, 322.0)), line(vec![at(0.0, -6.0), at(0.0, 0.0)])],
            Self::Record => vec![dot(0.0, 4.5)],
            Self::Undo => vec![
                line([vec![at(-5.0, -2.5)], arc(at(1.5, 1.25), 3.75, 0.0, 180.0), vec![at(-2.0, 5.0)]].concat()),
                line(vec![at(-2.0, -5.5), at(-5.0, -2.5), at(-2.0, 0.5)]),
            ],
        });
    }
}
