//! Controls and drawing that know nothing of noise. Each is given its rectangle by the panel that holds it.

pub mod button;
pub mod chart;
pub mod entry;
pub mod gesture;
pub mod icon;
pub mod knob;
pub mod paint;

use egui::{Rect, Sense};

/// No control takes the keyboard's focus, so Space and Tab stay with the host's transport.
pub const CLICK: Sense = Sense::CLICK;
pub const CLICK_AND_DRAG: Sense = Sense::CLICK.union(Sense::DRAG);

/// Lays out by slicing strips off the edges of a rectangle.
pub trait Cut {
    fn cut_left(&mut self, width: f32) -> Rect;
    fn cut_right(&mut self, width: f32) -> Rect;
    fn cut_top(&mut self, height: f32) -> Rect;
    fn cut_bottom(&mut self, height: f32) -> Rect;
    fn columns<const N: usize>(&self, gap: f32) -> [Rect; N];
}

impl Cut for Rect {
    fn cut_left(&mut self, width: f32) -> Rect {
        let strip;
        (strip, *self) = self.split_left_right_at_x(self.left() + width);
        strip
    }

    fn cut_right(&mut self, width: f32) -> Rect {
        let strip;
        (*self, strip) = self.split_left_right_at_x(self.right() - width);
        strip
    }

    fn cut_top(&mut self, height: f32) -> Rect {
        let strip;
        (strip, *self) = self.split_top_bottom_at_y(self.top() + height);
        strip
    }

    fn cut_bottom(&mut self, height: f32) -> Rect {
        let strip;
        (*self, strip) = self.split_top_bottom_at_y(self.bottom() - height);
        strip
    }

    fn columns<const N: usize>(&self, gap: f32) -> [Rect; N] {
        let pitch = (self.width() + gap) / N as f32;
        let edge = |column: usize| (self.left() + pitch * column as f32).round();
        std::array::from_fn(|column| Rect::from_x_y_ranges(edge(column)..=edge(column + 1) - gap, self.y_range()))
    }
}
