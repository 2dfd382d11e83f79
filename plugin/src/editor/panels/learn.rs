//! The Learn button. Held, it teaches until it is let go; clicked, until it is clicked again.

use egui::{Rect, Ui};

use crate::editor::Scene;
use crate::editor::actions::Action;
use crate::editor::theme::ALARM;
use crate::editor::widgets::CLICK_AND_DRAG;
use crate::editor::widgets::button::Button;
use crate::editor::widgets::icon::Icon;

/// A shorter press is a click.
const HOLD_S: f64 = 0.35;
const HELP: &str = "Hold while only the noise plays, or click to start and again to stop. From then on that sound is \
    removed, even if it is like a voice.";

#[derive(Default)]
pub struct LearnButton {
    /// While the pointer is down on it: from when on letting go ends the lesson.
    ends_from_s: Option<f64>,
}

impl LearnButton {
    pub fn show(&mut self, ui: &Ui, rect: Rect, scene: &Scene) {
        let (param, setter, learning) = (&scene.shared.params.learn, &scene.setter, scene.settings.learn);
        let response = Button::new("Learn", HELP)
            .label(if learning { "Learning…" } else { "Learn" })
            .icon(Icon::Record)
            .lit(learning, ALARM)
            .sense(CLICK_AND_DRAG)
            .show(ui, rect);
        let (time_s, primary_down) = ui.input(|input| (input.time, input.pointer.primary_down()));
        let down = response.is_pointer_button_down_on() && primary_down;

        // A quick click begins and ends within one frame.
        if self.ends_from_s.is_none() && (down || response.clicked()) {
            setter.begin_set_parameter(param);
            self.ends_from_s = Some(if learning { time_s } else { time_s + HOLD_S });
            if !learning {
                scene.ask(Action::BeginLesson);
                setter.set_parameter(param, true);
                scene.shared.set_editor_teaches(true);
            }
        }
        if !down && let Some(ends_from_s) = self.ends_from_s.take() {
            if time_s >= ends_from_s {
                setter.set_parameter(param, false);
                scene.shared.set_editor_teaches(false);
            }
            setter.end_set_parameter(param);
        }
    }
}
