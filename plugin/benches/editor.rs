//! What the editor costs: CPU time for a frame, the audio thread's share, and memory over an hour of audio.

// No control is touched here, so the host has nothing to echo.
#[expect(dead_code)]
#[path = "../tests/plugin/rig/host.rs"]
mod host;
#[path = "../tests/plugin/rig/sound.rs"]
mod sound;

use std::sync::Arc;
use std::time::Duration;

use cpu_time::ThreadTime;
use egui::{Context, Event, RawInput, Rect, pos2, vec2};
use hushmark_plugin::{Geometry, Hushmark, View};
use nice_plug::context::gui::GuiContext;

/// The editor draws once after each of these, so an hour of audio is 7200 frames.
const STRETCH_S: f64 = 0.5;

struct Editor {
    view: View,
    context: Context,
    time_s: f64,
}

impl Editor {
    fn open(plugin: &Hushmark) -> Self {
        let view = View::new(plugin.shared.clone(), GuiContext::new(Arc::new(host::Host::default())));
        let context = Context::default();
        View::install(&context);
        Self { view, context, time_s: 0.0 }
    }

    /// Layout and tessellation, with the pointer on the spectrum: everything before the GPU.
    fn frame(&mut self) -> Duration {
        let Geometry { width, height, .. } = Geometry::default();
        self.time_s += STRETCH_S;
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(pos2(0.0, 0.0), vec2(width, height))),
            time: Some(self.time_s),
            events: vec![Event::PointerMoved(pos2(500.0 + (self.time_s % 300.0) as f32, 150.0))],
            ..RawInput::default()
        };
        let start = ThreadTime::now();
        let mut output = self.context.run_ui(input, |ui| self.view.show(ui));
        output.textures_delta.clear();
        std::hint::black_box(self.context.tessellate(output.shapes, output.pixels_per_point));
        start.elapsed()
    }
}

fn main() {
    let mut plugin = sound::plugin();
    plugin.shared.rooms.lock().load(&sound::FULL_ROOM);
    let scene = sound::BEEPS_HZ.map(sound::beep).concat();
    let mut stretches = scene.chunks((STRETCH_S * f64::from(sound::RATE_HZ)) as usize).cycle();

    let mut editor = Editor::open(&plugin);
    let mut frames = Vec::with_capacity((3600.0 / STRETCH_S) as usize);
    for minute in 1..=60 {
        for stretch in stretches.by_ref().take((60.0 / STRETCH_S) as usize) {
            sound::play(&mut plugin, stretch.to_vec());
            frames.push(editor.frame());
        }
        if [1, 10, 30, 60].contains(&minute) {
            let memory = memory_stats::memory_stats().expect("the system reports memory");
            println!("resident after {minute:>2} min: {:.1} MB", memory.physical_mem as f64 / 1e6);
        }
    }
    frames.sort();
    let percentile = |share: usize| frames[frames.len() * share / 100];
    println!("one frame, all slots in use: median {:.2?}, 99th percentile {:.2?}", percentile(50), percentile(99));
    drop(editor);
    audio_thread(&mut plugin, &scene[..sound::RATE_HZ as usize / 2]);
}

/// The least of many turns each, taken in rotation.
fn audio_thread(plugin: &mut Hushmark, stretch: &[f32]) {
    let mut engine = hushmark_engine::Denoiser::new(sound::RATE_HZ, 1).expect("the rate is in range");
    engine.load_room(&sound::room_of(plugin));
    let time = |process: &mut dyn FnMut(&mut [f32])| {
        let (mut samples, start) = (stretch.to_vec(), ThreadTime::now());
        samples.chunks_mut(512).for_each(process);
        start.elapsed().div_f64(STRETCH_S)
    };
    let [mut bare, mut closed, mut open] = [Duration::MAX; 3];
    for _ in 0..200 {
        bare = bare.min(time(&mut |block| engine.process(&mut [block], &Default::default())));
        closed = closed.min(time(&mut |block| _ = plugin.clean(&mut [block])));
        let _editor = Editor::open(plugin);
        open = open.min(time(&mut |block| _ = plugin.clean(&mut [block])));
    }
    println!("a second of audio: engine alone {bare:.2?}, editor closed {closed:.2?}, editor open {open:.2?}");
}
