//! One plugin instance, with its audio thread and its window.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clack_extensions::gui::{self, GuiApiType, GuiConfiguration, GuiSize, HostGui, HostGuiImpl, PluginGui};
use clack_extensions::params::{self, HostParams, ParamInfoBuffer, PluginParams};
use clack_host::prelude::*;
use crossbeam::atomic::AtomicCell;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConfigureWindowAux, ConnectionExt, WindowClass};
use x11rb::rust_connection::RustConnection;

const BLOCK_FRAMES: usize = 512;

pub struct Host;

impl HostHandlers for Host {
    type Shared<'a> = Requests;
    type MainThread<'a> = MainThread;
    type AudioProcessor<'a> = ();

    fn declare_extensions(extensions: &mut HostExtensions<Self>, _: &Requests) {
        extensions.register::<HostGui>().register::<HostParams>();
    }
}

#[derive(Default)]
pub struct Requests {
    size: AtomicCell<Option<GuiSize>>,
}

// The host calls back and processes continually, so it has no need to be asked.
impl SharedHandler<'_> for Requests {
    fn request_restart(&self) {}
    fn request_process(&self) {}
    fn request_callback(&self) {}
}

impl params::HostParamsImplShared for Requests {
    fn request_flush(&self) {}
}

impl HostGuiImpl for Requests {
    fn resize_hints_changed(&self) {}
    fn closed(&self, _: bool) {}

    fn request_resize(&self, size: GuiSize) -> Result<(), HostError> {
        self.size.store(Some(size));
        Ok(())
    }

    fn request_show(&self) -> Result<(), HostError> {
        Ok(())
    }

    fn request_hide(&self) -> Result<(), HostError> {
        Ok(())
    }
}

pub struct MainThread;

impl MainThreadHandler<'_> for MainThread {}

impl params::HostParamsImplMainThread for MainThread {
    fn rescan(&self, _: params::ParamRescanFlags) {}
    fn clear(&self, _: ClapId, _: params::ParamClearFlags) {}
}

pub struct Instance<'x> {
    plugin: PluginInstance<Host>,
    gui: PluginGui,
    display: &'x RustConnection,
    window: u32,
}

impl<'x> Instance<'x> {
    pub fn new(entry: &PluginEntry, display: &'x RustConnection) -> Result<Self> {
        let info = HostInfo::new("clap_host", "Hushmark", "", env!("CARGO_PKG_VERSION"))?;
        let mut plugin =
            PluginInstance::new(|_| Requests::default(), |_| MainThread, entry, c"org.hushmark.hushmark", &info)?;
        let gui = plugin.plugin_handle().get_extension().context("the plugin has no editor")?;
        let (window, root) = (display.generate_id()?, display.setup().roots[0].root);
        display.create_window(0, window, root, 0, 0, 1, 1, 0, WindowClass::INPUT_OUTPUT, 0, &Default::default())?;
        display.map_window(window)?.check()?;
        Ok(Self { plugin, gui, display, window })
    }

    pub fn activate(&mut self, sample_rate: f64) -> Result<StoppedPluginAudioProcessor<Host>> {
        let setup =
            PluginAudioConfiguration { sample_rate, min_frames_count: 1, max_frames_count: BLOCK_FRAMES as u32 };
        Ok(self.plugin.activate(|_, _| (), setup)?)
    }

    pub fn open(&mut self) -> Result<()> {
        let plugin = self.plugin.plugin_handle();
        self.gui.create(&plugin, GuiConfiguration { api_type: GuiApiType::X11, is_floating: false })?;
        let size = self.gui.get_size(&plugin).context("the editor has no size")?;
        // SAFETY: the window is never destroyed.
        unsafe { self.gui.set_parent(&plugin, gui::Window::from_x11_handle(self.window.into()))? };
        self.gui.show(&plugin)?;
        self.resize(size)
    }

    pub fn close(&mut self) {
        self.gui.destroy(&self.plugin.plugin_handle());
    }

    pub fn idle(&mut self) -> Result<()> {
        self.plugin.call_on_main_thread_callback();
        self.plugin.access_shared_handler(|requests| requests.size.take()).map_or(Ok(()), |size| self.resize(size))
    }

    pub fn print_parameters(&mut self) -> Result<()> {
        let plugin = self.plugin.plugin_handle();
        let params: PluginParams = plugin.get_extension().context("the plugin has no parameters")?;
        let (mut info, mut text) = (ParamInfoBuffer::new(), [0; 64]);
        for index in 0..params.count(&plugin) {
            let info = params.get_info(&plugin, index, &mut info).context("a parameter has no name")?;
            let value = params.get_value(&plugin, info.id).context("a parameter has no value")?;
            let text = params.value_to_text(&plugin, info.id, value, &mut text)?;
            println!("{}: {}", String::from_utf8_lossy(info.name), String::from_utf8_lossy(text));
        }
        Ok(())
    }

    fn resize(&self, size: GuiSize) -> Result<()> {
        let size = ConfigureWindowAux::new().width(size.width).height(size.height);
        Ok(self.display.configure_window(self.window, &size)?.check()?)
    }
}

pub struct Clip {
    pub samples: Vec<f32>,
    pub sample_rate: f64,
}

/// Loops the clip in real time until `stop`. Gives how many blocks of output were dropped or not finite.
pub fn play(processor: StoppedPluginAudioProcessor<Host>, clip: &Clip, stop: &AtomicBool) -> Result<usize> {
    let mut processor = processor.start_processing().ok().context("the plugin would not start")?;
    let (mut input_ports, mut output_ports) = (AudioPorts::with_capacity(2, 1), AudioPorts::with_capacity(2, 1));
    let (mut samples, mut events) = (clip.samples.iter().copied().cycle(), EventBuffer::with_capacity(1024));
    let (mut due, mut bad_blocks) = (Instant::now(), 0);
    while !stop.load(Ordering::Relaxed) {
        let mut input = [[0.0; BLOCK_FRAMES].map(|silence| samples.next().unwrap_or(silence)); 2];
        let mut output = [[f32::NAN; BLOCK_FRAMES]; 2];
        let inputs = AudioPortBufferType::f32_input_only(input.iter_mut().map(InputChannel::variable));
        let outputs = AudioPortBufferType::f32_output_only(output.iter_mut().map(|channel| &mut channel[..]));
        events.clear();
        processor.process(
            &input_ports.with_input_buffers([AudioPortBuffer { channels: inputs, latency: 0 }]),
            &mut output_ports.with_output_buffers([AudioPortBuffer { channels: outputs, latency: 0 }]),
            &InputEvents::empty(),
            &mut events.as_output(),
            None,
            None,
        )?;
        bad_blocks += usize::from(output.as_flattened().iter().any(|sample| !sample.is_finite()));
        due += Duration::from_secs_f64(BLOCK_FRAMES as f64 / clip.sample_rate);
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
    }
    processor.stop_processing();
    Ok(bad_blocks)
}
