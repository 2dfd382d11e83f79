//! The knobs, the switches and the choices.

use egui::{Align, Color32, Rect, Ui};
use nice_plug::prelude::{Enum, EnumParam, FloatParam, Param};

use super::learn::LearnButton;
use crate::editor::Scene;
use crate::editor::theme::{self, ACCENT, CAUTION, OUTLINE, STATES};
use crate::editor::widgets::button::Button;
use crate::editor::widgets::icon::Icon;
use crate::editor::widgets::knob::Knob;
use crate::editor::widgets::paint::{self, Text};
use crate::editor::widgets::{Cut, gesture};

const REDUCTION: &str = "How far the room tone goes down; other noises go down to that same tone. Low settings \
    keep the place around the voice, and high ones make the pauses silent.";
const FLOOR: &str = "The RMS level of the last pauses in dBFS, before cleaning and after. Audiobooks need −60 or less.";
const DEREVERB: &str =
    "Takes the room off the voice: from as it was recorded, to dry. It leaves the noise to Reduction.";
const DECAY: &str = "How long the room takes to die away by 60 dB, and how much of the voice's level is now being \
    removed as its echo.";
const KEEP_EFFECTS: &str = "How much stays of all that comes and goes: doors, steps and music, with a card or without. \
    At 100% only the room tone is lowered.";
const ROOM_TONE: &str = "A level for the pauses. Each take is lowered just as far as it needs, up to Reduction, so that \
    cuts match.";
const NOVELTY: &str = "How unlike the known noises a sound must be to get a state of its own. Lower catches \
    fainter sounds and fills the slots sooner.";
const ADAPTATION: &str = "How long the room tone is remembered. Short follows wind and traffic, and long holds a \
    steady room still.";
const SPEECH_GUARD: &str = "Higher keeps more breath and soft consonants, with more noise around the words. Lower \
    is cleaner and can thin the voice.";
const ENGINES: [&str; 3] = [
    "A small neural network finds the voice. The best choice for nearly everything.",
    "A codebook of speech spectra finds the voice, with no network. It leaves more noise.",
    "A model of how speech sounds move finds the voice, with no network. It leaves more noise.",
];
const CHANNELS: [&str; 3] = [
    "One gain while both channels hold the same sounds, and a gain each while they do not. It lights in \
        another colour while they are apart.",
    "One gain for both channels, so that the image never moves.",
    "Each channel is cleaned as if it were alone.",
];
const KEEP_HUM: &str = "Mains hum and buzz are found by themselves, and subtracted from under the words. This leaves \
    them in. It shows the frequency while there is one.";

const SMALL_KNOB_HEIGHT: f32 = 84.0;
const SWITCH_HEIGHT: f32 = 30.0;
const CHOICE_HEIGHT: f32 = 22.0;
const TALLEST: f32 = 520.0;

pub fn show(ui: &mut Ui, rect: Rect, scene: &Scene, learn: &mut LearnButton) {
    let params = &scene.shared.params;
    let mut inside = paint::panel(ui.painter(), rect);
    inside.set_height(inside.height().min(TALLEST));
    // Tall windows get air between the groups, and short ones give it to the large knobs.
    let air = egui::remap_clamp(inside.height(), 320.0..=520.0, 6.0..=20.0).round();

    let apart = scene.live.latest().is_some_and(|moment| !moment.linked);
    choice(
        ui,
        inside.cut_bottom(CHOICE_HEIGHT),
        scene,
        &params.channels,
        CHANNELS,
        if apart { STATES[2] } else { ACCENT },
    );
    inside.cut_bottom(4.0);
    choice(ui, inside.cut_bottom(CHOICE_HEIGHT), scene, &params.engine, ENGINES, ACCENT);
    divider(ui, inside.cut_bottom(2.0 * air));
    let [freeze, listen] = inside.cut_bottom(SWITCH_HEIGHT).columns(6.0);
    Button::new("Freeze", "Stop learning. The known noises are still removed, and every bounce comes out the same.")
        .icon(Icon::Freeze)
        .toggle(ui, freeze, &scene.setter, (&params.freeze, STATES[2]));
    Button::new("Listen", "Hear only what is removed. If you hear words in it, raise Speech Guard.")
        .icon(Icon::Listen)
        .toggle(ui, listen, &scene.setter, (&params.listen, CAUTION));
    inside.cut_bottom(6.0);
    let [lesson, hum] = inside.cut_bottom(SWITCH_HEIGHT).columns(6.0);
    learn.show(ui, lesson, scene);
    let found =
        scene.live.latest().and_then(|moment| moment.hum).map(|hum| format!("Keep {:.0} Hz hum", hum.frequency_hz));
    Button::new("Keep Hum", KEEP_HUM).label(found.as_deref().unwrap_or("Keep Hum")).toggle(
        ui,
        hum,
        &scene.setter,
        (&params.keep_hum, CAUTION),
    );
    divider(ui, inside.cut_bottom(2.0 * air));

    let small =
        [(&params.speech_guard, SPEECH_GUARD), (&params.room_tone, ROOM_TONE), (&params.keep_effects, KEEP_EFFECTS)];
    for (rect, (param, help)) in inside.cut_bottom(SMALL_KNOB_HEIGHT).columns::<3>(0.0).into_iter().zip(small) {
        small_knob(ui, rect, &knob(scene, param, help));
    }
    inside.cut_bottom(air);

    let [reduction, dereverb] = inside.columns(6.0);
    let floors = scene.live.floor.floors().map(|it| [it.before_dbfs, it.after_dbfs].map(paint::decibels));
    let floors = floors.map_or("Floor –".into(), |[before, after]| format!("Floor {before} to {after}"));
    large_knob(ui, reduction, &knob(scene, &params.reduction, REDUCTION), ("Floor", &floors, FLOOR));
    let decay_s = scene.live.history.moments.back().and_then(|moment| moment.decay_s);
    let mut echo = decay_s.map_or("Decay –".into(), |decay_s| format!("Decay {decay_s:.1} s"));
    if scene.settings.dereverb > 0.0 {
        echo += &format!(", {} dB", paint::decibels(scene.live.history.reverb_db()));
    }
    large_knob(ui, dereverb, &knob(scene, &params.dereverb, DEREVERB), ("Decay", &echo, DECAY));
}

