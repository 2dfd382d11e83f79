//! An open editor on a playing plugin, and a hand to work it.

pub mod host;
pub mod sound;

use std::sync::{Arc, LazyLock};

use egui::{Event, Key, PointerButton, Pos2, Rect, Vec2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use hushmark_engine::{Edit, Room};
use hushmark_plugin::{Geometry, Hushmark, Notice, Shared, View};
use nice_plug::context::gui::GuiContext;
use nice_plug::prelude::Param;

use self::host::{Host, Told};

pub const STEP_S: f32 = 1.0 / 30.0;

/// The ambience, and the first two beeps in slots 2 and 3, unlocked.
pub static ROOM: LazyLock<Box<Room>> = LazyLock::new(|| {
    let mut room = sound::FULL_ROOM.clone();
    for (slot, state) in sound::FULL_ROOM.states().skip(1) {
        room.apply(if slot <= 2 { Edit::Unlock(state.id()) } else { Edit::Forget(state.id()) }).unwrap();
    }
    room
});

/// Sets a parameter as automation would.
pub fn automate<P: Param>(param: &P, value: P::Plain) {
    // SAFETY: the parameter is borrowed.
    unsafe { param.as_ptr()._internal_set_normalized_value(param.preview_normalized(value)) };
}

pub struct Rig {
    pub plugin: Hushmark,
    pub shared: Arc<Shared>,
    pub host: Arc<Host>,
    pub editor: Harness<'static, View>,
}

impl Rig {
    pub fn new() -> Self {
        Self::open(sound::plugin(), vec2(Geometry::default().width, Geometry::default().height))
    }

    pub fn with_room(room: &Room) -> Self {
        let mut rig = Self::new();
        rig.shared.rooms.lock().load(room);
        rig.settle();
        rig
    }

    pub fn open(plugin: Hushmark, size: Vec2) -> Self {
        let (shared, host) = (plugin.shared.clone(), Arc::new(Host::default()));
        let view = View::new(shared.clone(), GuiContext::new(host.clone()));
        let harness = Harness::builder().with_size(size).with_step_dt(STEP_S).with_context_setup(View::install);
        let editor = harness.build_ui_state(
            |ui, view: &mut View| {
                // The harness leaves a margin, which a window does not.
                let mut ui = ui.new_child(egui::UiBuilder::new().max_rect(ui.content_rect()));
                ui.set_clip_rect(ui.max_rect());
                view.show(&mut ui);
            },
            view,
        );
        Self { plugin, shared, host, editor }
    }

    /// Closes the editor.
    pub fn close(self) -> Hushmark {
        self.plugin
    }

    /// Lets the host echo, and the editor act and draw the result.
    pub fn settle(&mut self) {
        for _ in 0..3 {
            self.editor.step();
            self.host.echo();
        }
    }

    pub fn wait(&mut self, duration_s: f32) {
        self.editor.run_steps((duration_s / STEP_S) as usize);
    }

    /// Plays with a frame of the editor after every half second.
    pub fn play(&mut self, samples: &[f32]) {
        for stretch in samples.chunks(sound::RATE_HZ as usize / 2) {
            sound::play(&mut self.plugin, stretch.to_vec());
            self.editor.step();
        }
    }

    pub fn room(&self) -> Box<Room> {
        sound::room_of(&self.plugin)
    }

    pub fn rect(&self, name: &str) -> Rect {
        self.editor.get_by_label(name).rect()
    }

    pub fn reading(&self, name: &str) -> String {
        self.editor.get_by_label(name).value().unwrap()
    }

    pub fn warning(&self) -> String {
        match &*self.shared.notice.lock() {
            Some(Notice::Warning(text)) => text.clone(),
            other => panic!("expected a warning, and found {other:?}"),
        }
    }

    /// Takes what the host has been told about a parameter.
    pub fn told(&self, param: &impl Param) -> Vec<Told> {
        self.host
            .log
            .lock()
            .unwrap()
            .extract_if(.., |(about, _)| *about == param.as_ptr())
            .map(|(_, told)| told)
            .collect()
    }

    pub fn click(&mut self, name: &str) {
        self.editor.get_by_label(name).click();
        self.settle();
    }

    /// Opens a menu, and clicks the items that start so.
    pub fn choose(&mut self, menu: &str, items: &[&str]) {
        self.click(menu);
        for item in items {
            self.editor.get_by(|node| node.label().is_some_and(|label| label.starts_with(item))).click();
            self.settle();
        }
    }

    pub fn type_into(&mut self, name: &str, text: &str, then: Key) {
        self.click(name);
        self.editor.event(Event::Text(text.into()));
        self.editor.key_press(then);
        self.settle();
    }

    pub fn press(&mut self, at: Pos2) {
        self.editor.hover_at(at);
        self.editor.drag_at(at);
        self.settle();
    }

    pub fn release(&mut self, at: Pos2) {
        let modifiers = Default::default();
        self.editor.event(Event::PointerButton { pos: at, button: PointerButton::Primary, pressed: false, modifiers });
        self.settle();
    }

    /// Drags in four moves, none of which the host echoes before the end.
    pub fn drag(&mut self, name: &str, by: Vec2) {
        let from = self.rect(name).center();
        self.press(from);
        for quarter in 1..=4 {
            self.editor.hover_at(from + by * quarter as f32 / 4.0);
            self.editor.step();
        }
        self.release(from + by);
    }
}
