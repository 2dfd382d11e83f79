//! Each channel's name and role, as the headers give them.

use super::{adm, xml};
use crate::audio::Spec;
use crate::audio::envelope::Envelope;
use crate::audio::ffmpeg::Decoded;

const LFE_SPEAKER: u32 = 0x8;
/// What follows the format's number in the GUID of ambisonic B-format.
const B_FORMAT_GUID: &[u8] = b"\x21\x07\xD3\x11\x86\x44\xC8\xC1\xCA\0\0\0";
/// Recorders mark first-order ambisonics only by the names of its tracks.
const B_FORMAT_NAMES: [&str; 4] = ["W", "X", "Y", "Z"];

#[derive(Clone, Default)]
pub struct Channel {
    pub name: Option<String>,
    pub is_lfe: bool,
    pub bond: Bond,
}

/// Channels with equal bonds belong together. The number is the first of them.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Bond {
    #[default]
    None,
    /// Stereo, or two microphones: only the sound can tell.
    Pair(usize),
    /// One sound field.
    Field(usize),
}

pub fn in_file(spec: Spec, envelope: Option<&Envelope>) -> Vec<Channel> {
    let chunk = |id| envelope.and_then(|envelope| envelope.contents_of(id)).unwrap_or_default();
    let mut channels = by_mask(0, spec.channels, spec.channel_mask);
    name_from_bext(chunk(b"bext"), &mut channels);
    name_from_ixml(chunk(b"iXML"), &mut channels);

    let named = |name| channels.iter().position(|it| it.name.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(name)));
    let b_format: Option<Vec<usize>> = match chunk(b"fmt ").get(28..40) {
        Some(B_FORMAT_GUID) => Some((0..spec.channels).collect()),
        _ => B_FORMAT_NAMES.into_iter().map(named).collect(),
    };
    for &channel in b_format.iter().flatten() {
        (channels[channel].bond, channels[channel].is_lfe) = (Bond::Field(spec.channels), false);
    }
    for track in adm::tracks(chunk(b"chna"), chunk(b"axml")) {
        if let Some(channel) = channels.get_mut(track.channel) {
            (channel.bond, channel.is_lfe) = (Bond::Field(track.first_of_pack), track.is_lfe);
        }
    }
    channels
}

pub fn in_decoded(decoded: &Decoded) -> Vec<Channel> {
    // A master often has each speaker in a track of its own.
    let sounds = || decoded.probe.sounds().zip(&decoded.tracks);
    let lone_speakers = sounds().filter(|(sound, _)| sound.channels == 1).fold(0, |all, (_, it)| all | it.channel_mask);
    let mut channels = Vec::new();
    for (sound, track) in sounds() {
        let first = channels.len();
        channels.extend(by_mask(first, sound.channels, track.channel_mask));
        for channel in &mut channels[first..] {
            channel.name = sound.title().filter(|_| decoded.tracks.len() > 1).cloned();
            if sound.channel_layout.starts_with("ambisonic") {
                channel.bond = Bond::Field(first);
            } else if sound.channels == 1 && lone_speakers.count_ones() > 2 {
                (channel.bond, channel.is_lfe) =
                    (Bond::Field(decoded.spec.channels), track.channel_mask == LFE_SPEAKER);
            }
        }
    }
    channels
}

/// Channels beyond the mask's speakers have none. A mask of more speakers than there are channels says nothing.
fn by_mask(first: usize, count: usize, mask: u32) -> Vec<Channel> {
    let speakers = Some(mask.count_ones() as usize).filter(|speakers| (3..=count).contains(speakers)).unwrap_or(0);
    let lfe = (mask & LFE_SPEAKER != 0).then(|| (mask & (LFE_SPEAKER - 1)).count_ones() as usize);
    let channel = |index| match index < speakers {
        true => Channel { name: None, is_lfe: lfe == Some(index), bond: Bond::Field(first) },
        false => Channel { bond: if count == 2 { Bond::Pair(first) } else { Bond::None }, ..Channel::default() },
    };
    (0..count).map(channel).collect()
}

/// From lines such as `sTRK1=Boom` in the description. They are numbered by the recorder's inputs, so only their
/// order tells the channel.
fn name_from_bext(bext: &[u8], channels: &mut [Channel]) {
    let description = String::from_utf8_lossy(bext.get(..256).unwrap_or_default());
    let lines = description.split(['\r', '\n', '\0']).filter_map(|line| line.get(1..)?.strip_prefix("TRK"));
    let names: Vec<_> = lines.filter_map(|line| Some(line.split_once('=')?.1.trim())).collect();
    if names.len() == channels.len() {
        channels.iter_mut().zip(names).for_each(|(it, name)| it.name = (!name.is_empty()).then(|| name.into()));
    }
}

fn name_from_ixml(ixml: &[u8], channels: &mut [Channel]) {
    let (mut name, mut number, mut count) = (None, None, 0);
    xml::walk(ixml, |element| match element.name() {
        "NAME" => name = Some((element.outer.start, element.text())),
        "INTERLEAVE_INDEX" => number = element.text().parse::<usize>().ok(),
        "TRACK" => {
            count += 1;
            let channel = number.take().unwrap_or(count).checked_sub(1).and_then(|index| channels.get_mut(index));
            let name = name.take().filter(|(at, name)| element.inner.contains(at) && !name.is_empty());
            if let Some((channel, (_, name))) = channel.zip(name) {
                channel.name = Some(name);
            }
        }
        _ => {}
    });
}
