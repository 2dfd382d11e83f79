//! The `COMM` chunk of an AIFF or AIFF-C file.

use anyhow::{Context, Result, bail, ensure};

use super::chunks::{CHUNK_HEADER_BYTES, Form, Layout};
use super::envelope::{Envelope, chunk};
use super::kind::Foreign;
use super::pcm::{Encoding, Endian, Packing};

use super::source::Source;
use super::uncompressed::Format;
use super::{Depth, Spec};

const PLAIN_BYTES: usize = 18;
const FRAME_COUNT_AT: usize = 2;
/// The offset and block size that open the `SSND` chunk.
const SOUND_HEADER_BYTES: usize = 8;
/// The rate is an 80-bit float: a biased exponent, then 64 bits that start with the leading one.
const EXPONENT_BIAS: i32 = 16_383 + 63;
/// The date of the only version of AIFF-C.
const AIFC_VERSION: u32 = 0xA280_5140;

pub fn read_format(source: &mut Source, layout: &Layout) -> Result<Format> {
    let chunk = layout.find(b"COMM").context("it has no format chunk")?;
    let comm = source.peek(chunk.start, chunk.size.min(PLAIN_BYTES as u64 + 4))?;
    ensure!(comm.len() >= PLAIN_BYTES, "its format chunk is too short");
    let field = |at: usize, bytes: usize| Endian::Big.read(&comm[at..at + bytes]);
    let rate_hz = (field(10, 8) as f64 * 2f64.powi(field(8, 2) as i32 - EXPONENT_BIAS)).round() as u32;
    let is_aifc = source.peek(8, 4)? == b"AIFC";
    let compression = comm.get(PLAIN_BYTES..PLAIN_BYTES + 4).filter(|_| is_aifc).unwrap_or(b"NONE");
    let integer = |bits: u64, endian| {
        ensure!((1..=32).contains(&bits), "its samples have {bits} bits; up to 32 can be read");
        Ok(Encoding::packed(Depth::Integer { bits: bits as u32 }, endian))
    };
    let encoding = match compression.to_ascii_lowercase().as_slice() {
        b"none" | b"twos" => integer(field(6, 2), Endian::Big)?,
        b"sowt" => integer(field(6, 2), Endian::Little)?,
        b"in24" => integer(24, Endian::Big)?,
        b"in32" => integer(32, Endian::Big)?,
        b"42ni" => integer(24, Endian::Little)?,
        b"23ni" => integer(32, Endian::Little)?,
        b"raw " => Encoding { packing: Packing::Unsigned, ..integer(8, Endian::Big)? },
        b"fl32" => Encoding::packed(Depth::Float32, Endian::Big),
        b"fl64" => Encoding::packed(Depth::Float64, Endian::Big),
        _ => bail!(Foreign(Some(format!("its audio is compressed as '{}'", compression.escape_ascii())))),
    };
    Ok(Format {
        spec: Spec { rate_hz, channels: field(0, 2) as usize, depth: encoding.depth, channel_mask: 0 },
        encoding,
        audio_offset: SOUND_HEADER_BYTES as u64 + Endian::Big.read(&source.peek(layout.audio.start, 4)?),
        frame_count_at: Some(chunk.start + FRAME_COUNT_AT as u64),
        frames: Some(field(FRAME_COUNT_AT, 4)).filter(|&frames| frames > 0),
    })
}

/// An AIFF file with no metadata; AIFF-C for floats.
pub fn envelope(spec: Spec) -> Envelope {
    let encoding = Encoding::packed(spec.depth, Endian::Big);
    let shift = u64::from(spec.rate_hz).leading_zeros();
    let mut comm = [
        &(spec.channels as u16).to_be_bytes()[..],
        &[0; 4],
        &(spec.depth.bits() as u16).to_be_bytes(),
        &((EXPONENT_BIAS - shift as i32) as u16).to_be_bytes(),
        &(u64::from(spec.rate_hz) << shift).to_be_bytes(),
    ]
    .concat();
    let mut head = b"FORM\0\0\0\0".to_vec();
    if matches!(spec.depth, Depth::Integer { .. }) {
        head.extend(b"AIFF");
    } else {
        head.extend(b"AIFC");
        head.extend(chunk(b"FVER", &AIFC_VERSION.to_be_bytes(), Endian::Big));
        comm.extend(format!("fl{}\0\0", spec.depth.bits()).bytes());
    }
    let frame_count_at = Some(head.len() + CHUNK_HEADER_BYTES as usize + FRAME_COUNT_AT);
    head.extend(chunk(b"COMM", &comm, Endian::Big));
    head.extend(chunk(b"SSND", &[0; SOUND_HEADER_BYTES], Endian::Big));
    Envelope {
        form: Form::Aiff,
        encoding,
        frame_bytes: (spec.channels * encoding.bytes) as u64,
        audio_at: head.len() - SOUND_HEADER_BYTES,
        head,
        frame_count_at,
        tail: Vec::new(),
        tail_form_bytes: 0,
        has_metadata: false,
    }
}
