//! A card for each slot: what its state sounds like, how much it is heard, and its controls.

use egui::{Align, FontId, Painter, Rect, Shape, StrokeKind, Ui, pos2, remap_clamp, vec2};
use hushmark_engine::{AMBIENCE, Edit, SLOTS, State};

use super::spectrum::RANGE_HZ;
use super::state_menu;
use crate::editor::Scene;
use crate::editor::actions::Action;
use crate::editor::live::curve::{Outline, Point};
use crate::editor::theme::{self, CAPTION, CAUTION, FAINT, MUTED, OUTLINE, PANEL, PANEL_RADIUS, STATES, TEXT, WINDOW};
use crate::editor::widgets::Cut;
use crate::editor::widgets::button::Button;
use crate::editor::widgets::entry::Entry;
use crate::editor::widgets::icon::Icon;
use crate::editor::widgets::knob::Knob;
use crate::editor::widgets::paint::{self, Text};

const MARGIN: f32 = 8.0;
const HEADING_HEIGHT: f32 = 18.0;
/// A name is set in the first of these that fits.
const NAME_SIZES: [f32; 3] = [12.0, 11.0, 10.0];
/// A thumbnail spans this much below its own peak.
const THUMBNAIL_RANGE_DB: f32 = 50.0;
const KEEP: &str = "How much of this sound stays. At 0% it goes down with the room tone, and at 100% you hear it as \
    it was. Raising it pins the state to its slot.";
const AUDITION: &str =
    "Play a likeness of this sound, made from what has been learned of it. The host must be running audio.";

pub fn show(ui: &mut Ui, rect: Rect, scene: &Scene) {
    for (slot, rect) in rect.columns::<SLOTS>(6.0).into_iter().enumerate() {
        match scene.room.state(slot).zip(scene.outlines[slot].as_ref()) {
            Some((state, outline)) => Card { scene, slot, state, outline }.show(ui, rect),
            None => empty(ui, rect, slot, scene),
        }
    }
}

fn empty(ui: &mut Ui, rect: Rect, slot: usize, scene: &Scene) {
    let painter = ui.painter();
    painter.rect(
        rect,
        PANEL_RADIUS,
        WINDOW.lerp_to_gamma(PANEL, 0.4),
        (1.0, OUTLINE.gamma_multiply(0.7)),
        StrokeKind::Inside,
    );
    let mut inside = rect.shrink(MARGIN);
    let number = inside.cut_top(HEADING_HEIGHT).cut_left(HEADING_HEIGHT);
    painter.circle_stroke(number.center(), 8.0, (1.0, STATES[slot].gamma_multiply(0.45)));
    Text::new((slot + 1).to_string(), theme::strong(11.0), FAINT).fit(painter, number, Align::Center);
    let words = if slot == AMBIENCE { "Room tone" } else { "Free slot" };
    Text::new(words, CAPTION, FAINT).fit(painter, rect, Align::Center);
    // Automation can raise Keep before a sound arrives. That must not be hidden.
    if scene.settings.keep[slot] > 0.0 {
        keep(ui, inside.cut_bottom(36.0), slot, scene);
    }
}

fn keep(ui: &mut Ui, mut rect: Rect, slot: usize, scene: &Scene) {
    let knob =
        Knob { param: &scene.shared.params.slots[slot].keep, setter: &scene.setter, colour: STATES[slot], help: KEEP };
    knob.dial(ui, rect.cut_left(rect.height()));
    rect.cut_left(MARGIN);
    Text::caption("Keep").fit(ui.painter(), rect.cut_top(rect.height() / 2.0 - 1.0), Align::Min);
    knob.value(ui, rect.with_max_y(rect.top() + 17.0), theme::strong(12.5), Align::Min);
}

struct Card<'a> {
    scene: &'a Scene<'a>,
    slot: usize,
    state: &'a State,
    outline: &'a Outline,
}

