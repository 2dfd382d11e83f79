//! The notice, laid over the top of the views.

use egui::{Align2, Area, Frame, Margin, Order, Rect, Ui, vec2};

use crate::editor::Scene;
use crate::editor::actions::Action;
use crate::editor::theme::{ACCENT, CAUTION, PANEL, PANEL_RADIUS};
use crate::editor::widgets::button::Button;
use crate::editor::widgets::icon::Icon;
use crate::notice::Notice;

const DONE_S: f64 = 5.0;
const WIDEST: f32 = 440.0;

#[derive(Default)]
pub struct Banner {
    /// The notice on show, and since when.
    shown: Option<(Notice, f64)>,
}

impl Banner {
    /// Clears the notice when it is dismissed or has had its time.
    pub fn show(&mut self, ui: &Ui, over: Rect, scene: &Scene) {
        let notice = &mut *scene.shared.notice.lock();
        let offers = matches!(notice, Some(Notice::Offer(_)));
        let time_s = ui.input(|input| input.time);
        if self.shown.as_ref().map(|(shown, _)| shown) != notice.as_ref() {
            self.shown = notice.clone().map(|notice| (notice, time_s));
        }
        let (text, colour, expired) = match &self.shown {
            None => return,
            Some((Notice::Done(text), since_s)) => (text, ACCENT, time_s - since_s > DONE_S),
            Some((Notice::Warning(text) | Notice::Offer(text), _)) => (text, CAUTION, false),
        };
        let frame = Frame::new()
            .fill(PANEL.lerp_to_gamma(colour, 0.12))
            .stroke((1.0, colour))
            .corner_radius(PANEL_RADIUS)
            .inner_margin(Margin::symmetric(12, 8))
            .shadow(ui.visuals().popup_shadow);
        let area = Area::new(ui.scope_id().with(text))
            .order(Order::Middle)
            .sense(egui::Sense::hover())
            .pivot(Align2::CENTER_TOP);
        let dismissed = area.fixed_pos(over.center_top() + vec2(0.0, 40.0)).show(ui, |ui| {
            ui.set_max_width(WIDEST);
            frame.show(ui, |ui| ui.horizontal(|ui| contents(ui, text, offers.then_some(scene))).inner).inner
        });
        if dismissed.inner || expired {
            *notice = None;
        }
    }
}

fn contents(ui: &mut Ui, text: &str, offering: Option<&Scene>) -> bool {
    ui.add(egui::Label::new(text).wrap());
    if let Some(scene) = offering {
        let (_, rect) = ui.allocate_space(vec2(52.0, 22.0));
        if Button::new("Load", "Replace the states with that room's. Undo brings them back.").show(ui, rect).clicked() {
            scene.ask(Action::AcceptOffer);
        }
    }
    let (_, rect) = ui.allocate_space(vec2(22.0, 22.0));
    Button::new("Dismiss", "Close this message.").label("").icon(Icon::Cross).show(ui, rect).clicked()
}
