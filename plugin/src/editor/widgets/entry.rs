//! Text that turns into a field when clicked.

use egui::text::{CCursor, CCursorRange};
use egui::{Align, Align2, Color32, CursorIcon, FontId, Id, Key, Rect, Role, TextEdit, Ui, WidgetInfo};

use super::{CLICK, paint};

pub struct Entry<'a> {
    pub id: Id,
    /// The accessible name.
    pub name: String,
    pub text: &'a str,
    pub font: FontId,
    pub colour: Color32,
    pub align: Align,
}

impl Entry<'_> {
    /// Gives what was typed, once Enter or a click elsewhere confirms it. Escape cancels.
    pub fn show(self, ui: &mut Ui, rect: Rect) -> Option<String> {
        let field_id = self.id.with("field");
        let Some(mut draft) = ui.data(|data| data.get_temp::<String>(self.id)) else {
            let response = ui.interact(rect, self.id, CLICK).on_hover_cursor(CursorIcon::Text);
            response.widget_info(|| WidgetInfo {
                current_text_value: Some(self.text.into()),
                ..WidgetInfo::labeled(Role::Button, true, &self.name)
            });
            if response.clicked() {
                self.begin(ui, field_id);
            }
            response.on_hover_text(format!("{}\nClick to type.", self.text));
            paint::Text::new(self.text, self.font, self.colour).fit(ui.painter(), rect, self.align);
            return None;
        };

        let field = TextEdit::singleline(&mut draft).id(field_id).font(self.font).margin(egui::vec2(2.0, 0.0));
        let response = ui.place(rect, field.align(Align2([self.align, Align::Center]))).accessible_name(self.name);
        if response.has_focus() {
            ui.data_mut(|data| data.insert_temp(self.id, draft));
            return None;
        }
        ui.data_mut(|data| data.remove::<String>(self.id));
        (draft != self.text && !ui.input(|input| input.key_pressed(Key::Escape))).then_some(draft)
    }

    fn begin(&self, ui: &Ui, field_id: Id) {
        ui.data_mut(|data| data.insert_temp(self.id, self.text.to_owned()));
        ui.memory_mut(|memory| memory.request_focus(field_id));
        let mut state = TextEdit::load_state(ui, field_id).unwrap_or_default();
        state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(self.text.chars().count()))));
        state.store(ui, field_id);
    }
}
