//! A card's menu.

use egui::Ui;
use hushmark_engine::{AMBIENCE, Edit, State};

use crate::editor::Scene;
use crate::editor::actions::Action;

/// Some hosts pass no keys to a plugin, so a name can be picked as well as typed.
const NAMES: [&str; 12] =
    ["air con", "birds", "clothes", "dog", "door", "fan", "footsteps", "fridge", "hum", "keyboard", "phone", "traffic"];

pub fn show(ui: &mut Ui, scene: &Scene, state: &State) {
    let item = |ui: &mut Ui, label: &str, edit| scene.menu_item(ui, label, Action::Edit(edit));
    let id = state.id();
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    ui.menu_button("Rename", |ui| {
        NAMES.iter().for_each(|name| item(ui, name, Edit::rename(id, name)));
        ui.separator();
        item(ui, "Describe it for me", Edit::rename(id, ""));
    });

    let mergeable = scene.room.states().filter(|(slot, state)| *slot != AMBIENCE && !state.is_locked());
    let (itself, others): (Vec<_>, Vec<_>) = mergeable.partition(|(_, other)| other.id() == id);
    ui.add_enabled_ui(!itself.is_empty() && !others.is_empty(), |ui| {
        let menu = ui.menu_button("Merge into", |ui| {
            for (slot, heir) in others {
                item(ui, &format!("{}  {}", slot + 1, heir.name()), Edit::Merge { from: id, into: heir.id() });
            }
        });
        menu.response.on_disabled_hover_text("A merge takes two sounds that are not locked, and never the room tone.");
    });
    ui.separator();
    item(ui, "Forget", Edit::Forget(id));
}
