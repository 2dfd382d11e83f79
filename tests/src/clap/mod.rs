//! A CLAP host, on clack-host.

mod player;
mod plugin;

use std::iter::repeat;
use std::ops::{Deref, DerefMut};
use std::slice;

use hushmark_engine::Engine;

pub use self::player::Player;
pub use self::plugin::{Change, Plugin};

const USUAL_BLOCK_SAMPLES: usize = 512;

/// The plugin as inserted on a track. It dereferences to the main thread's half.
#[derive(Default)]
pub struct Track {
    player: Option<Player>,
    plugin: Plugin,
}

impl Track {
    /// An instance that is ready for its first block.
    pub fn playing(engine: Engine, rate_hz: u32, channels: usize) -> Self {
        let mut track = Self::default();
        track.set("Engine", &format!("{engine:?}"));
        track.activate(rate_hz, channels);
        track
    }

    /// Deactivates if need be, and starts in a new format. Like a DAW, it restarts the plugin if that asks.
    pub fn activate(&mut self, rate_hz: u32, channels: usize) {
        for _ in 0..2 {
            self.deactivate();
            let processor = self.plugin.activate(rate_hz, channels).unwrap();
            self.player = Some(Player::start(processor, channels));
            if !self.plugin.wants_restart() {
                return;
            }
        }
        panic!("the plugin asks for one restart after another");
    }

    pub fn deactivate(&mut self) {
        if let Some(player) = self.player.take() {
            self.plugin.deactivate(player.stop());
        }
    }

    /// The two halves, for two threads.
    pub fn split(&mut self) -> (&mut Plugin, &mut Player) {
        (&mut self.plugin, self.player.as_mut().expect("the plugin is active"))
    }

    pub fn player(&mut self) -> &mut Player {
        self.split().1
    }

    /// Types a value into a control, between blocks.
    pub fn set(&mut self, control: &str, text: &str) {
        let change = self.change(control, text);
        match &mut self.player {
            Some(player) => player.flush(change),
            None => self.plugin.flush(change),
        }
    }

    /// Moves a control on the sample that lies `delay_samples` ahead.
    pub fn automate(&mut self, delay_samples: usize, control: &str, text: &str) {
        let change = self.change(control, text);
        self.player().automate(delay_samples, change);
    }

    /// What comes out while mono `samples` go in.
    pub fn play(&mut self, samples: &[f32]) -> Vec<f32> {
        let mut output = samples.to_vec();
        self.player().play(slice::from_mut(&mut output), repeat(USUAL_BLOCK_SAMPLES));
        output
    }

    /// Plays mono `samples` and takes out the reported latency, as a DAW's export does.
    pub fn bounce(&mut self, samples: &[f32]) -> Vec<f32> {
        let latency = self.latency_samples();
        self.play(&[samples, &vec![0.0; latency]].concat()).split_off(latency)
    }
}

impl Drop for Track {
    fn drop(&mut self) {
        self.deactivate();
    }
}

impl Deref for Track {
    type Target = Plugin;

    fn deref(&self) -> &Plugin {
        &self.plugin
    }
}

impl DerefMut for Track {
    fn deref_mut(&mut self) -> &mut Plugin {
        &mut self.plugin
    }
}
