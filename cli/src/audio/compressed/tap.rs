//! Shows the bytes that a demuxer reads, since it skips damage without a word.

use std::io::{self, Read};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use memchr::memmem;
use symphonia::core::io::{MediaSourceStream, ReadOnlySource};

use crate::audio::source::Stream;

/// The bytes that have been read and not yet accounted for.
#[derive(Clone, Default)]
pub struct Tap(Arc<Mutex<Vec<u8>>>);

struct Tapped(Stream, Tap);

impl Tap {
    /// The demuxer's stream cannot seek: given the chance, that of MP3 would guess a length from the first bit rate.
    pub fn on(stream: Stream) -> (Self, MediaSourceStream<'static>) {
        let tap = Self::default();
        let source = ReadOnlySource::new(Tapped(stream, tap.clone()));
        (tap, MediaSourceStream::new(Box::new(source), Default::default()))
    }

    pub fn bytes(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Accounts for a packet, and gives what was skipped before it.
    pub fn skipped_before(&self, packet: &[u8]) -> Vec<u8> {
        let mut bytes = self.bytes();
        let at = if bytes.starts_with(packet) { Some(0) } else { memmem::find(&bytes, packet) };
        at.map(|at| bytes.drain(..at + packet.len()).take(at).collect()).unwrap_or_default()
    }
}

impl Read for Tapped {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Short reads keep the bytes that each packet moves few.
        let wanted = buffer.len().min(4096);
        let count = self.0.read(&mut buffer[..wanted])?;
        self.1.bytes().extend_from_slice(&buffer[..count]);
        Ok(count)
    }
}
