//! What the codebook describes of a frame, besides its voicing: the log mel spectrum (4.7).

use crate::dsp::{Bands, SPEECH, Spectrum, TINY_POWER, larger, sum};

/// A band 70 dB under the frame holds only what a codec or a filter left there.
const LEAST_BAND_SHARE: f32 = 1e-7;

/// The power in each of the codebook's bands, none of them zero.
pub fn band_powers(power: &Spectrum) -> Bands {
    let bands = SPEECH.pool(power);
    let least = larger(LEAST_BAND_SHARE * sum(&bands), TINY_POWER);
    bands.map(|band| band + least)
}
