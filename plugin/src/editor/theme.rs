//! Colours, type and spacing.

use egui::{Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Margin, Stroke, TextStyle};
use egui::{Theme, Visuals, vec2};
use hushmark_engine::SLOTS;

pub const WINDOW: Color32 = Color32::from_rgb(0x0d, 0x10, 0x15);
pub const PANEL: Color32 = Color32::from_rgb(0x16, 0x1a, 0x22);
/// The sunken ground of plots and meters.
pub const WELL: Color32 = Color32::from_rgb(0x0f, 0x12, 0x18);
pub const RAISED: Color32 = Color32::from_rgb(0x23, 0x29, 0x35);
pub const HOVERED: Color32 = Color32::from_rgb(0x2f, 0x37, 0x46);
pub const OUTLINE: Color32 = Color32::from_rgb(0x26, 0x2c, 0x38);
pub const GRID: Color32 = Color32::from_rgb(0x1c, 0x21, 0x2b);

pub const TEXT: Color32 = Color32::from_rgb(0xe9, 0xed, 0xf4);
pub const MUTED: Color32 = Color32::from_rgb(0x98, 0xa2, 0xb4);
pub const FAINT: Color32 = Color32::from_rgb(0x69, 0x73, 0x86);

pub const ACCENT: Color32 = Color32::from_rgb(0x6f, 0xe3, 0xd2);
pub const CAUTION: Color32 = Color32::from_rgb(0xff, 0xc4, 0x6b);
pub const ALARM: Color32 = Color32::from_rgb(0xff, 0x7a, 0x7a);

/// A grey for the ambience, then the hues of Okabe and Ito's colour-blind palette, lightened for a dark ground.
/// Wherever a colour names a state, its number stands beside it.
pub const STATES: [Color32; SLOTS] = [
    Color32::from_rgb(0xb4, 0xbc, 0xcc),
    Color32::from_rgb(0xf5, 0xa6, 0x23),
    Color32::from_rgb(0x56, 0xb4, 0xf5),
    Color32::from_rgb(0xcc, 0x62, 0xa6),
    Color32::from_rgb(0xf5, 0xec, 0x6a),
    Color32::from_rgb(0x14, 0xa2, 0x6c),
    Color32::from_rgb(0xe0, 0x5a, 0x1e),
    Color32::from_rgb(0x64, 0x6c, 0xf5),
];

/// Between panels.
pub const GAP: f32 = 8.0;
/// Inside a panel.
pub const PADDING: f32 = 12.0;
pub const PANEL_RADIUS: u8 = 8;
pub const CONTROL_RADIUS: u8 = 5;

pub const CAPTION: FontId = FontId::proportional(11.0);
pub const BODY: FontId = FontId::proportional(12.5);

/// egui has two families that cost nothing to name. The editor sets no code, so the second holds the heavy weight.
pub const fn strong(size: f32) -> FontId {
    FontId::new(size, FontFamily::Monospace)
}

pub fn install(context: &Context) {
    context.set_fonts(fonts());
    context.set_theme(Theme::Dark);
    context.set_visuals(visuals());
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.global_style_mut(|style| {
        style.text_styles.extend([(TextStyle::Body, BODY), (TextStyle::Button, BODY), (TextStyle::Small, CAPTION)]);
        style.interaction.selectable_labels = false;
        style.spacing.menu_margin = Margin::same(8);
        style.spacing.interact_size.y = 22.0;
        style.spacing.item_spacing = vec2(8.0, 3.0);
        style.spacing.tooltip_width = 280.0;
    });
}

fn fonts() -> FontDefinitions {
    let faces: [(FontFamily, &str, &[u8]); 2] = [
        (FontFamily::Proportional, "regular", include_bytes!("../../fonts/Inter-Regular.otf")),
        (FontFamily::Monospace, "semibold", include_bytes!("../../fonts/Inter-SemiBold.otf")),
    ];
    let mut fonts = FontDefinitions::empty();
    for (family, name, bytes) in faces {
        fonts.font_data.insert(name.into(), FontData::from_static(bytes).into());
        fonts.families.insert(family, vec![name.into()]);
    }
    fonts
}

/// For what egui draws itself: menus, tooltips and text fields.
fn visuals() -> Visuals {
    let mut visuals = Visuals::dark();
    visuals.window_fill = RAISED;
    visuals.window_stroke = Stroke::new(1.0, HOVERED);
    visuals.menu_corner_radius = CornerRadius::same(PANEL_RADIUS);
    visuals.extreme_bg_color = WELL;
    visuals.weak_text_color = Some(MUTED);
    visuals.selection.bg_fill = ACCENT.gamma_multiply(0.25);
    visuals.selection.stroke = Stroke::new(1.0, ACCENT);
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.bg_stroke.color = HOVERED;
    widgets.noninteractive.fg_stroke.color = TEXT;
    for widget in [&mut widgets.inactive, &mut widgets.hovered, &mut widgets.active, &mut widgets.open] {
        widget.fg_stroke.color = TEXT;
        widget.weak_bg_fill = HOVERED;
        widget.corner_radius = CornerRadius::same(CONTROL_RADIUS);
    }
    visuals
}

#[cfg(test)]
mod tests {
    use egui::Rgba;

    use super::*;

    /// Machado, Oliveira and Fernandes (2009), on linear RGB: protanopia, deuteranopia and tritanopia.
    const DICHROMATS: [[[f32; 3]; 3]; 3] = [
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
        [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
    ];
    /// Linear sRGB to CIE XYZ, over the white point.
    const TO_XYZ: [[f32; 3]; 3] = [[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]];

    fn cielab_as_seen(colour: Color32, vision: [[f32; 3]; 3]) -> [f32; 3] {
        let apply = |matrix: [[f32; 3]; 3], [r, g, b]: [f32; 3]| {
            matrix.map(|row| (row[0] * r + row[1] * g + row[2] * b).clamp(0.0, 1.0))
        };
        let [r, g, b, _] = Rgba::from(colour).to_array();
        let [x, y, z] = apply(TO_XYZ, apply(vision, [r, g, b])).map(f32::cbrt);
        [116.0 * y - 16.0, 500.0 * (x - y), 200.0 * (y - z)]
    }

    /// About 2 is just noticeable.
    #[test]
    fn dichromats_see_the_states_colours_at_least_15_apart() {
        for vision in DICHROMATS {
            let seen = STATES.map(|colour| cielab_as_seen(colour, vision));
            for (slot, other) in (0..SLOTS).flat_map(|slot| (0..slot).map(move |other| (slot, other))) {
                let distance = (0..3).map(|axis| (seen[slot][axis] - seen[other][axis]).powi(2)).sum::<f32>().sqrt();
                assert!(distance >= 15.0, "states {} and {}: {distance}", other + 1, slot + 1);
            }
        }
    }
}
