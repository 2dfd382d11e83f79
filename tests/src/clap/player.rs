//! What a host does with the plugin on its audio thread.

use std::collections::VecDeque;

use clack_extensions::params::PluginParams;
use clack_extensions::tail::{PluginTail, TailLength};
use clack_host::prelude::*;
use clack_host::process::PluginAudioProcessor;

use super::plugin::{Change, Host};
use crate::{MAX_BLOCK_SAMPLES, in_blocks};

pub struct Player {
    processor: PluginAudioProcessor<Host>,
    inputs: Vec<Vec<f32>>,
    input_ports: AudioPorts,
    output_ports: AudioPorts,
    played_samples: usize,
    /// In order of the sample that each falls on.
    automation: VecDeque<(usize, Change)>,
    events: EventBuffer,
}

impl Player {
    pub(super) fn start(processor: StoppedPluginAudioProcessor<Host>, channels: usize) -> Self {
        let mut processor = PluginAudioProcessor::from(processor);
        processor.start_processing().unwrap();
        Self {
            processor,
            inputs: vec![vec![0.0; MAX_BLOCK_SAMPLES]; channels],
            input_ports: AudioPorts::with_capacity(channels, 1),
            output_ports: AudioPorts::with_capacity(channels, 1),
            played_samples: 0,
            automation: VecDeque::new(),
            events: EventBuffer::new(),
        }
    }

    pub(super) fn stop(self) -> StoppedPluginAudioProcessor<Host> {
        self.processor.into_stopped()
    }

    /// What some hosts do when the transport stops.
    pub fn stop_and_start(&mut self) {
        self.processor.stop_processing().unwrap();
        self.processor.start_processing().unwrap();
    }

    /// What hosts do on a seek.
    pub fn reset(&mut self) {
        self.processor.reset();
    }

    pub fn tail_samples(&mut self) -> usize {
        let handle = self.processor.plugin_handle();
        match handle.get_extension::<PluginTail>().unwrap().get(&handle) {
            TailLength::Finite(samples) => samples as usize,
            TailLength::Infinite => panic!("an endless tail would keep a host from ever finishing"),
        }
    }

    pub(super) fn flush(&mut self, change: Change) {
        let mut handle = self.processor.plugin_handle();
        let params = handle.get_extension::<PluginParams>().unwrap();
        params.flush_active(&mut handle, &InputEvents::from_buffer(&[change.event(0)]), &mut OutputEvents::void());
    }

    /// Makes a change on the sample that lies `delay_samples` ahead.
    pub fn automate(&mut self, delay_samples: usize, change: Change) {
        let at = self.played_samples + delay_samples;
        self.automation.insert(self.automation.partition_point(|(other, _)| *other <= at), (at, change));
    }

    /// Processes `channels` in place, in blocks of the given lengths.
    pub fn play(&mut self, channels: &mut [Vec<f32>], lengths: impl IntoIterator<Item = usize>) {
        in_blocks(channels, lengths, |block| self.process(block));
    }

    /// One callback, in place.
    pub fn process(&mut self, block: &mut [&mut [f32]]) {
        let (start, length) = (self.played_samples, block[0].len());
        self.played_samples += length;
        self.events.clear();
        while let Some((at, change)) = self.automation.pop_front_if(|(at, _)| *at < start + length) {
            self.events.push(&change.event(at - start));
        }
        for (input, channel) in self.inputs.iter_mut().zip(&mut *block) {
            input[..length].copy_from_slice(channel);
            // So that a sample which the plugin leaves unwritten shows.
            channel.fill(f32::NAN);
        }
        let inputs = self.inputs.iter_mut().map(|input| InputChannel::variable(&mut input[..length]));
        let inputs = AudioPortBuffer { channels: AudioPortBufferType::f32_input_only(inputs), latency: 0 };
        let outputs = block.iter_mut().map(|channel| &mut **channel);
        let outputs = AudioPortBuffer { channels: AudioPortBufferType::f32_output_only(outputs), latency: 0 };
        let status = self.processor.as_started_mut().unwrap().process(
            &self.input_ports.with_input_buffers([inputs]),
            &mut self.output_ports.with_output_buffers([outputs]),
            &self.events.as_input(),
            &mut OutputEvents::void(),
            Some(start as u64),
            None,
        );
        status.unwrap();
    }
}
