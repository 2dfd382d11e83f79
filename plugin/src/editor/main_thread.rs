//! Carries requests from an X11 window, which draws on a thread of its own, to the host's main thread.
//!
//! - VST3 hosts must hear of parameter gestures there, and nice-plug tells them on the caller's thread.
//! - baseview resizes its own window, and tells the host once it has seen that happen. A host built on JUCE undoes
//!   the resize sooner than that, so it never hears. The inbox asks it directly, as VST3 and CLAP intend.

use std::cell::RefCell;
use std::sync::{Arc, mpsc};

use egui::Vec2;
use nice_plug::context::gui::GuiContext;
use nice_plug::editor::dpi::LogicalSize;
use nice_plug::editor::{HostCallbacks, HostMainThreadCaller, HostMethods};
use nice_plug::prelude::{GuiContextInner, ParamPtr, PluginApi, PluginState, nice_warn};
use parking_lot::Mutex;

enum Gesture {
    Begin,
    Set(f32),
    End,
}

pub fn channel(host: HostMethods, context: GuiContext) -> (Arc<Outbox>, Inbox) {
    let (send, gestures) = mpsc::channel();
    let caller = host.main_thread_caller.into();
    let outbox = Arc::new(Outbox { size: Mutex::default(), gestures: send, caller, context });
    (outbox.clone(), Inbox { outbox, gestures, begun: RefCell::default(), host: host.callbacks.into() })
}

/// The end on the window's thread. It stands in for the host's context.
pub struct Outbox {
    size: Mutex<Option<Vec2>>,
    gestures: mpsc::Sender<(ParamPtr, Gesture)>,
    caller: Mutex<Box<dyn HostMainThreadCaller>>,
    context: GuiContext,
}

impl Outbox {
    /// `size` has the user's zoom in it, and not the display's scale.
    pub fn ask_size(&self, size: Vec2) {
        *self.size.lock() = Some(size);
        self.caller.lock().call_main_thread();
    }

    fn post(&self, param: ParamPtr, gesture: Gesture) {
        if self.gestures.send((param, gesture)).is_ok() {
            self.caller.lock().call_main_thread();
        }
    }
}

impl GuiContextInner for Outbox {
    fn plugin_api(&self) -> PluginApi {
        self.context.plugin_api()
    }

    unsafe fn raw_begin_set_parameter(&self, param: ParamPtr) {
        self.post(param, Gesture::Begin);
    }

    unsafe fn raw_set_parameter_normalized(&self, param: ParamPtr, normalised: f32) {
        self.post(param, Gesture::Set(normalised));
    }

    unsafe fn raw_end_set_parameter(&self, param: ParamPtr) {
        self.post(param, Gesture::End);
    }

    fn get_state(&self) -> PluginState {
        self.context.get_state()
    }

    fn set_state(&self, state: PluginState) {
        self.context.set_state(state);
    }

    fn request_restart(&self) {
        self.context.request_restart();
    }
}

/// The end on the host's main thread.
pub struct Inbox {
    outbox: Arc<Outbox>,
    gestures: mpsc::Receiver<(ParamPtr, Gesture)>,
    /// The gestures that the host has heard begin, and not yet end.
    begun: RefCell<Vec<ParamPtr>>,
    host: RefCell<Box<dyn HostCallbacks>>,
}

impl Inbox {
    pub fn deliver(&self, scale: f64) {
        self.gestures.try_iter().for_each(|(param, gesture)| self.tell(param, gesture));
        let Some(size) = self.outbox.size.lock().take() else { return };
        if let Err(error) = self.host.borrow_mut().request_resize(LogicalSize::new(size.x, size.y).into(), scale) {
            nice_warn!("{error}");
        }
    }

    fn tell(&self, param: ParamPtr, gesture: Gesture) {
        let context = &self.outbox.context;
        // SAFETY: the parameters outlive the window, and so its inbox.
        unsafe {
            match gesture {
                Gesture::Begin => {
                    self.begun.borrow_mut().push(param);
                    context.raw_begin_set_parameter(param);
                }
                Gesture::Set(normalised) => context.raw_set_parameter_normalized(param, normalised),
                Gesture::End => {
                    self.begun.borrow_mut().retain(|&begun| begun != param);
                    context.raw_end_set_parameter(param);
                }
            }
        }
    }
}

/// A value must not be set now: nice-plug would tell the window of it, which it has borrowed to drop.
impl Drop for Inbox {
    fn drop(&mut self) {
        self.begun.take().into_iter().for_each(|param| self.tell(param, Gesture::End));
    }
}