/// The knobs that govern what is learned, which stand beside the timeline that shows it.
pub fn show_tracking(ui: &mut Ui, rect: Rect, scene: &Scene) {
    let (params, inside) = (&scene.shared.params, paint::panel(ui.painter(), rect));
    let (upper, lower) = inside.split_top_bottom_at_fraction(0.5);
    for (half, param, help) in [(upper, &params.novelty, NOVELTY), (lower, &params.adaptation, ADAPTATION)] {
        let size = egui::vec2(half.width(), SMALL_KNOB_HEIGHT.min(half.height() - 2.0));
        small_knob(ui, Rect::from_center_size(half.center(), size), &knob(scene, param, help));
    }
}

fn knob<'a>(scene: &'a Scene, param: &'a FloatParam, help: &'a str) -> Knob<'a> {
    Knob { param, setter: &scene.setter, colour: ACCENT, help }
}

fn small_knob(ui: &mut Ui, mut rect: Rect, knob: &Knob) {
    Text::caption(knob.param.name()).fit(ui.painter(), rect.cut_top(14.0).expand(4.0), Align::Center);
    rect.cut_top(6.0);
    knob.value(ui, rect.cut_bottom(18.0), theme::strong(12.5), Align::Center);
    knob.dial(ui, rect);
}

/// With a read-out under it, which has a name, a reading and an explanation.
fn large_knob(ui: &mut Ui, rect: Rect, knob: &Knob, (name, reading, help): (&str, &str, &str)) {
    const LABELS_HEIGHT: f32 = 56.0;
    let mut rect = Rect::from_center_size(
        rect.center(),
        egui::vec2(rect.width(), rect.height().min(rect.width() + LABELS_HEIGHT)),
    );
    Text::new(knob.param.name(), theme::strong(12.5), theme::TEXT).fit(ui.painter(), rect.cut_top(16.0), Align::Center);
    rect.cut_top(4.0);
    let line = rect.cut_bottom(15.0);
    paint::describe(ui, line, name, reading).on_hover_text(help);
    Text::caption(reading).fit(ui.painter(), line.expand(4.0), Align::Center);
    knob.value(ui, rect.cut_bottom(21.0), theme::strong(16.0), Align::Center);
    knob.dial(ui, rect);
}

fn divider(ui: &Ui, rect: Rect) {
    ui.painter().hline(rect.x_range(), ui.painter().round_to_pixel_center(rect.center().y), (1.0, OUTLINE));
}

fn choice<T: Enum + PartialEq + 'static>(
    ui: &Ui,
    mut rect: Rect,
    scene: &Scene,
    param: &EnumParam<T>,
    helps: [&str; 3],
    colour: Color32,
) {
    Text::caption(param.name()).fit(ui.painter(), rect.cut_left(56.0), Align::Min);
    for (index, rect) in rect.columns::<3>(3.0).into_iter().enumerate() {
        let button = Button::new(T::variants()[index], helps[index]).lit(param.value().to_index() == index, colour);
        if button.show(ui, rect).clicked() {
            gesture::set(&scene.setter, param, T::from_index(index));
        }
    }
}
