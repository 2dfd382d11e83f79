//! Every byte of a WAV or AIFF file that is not audio. It is written back around the new samples with only its
//! sizes changed, so no chunk needs to be understood to be kept.

use anyhow::{Result, ensure};

use super::chunks::{CHUNK_HEADER_BYTES, FORM_HEADER_BYTES, Form, NO_SIZE};
use super::pcm::{Encoding, Endian};

const DS64_AT: usize = FORM_HEADER_BYTES as usize;
/// Three 64-bit sizes and the length of a table that we leave empty.
const DS64_BYTES: usize = 28;

#[derive(Clone)]
pub struct Envelope {
    pub form: Form,
    pub encoding: Encoding,
    pub frame_bytes: u64,
    /// Up to the first sample.
    pub head: Vec<u8>,
    /// Where in `head` the audio chunk's contents start.
    pub audio_at: usize,
    /// Where in `head` a 32-bit count of frames must be kept true.
    pub frame_count_at: Option<usize>,
    /// From the first chunk after the audio.
    pub tail: Vec<u8>,
    /// How much of the tail counts in the form's size.
    pub tail_form_bytes: u64,
    /// Whether any chunk is more than format or filler.
    pub has_metadata: bool,
}

impl Envelope {
    /// Lets a WAV file that may pass 4 GB become RF64 without moving its audio.
    pub fn reserve_ds64(&mut self, frames: Option<u64>) {
        let may_overflow = frames.is_none_or(|frames| self.form_size(frames) >= NO_SIZE);
        let reserved = chunk(b"JUNK", &[0; DS64_BYTES], Endian::Little);
        if self.form == Form::Riff && may_overflow && !self.head[DS64_AT..].starts_with(&reserved) {
            self.audio_at += reserved.len();
            self.frame_count_at = self.frame_count_at.map(|at| at + reserved.len());
            self.head.splice(DS64_AT..DS64_AT, reserved);
        }
    }

    /// The head of a stream whose length is not known, marked as ffmpeg marks it.
    pub fn unsized_head(&self) -> Vec<u8> {
        let mut head = self.head.clone();
        head[4..8].fill(u8::MAX);
        head[self.audio_at - 4..self.audio_at].fill(u8::MAX);
        head
    }

    pub fn sized_head(&self, frames: u64) -> Result<Vec<u8>> {
        let mut head = self.head.clone();
        let (form_size, audio_size) = (self.form_size(frames), self.audio_size(frames));
        let mut sizes = [(4, 4, form_size), (self.audio_at - 4, 4, audio_size)].to_vec();
        if self.form == Form::Riff && form_size >= NO_SIZE {
            head[..4].copy_from_slice(b"RF64");
            head[DS64_AT..][..4].copy_from_slice(b"ds64");
        } else if self.form != Form::Rf64 {
            ensure!(form_size < NO_SIZE, "AIFF and RIFX files cannot pass 4 GB; write WAV or FLAC");
        }
        if self.form == Form::Rf64 || form_size >= NO_SIZE {
            let at = DS64_AT + CHUNK_HEADER_BYTES as usize;
            sizes.iter_mut().for_each(|(_, _, size)| *size = NO_SIZE);
            sizes.extend([(at, 8, form_size), (at + 8, 8, audio_size), (at + 16, 8, frames)]);
        }
        sizes.extend(self.frame_count_at.map(|at| (at, 4, frames.min(NO_SIZE))));
        for (at, bytes, size) in sizes {
            self.form.endian().write(size, &mut head[at..at + bytes]);
        }
        Ok(head)
    }

    /// The byte that brings an odd audio chunk to an even length, if it needs one.
    pub fn pad(&self, frames: u64) -> &'static [u8] {
        &[0][..(self.audio_size(frames) % 2) as usize]
    }

    fn audio_size(&self, frames: u64) -> u64 {
        (self.head.len() - self.audio_at) as u64 + frames * self.frame_bytes
    }

    fn form_size(&self, frames: u64) -> u64 {
        let audio_end = self.audio_at as u64 + self.audio_size(frames).next_multiple_of(2);
        (audio_end - CHUNK_HEADER_BYTES).saturating_add(self.tail_form_bytes)
    }
}

/// A chunk of even length.
pub fn chunk(id: &[u8; 4], contents: &[u8], endian: Endian) -> Vec<u8> {
    let mut size = [0; 4];
    endian.write(contents.len() as u64, &mut size);
    [id, &size, contents].concat()
}

#[cfg(test)]
mod tests {
    use super::super::{Depth, Spec, aiff, wav};

    const SPEC: Spec = Spec { rate_hz: 48_000, channels: 2, depth: Depth::Float32, channel_mask: 0 };
    const FRAMES_IN_8_GB: u64 = 1 << 30;

    #[test]
    fn wav_past_4_gb_becomes_rf64_in_place() {
        let mut envelope = wav::envelope(SPEC);
        envelope.reserve_ds64(None);
        let (small, large) = (envelope.sized_head(1).unwrap(), envelope.sized_head(FRAMES_IN_8_GB).unwrap());
        assert_eq!(small.len(), large.len());
        assert_eq!((&small[..4], &large[..4], &large[12..16]), (&b"RIFF"[..], &b"RF64"[..], &b"ds64"[..]));
        assert_eq!(large[28..36], (8 * FRAMES_IN_8_GB).to_le_bytes());
    }

    #[test]
    fn aiff_past_4_gb_is_refused() {
        assert!(aiff::envelope(SPEC).sized_head(FRAMES_IN_8_GB).is_err());
    }
}
