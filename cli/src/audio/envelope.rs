//! Every byte of a WAV or AIFF file that is not audio. It is written back around the new samples, so no chunk
//! needs to be understood to be kept.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::chunks::{CHUNK_HEADER_BYTES, FORM_HEADER_BYTES, Form, NO_SIZE, is_name};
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

/// Where a chunk lies in the head or in the tail.
struct Place {
    id: [u8; 4],
    contents: Range<usize>,
    /// With its header and its pad byte.
    whole: Range<usize>,
}

impl Envelope {
    pub fn contents_of(&self, id: &[u8; 4]) -> Option<&[u8]> {
        [(&self.head, self.places_in_head()), (&self.tail, self.places_in_tail())]
            .into_iter()
            .find_map(|(bytes, places)| Some(&bytes[places.into_iter().find(|place| &place.id == id)?.contents]))
    }

    /// Gives each chunk the contents that `change` returns, or drops it for none.
    pub fn rewrite(&mut self, change: impl Fn(&[u8; 4], &[u8]) -> Option<Vec<u8>>) {
        let endian = self.form.endian();
        // Gives by how much the chunk has grown.
        let rewrite = |bytes: &mut Vec<u8>, place: &Place| {
            let contents = change(&place.id, &bytes[place.contents.clone()]);
            if contents.as_deref() == Some(&bytes[place.contents.clone()]) {
                return 0;
            }
            let mut new = contents.map(|contents| chunk(&place.id, &contents, endian)).unwrap_or_default();
            new.resize(new.len().next_multiple_of(2), 0);
            let growth = new.len() as isize - place.whole.len() as isize;
            bytes.splice(place.whole.clone(), new);
            growth
        };
        for place in self.places_in_head().iter().rev() {
            let growth = rewrite(&mut self.head, place);
            let moved = |at: usize| if at >= place.whole.end { at.saturating_add_signed(growth) } else { at };
            (self.audio_at, self.frame_count_at) = (moved(self.audio_at), self.frame_count_at.map(moved));
        }
        for place in self.places_in_tail().iter().rev() {
            self.tail_form_bytes = self.tail_form_bytes.saturating_add_signed(rewrite(&mut self.tail, place) as i64);
        }
    }

    /// Makes up with a filler chunk for those that were dropped.
    pub fn fill_tail_to(&mut self, form_bytes: u64) {
        if let Some(spare) = form_bytes.checked_sub(self.tail_form_bytes + CHUNK_HEADER_BYTES) {
            self.tail.splice(..0, chunk(b"JUNK", &vec![0; spare as usize], self.form.endian()));
        }
    }

    fn places_in_head(&self) -> Vec<Place> {
        self.places(&self.head[..self.audio_at - CHUNK_HEADER_BYTES as usize], FORM_HEADER_BYTES as usize)
    }

    fn places_in_tail(&self) -> Vec<Place> {
        self.places(&self.tail[..self.tail.len().min(self.tail_form_bytes as usize)], 0)
    }

    fn places(&self, bytes: &[u8], mut at: usize) -> Vec<Place> {
        let mut places = Vec::new();
        while let Some(&[a, b, c, d, ref size @ ..]) = bytes.get(at..).and_then(<[u8]>::first_chunk::<8>) {
            let start = at + CHUNK_HEADER_BYTES as usize;
            let contents = start..start.saturating_add(self.form.endian().read(size) as usize);
            if contents.end > bytes.len() {
                break;
            }
            // Some writers leave out the pad byte.
            let next = bytes.get(contents.end..contents.end + 4);
            let is_padded = contents.len() % 2 == 1
                && contents.end < bytes.len()
                && !next.is_some_and(|id| is_name(id) && id[0] != b' ');
            let end = contents.end + usize::from(is_padded);
            places.push(Place { id: [a, b, c, d], contents, whole: at..end });
            at = end;
        }
        places
    }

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
