//! The editor. [`View`] is all of it but the window, so that tests and benchmarks need no display.

mod actions;
mod choice;
mod files;
mod handle;
mod live;
mod main_thread;
mod panels;
mod presets;
mod scene;
mod status;
mod teardown;
mod theme;
mod widgets;
mod window;

use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use anyhow::Context as _;
use egui::{Context, Ui};
use hushmark_engine::Room;
use nice_plug::context::gui::GuiContext;

pub use self::actions::Action;
use self::actions::RoomActions;
use self::choice::Choice;
use self::files::Dialog;
use self::live::Live;
use self::panels::Panels;
use self::scene::Scene;
pub use self::window::Window;
use crate::notice::Notice;
use crate::shared::Shared;

/// Time between frames, with input and without.
const REPAINT_LIVE: Duration = Duration::from_millis(33);
const REPAINT_IDLE: Duration = Duration::from_millis(100);

const NONE_CHOSEN: &str = "No room was chosen";

/// An open editor.
pub struct View {
    shared: Arc<Shared>,
    host: GuiContext,
    live: Live,
    /// This frame's copy, so that a host that saves never waits for the drawing.
    room: Box<Room>,
    panels: Panels,
    dialog: Option<Dialog>,
    choice: Option<Choice>,
    /// A chosen room, with its name, that waits for the user's word.
    offer: Option<(String, Box<Room>)>,
}

impl View {
    pub fn new(shared: Arc<Shared>, host: GuiContext) -> Self {
        let live = Live::new(shared.clone());
        Self {
            shared,
            host,
            live,
            room: Box::default(),
            panels: Panels::default(),
            dialog: None,
            choice: None,
            offer: None,
        }
    }

    /// Gives a context the editor's fonts and style. Call it before the first frame.
    pub fn install(context: &Context) {
        theme::install(context);
    }

    /// Builds one frame.
    pub fn show(&mut self, ui: &mut Ui) {
        self.catch_up(ui.input(|input| input.time));
        let mut scene = Scene::new(&self.shared, self.host.param_setter(), &self.room, &self.live);
        scene.choosing = self.choice.is_some();
        self.panels.show(ui, &scene);
        for action in scene.into_actions() {
            self.perform(action);
        }
        ui.request_repaint_after(if self.live.is_moving() { REPAINT_LIVE } else { REPAINT_IDLE });
    }

    /// Takes in what the audio thread and any file dialog have come up with since the last frame.
    fn catch_up(&mut self, time_s: f64) {
        let changes =
            self.live.update(time_s, |snapshot| self.choice.iter_mut().for_each(|choice| choice.hear(snapshot)));
        if let Some(warning) = changes.into_iter().find_map(status::warning) {
            self.tell(warning);
        }
        if self.choice.as_ref().is_some_and(Choice::has_heard_enough) {
            self.perform(Action::FinishChoosing);
        }
        if let Some(Poll::Ready(answer)) = self.dialog.as_mut().map(Dialog::poll) {
            self.dialog = None;
            answer.into_iter().for_each(|action| self.perform(action));
        }
        (*self.room).clone_from(self.shared.rooms.lock().room());
        if self.shared.settings().solo.is_some_and(|slot| self.room.state(slot).is_none()) {
            self.shared.set_solo(None);
        }
    }

    /// Does what a panel or a dialog asks for. A failure changes nothing, and becomes a notice.
    pub fn perform(&mut self, action: Action) {
        if let Err(error) = self.try_to(action) {
            self.tell(Notice::Warning(format!("{error:#}.")));
        }
    }

    fn try_to(&mut self, action: Action) -> anyhow::Result<()> {
        let rooms = RoomActions { shared: &self.shared, setter: self.host.param_setter() };
        match action {
            Action::Edit(edit) => rooms.edit(edit).context("Nothing has changed")?,
            Action::Undo => {
                rooms.undo();
                self.shared.clear_notice();
            }
            Action::BeginLesson => rooms.begin_lesson(),
            Action::Browse(kind) => _ = self.dialog.get_or_insert_with(|| Dialog::open(kind)),
            Action::Load(path) => {
                let name = files::name_of(&path);
                rooms.load(
                    &*files::read(&path).with_context(|| format!("{name} was not loaded"))?,
                    &files::room_name_of(&path),
                );
                self.tell(Notice::Done(format!("Loaded {name}.")));
            }
            Action::Save(path) => self.tell(files::save(path, &self.shared)),
            Action::ChooseFrom(folder) => self.choice = Some(Choice::among(&folder).context(NONE_CHOSEN)?),
            Action::FinishChoosing => {
                let choice = self.choice.take().context(NONE_CHOSEN)?;
                let (name, room) = choice.likeliest().context(NONE_CHOSEN)?;
                if self.shared.room().states().any(|(_, state)| state.is_pinned()) {
                    self.tell(Notice::Offer(format!(
                        "This sounds like “{name}”. Loading it replaces your pinned states."
                    )));
                    self.offer = Some((name.into(), Box::new(room.clone())));
                } else {
                    rooms.load(room, name);
                    self.tell(Notice::Done(format!("This sounds like “{name}”, which is now loaded.")));
                }
            }
            Action::AcceptOffer => {
                let (name, room) = self.offer.take().context(NONE_CHOSEN)?;
                rooms.load(&room, &name);
                self.tell(Notice::Done(format!("Loaded “{name}”.")));
            }
            Action::StopChoosing => self.choice = None,
        }
        Ok(())
    }

    fn tell(&self, notice: Notice) {
        *self.shared.notice.lock() = Some(notice);
    }
}

impl Drop for View {
    fn drop(&mut self) {
        self.shared.leave_editor();
        self.shared.notice.lock().take_if(|notice| matches!(notice, Notice::Offer(_)));
        if let Some(dialog) = self.dialog.take() {
            dialog.outlive_editor(self.shared.clone());
        }
    }
}
