//! The `fmt ` chunk of a WAV file.

use anyhow::{Context, Result, bail, ensure};

use super::chunks::{Form, Layout};
use super::envelope::{Envelope, chunk};
use super::kind::Foreign;
use super::pcm::{Encoding, Endian, Packing};

use super::source::Source;
use super::uncompressed::Format;
use super::{Depth, Spec};

const PCM: u16 = 1;
const FLOAT: u16 = 3;
const EXTENSIBLE: u16 = 0xFFFE;
const PLAIN_BYTES: usize = 16;
const EXTENSIBLE_BYTES: usize = 40;
/// What follows the format's number in an extensible header's GUID.
const GUID_SUFFIX: &[u8] = b"\0\0\x10\0\x80\0\0\xAA\0\x38\x9B\x71";

pub fn read_format(source: &mut Source, layout: &Layout) -> Result<Format> {
    let fmt = layout.find(b"fmt ").context("it has no format chunk")?;
    let fmt = source.peek(fmt.start, fmt.size.min(EXTENSIBLE_BYTES as u64))?;
    ensure!(fmt.len() >= PLAIN_BYTES, "its format chunk is too short");
    let endian = layout.form.endian();
    let field = |at: usize, bytes: usize| endian.read(&fmt[at..at + bytes]) as u32;
    let (channels, rate_hz, bytes_per_s, frame_bytes) = (field(2, 2), field(4, 4), field(8, 4), field(12, 2));
    let (mut tag, word_bits, mut valid_bits, mut channel_mask) = (field(0, 2) as u16, field(14, 2), 0, 0);
    if tag == EXTENSIBLE {
        ensure!(fmt.len() == EXTENSIBLE_BYTES, "its format chunk is too short");
        // Big-endian writers disagree on whether the GUID opens with a 16-bit or a 32-bit number.
        (valid_bits, channel_mask, tag) = (field(18, 2), field(20, 4), (field(24, 2) | field(26, 2)) as u16);
    }
    let bits = if (1..word_bits).contains(&valid_bits) { valid_bits } else { word_bits };
    let depth = match (tag, word_bits) {
        (PCM, 1..=32) => Depth::Integer { bits },
        (FLOAT, 32) => Depth::Float32,
        (FLOAT, 64) => Depth::Float64,
        (PCM | FLOAT, _) => bail!("its samples have {word_bits} bits; up to 32, or 64 in floating point, can be read"),
        _ => bail!(Foreign(Some(format!("its audio is {}", codec_name(tag))))),
    };

    // A frame may be wider than its samples need, and is sometimes misstated; the byte rate breaks the tie.
    let least = word_bits.div_ceil(8);
    let widest = if tag == PCM { 4 } else { least };
    let by_frame = (least..=widest).find(|bytes| bytes * channels == frame_bytes);
    let by_rate =
        (least..=widest).find(|bytes| u64::from(bytes * channels) * u64::from(rate_hz) == u64::from(bytes_per_s));
    let bytes = by_rate.filter(|&bytes| bytes == least).or(by_frame).or(by_rate).with_context(|| {
        format!(
            "its header contradicts itself: {channels} channels of {word_bits} bits in frames of {frame_bytes} bytes"
        )
    })? as usize;
    Ok(Format {
        spec: Spec { rate_hz, channels: channels as usize, depth, channel_mask },
        encoding: Encoding { depth, bytes, endian, packing: packing(bytes) },
        audio_offset: 0,
        frame_count_at: layout.find(b"fact").filter(|fact| fact.size >= 4).map(|fact| fact.start),
        frames: None,
    })
}

/// A WAV file with no metadata.
pub fn envelope(spec: Spec) -> Envelope {
    let packed = Encoding::packed(spec.depth, Endian::Little);
    let encoding = Encoding { packing: packing(packed.bytes), ..packed };
    let tag = if matches!(spec.depth, Depth::Integer { .. }) { PCM } else { FLOAT };
    let is_plain = spec.channels <= 2 && spec.channel_mask == 0 && encoding.spare_bits() == 0;
    let frame_bytes = (spec.channels * encoding.bytes) as u16;
    let mut fmt = [
        &if is_plain { tag } else { EXTENSIBLE }.to_le_bytes()[..],
        &(spec.channels as u16).to_le_bytes(),
        &spec.rate_hz.to_le_bytes(),
        &(spec.rate_hz * u32::from(frame_bytes)).to_le_bytes(),
        &frame_bytes.to_le_bytes(),
        &(8 * encoding.bytes as u16).to_le_bytes(),
    ]
    .concat();
    if !is_plain {
        fmt.extend(((EXTENSIBLE_BYTES - PLAIN_BYTES - 2) as u16).to_le_bytes());
        fmt.extend((spec.depth.bits() as u16).to_le_bytes());
        fmt.extend(spec.channel_mask.to_le_bytes());
        fmt.extend(u32::from(tag).to_le_bytes());
        fmt.extend(GUID_SUFFIX);
    }
    let head = [&b"RIFF\0\0\0\0WAVE"[..], &chunk(b"fmt ", &fmt, Endian::Little), b"data\0\0\0\0"].concat();
    Envelope {
        form: Form::Riff,
        encoding,
        frame_bytes: frame_bytes.into(),
        audio_at: head.len(),
        head,
        frame_count_at: None,
        tail: Vec::new(),
        tail_form_bytes: 0,
        has_metadata: false,
    }
}

fn packing(sample_bytes: usize) -> Packing {
    if sample_bytes == 1 { Packing::Unsigned } else { Packing::Signed }
}

fn codec_name(tag: u16) -> String {
    match tag {
        0x02 | 0x11 => "ADPCM".into(),
        0x06 => "A-law".into(),
        0x07 => "mu-law".into(),
        0x31 => "GSM".into(),
        0x50 | 0x55 => "MPEG".into(),
        _ => format!("of format {tag:#06x}"),
    }
}
