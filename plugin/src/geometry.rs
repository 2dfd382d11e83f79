//! The size of the editor's window, which is saved with the project.

use egui::{Vec2, vec2};
use serde::{Deserialize, Serialize};

/// Sizes are in points, before the zoom and the display's scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Geometry {
    pub width: f32,
    pub height: f32,
    pub zoom: f32,
}

impl Geometry {
    pub const SMALLEST: Vec2 = vec2(960.0, 600.0);
    pub const LARGEST: Vec2 = vec2(3840.0, 2160.0);
    pub const ZOOMS: [f32; 4] = [1.0, 1.25, 1.5, 2.0];

    pub fn zoomed_size(&self) -> Vec2 {
        self.zoom * vec2(self.width, self.height)
    }

    /// The nearest geometry that the editor can be drawn in.
    pub fn usable(self) -> Self {
        let size = vec2(self.width, self.height).round().clamp(Self::SMALLEST, Self::LARGEST);
        Self { width: size.x, height: size.y, zoom: if Self::ZOOMS.contains(&self.zoom) { self.zoom } else { 1.0 } }
    }
}

impl Default for Geometry {
    fn default() -> Self {
        Self { width: 1120.0, height: 700.0, zoom: 1.0 }
    }
}
