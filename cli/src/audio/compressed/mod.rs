//! Decodes FLAC, MP3, Ogg Vorbis and M4A, without the samples that their encoders add, and in sync past damage.

mod m4a;
mod mp3;
pub mod mp4;
pub mod ogg;
mod sbr;
mod tap;

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatOptions, FormatReader, Track, TrackType};
use symphonia::core::packet::Packet;
use symphonia::default::formats::{FlacReader, MpaReader, OggReader};

use super::kind::Foreign;
use super::source::Stream;
use super::{Block, Depth, Spec};
use tap::Tap;

/// A longer jump in the timestamps is a wrong timestamp, not lost audio.
const MAX_GAP_S: u64 = 600;
/// Packets are gathered into blocks of about this length.
const BLOCK_FRAMES: usize = 8192;

type Demuxer = Box<dyn FormatReader>;

pub struct Compressed {
    pub spec: Spec,
    pub bytes_read: u64,
    /// Frames that could not be decoded, and were replaced by silence.
    pub lost_frames: u64,
    pub is_cut_short: bool,
    demuxer: Demuxer,
    decoder: Box<dyn AudioDecoder>,
    track_id: u32,
    trim: Trim,
    continuity: Continuity,
    /// The length that the header promises.
    stated_frames: Option<u64>,
    frames_read: u64,
    has_ended: bool,
    pending: Block,
    packet_samples: Block,
}

/// What to leave out of the decoded audio.
#[derive(Clone, Copy, Default)]
struct Trim {
    leading: u64,
    trailing: usize,
    length: Option<u64>,
}

/// How each format shows that audio is missing.
enum Continuity {
    /// Every packet is listed.
    Indexed,
    Flac {
        tap: Tap,
        next_frame: Option<i64>,
    },
    Mp3(mp3::Frames),
    /// A gap's length is known once the page after it is decoded. Until then `gap_at` is its place in `pending`.
    Ogg {
        tap: Tap,
        pages: ogg::Pages,
        gap_at: Option<usize>,
    },
}

impl Compressed {
    pub fn flac(stream: Stream) -> Result<Self> {
        let (tap, stream) = Tap::on(stream);
        let demuxer = FlacReader::try_new(stream, FormatOptions::default()).map_err(explain)?;
        let mut flac = Self::new(Box::new(demuxer), AudioDecoderOptions::default())?;
        let bits = flac.decoder.codec_params().bits_per_sample.context("its header gives no sample size")?;
        (flac.spec.depth, flac.continuity) = (Depth::Integer { bits }, Continuity::Flac { tap, next_frame: None });
        Ok(flac)
    }

    pub fn ogg(stream: Stream) -> Result<Self> {
        let (tap, stream) = Tap::on(stream);
        let demuxer = OggReader::try_new(stream, FormatOptions::default()).map_err(|_| Foreign(None))?;
        let ogg = Self::new(Box::new(demuxer), AudioDecoderOptions::default())?;
        Ok(Self { continuity: Continuity::Ogg { tap, pages: ogg::Pages::default(), gap_at: None }, ..ogg })
    }

    /// The decoder's own trimming would stop at the stated length, and so lose all but the first of joined files.
    pub fn mp3(stream: Stream, path: Option<&Path>) -> Result<Self> {
        let (tap, stream) = Tap::on(stream);
        let demuxer = MpaReader::try_new(stream, FormatOptions::default()).map_err(explain)?;
        let track = sound_track(&demuxer)?;
        let (leading, trailing) = (track.delay.unwrap_or(0).into(), track.padding.unwrap_or(0) as usize);
        let mp3 = Self::new(Box::new(demuxer), AudioDecoderOptions::default().gapless(false))?;
        let continuity = Continuity::Mp3(mp3::Frames::new(tap, path.map(Into::into)));
        Ok(Self { trim: Trim { leading, trailing, length: None }, continuity, ..mp3 })
    }

