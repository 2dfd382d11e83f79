//! The normalised speech model (4.3.1): spectral shapes, how loud each is, and what follows what.

use std::array;
use std::sync::LazyLock;

use safetensors::SafeTensors;

use super::logistic::SCALE_PER_DEVIATION;
use crate::dsp::{BANDS, Bands};
use crate::nn::tensors::floats;

/// Spectral shapes in the codebook. Silence is one more state, the last.
pub const CODEWORDS: usize = 128;
pub(super) const SILENCE: usize = CODEWORDS;
pub(super) const LANES: usize = 16;

pub(super) type PerWord = [f32; CODEWORDS];

pub(super) static CODEBOOK: LazyLock<Codebook> = LazyLock::new(|| Codebook::read(hushmark_assets::SPEECH_CODEBOOK));

/// A logistic distribution for each codeword.
pub(super) struct Spread {
    pub centre: PerWord,
    pub scale: PerWord,
}

/// [`LANES`] codewords in one band.
#[repr(C, align(64))]
pub(super) struct Column {
    pub centre: [f32; LANES],
    pub inverse_scale: [f32; LANES],
    pub log_scale: [f32; LANES],
}

/// All logarithms are natural, and of power. A frame's gain is the mean of its log bands.
pub(super) struct Codebook {
    /// The log bands less the gain, in the order that the search reads them.
    pub blocks: Box<[[Column; BANDS]]>,
    /// Band by band, the square root of each codeword's power.
    pub root_powers: Box<[PerWord]>,
    /// The gain less the talker's level.
    pub loudness: Spread,
    /// The gain less that of the frame before.
    pub step: Spread,
    pub voicing: PerWord,
    /// Row by row, the chance of each next state.
    pub transitions: Box<[[f32; CODEWORDS + 1]]>,
    /// The log bands of speech in the long term, less its level.
    pub long_term: Bands,
}

impl Codebook {
    /// A codeword's centre and inverse scale in each band.
    pub fn shape(&self, word: usize) -> impl Iterator<Item = (f32, f32)> {
        let lane = word % LANES;
        self.blocks[word / LANES].iter().map(move |column| (column.centre[lane], column.inverse_scale[lane]))
    }

    fn read(bytes: &[u8]) -> Self {
        let tensors = SafeTensors::deserialize(bytes).expect("the built-in codebook is sound");
        let floats = |name: &str| floats(&tensors, name);
        let per_word = |name: &str| -> PerWord { floats(name).try_into().expect("there is a value for each codeword") };
        let spread = |name: &str| Spread {
            centre: per_word(&format!("{name}.mean")),
            scale: per_word(&format!("{name}.deviation")).map(|deviation| deviation * SCALE_PER_DEVIATION),
        };
        let (means, deviations) = (floats("shape.mean"), floats("shape.deviation"));
        let column = |block: usize, band: usize| {
            let lanes = |values: &[f32]| -> [f32; LANES] {
                array::from_fn(|lane| values[(block * LANES + lane) * BANDS + band])
            };
            let (centre, scale) = (lanes(&means), lanes(&deviations).map(|deviation| deviation * SCALE_PER_DEVIATION));
            Column { centre, inverse_scale: scale.map(f32::recip), log_scale: scale.map(f32::ln) }
        };
        Self {
            blocks: (0..CODEWORDS / LANES).map(|block| array::from_fn(|band| column(block, band))).collect(),
            root_powers: (0..BANDS)
                .map(|band| array::from_fn(|word| (0.5 * means[word * BANDS + band]).exp()))
                .collect(),
            loudness: spread("loudness"),
            step: spread("step"),
            voicing: per_word("voicing"),
            transitions: floats("transitions").as_chunks().0.into(),
            long_term: floats("long_term").try_into().expect("there is a value for each band"),
        }
    }
}
