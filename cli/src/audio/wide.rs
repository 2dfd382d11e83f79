//! Gives unchanged 32-bit integers and 64-bit floats back the bits that a block's floats cannot hold.

use super::Block;
use super::pcm::Encoding;

pub struct WideWords {
    encoding: Encoding,
    /// The original's frames that are still to be written.
    waiting: Vec<u8>,
}

impl WideWords {
    pub fn new(encoding: Encoding) -> Self {
        Self { encoding, waiting: Vec::new() }
    }

    pub fn note(&mut self, words: &[u8]) {
        self.waiting.extend_from_slice(words);
    }

    /// `bytes` is `block` in the original's encoding.
    pub fn restore(&mut self, block: &Block, bytes: &mut [u8]) {
        let (width, words) = (self.encoding.bytes, self.waiting.drain(..bytes.len()).collect::<Vec<_>>());
        let mut original = vec![Vec::new(); block.len()];
        self.encoding.decode(&words, &mut original);
        for (index, (written, word)) in bytes.chunks_exact_mut(width).zip(words.chunks_exact(width)).enumerate() {
            let (channel, frame) = (index % block.len(), index / block.len());
            if block[channel][frame].to_bits() == original[channel][frame].to_bits() {
                written.copy_from_slice(word);
            }
        }
    }
}
