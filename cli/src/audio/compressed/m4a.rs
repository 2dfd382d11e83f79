//! Opens the one sound track of an M4A or MP4 file, trimmed and placed as its edit list says.

use std::fs::File;
use std::io::Seek;

use anyhow::{Result, ensure};
use symphonia::core::codecs::audio::AudioDecoderOptions;
use symphonia::core::codecs::audio::well_known::CODEC_ID_AAC;
use symphonia::core::formats::FormatOptions;
use symphonia::core::io::{MediaSourceStream, ReadBytes};
use symphonia::default::formats::IsoMp4Reader;

use super::{Compressed, MAX_GAP_S, Trim, mp4, sbr};
use crate::audio::kind::Foreign;

impl Compressed {
    pub fn m4a(file: &File, movie: &mp4::Movie) -> Result<Self> {
        ensure!(movie.sound_tracks <= 1, Foreign(Some(format!("it is MP4 with {} sound tracks", movie.sound_tracks))));
        let open = || {
            let mut file = file.try_clone()?;
            file.rewind()?;
            let mut stream = MediaSourceStream::new(Box::new(file), Default::default());
            // The demuxer expects to be handed the stream after the first box's size.
            stream.ignore_bytes(4)?;
            let demuxer = IsoMp4Reader::try_new(stream, FormatOptions::default()).map_err(|_| Foreign(None))?;
            Self::new(Box::new(demuxer), AudioDecoderOptions::default())
        };
        let mut m4a = open()?;
        if m4a.decoder.codec_params().codec == CODEC_ID_AAC && m4a.spec.rate_hz <= sbr::MAX_CORE_RATE_HZ {
            ensure!(!m4a.holds_sbr(), Foreign(Some("its audio is HE-AAC".into())));
            m4a = open()?;
        }
        let frames = |seconds: f64| (seconds * f64::from(m4a.spec.rate_hz)).round() as u64;
        let edit = mp4::read_itunes_edit(m4a.demuxer.as_mut(), m4a.spec.rate_hz).or(movie.edit);
        if let Some(edit) = edit {
            let (delay_s, start) = (movie.sound_delay_s, frames(edit.start_s));
            ensure!(delay_s.abs() < MAX_GAP_S as f64, Foreign(None));
            let length = Some(frames(edit.length_s + delay_s));
            m4a.trim = Trim { leading: start.saturating_add(frames(-delay_s)), trailing: 0, length };
            m4a.stated_frames = length.filter(|_| edit.length_s.is_finite());
            let silence = vec![vec![0.0; frames(delay_s) as usize]; m4a.spec.channels];
            while m4a.trim.leading > 0 && !m4a.has_ended {
                m4a.decode_packet()?;
            }
            m4a.pending.iter_mut().zip(silence).for_each(|(pending, silence)| drop(pending.splice(..0, silence)));
        }
        Ok(m4a)
    }

    fn holds_sbr(&mut self) -> bool {
        let packets = std::iter::from_fn(|| self.demuxer.next_packet().ok()?);
        let packets = packets.filter(|packet| packet.track_id == self.track_id).take(sbr::PACKETS);
        packets.map(|packet| if sbr::is_in(&packet.data) { 1 } else { -1 }).sum::<i32>() > 0
    }
}
