//! Opening and closing the editor.

use std::sync::Arc;
use std::thread;

use egui::{Context, Pos2, RawInput, Rect};
use hushmark_plugin::EngineChoice::{Classic, Hybrid, Trended};
use hushmark_plugin::{Geometry, View};
use nice_plug::context::gui::GuiContext;

use crate::rig::host::Host;
use crate::rig::{ROOM, Rig, automate, sound};

#[test]
fn editors_opened_and_closed_100_times_change_no_sample_and_leave_nothing_behind() {
    let input = sound::beep(1_500.0);
    let playing = |engine| {
        let plugin = sound::plugin();
        automate(&plugin.shared.params.engine, engine);
        plugin
    };
    let context = Context::default();
    View::install(&context);
    let mut tracks = [Hybrid, Classic, Trended].map(|engine| (engine, playing(engine), Vec::new()));
    for stretch in input.chunks(input.len() / 100) {
        for (_, plugin, output) in &mut tracks {
            let shared = plugin.shared.clone();
            thread::scope(|scope| {
                scope.spawn(|| output.extend(sound::play(plugin, stretch.to_vec())));
                let mut view = View::new(shared, GuiContext::new(Arc::new(Host::default())));
                let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, Geometry::SMALLEST));
                let frame = context.run_ui(RawInput { screen_rect, ..RawInput::default() }, |ui| view.show(ui));
                assert!(!frame.shapes.is_empty());
                frame.drop_without_applying_deltas();
            });
        }
    }
    for (engine, plugin, output) in tracks {
        assert!(output == sound::play(&mut playing(engine), input.clone()));
        assert_eq!(Arc::strong_count(&plugin.shared), 1);
    }
}

#[test]
fn nothing_is_sent_to_a_closed_editor() {
    let mut plugin = Rig::new().close();
    sound::play(&mut plugin, sound::beep(1_500.0));
    let feed = &plugin.shared.feed;
    assert_eq!(feed.moments.drain().count() + feed.snapshots.drain().count() + feed.changes.drain().count(), 0);
    assert_eq!(feed.input.take(), 0.0);
}

#[test]
fn closing_ends_solo_and_a_lesson_begun_in_the_editor() {
    let mut rig = Rig::with_room(&ROOM);
    rig.click("State 2 solo");
    rig.click("Learn");
    let plugin = rig.close();
    assert_eq!(plugin.shared.settings(), Default::default());

    let mut rig = Rig::open(plugin, Geometry::SMALLEST);
    rig.click("Learn");
    assert!(rig.shared.settings().learn);
}

#[test]
fn closing_leaves_an_automated_lesson_alone() {
    let mut rig = Rig::new();
    automate(&rig.shared.params.learn, true);
    rig.settle();
    assert!(rig.close().shared.settings().learn);
}

#[test]
fn undo_outlasts_the_window() {
    let mut rig = Rig::with_room(&ROOM);
    rig.choose("Room", &["Forget all"]);
    let mut rig = Rig::open(rig.close(), Geometry::SMALLEST);
    rig.click("Undo");
    assert!(rig.room() == *ROOM);
}
