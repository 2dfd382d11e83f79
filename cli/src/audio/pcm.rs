//! Converts between interleaved PCM bytes and blocks of samples.

use super::quantise::Quantiser;
use super::{Block, Depth};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Endian {
    Little,
    Big,
}

impl Endian {
    /// The unsigned number in up to eight bytes.
    #[inline]
    pub fn read(self, bytes: &[u8]) -> u64 {
        let mut whole = [0; 8];
        match self {
            Self::Little => {
                whole[..bytes.len()].copy_from_slice(bytes);
                u64::from_le_bytes(whole)
            }
            Self::Big => {
                whole[8 - bytes.len()..].copy_from_slice(bytes);
                u64::from_be_bytes(whole)
            }
        }
    }

    /// Fills `bytes` with the low end of `number`.
    #[inline]
    pub fn write(self, number: u64, bytes: &mut [u8]) {
        match self {
            Self::Little => bytes.copy_from_slice(&number.to_le_bytes()[..bytes.len()]),
            Self::Big => bytes.copy_from_slice(&number.to_be_bytes()[8 - bytes.len()..]),
        }
    }
}

/// How an integer lies in its bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Packing {
    /// At the top, with any spare bits zero below it, as the standards ask.
    Signed,
    /// The same, counted from negative full scale.
    Unsigned,
    /// At the bottom, with its sign repeated above it: 24 in 32 bits as ALSA records them.
    LowSignExtended,
    /// At the bottom, with zeros above it.
    LowZeroExtended,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Encoding {
    pub depth: Depth,
    /// Per sample: 1 to 4, or 8 for `Depth::Float64`.
    pub bytes: usize,
    pub endian: Endian,
    pub packing: Packing,
}

/// Calls `$method::<BYTES>`, so that each sample width gets a loop of its own.
macro_rules! for_width {
    ($encoding:ident.$method:ident($($argument:expr),*)) => {
        match $encoding.bytes {
            1 => $encoding.$method::<1>($($argument),*),
            2 => $encoding.$method::<2>($($argument),*),
            3 => $encoding.$method::<3>($($argument),*),
            4 => $encoding.$method::<4>($($argument),*),
            _ => $encoding.$method::<8>($($argument),*),
        }
    };
}

impl Encoding {
    /// Signed or float samples in the fewest whole bytes.
    pub fn packed(depth: Depth, endian: Endian) -> Self {
        Self { depth, bytes: depth.bits().div_ceil(8) as usize, endian, packing: Packing::Signed }
    }

    pub fn spare_bits(self) -> u32 {
        8 * self.bytes as u32 - self.depth.bits()
    }

    /// Writers disagree on where a sample lies in a wider word, and headers do not tell; the audio does.
    pub fn as_found_in(self, audio: &[u8]) -> Self {
        let words = || audio.chunks_exact(self.bytes).map(|bytes| self.endian.read(bytes));
        let (bits, ones) = (self.depth.bits(), (1 << self.spare_bits()) - 1);
        if words().all(|word| word & ones == 0) {
            self
        } else if words().all(|word| word >> bits == (word >> (bits - 1) & 1) * ones) {
            Self { packing: Packing::LowSignExtended, ..self }
        } else if self.packing == Packing::Signed && words().all(|word| word >> bits == 0) {
            Self { packing: Packing::LowZeroExtended, ..self }
        } else {
            Self { depth: Depth::Integer { bits: 8 * self.bytes as u32 }, ..self }
        }
    }

    /// Replaces the samples in `block` with the whole frames in `bytes`.
    pub fn decode(self, bytes: &[u8], block: &mut Block) {
        for_width!(self.decode_words(bytes, block));
    }

    /// Replaces `bytes` with the frames of `block`.
    pub fn encode(self, block: &Block, quantiser: &mut Quantiser, bytes: &mut Vec<u8>) {
        bytes.resize(block.len() * block[0].len() * self.bytes, 0);
        for_width!(self.encode_words(block, quantiser, bytes));
    }

    fn decode_words<const BYTES: usize>(self, bytes: &[u8], block: &mut Block) {
        let (words, channels) = (bytes.as_chunks::<BYTES>().0, block.len());
        for (channel, samples) in block.iter_mut().enumerate() {
            let words = words.chunks_exact(channels).map(|frame| self.endian.read(&frame[channel]));
            samples.clear();
            match self.depth {
                Depth::Float32 => samples.extend(words.map(|word| f32::from_bits(word as u32))),
                Depth::Float64 => samples.extend(words.map(|word| f64::from_bits(word) as f32)),
                Depth::Integer { bits } => {
                    let (to_top, offset) = (32 - bits - self.bits_below(), self.offset());
                    samples.extend(words.map(|word| ((word ^ offset) << to_top) as i32 as f32 / -(i32::MIN as f32)));
                }
            }
        }
    }

    fn encode_words<const BYTES: usize>(self, block: &Block, quantiser: &mut Quantiser, bytes: &mut [u8]) {
        let words = bytes.as_chunks_mut::<BYTES>().0;
        let (bits_below, offset) = (self.bits_below(), self.offset());
        let mask = if self.packing == Packing::LowZeroExtended { (1 << self.depth.bits()) - 1 } else { u64::MAX };
        for (channel, samples) in block.iter().enumerate() {
            let places = words.chunks_exact_mut(block.len()).map(|frame| &mut frame[channel]);
            match self.depth {
                Depth::Float32 => self.put(samples.iter().map(|sample| sample.to_bits().into()), places),
                Depth::Float64 => self.put(samples.iter().map(|&sample| f64::from(sample).to_bits()), places),
                Depth::Integer { .. } => {
                    let word = |&integer: &i32| (((integer as u64) << bits_below) ^ offset) & mask;
                    self.put(quantiser.round(samples).iter().map(word), places);
                }
            }
        }
    }

    fn put<'a, const BYTES: usize>(
        self,
        words: impl Iterator<Item = u64>,
        places: impl Iterator<Item = &'a mut [u8; BYTES]>,
    ) {
        places.zip(words).for_each(|(place, word)| self.endian.write(word, place));
    }

    fn bits_below(self) -> u32 {
        if matches!(self.packing, Packing::Signed | Packing::Unsigned) { self.spare_bits() } else { 0 }
    }

    fn offset(self) -> u64 {
        u64::from(self.packing == Packing::Unsigned) << (8 * self.bytes - 1)
    }
}
