//! How hosts see the plugin. Projects find it by these IDs, which must never change.

use std::sync::Arc;

use nice_plug::prelude::*;

use crate::editor::Window;
use crate::processor::Hushmark;
use crate::saved;

const fn layout(channels: u32) -> AudioIOLayout {
    let channels = NonZeroU32::new(channels);
    AudioIOLayout { main_input_channels: channels, main_output_channels: channels, ..AudioIOLayout::const_default() }
}

impl Plugin for Hushmark {
    const NAME: &'static str = "Hushmark";
    const VENDOR: &'static str = "Hushmark";
    const URL: &'static str = env!("CARGO_PKG_HOMEPAGE");
    const EMAIL: &'static str = "";
    const VERSION: &'static str = env!("CARGO_PKG_VERSION");
    const AUDIO_IO_LAYOUTS: &'static [AudioIOLayout] = &[layout(2), layout(1)];
    /// Without it, where automation lands would depend on how the host cuts its blocks.
    const SAMPLE_ACCURATE_AUTOMATION: bool = true;

    type Editor = Window;
    type SysExMessage = ();
    type BackgroundTask = ();

    fn params(&self) -> Arc<dyn Params> {
        self.shared.clone()
    }

    fn editor(&mut self, _: AsyncExecutor<Self>) -> Option<Window> {
        Some(Window::new(self.shared.clone()))
    }

    fn filter_state(state: &mut PluginState) {
        saved::vet_parameters(state);
    }

    fn activate(&mut self, io: &AudioIOLayout, config: &BufferConfig, host: &mut impl ActivateContext<Self>) -> bool {
        let channels = io.main_output_channels.map_or(0, NonZeroU32::get) as usize;
        let prepared = self.prepare(config.sample_rate.round() as u32, channels);
        let prepared = prepared.inspect_err(|error| nice_error!("Hushmark is passing audio through: {error}"));
        host.set_latency_samples(prepared.map_or(0, |denoiser| denoiser.latency_samples() as u32));
        // A failure here would silence the track, or stop the project from opening.
        true
    }

    fn reset(&mut self) {
        self.rest();
    }

    fn process(
        &mut self,
        buffer: &mut Buffer,
        _: &mut AuxiliaryBuffers,
        _: &mut impl ProcessContext<Self>,
    ) -> ProcessStatus {
        ProcessStatus::Tail(self.clean(buffer.as_slice()) as u32)
    }

    fn stop_processing(&mut self) {
        self.stop();
    }

    fn deactivate(&mut self) {
        self.stop();
    }
}

impl ClapPlugin for Hushmark {
    const CLAP_ID: &'static str = "org.hushmark.hushmark";
    const CLAP_DESCRIPTION: Option<&'static str> = Some("A dialogue denoiser that learns each noise in the room");
    const CLAP_MANUAL_URL: Option<&'static str> = None;
    const CLAP_SUPPORT_URL: Option<&'static str> = None;
    const CLAP_FEATURES: &'static [ClapFeature] =
        &[ClapFeature::AudioEffect, ClapFeature::Restoration, ClapFeature::Stereo, ClapFeature::Mono];
}

impl Vst3Plugin for Hushmark {
    const VST3_CLASS_ID: [u8; 16] = *b"HushmarkDenoiser";
    const VST3_SUBCATEGORIES: &'static [Vst3SubCategory] = &[Vst3SubCategory::Fx, Vst3SubCategory::Restoration];
}
