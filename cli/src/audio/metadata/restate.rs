//! Keeps the chunks of a WAV or AIFF file true of audio that has changed.

use std::ops::Range;

use anyhow::{Context, Result};
use memchr::memmem;

use super::loudness::{Meter, UNSET};
use super::{without_stale_frames, xml};
use crate::audio::envelope::Envelope;
use crate::audio::{Block, Spec};

/// Checksums and peaks; the waveforms and analyses of Pro Tools, Logic and macOS; Pro Tools' file and region IDs.
const STALE_CHUNKS: [&[u8; 4]; 13] = [
    b"MD5 ", b"PEAK", b"levl", b"ovwf", b"elm1", b"elmo", b"DGDA", b"LGWV", b"AFAn", b"AFmd", b"minf", b"umid", b"regn",
];
/// The fields of `bext` (EBU Tech 3285).
const ORIGINATOR_REFERENCE: Range<usize> = 288..320;
const VERSION_AT: usize = 346;
const UMID: Range<usize> = 348..412;
const LOUDNESS: Range<usize> = 412..422;
const HISTORY_AT: usize = 602;
/// The XMP properties by which Adobe's programs know a file.
const XMP_IDS: [&str; 2] = ["DocumentID", "InstanceID"];

pub struct Restatement {
    history_line: String,
    is_stream: bool,
    /// Only where the original states its loudness.
    meter: Option<Meter>,
}

impl Restatement {
    /// A stream's header is written before its audio, so its loudness stays unset.
    pub fn new(original: &Envelope, spec: Spec, is_stream: bool) -> Self {
        let mode = ["mono", "stereo"].get(spec.channels - 1).unwrap_or(&"multitrack");
        let (rate_hz, bits, version) = (spec.rate_hz, spec.depth.bits(), env!("CARGO_PKG_VERSION"));
        let is_measured = !is_stream && original.contents_of(b"bext").is_some_and(states_loudness);
        Self {
            history_line: format!("A=PCM,F={rate_hz},W={bits},M={mode},T=Hushmark {version} noise reduction\r\n"),
            is_stream,
            meter: is_measured.then(|| Meter::new(spec)).flatten(),
        }
    }

    pub fn hear(&mut self, block: &Block) -> Result<()> {
        self.meter.iter_mut().try_for_each(|meter| meter.hear(block)).ok().context("its loudness cannot be measured")
    }

    /// The size of the result does not depend on what has been heard, so a header can be written again in place.
    pub fn apply_to(&self, envelope: &mut Envelope) {
        envelope.rewrite(|id, contents| match id {
            _ if STALE_CHUNKS.contains(&id) => None,
            b"bext" if contents.len() >= HISTORY_AT => Some(self.bext(contents)),
            b"iXML" | b"axml" | b"_PMX" => Some(self.xml(contents)),
            b"id3 " | b"ID3 " => Some(without_stale_frames(contents).unwrap_or_else(|| contents.into())),
            _ => Some(contents.into()),
        });
    }

    fn bext(&self, original: &[u8]) -> Vec<u8> {
        let history = original[HISTORY_AT..].split(|&byte| byte == 0).next().unwrap_or_default();
        let line_end = if history.is_empty() || history.ends_with(b"\n") { "" } else { "\r\n" };
        let mut bext = [&original[..HISTORY_AT], history, line_end.as_bytes(), self.history_line.as_bytes()].concat();
        bext.resize(original.len().max(bext.len().next_multiple_of(2)), 0);
        bext[ORIGINATOR_REFERENCE].fill(0);
        bext[UMID].fill(0);
        if states_loudness(original) {
            let figures = self.meter.as_ref().map_or([UNSET; 5], Meter::figures);
            bext[LOUDNESS].copy_from_slice(figures.map(i16::to_le_bytes).as_flattened());
        }
        bext
    }

    fn xml(&self, original: &[u8]) -> Vec<u8> {
        let (mut xml, mut history_end) = (original.to_vec(), None);
        xml::walk(original, |element| match element.name() {
            // The files of one take must stay one family, though not the originals'.
            "FAMILY_UID" => {
                let digits = format!("{:X}", md5::compute(&original[element.inner.clone()]));
                xml[element.inner.clone()].iter_mut().zip(digits.bytes().cycle()).for_each(|(old, new)| *old = new);
            }
            // A stream may have promised its size before this chunk was seen.
            "BWF_CODING_HISTORY" if !self.is_stream => {
                history_end =
                    Some((element.inner.end, element.inner.is_empty() || original[element.inner.end - 1] == b'\n'))
                        .filter(|_| element.inner.end < element.outer.end);
            }
            name if is_stale_element(name) => xml[element.outer.clone()].fill(b' '),
            _ => {}
        });
        for name in XMP_IDS {
            let opening = format!("xmpMM:{name}=\"");
            for at in memmem::find_iter(original, &opening) {
                let value = &original[at + opening.len()..];
                let length = memchr::memchr(b'"', value).map_or(0, |length| opening.len() + length + 1);
                xml[at..at + length].fill(b' ');
            }
        }
        if let Some((at, ends_line)) = history_end {
            xml.splice(at..at, [if ends_line { "" } else { "\r\n" }, &self.history_line].concat().into_bytes());
        }
        xml
    }
}

/// Before version 2 the fields are reserved, and some writers of version 2 leave them zero.
fn states_loudness(bext: &[u8]) -> bool {
    let is_stated = |figure: &[u8]| figure != [0, 0] && figure != UNSET.to_le_bytes();
    bext.len() >= HISTORY_AT && bext[VERSION_AT] >= 2 && bext[LOUDNESS].chunks(2).any(is_stated)
}

fn is_stale_element(name: &str) -> bool {
    let name_in_bext = name.trim_start_matches("BWF_");
    name.contains("LOUDNESS")
        || XMP_IDS.contains(&name)
        || matches!(name_in_bext, "FILE_UID" | "UMID" | "ORIGINATOR_REFERENCE" | "MAX_TRUE_PEAK_LEVEL")
        || matches!(name, "loudnessMetadata" | "umid" | "originatorReference")
}
