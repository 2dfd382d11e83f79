//! What a host asks of the plugin on its main thread.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use clack_extensions::audio_ports_config::{AudioPortsConfigBuffer, PluginAudioPortsConfig};
use clack_extensions::latency::{HostLatency, HostLatencyImpl, PluginLatency};
use clack_extensions::params::{ParamInfoBuffer, ParamInfoFlags, PluginParams};
use clack_extensions::render::{PluginRender, RenderMode};
use clack_extensions::state::{PluginState, StateError};
use clack_host::events::event_types::ParamValueEvent;
use clack_host::extensions::{Extension, PluginExtensionSide};
use clack_host::prelude::*;
use hushmark_engine::Room;

use crate::{MAX_BLOCK_SAMPLES, library_path, saved};

// SAFETY: the library is the one that this workspace has just built.
static ENTRY: LazyLock<PluginEntry> = LazyLock::new(|| unsafe { PluginEntry::load(library_path()) }.unwrap());

pub struct Host;

impl HostHandlers for Host {
    type Shared<'a> = Requests;
    type MainThread<'a> = Self;
    type AudioProcessor<'a> = ();

    fn declare_extensions(extensions: &mut HostExtensions<Self>, _: &Requests) {
        extensions.register::<HostLatency>();
    }
}

impl MainThreadHandler<'_> for Host {}

// The latency is asked for afresh whenever it is needed.
impl HostLatencyImpl for Host {
    fn changed(&self) {}
}

#[derive(Default)]
pub struct Requests {
    restart: AtomicBool,
}

impl SharedHandler<'_> for Requests {
    fn request_restart(&self) {
        self.restart.store(true, Relaxed);
    }

    fn request_process(&self) {}
    fn request_callback(&self) {}
}

/// A new value for a control, on the host's scale.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub id: ClapId,
    pub value: f64,
}

impl Change {
    pub(super) fn event(self, at_sample: usize) -> ParamValueEvent {
        ParamValueEvent::new(at_sample as u32, self.id, Pckn::match_all(), self.value)
    }
}

/// A parameter as the host sees it. Its values run from 0 to `max`.
#[derive(Clone, Copy, Debug)]
pub struct Control {
    pub id: ClapId,
    pub max: f64,
    pub flags: ParamInfoFlags,
}

pub struct Plugin {
    instance: PluginInstance<Host>,
    /// By the name that users see.
    pub controls: BTreeMap<String, Control>,
}

impl Default for Plugin {
    fn default() -> Self {
        let host = HostInfo::new("Hushmark's tests", "", "", env!("CARGO_PKG_VERSION")).unwrap();
        let instance = PluginInstance::new(|_| Requests::default(), |_| Host, &ENTRY, c"org.hushmark.hushmark", &host);
        let mut plugin = Self { instance: instance.unwrap(), controls: BTreeMap::new() };
        let (params, handle) = plugin.extension::<PluginParams>();
        let mut buffer = ParamInfoBuffer::new();
        let controls = (0..params.count(&handle)).map(|index| {
            let info = params.get_info(&handle, index, &mut buffer).unwrap();
            (String::from_utf8_lossy(info.name).into(), Control { id: info.id, max: info.max_value, flags: info.flags })
        });
        plugin.controls = controls.collect();
        plugin
    }
}

impl Plugin {
    pub fn latency_samples(&mut self) -> usize {
        let (latency, handle) = self.extension::<PluginLatency>();
        latency.get(&handle) as usize
    }

    /// Tells the plugin that it is being exported rather than played.
    pub fn go_offline(&mut self) {
        let (render, handle) = self.extension::<PluginRender>();
        render.set(&handle, RenderMode::Offline).unwrap();
    }

    pub fn save(&mut self) -> Vec<u8> {
        let (state, handle) = self.extension::<PluginState>();
        let mut bytes = Vec::new();
        state.save(&handle, &mut bytes).unwrap();
        bytes
    }

    pub fn load(&mut self, mut bytes: &[u8]) -> Result<(), StateError> {
        let (state, handle) = self.extension::<PluginState>();
        state.load(&handle, &mut bytes)
    }

    /// The room that a project saved now would hold.
    pub fn room(&mut self) -> Box<Room> {
        saved::room(&saved::parse(&self.save()))
    }

    /// What typing `text` into a control means.
    pub fn change(&mut self, control: &str, text: &str) -> Change {
        let id = self.controls[control].id;
        let (params, handle) = self.extension::<PluginParams>();
        let value = params.text_to_value(&handle, id, &CString::new(text).unwrap());
        Change { id, value: value.unwrap_or_else(|| panic!("{control} cannot be {text}")) }
    }

    /// What a control reads.
    pub fn shown(&mut self, control: &str) -> String {
        let id = self.controls[control].id;
        let (params, handle) = self.extension::<PluginParams>();
        let value = params.get_value(&handle, id).unwrap();
        String::from_utf8_lossy(params.value_to_text(&handle, id, value, &mut [0; 64]).unwrap()).into()
    }

    pub(super) fn flush(&mut self, change: Change) {
        let (params, _) = self.extension::<PluginParams>();
        let mut handle = self.instance.inactive_plugin_handle().unwrap();
        params.flush(&mut handle, &InputEvents::from_buffer(&[change.event(0)]), &mut OutputEvents::void());
    }

    pub(super) fn activate(
        &mut self,
        rate_hz: u32,
        channels: usize,
    ) -> Result<StoppedPluginAudioProcessor<Host>, PluginInstanceError> {
        let (layouts, handle) = self.extension::<PluginAudioPortsConfig>();
        let mut buffer = AudioPortsConfigBuffer::new();
        let layout = (0..layouts.count(&handle)).find_map(|index| {
            let layout = layouts.get(&handle, index, &mut buffer)?;
            (layout.main_output?.channel_count as usize == channels).then_some(layout.id)
        });
        layouts.select(&handle, layout.expect("the plugin has such a layout")).unwrap();
        let (sample_rate, max_frames_count) = (rate_hz.into(), MAX_BLOCK_SAMPLES as u32);
        self.instance
            .activate(|_, _| (), PluginAudioConfiguration { sample_rate, min_frames_count: 1, max_frames_count })
    }

    pub(super) fn deactivate(&mut self, processor: StoppedPluginAudioProcessor<Host>) {
        self.instance.deactivate(processor);
    }

    pub(super) fn wants_restart(&mut self) -> bool {
        self.instance.call_on_main_thread_callback();
        self.instance.access_shared_handler(|requests| requests.restart.swap(false, Relaxed))
    }

    fn extension<E: Extension<ExtensionSide = PluginExtensionSide>>(&mut self) -> (E, PluginMainThreadHandle<'_>) {
        let handle = self.instance.plugin_handle();
        (handle.get_extension().expect("the plugin has the extension"), handle)
    }
}
