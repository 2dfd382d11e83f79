//! The editor's window: opens it at the saved size, with a view that lives only as long as it does.

use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use atomic_float::AtomicF64;
use egui::{Context, Ui, Vec2, ViewportCommand, vec2};
use nice_plug::context::gui::GuiContext;
use nice_plug::editor::dpi::{LogicalSize, NativeSize};
use nice_plug::editor::{HostMethods, SpawnedEditor};
use nice_plug::prelude::{Editor, ParentWindowHandle, PluginApi, ResizeHint};
use nice_plug_egui::baseview::{HandlerError, WindowSize};
use nice_plug_egui::{EguiEditorState, EguiNiceSettings, Frame, NiceEguiApp, RepaintNotifier};

use super::View;
use super::handle::Handle;
use super::main_thread::{self, Outbox};
use super::teardown::{self, ExitSignal};
use crate::geometry::Geometry;
use crate::shared::Shared;

const ON_X11: bool = cfg!(not(any(windows, target_os = "macos")));

/// nice-plug-egui fixes its size and keeps its app when the plugin is created, before any project is loaded.
/// This builds both anew at each opening, so a saved size applies and a closed editor holds no memory.
pub struct Window {
    shared: Arc<Shared>,
    /// The display's scale when last open, for hosts that ask the size before they open it again.
    system_scale: Arc<AtomicF64>,
}

impl Window {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self { shared, system_scale: Arc::new(1.0.into()) }
    }
}

impl Editor for Window {
    type Handle = Handle;

    fn spawn(
        &self,
        parent: Option<ParentWindowHandle>,
        wait_for_parent: bool,
        fallback_scale_factor: Option<f64>,
        host_context: GuiContext,
        mut host: Option<HostMethods>,
    ) -> Result<SpawnedEditor<Self::Handle>, Box<dyn Error>> {
        let geometry = *self.shared.geometry.lock();
        let (outbox, inbox) =
            host.take_if(|_| ON_X11).map(|host| main_thread::channel(host, host_context.clone())).unzip();
        // nice-plug queues a CLAP's gestures itself.
        let relay = outbox.clone().filter(|_| host_context.plugin_api() == PluginApi::Vst3);
        let (exit_signal, waiter) = ON_X11.then(teardown::channel).unzip();
        let app = App {
            view: View::new(self.shared.clone(), relay.map_or(host_context.clone(), |outbox| GuiContext::new(outbox))),
            system_scale: self.system_scale.clone(),
            outbox,
            exit_signal,
            opening_size: vec2(geometry.width, geometry.height),
        };
        let SpawnedEditor { handle, window } = nice_plug_egui::create_egui_editor(
            EguiEditorState::from_size(LogicalSize::new(geometry.width, geometry.height), geometry.zoom),
            RepaintNotifier::new(),
            EguiNiceSettings::new().with_tile("Hushmark").with_resize_hint(self.resize_hint()),
            app,
        )
        .ok_or("the editor could not be created")?
        .spawn(parent, wait_for_parent, fallback_scale_factor, host_context, host)?;
        Ok(SpawnedEditor { handle: Handle(handle, self.shared.clone()), window: (window, inbox, waiter) })
    }

    fn size(&self) -> NativeSize<u32> {
        let size = self.shared.geometry.lock().zoomed_size();
        NativeSize::from_size(LogicalSize::new(size.x, size.y).into(), self.system_scale.load(Relaxed))
    }

    fn resize_hint(&self) -> ResizeHint {
        ResizeHint::resizable().with_min_logical_size(LogicalSize::new(Geometry::SMALLEST.x, Geometry::SMALLEST.y))
    }
}

struct App {
    view: View,
    system_scale: Arc<AtomicF64>,
    outbox: Option<Arc<Outbox>>,
    exit_signal: Option<ExitSignal>,
    opening_size: Vec2,
}

impl NiceEguiApp for App {
    fn build(&mut self, context: Context, _: GuiContext, _: &mut Frame) -> Result<(), HandlerError> {
        self.exit_signal.take().into_iter().for_each(ExitSignal::tie_to_this_thread);
        View::install(&context);
        Ok(())
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut Frame) {
        // The display's scale is known only once the window exists, and by then the host has made its frame.
        if ui.cumulative_frame_nr() == 0 {
            self.system_scale.store(ui.native_pixels_per_point().map_or(1.0, f64::from), Relaxed);
            ui.send_viewport_cmd(ViewportCommand::InnerSize(self.opening_size));
        }
        self.view.show(ui);
        for command in ui.viewport(|viewport| viewport.commands.clone()) {
            if let (ViewportCommand::InnerSize(size), Some(outbox)) = (command, &self.outbox) {
                outbox.ask_size(size * ui.zoom_factor());
            }
        }
    }

    /// `size` counts the user's zoom as part of its scale.
    fn resized(&mut self, size: WindowSize) {
        let mut geometry = self.view.shared.geometry.lock();
        let zoom = geometry.zoom;
        self.system_scale.store(size.scale_factor / f64::from(zoom), Relaxed);
        *geometry = Geometry { width: size.logical.width as f32, height: size.logical.height as f32, zoom }.usable();
    }

    fn zoom_factor_changed(&mut self, zoom: f32) {
        let geometry = Geometry { zoom, ..*self.view.shared.geometry.lock() };
        *self.view.shared.geometry.lock() = geometry;
        self.outbox.iter().for_each(|outbox| outbox.ask_size(geometry.zoomed_size()));
    }
}
