//! Asks an X11 host for a window size.
//!
//! baseview resizes its own window, and tells the host once it has seen that happen. A host built on JUCE undoes the
//! resize sooner than that, so it never hears. These two ends ask it directly, as VST3 and CLAP intend.

use std::cell::RefCell;
use std::sync::Arc;

use crossbeam::atomic::AtomicCell;
use egui::Vec2;
use nice_plug::editor::dpi::{LogicalSize, NativeSize};
use nice_plug::editor::{EditorHandle, HostCallbacks, HostMainThreadCaller, HostMethods};
use nice_plug::prelude::{ParentWindowHandle, nice_warn};
use nice_plug_egui::EguiEditorHandle;
use nice_plug_egui::baseview::{Error, Window};

use super::teardown::Waiter;

pub fn channel(host: HostMethods) -> (Asker, Courier) {
    let size = Arc::new(AtomicCell::new(None));
    (Asker { size: size.clone(), caller: host.main_thread_caller }, Courier { size, host: host.callbacks.into() })
}

/// The end on the window's thread.
pub struct Asker {
    size: Arc<AtomicCell<Option<Vec2>>>,
    caller: Box<dyn HostMainThreadCaller>,
}

impl Asker {
    /// `size` has the user's zoom in it, and not the display's scale.
    pub fn ask(&mut self, size: Vec2) {
        self.size.store(Some(size));
        self.caller.call_main_thread();
    }
}

/// The end on the host's main thread.
pub struct Courier {
    size: Arc<AtomicCell<Option<Vec2>>>,
    host: RefCell<Box<dyn HostCallbacks>>,
}

impl Courier {
    fn deliver(&self, scale: f64) {
        if let Some(size) = self.size.take()
            && let Err(error) = self.host.borrow_mut().request_resize(LogicalSize::new(size.x, size.y).into(), scale)
        {
            nice_warn!("{error}");
        }
    }
}

/// nice-plug-egui's handle, which also gives the courier its turn on the main thread.
pub struct Handle(pub EguiEditorHandle);

impl EditorHandle for Handle {
    /// Dropped in this order, so the window is told to close before it is waited for.
    type Window = (Window, Option<Courier>, Option<Waiter>);
    type Error = Error;

    fn host_main_thread_callback(&self, (window, courier, _): &Self::Window) {
        self.0.host_main_thread_callback(window);
        courier.iter().for_each(|courier| courier.deliver(window.size().scale_factor));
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

    fn hide(&self, (window, ..): &Self::Window) -> Result<(), Error> {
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
