//! The host's side of an editor.

use std::sync::Mutex;

use nice_plug::prelude::{GuiContextInner, ParamPtr, PluginApi, PluginState};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Told {
    Begin,
    Value(f32),
    End,
}

/// Like a real host while it plays, it hands an edit back only later, in [`Host::echo`].
#[derive(Default)]
pub struct Host {
    pub log: Mutex<Vec<(ParamPtr, Told)>>,
    pending: Mutex<Vec<(ParamPtr, f32)>>,
}

impl Host {
    pub fn echo(&self) {
        for (param, normalised) in self.pending.lock().unwrap().drain(..) {
            // SAFETY: the editor that named the parameter keeps it alive.
            unsafe { param._internal_set_normalized_value(normalised) };
        }
    }
}

impl GuiContextInner for Host {
    fn plugin_api(&self) -> PluginApi {
        PluginApi::Clap
    }

    unsafe fn raw_begin_set_parameter(&self, param: ParamPtr) {
        self.log.lock().unwrap().push((param, Told::Begin));
    }

    unsafe fn raw_set_parameter_normalized(&self, param: ParamPtr, normalised: f32) {
        self.log.lock().unwrap().push((param, Told::Value(normalised)));
        self.pending.lock().unwrap().push((param, normalised));
    }

    unsafe fn raw_end_set_parameter(&self, param: ParamPtr) {
        self.log.lock().unwrap().push((param, Told::End));
    }

    fn get_state(&self) -> PluginState {
        panic!("the editor has no need of the whole state")
    }

    fn set_state(&self, _: PluginState) {
        panic!("nice-plug would load this on the audio thread")
    }

    fn request_restart(&self) {
        panic!("nothing in the editor changes the latency")
    }
}
