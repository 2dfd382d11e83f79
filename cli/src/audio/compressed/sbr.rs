//! Recognises HE-AAC whose header calls it AAC-LC. Decoded as that, it loses its upper octave and perhaps its stereo.

/// HE-AAC's core runs at half of at most 48 kHz.
pub const MAX_CORE_RATE_HZ: u32 = 24_000;
/// How many packets are enough to tell. A few in a hundred of AAC-LC pass the test by chance.
pub const PACKETS: usize = 32;

const FILL_ELEMENT: usize = 0b110;
const END_ELEMENT: usize = 0b111;
const ESCAPE: usize = 15;
const MAX_FILL_BYTES: usize = ESCAPE + 254;
/// An encoder at a constant rate may pad with a few more fill elements.
const MAX_FILLS: usize = 4;

/// Whether a packet ends in a fill element with spectral band replication (ISO/IEC 14496-3, 4.4.2.7). It is read
/// from the end, since from the start only a whole decoder could find the way.
pub fn is_in(packet: &[u8]) -> bool {
    let Some(last) = packet.iter().rposition(|&byte| byte != 0) else { return false };
    let end = (8 * (last + 1) - packet[last].trailing_zeros() as usize).saturating_sub(3);
    bits(packet, end, 3) == END_ELEMENT && is_before(packet, end, MAX_FILLS)
}

fn is_before(packet: &[u8], end: usize, fills: usize) -> bool {
    (0..=MAX_FILL_BYTES).any(|bytes| {
        let (header, width) = match bytes {
            ..ESCAPE => (FILL_ELEMENT << 4 | bytes, 7),
            _ => ((FILL_ELEMENT << 4 | ESCAPE) << 8 | (bytes + 1 - ESCAPE), 15),
        };
        let Some(start) = end.checked_sub(8 * bytes + width) else { return false };
        bits(packet, start, width) == header
            && match if bytes == 0 { 0 } else { bits(packet, start + width, 4) } {
                0xD | 0xE => true,
                0 | 1 => fills > 1 && is_before(packet, start, fills - 1),
                _ => false,
            }
    })
}

fn bits(packet: &[u8], start: usize, count: usize) -> usize {
    (start..start + count).fold(0, |bits, at| bits << 1 | usize::from(packet[at / 8] >> (7 - at % 8) & 1))
}
