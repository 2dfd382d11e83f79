//! Plays a state's sound on request: made in the editor, and added to the output by the audio thread.

use hushmark_engine::{Room, RoomTone, Synthesiser};
use triple_buffer::{Input, Output, triple_buffer};

const LENGTH_S: f32 = 1.6;
/// -30 dBFS, so that a faint sound can be heard and a loud one does not startle.
const RMS: f32 = 0.03;
const FADE_S: f32 = 0.02;
/// A sound that stays for less than this each time is played as a row of hits, this far apart.
const BRIEF_S: f32 = 0.25;
const HIT_INTERVAL_S: f32 = 0.4;

pub fn exchange() -> (Input<Vec<f32>>, Audition) {
    let (send, received) = triple_buffer(&Vec::new());
    (send, Audition { received, position: 0 })
}

/// A likeness of the sound, from its spectrum and how long it stays. Empty if the slot has heard nothing.
pub fn render(room: &Room, slot: usize, rate_hz: u32) -> Vec<f32> {
    let Some((state, tone)) = room.state(slot).zip(RoomTone::of_state(room, slot)) else { return Vec::new() };
    let mut synthesiser = Synthesiser::new(&tone, rate_hz, 0);
    let blocks = std::iter::repeat_with(|| synthesiser.block().remove(0));
    let mut sound: Vec<f32> = blocks.flatten().take((LENGTH_S * rate_hz as f32) as usize).collect();
    let rms = (sound.iter().map(|sample| sample * sample).sum::<f32>() / sound.len() as f32).sqrt();
    for (index, sample) in sound.iter_mut().enumerate() {
        let time_s = index as f32 / rate_hz as f32;
        let hit = (-(time_s % HIT_INTERVAL_S) / (state.stay_s() / 2.0).max(FADE_S)).exp();
        let envelope = if state.stay_s() < BRIEF_S { hit } else { 1.0 };
        *sample *= RMS / (rms + f32::MIN_POSITIVE) * envelope * (time_s.min(LENGTH_S - time_s) / FADE_S).min(1.0);
    }
    sound
}

/// The audio thread's end. The editor's end frees the sounds.
pub struct Audition {
    received: Output<Vec<f32>>,
    position: usize,
}

impl Audition {
    pub fn add_to(&mut self, channels: &mut [&mut [f32]]) {
        if self.received.update() {
            self.position = 0;
        }
        let rest = self.received.output_buffer().get(self.position..).unwrap_or_default();
        for channel in channels.iter_mut() {
            channel.iter_mut().zip(rest).for_each(|(sample, added)| *sample += added);
        }
        self.position += rest.len().min(channels[0].len());
    }

    /// Drops what is playing or waiting, so that it cannot end up in a bounce.
    pub fn stop(&mut self) {
        self.position = self.received.read().len();
    }
}