impl Card<'_> {
    fn show(&self, ui: &mut Ui, rect: Rect) {
        let (colour, glow) = (STATES[self.slot], self.scene.live.glow(self.slot));
        let (fill, edge) = (PANEL.lerp_to_gamma(colour, 0.05 * glow), OUTLINE.lerp_to_gamma(colour, 0.85 * glow));
        ui.painter().rect(rect, PANEL_RADIUS, fill, (1.0, edge), StrokeKind::Inside);

        let mut inside = rect.shrink(MARGIN);
        self.heading(ui, inside.cut_top(HEADING_HEIGHT));
        self.buttons(ui, inside.cut_bottom(20.0));
        inside.cut_bottom(4.0);
        keep(ui, inside.cut_bottom(36.0), self.slot, self.scene);
        inside.cut_bottom(5.0);
        self.figures(ui, inside.cut_bottom(16.0), glow);
        inside.cut_top(6.0);
        inside.cut_bottom(2.0);
        self.thumbnail(ui.painter(), inside, glow);
        self.audition(ui, inside);
        if self.state.is_pinned() {
            let pin = Rect::from_center_size(pos2(inside.right() - 5.0, rect.bottom() - 52.0), vec2(12.0, 14.0));
            Icon::Pin.paint(ui.painter(), pin.center(), MUTED);
            let why = if self.state.is_taught() { "Taught, and pinned to this slot." } else { "Pinned to this slot." };
            paint::describe(ui, pin, &self.name_of("pin"), why).on_hover_text(why);
        }
    }

    fn name_of(&self, part: &str) -> String {
        format!("State {} {part}", self.slot + 1)
    }

    fn heading(&self, ui: &mut Ui, mut rect: Rect) {
        paint::badge(ui.painter(), rect.cut_left(HEADING_HEIGHT).center(), 8.5, self.slot);
        rect.cut_left(5.0);
        rect.max.x += 4.0;
        let (id, name) = (self.state.id(), self.state.name());
        let fits =
            |font: &FontId| ui.painter().layout_no_wrap(name.to_string(), font.clone(), TEXT).size().x < rect.width();
        let font = NAME_SIZES.map(theme::strong).into_iter().find(fits).unwrap_or(theme::strong(NAME_SIZES[1]));
        let entry = Entry {
            id: ui.scope_id().with(id),
            name: self.name_of("name"),
            text: &name,
            font,
            colour: TEXT,
            align: Align::Min,
        };
        if let Some(name) = entry.show(ui, rect) {
            self.scene.ask(Action::Edit(Edit::rename(id, &name)));
        }
    }

    fn thumbnail(&self, painter: &Painter, rect: Rect, glow: f32) {
        let peak_dbfs = self.outline.points.iter().map(|point| point[1]).fold(f32::MIN, f32::max);
        let [lowest, highest] = RANGE_HZ.map(f32::log10);
        let place = |&[decade, level_dbfs]: &Point| {
            let y = remap_clamp(peak_dbfs - level_dbfs, 0.0..=THUMBNAIL_RANGE_DB, rect.y_range());
            pos2(remap_clamp(decade, lowest..=highest, rect.x_range()), y)
        };
        let colour = STATES[self.slot];
        let shades = [0.35 + 0.25 * glow, 0.03].map(|alpha| colour.gamma_multiply(alpha));
        paint::area(painter, &self.outline.points.iter().map(place).collect::<Vec<_>>(), rect, shades);
        for feature in &self.outline.features {
            painter.add(Shape::line(feature.iter().map(place).collect(), (1.0, colour)));
        }
    }

    fn audition(&self, ui: &Ui, mut rect: Rect) {
        let name = self.name_of("audition");
        let button = Button::new(&name, AUDITION).label("").icon(Icon::Play);
        if button.show(ui, rect.cut_right(20.0).cut_top(18.0)).clicked() {
            self.scene.shared.audition(self.slot);
        }
    }

    fn figures(&self, ui: &Ui, rect: Rect, glow: f32) {
        let level = format!("{} dB", paint::decibels(self.state.level_dbfs()));
        let share = format!("{:.0} %", 100.0 * self.scene.room.share_of_time(self.slot));
        let heard = match self.state.idle_s() {
            _ if self.slot == AMBIENCE => "always".into(),
            _ if glow > 0.5 => "now".into(),
            idle_s @ ..99.0 => format!("{idle_s:.0} s ago"),
            idle_s @ ..5_940.0 => format!("{:.0} min ago", idle_s / 60.0),
            idle_s => format!("{:.0} h ago", idle_s / 3_600.0),
        };
        let reading = format!("{level}, {heard}, {}", if glow > 0.5 { "sounding" } else { "quiet" });
        let help = format!("Its level in dBFS, and when it was last heard. It has sounded for {share} of the time.");
        paint::describe(ui, rect, &self.name_of("activity"), &reading).on_hover_text(help);
        Text::caption(level).fit(ui.painter(), rect, Align::Min);
        Text::caption(heard).fit(ui.painter(), rect, Align::Max);
    }

    fn buttons(&self, ui: &Ui, mut rect: Rect) {
        let Self { scene, slot, state, .. } = *self;
        let mut next = || rect.cut_right(27.0).with_min_x(rect.right() + 3.0);
        let more = Button::new(&self.name_of("menu"), "Rename, merge or forget this state.")
            .label("")
            .icon(Icon::More)
            .show(ui, next());
        egui::Popup::menu(&more).gap(4.0).show(|ui| state_menu::show(ui, scene, state));

        let lock = self.name_of("lock");
        let lock = Button::new(&lock, "Lock: never adapt, merge or replace this state.").label("").icon(Icon::Lock);
        if lock.lit(state.is_locked(), STATES[slot]).show(ui, next()).clicked() {
            scene.ask(Action::Edit(if state.is_locked() { Edit::Unlock(state.id()) } else { Edit::Lock(state.id()) }));
        }

        let (solo, soloed) = (self.name_of("solo"), scene.settings.solo == Some(slot));
        let solo = Button::new(&solo, "Hear only what is removed of this sound.").label("Solo");
        if solo.lit(soloed, CAUTION).show(ui, rect).clicked() {
            scene.shared.set_solo((!soloed).then_some(slot));
        }
    }
}
