//! The beds and objects of an Audio Definition Model file (ITU-R BS.2076 and BS.2088).

use super::xml;
use crate::audio::pcm::Endian;

const ENTRY_BYTES: usize = 40;
/// The LFE, LFEL and LFER of the common definitions (ITU-R BS.2094).
const COMMON_LFES: [&str; 3] = ["00010004", "00010020", "00010021"];

pub struct Track {
    /// Counted from 0.
    pub channel: usize,
    /// The first channel of its bed, object or sound field.
    pub first_of_pack: usize,
    pub is_lfe: bool,
}

pub fn tracks(chna: &[u8], axml: &[u8]) -> Vec<Track> {
    let (mut lfes, mut is_lfe) = (COMMON_LFES.map(String::from).to_vec(), false);
    xml::walk(axml, |element| match element.name() {
        "speakerLabel" => is_lfe |= element.text().contains("LFE"),
        "audioChannelFormat" if std::mem::take(&mut is_lfe) => {
            lfes.extend(element.attribute("audioChannelFormatID").and_then(|id| Some(id.get(3..)?.to_uppercase())));
        }
        _ => {}
    });
    // Each pack's name, first channel and formats. A format that comes again opens another use of the same pack.
    let (mut packs, mut tracks) = (Vec::<(&[u8], usize, Vec<String>)>::new(), Vec::new());
    for entry in chna.get(4..).unwrap_or_default().chunks_exact(ENTRY_BYTES) {
        let Some(channel) = (Endian::Little.read(&entry[..2]) as usize).checked_sub(1) else { continue };
        let (format, name) = (String::from_utf8_lossy(&entry[17..25]).to_uppercase(), &entry[28..39]);
        let open = packs.iter().rposition(|pack| pack.0 == name).filter(|&index| !packs[index].2.contains(&format));
        let index = open.filter(|_| name.starts_with(b"AP_")).unwrap_or_else(|| {
            packs.push((name, channel, Vec::new()));
            packs.len() - 1
        });
        tracks.push(Track { channel, first_of_pack: packs[index].1, is_lfe: lfes.contains(&format) });
        packs[index].2.push(format);
    }
    tracks
}
