//! The audio thread's side of the plugin.

use std::sync::Arc;

use hushmark_engine::{Denoiser, Error};

use crate::audition::{self, Audition};
use crate::notice::Notice;
use crate::rooms::{self, Port};
use crate::shared::Shared;

pub struct Hushmark {
    pub shared: Arc<Shared>,
    port: Port,
    audition: Audition,
    /// Kept while the plugin is inactive, because it holds the room.
    denoiser: Option<Denoiser>,
    /// The engine refused the host's format, so the audio passes untouched.
    refused: bool,
}

impl Default for Hushmark {
    fn default() -> Self {
        let (keeper, port) = rooms::exchange();
        let (auditions, audition) = audition::exchange();
        Self { shared: Arc::new(Shared::new(keeper, auditions)), port, audition, denoiser: None, refused: false }
    }
}

impl Hushmark {
    /// Makes the engine for a format, and hands it what was learned in the last.
    pub fn prepare(&mut self, sample_rate_hz: u32, channels: usize) -> Result<&Denoiser, Error> {
        let made = Denoiser::new(sample_rate_hz, channels);
        self.refused = made.is_err();
        let warn = |error| Notice::Warning(format!("The audio passes through uncleaned: {error}."));
        self.shared.set_refusal(made.as_ref().err().map(warn));
        let mut denoiser = made?;
        self.shared.set_rate(sample_rate_hz);
        if let Some(last) = &self.denoiser {
            denoiser.load_room(last.room());
        }
        Ok(self.denoiser.insert(denoiser))
    }

    /// Cleans a block in place. Gives the length of the tail, in samples.
    pub fn clean(&mut self, channels: &mut [&mut [f32]]) -> usize {
        let Some(denoiser) = self.denoiser.as_mut().filter(|_| !self.refused) else { return 0 };
        self.port.receive(denoiser);
        let feed = self.shared.feed.if_watched();
        feed.inspect(|feed| feed.input.measure(channels));
        denoiser.process_watched(channels, &self.shared.settings(), |frame| {
            self.port.note(frame);
            feed.inspect(|feed| feed.send(frame));
        });
        self.audition.add_to(channels);
        feed.inspect(|feed| feed.output.measure(channels));
        self.port.publish_if_due(denoiser);
        denoiser.tail_samples()
    }

    /// Like [`rest`](Self::rest), when no more audio may come before a save. A lesson must not wait for that.
    pub fn stop(&mut self) {
        if let Some(denoiser) = &mut self.denoiser {
            self.port.receive(denoiser);
            let changes = denoiser.end_lesson();
            self.shared.feed.if_watched().inspect(|feed| feed.send_changes(changes));
        }
        self.rest();
    }

    /// Forgets the audio so far, and leaves the room to be saved exactly as it stands.
    pub fn rest(&mut self) {
        self.audition.stop();
        if let Some(denoiser) = &mut self.denoiser {
            denoiser.reset();
            self.port.publish(denoiser);
        }
    }
}
