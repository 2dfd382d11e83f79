//! Just enough of a VST3 host to choose an engine and play through it.

use std::ptr::null_mut;
use std::sync::LazyLock;
use std::{array, mem};

use hushmark_engine::Engine;
use libloading::Library;
use vst3::Steinberg::Vst::*;
use vst3::Steinberg::*;
use vst3::{ComPtr, Interface};

use crate::{MAX_BLOCK_SAMPLES, library_path};

/// "HushmarkDenoiser": what projects ask the factory for.
const CLASS_ID: TUID = vst3::uid(0x4875_7368, 0x6d61_726b, 0x4465_6e6f, 0x6973_6572);

// SAFETY: the library is the one that this workspace has just built.
static LIBRARY: LazyLock<Library> = LazyLock::new(|| unsafe { Library::new(library_path()) }.unwrap());

pub struct Vst3 {
    component: ComPtr<IComponent>,
    processor: ComPtr<IAudioProcessor>,
}

impl Vst3 {
    /// An instance that is ready for its first block.
    pub fn playing(engine: Engine, rate_hz: u32, channels: usize) -> Self {
        let component = create();
        let processor: ComPtr<IAudioProcessor> = component.cast().unwrap();
        choose(&component.cast().unwrap(), engine);
        let [mut inputs, mut outputs] = [[SpeakerArr::kMono, SpeakerArr::kStereo][channels - 1]; 2];
        let mut setup = ProcessSetup {
            processMode: ProcessModes_::kRealtime as _,
            symbolicSampleSize: SymbolicSampleSizes_::kSample32 as _,
            maxSamplesPerBlock: MAX_BLOCK_SAMPLES as _,
            sampleRate: rate_hz.into(),
        };
        // SAFETY: the calls come in the specification's order, and each pointer is to one live value.
        unsafe {
            assert_eq!(processor.setBusArrangements(&mut inputs, 1, &mut outputs, 1), kResultOk);
            assert_eq!(processor.setupProcessing(&mut setup), kResultOk);
            assert_eq!(component.setActive(1), kResultOk);
            assert_eq!(processor.setProcessing(1), kResultOk);
        }
        Self { component, processor }
    }

    pub fn latency_samples(&self) -> usize {
        // SAFETY: the plugin is active.
        unsafe { self.processor.getLatencySamples() as usize }
    }

    pub fn tail_samples(&self) -> usize {
        // SAFETY: the plugin is active.
        unsafe { self.processor.getTailSamples() as usize }
    }

    /// One callback. Input and output share their buffers, as in most DAWs.
    pub fn process(&mut self, block: &mut [&mut [f32]]) {
        let length = block[0].len();
        assert!(length <= MAX_BLOCK_SAMPLES && block.len() <= 2 && block.iter().all(|channel| channel.len() == length));
        let mut channels: [_; 2] = array::from_fn(|index| block.get_mut(index).map_or(null_mut(), |c| c.as_mut_ptr()));
        let buffers = AudioBusBuffers__type0 { channelBuffers32: channels.as_mut_ptr() };
        let mut bus = AudioBusBuffers { numChannels: block.len() as _, silenceFlags: 0, __field0: buffers };
        let bus = &raw mut bus;
        // SAFETY: zeros mean real time, 32-bit samples and no events. The buffers have the length checked above.
        unsafe {
            let (inputs, outputs) = (bus, bus);
            let mut data =
                ProcessData { numSamples: length as _, numInputs: 1, numOutputs: 1, inputs, outputs, ..mem::zeroed() };
            assert_eq!(self.processor.process(&mut data), kResultOk);
        }
    }
}

impl Drop for Vst3 {
    fn drop(&mut self) {
        // SAFETY: this undoes `playing`, in reverse.
        unsafe {
            self.processor.setProcessing(0);
            self.component.setActive(0);
            self.component.terminate();
        }
    }
}

fn create() -> ComPtr<IComponent> {
    // SAFETY: the specification gives the factory function this type, and each pointer is to one live value.
    unsafe {
        let get_factory = LIBRARY.get::<extern "system" fn() -> *mut IPluginFactory>(b"GetPluginFactory").unwrap();
        let (factory, mut object) = (ComPtr::from_raw(get_factory()).unwrap(), null_mut());
        let (class, interface) = (CLASS_ID.as_ptr(), IComponent::IID.as_ptr().cast());
        assert_eq!(factory.createInstance(class, interface, &mut object), kResultOk);
        let component = ComPtr::<IComponent>::from_raw(object.cast()).unwrap();
        assert_eq!(component.initialize(null_mut()), kResultOk);
        component
    }
}

fn choose(controller: &ComPtr<IEditController>, engine: Engine) {
    let title: Vec<u16> = "Engine\0".encode_utf16().collect();
    // SAFETY: `info` is plain data, and outlives each call.
    unsafe {
        let mut info: ParameterInfo = mem::zeroed();
        let found = (0..controller.getParameterCount())
            .any(|index| controller.getParameterInfo(index, &mut info) == kResultOk && info.title.starts_with(&title));
        assert!(found, "the plugin has no Engine");
        controller.setParamNormalized(info.id, f64::from(engine as i32) / f64::from(info.stepCount));
    }
}
