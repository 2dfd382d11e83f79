//! What the host's main thread holds of an open window.

use std::sync::Arc;

use nice_plug::editor::EditorHandle;
use nice_plug::editor::dpi::NativeSize;
use nice_plug::prelude::ParentWindowHandle;
use nice_plug_egui::EguiEditorHandle;
use nice_plug_egui::baseview::{Error, Window};

use super::main_thread::Inbox;
use super::teardown::Waiter;
use crate::shared::Shared;

/// nice-plug-egui's handle, which also gives the inbox its turn on the main thread.
pub struct Handle(pub EguiEditorHandle, pub Arc<Shared>);

impl EditorHandle for Handle {
    /// Dropped in this order, so the window is told to close before it is waited for.
    type Window = (Window, Option<Inbox>, Option<Waiter>);
    type Error = Error;

    fn host_main_thread_callback(&self, (window, inbox, _): &Self::Window) {
        self.0.host_main_thread_callback(window);
        inbox.iter().for_each(|inbox| inbox.deliver(window.size().scale_factor));
    }

    fn run_until_closed((window, ..): Self::Window) -> Result<(), Error> {
        EguiEditorHandle::run_until_closed(window)
    }

    fn set_parent(&self, parent: ParentWindowHandle, (window, ..): &Self::Window) -> Result<(), Error> {
        self.0.set_parent(parent, window)
    }

    fn show(&self, (window, ..): &Self::Window) -> Result<(), Error> {
        self.0.show(window)
    }

    /// Some CLAP hosts close a window this way, and never destroy it.
    fn hide(&self, (window, ..): &Self::Window) -> Result<(), Error> {
        self.1.leave_editor();
        self.0.hide(window)
    }

    fn set_size(&self, size: NativeSize<u32>, (window, ..): &Self::Window) -> Result<(), Error> {
        self.0.set_size(size, window)
    }

    fn adjust_size(&self, size: NativeSize<u32>, (window, ..): &Self::Window) -> Option<NativeSize<u32>> {
        self.0.adjust_size(size, window)
    }

    fn set_fallback_scale_factor(&self, scale: f64, (window, ..): &Self::Window) -> Result<(), Error> {
        self.0.set_fallback_scale_factor(scale, window)
    }

    fn param_value_changed(&self, id: &str, normalised: f32) {
        self.0.param_value_changed(id, normalised);
    }

    fn param_modulation_changed(&self, id: &str, offset: f32) {
        self.0.param_modulation_changed(id, offset);
    }
}
