//! The editor's window: opens it at the saved size, with a view that lives only as long as it does.

use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use atomic_float::AtomicF64;
use nice_plug::context::gui::GuiContext;
use nice_plug::editor::dpi::{LogicalSize, NativeSize};
use nice_plug::editor::{HostMethods, SpawnedEditor};
use nice_plug::prelude::{Editor, ParentWindowHandle, ResizeHint};
use nice_plug_egui::baseview::{HandlerError, WindowSize};
use nice_plug_egui::{EguiEditorHandle, EguiEditorState, EguiNiceSettings, Frame, NiceEguiApp, RepaintNotifier};

use super::View;
use crate::geometry::Geometry;
use crate::shared::Shared;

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
    type Handle = EguiEditorHandle;

    fn spawn(
        &self,
        parent: Option<ParentWindowHandle>,
        wait_for_parent: bool,
        fallback_scale_factor: Option<f64>,
        host_context: GuiContext,
        host: Option<HostMethods>,
    ) -> Result<SpawnedEditor<Self::Handle>, Box<dyn Error>> {
        let Geometry { width, height, zoom } = *self.shared.geometry.lock();
        let app =
            App { view: View::new(self.shared.clone(), host_context.clone()), system_scale: self.system_scale.clone() };
        nice_plug_egui::create_egui_editor(
            EguiEditorState::from_size(LogicalSize::new(width, height), zoom),
            RepaintNotifier::new(),
            EguiNiceSettings::new().with_tile("Hushmark").with_resize_hint(self.resize_hint()),
            app,
        )
        .ok_or("the editor could not be created")?
        .spawn(parent, wait_for_parent, fallback_scale_factor, host_context, host)
    }

    fn size(&self) -> NativeSize<u32> {
        let Geometry { width, height, zoom } = *self.shared.geometry.lock();
        let size = LogicalSize::new(width * zoom, height * zoom);
        NativeSize::from_size(size.into(), self.system_scale.load(Relaxed))
    }

    fn resize_hint(&self) -> ResizeHint {
        ResizeHint::resizable().with_min_logical_size(LogicalSize::new(Geometry::SMALLEST.x, Geometry::SMALLEST.y))
    }
}

struct App {
    view: View,
    system_scale: Arc<AtomicF64>,
}

impl NiceEguiApp for App {
    fn build(&mut self, context: egui::Context, _: GuiContext, _: &mut Frame) -> Result<(), HandlerError> {
        View::install(&context);
        Ok(())
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut Frame) {
        self.view.show(ui);
    }

    /// `size` counts the user's zoom as part of its scale.
    fn resized(&mut self, size: WindowSize) {
        let mut geometry = self.view.shared.geometry.lock();
        let zoom = geometry.zoom;
        self.system_scale.store(size.scale_factor / f64::from(zoom), Relaxed);
        *geometry = Geometry { width: size.logical.width as f32, height: size.logical.height as f32, zoom }.usable();
    }

    fn zoom_factor_changed(&mut self, zoom: f32) {
        self.view.shared.geometry.lock().zoom = zoom;
    }
}
