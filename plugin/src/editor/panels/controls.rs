//! The rail at the left: the knobs, the switches and the choices.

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

const SMALL_KNOBS_HEIGHT: f32 = 84.0;
const SWITCH_HEIGHT: f32 = 30.0;
const CHOICE_HEIGHT: f32 = 22.0;
const LARGEST_DIAL: f32 = 200.0;
const TALLEST: f32 = 520.0;

pub fn show(ui: &mut Ui, rect: Rect, scene: &Scene, learn: &mut LearnButton) {
    let params = &scene.shared.params;
    let knob = |param, help| Knob { param, setter: &scene.setter, colour: ACCENT, help };
    let mut inside = paint::panel(ui.painter(), rect);
    paint::title(ui.painter(), &mut inside, params.reduction.name(), "");
    inside.set_height(inside.height().min(TALLEST));
    // Tall windows get air between the groups, and short ones give it to the large knob.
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

    let small: [(&FloatParam, _); 3] =
        [(&params.novelty, NOVELTY), (&params.adaptation, ADAPTATION), (&params.speech_guard, SPEECH_GUARD)];
    for (mut rect, (param, help)) in inside.cut_bottom(SMALL_KNOBS_HEIGHT).columns::<3>(0.0).into_iter().zip(small) {
        Text::caption(param.name()).fit(ui.painter(), rect.cut_top(14.0).expand(4.0), Align::Center);
        rect.cut_top(6.0);
        knob(param, help).value(ui, rect.cut_bottom(18.0), theme::strong(12.5), Align::Center);
        knob(param, help).dial(ui, rect);
    }

    inside.cut_bottom(air);
    let size = LARGEST_DIAL.min(inside.height() - 8.0);
    let mut large = Rect::from_center_size(inside.center(), egui::vec2(size, size + 8.0));
    let reduction = knob(&params.reduction, REDUCTION);
    reduction.dial(ui, large.with_max_y(large.top() + size));
    let value = Rect::from_center_size(large.cut_bottom(24.0).center(), egui::vec2(92.0, 24.0));
    reduction.value(ui, value, theme::strong((size / 8.0).clamp(16.0, 21.0).round()), Align::Center);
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