    fn new(demuxer: Demuxer, options: AudioDecoderOptions) -> Result<Self> {
        let track = sound_track(demuxer.as_ref())?;
        let decoder = decoder_for(track, options)?;
        let parameters = decoder.codec_params();
        let channels = parameters.channels.as_ref().context("its header gives no channels")?;
        let spec = Spec {
            rate_hz: parameters.sample_rate.context("its header gives no sample rate")?,
            channels: channels.count(),
            depth: Depth::FALLBACK,
            channel_mask: match channels {
                Channels::Positioned(speakers) if channels.count() > 2 => speakers.bits() as u32,
                _ => 0,
            },
        };
        spec.check_channels()?;
        Ok(Self {
            spec,
            bytes_read: 0,
            lost_frames: 0,
            is_cut_short: false,
            track_id: track.id,
            stated_frames: track.num_frames,
            demuxer,
            decoder,
            trim: Trim::default(),
            continuity: Continuity::Indexed,
            frames_read: 0,
            has_ended: false,
            pending: vec![Vec::new(); spec.channels],
            packet_samples: Vec::new(),
        })
    }

    pub fn read(&mut self, block: &mut Block) -> Result<()> {
        while !self.has_ended
            && (self.pending[0].len() < BLOCK_FRAMES + self.trim.trailing
                || matches!(self.continuity, Continuity::Ogg { gap_at: Some(_), .. }))
        {
            self.decode_packet()?;
        }
        let ready = self.pending[0].len().saturating_sub(self.trim.trailing) as u64;
        let frames = ready.min(self.trim.length.unwrap_or(u64::MAX) - self.frames_read);
        for (samples, pending) in block.iter_mut().zip(&mut self.pending) {
            samples.clear();
            samples.extend(pending.drain(..frames as usize));
        }
        self.frames_read += frames;
        if frames == 0 {
            ensure!(self.lost_frames == 0 || self.lost_frames < self.frames_read, "none of its audio can be decoded");
            self.is_cut_short = self.has_been_cut();
        }
        Ok(())
    }

    fn has_been_cut(&self) -> bool {
        let is_short = self.stated_frames.map(|stated| self.frames_read < stated);
        match &self.continuity {
            Continuity::Indexed => is_short == Some(true),
            // A file that was trimmed without encoding keeps its old length in the header, but ends with a whole frame.
            Continuity::Flac { tap, .. } => is_short != Some(false) && !tap.bytes().is_empty(),
            Continuity::Mp3(frames) => is_short == Some(true) || frames.ends_within_frame(),
            Continuity::Ogg { pages, .. } => pages.lacks_last_page(),
        }
    }

    fn decode_packet(&mut self) -> Result<()> {
        let packet = match self.demuxer.next_packet() {
            Ok(Some(packet)) if packet.track_id == self.track_id => packet,
            Ok(Some(_)) => return Ok(()),
            Ok(None) => return self.end(),
            Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => return self.end(),
            Err(Error::ResetRequired) => return self.follow_chain(),
            Err(error) => return Err(explain(error)),
        };
        self.bytes_read += packet.data.len() as u64;
        let Some(lost_frames) = self.lost_before(&packet)? else { return Ok(()) };
        self.replace_lost(self.pending[0].len(), lost_frames);
        match self.decoder.decode(&packet) {
            Ok(audio) => {
                let is_same = audio.spec().rate() == self.spec.rate_hz && audio.num_planes() == self.spec.channels;
                ensure!(is_same, "its sample rate or its channels change part of the way through");
                audio.copy_to_vecs_planar(&mut self.packet_samples);
                self.pending.iter_mut().zip(&self.packet_samples).for_each(|(pending, new)| pending.extend(new));
            }
            Err(_) => self.replace_lost(self.pending[0].len(), packet.dur.get()),
        }
        let skipped = self.trim.leading.min(self.pending[0].len() as u64);
        self.pending.iter_mut().for_each(|samples| drop(samples.drain(..skipped as usize)));
        self.trim.leading -= skipped;
        Ok(())
    }

