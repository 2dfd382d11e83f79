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
    Color32::from_rgb(0xd0, 0x6c, 0xa8),
    Color32::from_rgb(0xf5, 0xec, 0x6a),
    Color32::from_rgb(0x14, 0xa8, 0x7c),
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
