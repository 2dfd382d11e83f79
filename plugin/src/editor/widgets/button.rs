//! The one button: an action, a switch or the head of a menu.

use egui::{Align, Color32, Popup, Rect, Response, Role, StrokeKind, Ui, WidgetInfo, vec2};
use nice_plug::prelude::{BoolParam, Param, ParamSetter};

use super::icon::Icon;
use super::paint::Text;
use super::{CLICK, Cut, gesture};
use crate::editor::theme::{BODY, CAPTION, CONTROL_RADIUS, FAINT, HOVERED, MUTED, RAISED, TEXT};

const ICON_WIDTH: f32 = 12.0;
const ICON_GAP: f32 = 7.0;
/// Buttons lower than this are set in the small type.
const BODY_TYPE_HEIGHT: f32 = 25.0;

pub struct Button<'a> {
    name: &'a str,
    label: &'a str,
    help: &'a str,
    icon: Option<Icon>,
    /// A switch's position, and the colour that it lights in.
    switch: Option<(bool, Color32)>,
    sense: egui::Sense,
}

impl<'a> Button<'a> {
    /// `name` is for assistive tools, and is also the label unless another is given.
    pub fn new(name: &'a str, help: &'a str) -> Self {
        Self { name, label: name, help, icon: None, switch: None, sense: CLICK }
    }

    pub fn label(self, label: &'a str) -> Self {
        Self { label, ..self }
    }

    pub fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }

    pub fn lit(self, on: bool, colour: Color32) -> Self {
        Self { switch: Some((on, colour)), ..self }
    }

    pub fn sense(self, sense: egui::Sense) -> Self {
        Self { sense, ..self }
    }

    pub fn show(self, ui: &Ui, rect: Rect) -> Response {
        let (response, ink) = self.body(ui, rect);
        let painter = ui.painter();
        let font = if rect.height() < BODY_TYPE_HEIGHT { CAPTION } else { BODY };
        let label = painter.layout_no_wrap(self.label.into(), font, ink);
        let icon_width = self.icon.map_or(0.0, |_| ICON_WIDTH + if self.label.is_empty() { 0.0 } else { ICON_GAP });
        let content = Rect::from_center_size(rect.center(), label.size() + vec2(icon_width, 0.0));
        if let Some(icon) = self.icon {
            icon.paint(painter, content.left_center() + vec2(ICON_WIDTH / 2.0, 0.0), ink);
        }
        painter.galley(content.min + vec2(icon_width, 0.0), label, ink);
        response
    }

    /// A switch for an on-or-off parameter.
    pub fn toggle(self, ui: &Ui, rect: Rect, setter: &ParamSetter, (param, colour): (&BoolParam, Color32)) {
        if self.lit(param.value(), colour).show(ui, rect).clicked() {
            gesture::set(setter, param, !param.unmodulated_plain_value());
        }
    }

    /// The head of a drop-down menu.
    pub fn menu(self, ui: &Ui, mut rect: Rect, items: impl FnOnce(&mut Ui)) {
        let (response, ink) = self.body(ui, rect);
        Icon::Chevron.paint(ui.painter(), rect.cut_right(24.0).center(), MUTED);
        rect.cut_left(10.0);
        Text::new(self.label, BODY, ink).fit(ui.painter(), rect, Align::Min);
        Popup::menu(&response).gap(4.0).width(response.rect.width()).show(|ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            items(ui);
        });
    }

    /// Senses the pointer and paints the ground. Gives the colour for what stands on it.
    fn body(&self, ui: &Ui, rect: Rect) -> (Response, Color32) {
        let response = ui.interact(rect, ui.scope_id().with(self.name), self.sense);
        response.widget_info(|| WidgetInfo {
            selected: self.switch.map(|(on, _)| on),
            current_text_value: Some(self.label.into()).filter(|label| label != self.name),
            ..WidgetInfo::labeled(Role::Button, ui.is_enabled(), self.name)
        });
        let ground = if response.hovered() { HOVERED } else { RAISED };
        let (fill, edge, ink) = match self.switch {
            Some((true, colour)) => (ground.lerp_to_gamma(colour, 0.2), colour.gamma_multiply(0.8), colour),
            _ => (ground, ground, if ui.is_enabled() { TEXT } else { FAINT }),
        };
        ui.painter().rect(rect, CONTROL_RADIUS, fill, (1.0, edge), StrokeKind::Inside);
        (response.on_hover_text(self.help), ink)
    }
}