    /// The frames that are missing before a packet; none if it is not to be decoded.
    fn lost_before(&mut self, packet: &Packet) -> Result<Option<u64>> {
        match &mut self.continuity {
            Continuity::Indexed => Ok(Some(0)),
            Continuity::Flac { tap, next_frame } => {
                // A file that was trimmed without encoding opens with a whole frame, though with a late one.
                let opens_whole = tap.skipped_before(&packet.data).len() <= super::flac::OPENING_BYTES;
                let expected = next_frame.unwrap_or(if opens_whole { packet.pts.get() } else { 0 });
                *next_frame = Some(packet.pts.saturating_add(packet.dur).get());
                Ok(Some(u64::try_from(packet.pts.get().saturating_sub(expected)).unwrap_or(0)))
            }
            Continuity::Mp3(frames) => {
                let lost = frames.lost_before(&packet.data)?;
                if lost > Some(0) {
                    // The next frames would draw on bits of those that are gone.
                    self.decoder.reset();
                }
                Ok(lost.map(|lost| lost * if self.spec.rate_hz >= 32_000 { 1152 } else { 576 }))
            }
            Continuity::Ogg { .. } => {
                self.follow_pages(Some(packet.pts.get()));
                Ok(Some(0))
            }
        }
    }

    /// `frame` is the time of the next packet, if the stream has one. The demuxer times the page after a gap as if
    /// nothing were lost, and is right again from the next.
    fn follow_pages(&mut self, frame: Option<i64>) {
        while let Continuity::Ogg { tap, pages, gap_at } = &mut self.continuity {
            pages.take_from(&mut tap.bytes());
            let Some(gap) = pages.gaps.front().filter(|gap| gap.serial == self.track_id) else { return };
            if frame.is_some_and(|frame| frame < gap.frames.end) {
                *gap_at = gap_at.or((frame >= Some(gap.frames.start)).then_some(self.pending[0].len()));
                return;
            }
            let (frames, at) = (gap.frames.end.abs_diff(gap.frames.start), gap_at.take());
            pages.gaps.pop_front();
            at.into_iter()
                .for_each(|at| self.replace_lost(at, frames.saturating_sub((self.pending[0].len() - at) as u64)));
        }
    }

    fn end(&mut self) -> Result<()> {
        self.follow_pages(None);
        self.has_ended = true;
        Ok(())
    }

    /// Ogg files that were joined end to end.
    fn follow_chain(&mut self) -> Result<()> {
        self.follow_pages(None);
        let track = sound_track(self.demuxer.as_ref())?;
        let decoder = decoder_for(track, AudioDecoderOptions::default()).ok();
        (self.track_id, self.decoder) = (track.id, decoder.context("its codec changes part of the way through")?);
        Ok(())
    }

    /// Puts silence into `pending`.
    fn replace_lost(&mut self, at: usize, frames: u64) {
        if frames <= MAX_GAP_S * u64::from(self.spec.rate_hz) {
            let silence = std::iter::repeat_n(0.0, frames as usize);
            self.pending.iter_mut().for_each(|samples| drop(samples.splice(at..at, silence.clone())));
            self.lost_frames += frames;
        }
    }
}

fn sound_track(demuxer: &dyn FormatReader) -> Result<&Track> {
    Ok(demuxer.first_track(TrackType::Audio).ok_or(Foreign(None))?)
}

fn decoder_for(track: &Track, options: AudioDecoderOptions) -> Result<Box<dyn AudioDecoder>> {
    let Some(parameters) = track.codec_params.as_ref().and_then(|it| it.audio()) else { bail!(Foreign(None)) };
    Ok(symphonia::default::get_codecs().make_audio_decoder(parameters, &options).map_err(|_| Foreign(None))?)
}

fn explain(error: Error) -> anyhow::Error {
    match error {
        Error::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => anyhow!("it ends before its audio starts"),
        Error::IoError(error) if error.raw_os_error().is_some() => error.into(),
        _ => anyhow!("it is too damaged to be read"),
    }
}
