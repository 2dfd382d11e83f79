//! Decodes FLAC, MP3, Ogg Vorbis and M4A, without the samples that their encoders add, and in sync past damage.

use std::io::{ErrorKind, Seek};

use anyhow::{Context, Result, anyhow, bail, ensure};
use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatOptions, FormatReader, Track, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadBytes, ReadOnlySource};
use symphonia::default::formats::{FlacReader, IsoMp4Reader, MpaReader, OggReader};

use super::source::{Source, Stream};
use super::{Block, Depth, Spec, mp4};

/// A longer jump in the timestamps is a wrong timestamp, not lost audio.
const MAX_GAP_S: u64 = 30;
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
    /// The length that the header promises.
    stated_frames: Option<u64>,
    frames_read: u64,
    next_timestamp: Option<i64>,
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

impl Compressed {
    pub fn flac(stream: Stream) -> Result<Self> {
        let demuxer = FlacReader::try_new(unseekable(stream), FormatOptions::default()).map_err(explain)?;
        let mut flac = Self::new(Box::new(demuxer), AudioDecoderOptions::default())?;
        let bits = flac.decoder.codec_params().bits_per_sample.context("its header gives no sample size")?;
        (flac.spec.depth, flac.next_timestamp) = (Depth::Integer { bits }, Some(0));
        Ok(flac)
    }

    pub fn ogg(stream: Stream) -> Result<Self> {
        let demuxer = OggReader::try_new(unseekable(stream), FormatOptions::default()).map_err(explain)?;
        Self::new(Box::new(demuxer), AudioDecoderOptions::default())
    }

    /// The decoder's own trimming would stop at the stated length, and so lose all but the first of joined files.
    pub fn mp3(stream: Stream) -> Result<Self> {
        let demuxer = MpaReader::try_new(unseekable(stream), FormatOptions::default()).map_err(explain)?;
        let track = sound_track(&demuxer)?;
        let (leading, trailing) = (track.delay.unwrap_or(0).into(), track.padding.unwrap_or(0) as usize);
        let mp3 = Self::new(Box::new(demuxer), AudioDecoderOptions::default().gapless(false))?;
        Ok(Self { trim: Trim { leading, trailing, length: None }, ..mp3 })
    }

    pub fn m4a(mut source: Source) -> Result<Self> {
        let edit = mp4::read_edit(&mut source)?;
        let Source::File { mut file, .. } = source else { bail!("M4A cannot be read from a pipe") };
        file.rewind()?;
        let mut stream = buffered(file);
        // The demuxer expects to be handed the stream after the first box's size.
        stream.ignore_bytes(4)?;
        let demuxer = IsoMp4Reader::try_new(stream, FormatOptions::default()).map_err(explain)?;
        let mut m4a = Self::new(Box::new(demuxer), AudioDecoderOptions::default())?;
        if let Some(edit) = mp4::read_itunes_edit(m4a.demuxer.as_mut(), m4a.spec.rate_hz).or(edit) {
            let frames = |seconds: f64| (seconds * f64::from(m4a.spec.rate_hz)).round() as u64;
            m4a.trim = Trim { leading: frames(edit.start_s), trailing: 0, length: Some(frames(edit.length_s)) };
            m4a.stated_frames = m4a.trim.length.filter(|_| edit.length_s.is_finite());
        }
        Ok(m4a)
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
            frames_read: 0,
            next_timestamp: None,
            has_ended: false,
            pending: vec![Vec::new(); spec.channels],
            packet_samples: Vec::new(),
        })
    }

    pub fn read(&mut self, block: &mut Block) -> Result<()> {
        while !self.has_ended && self.pending[0].len() < BLOCK_FRAMES + self.trim.trailing {
            self.decode_packet()?;
            let skipped = self.trim.leading.min(self.pending[0].len() as u64);
            self.pending.iter_mut().for_each(|samples| drop(samples.drain(..skipped as usize)));
            self.trim.leading -= skipped;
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
            self.is_cut_short = self.stated_frames.map_or(self.is_cut_short, |stated| self.frames_read < stated);
        }
        Ok(())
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
        if let Some(expected) = self.next_timestamp {
            self.replace_lost(u64::try_from(packet.pts.get().saturating_sub(expected)).unwrap_or(0));
            self.next_timestamp = Some(packet.pts.saturating_add(packet.dur).get());
        }
        match self.decoder.decode(&packet) {
            Ok(audio) => {
                let is_same = audio.spec().rate() == self.spec.rate_hz && audio.num_planes() == self.spec.channels;
                ensure!(is_same, "its sample rate or its channels change part of the way through");
                audio.copy_to_vecs_planar(&mut self.packet_samples);
                self.pending.iter_mut().zip(&self.packet_samples).for_each(|(pending, new)| pending.extend(new));
            }
            Err(Error::DecodeError(_) | Error::IoError(_)) => self.replace_lost(packet.dur.get()),
            Err(error) => return Err(explain(error)),
        }
        Ok(())
    }

    fn end(&mut self) -> Result<()> {
        self.has_ended = true;
        Ok(())
    }

    /// Ogg files that were joined end to end.
    fn follow_chain(&mut self) -> Result<()> {
        let track = sound_track(self.demuxer.as_ref())?;
        (self.track_id, self.decoder) = (track.id, decoder_for(track, AudioDecoderOptions::default())?);
        Ok(())
    }

    fn replace_lost(&mut self, frames: u64) {
        if frames <= MAX_GAP_S * u64::from(self.spec.rate_hz) {
            self.pending.iter_mut().for_each(|samples| samples.resize(samples.len() + frames as usize, 0.0));
            self.lost_frames += frames;
        }
    }
}

fn buffered(source: impl MediaSource + 'static) -> MediaSourceStream<'static> {
    MediaSourceStream::new(Box::new(source), Default::default())
}

/// Given a chance to seek, the MP3 demuxer would guess a length from the first frames' bit rate.
fn unseekable(stream: Stream) -> MediaSourceStream<'static> {
    buffered(ReadOnlySource::new(stream))
}

fn sound_track(demuxer: &dyn FormatReader) -> Result<&Track> {
    demuxer.first_track(TrackType::Audio).context("it has no sound track")
}

fn decoder_for(track: &Track, options: AudioDecoderOptions) -> Result<Box<dyn AudioDecoder>> {
    let parameters = track.codec_params.as_ref().and_then(|parameters| parameters.audio());
    let decoder = symphonia::default::get_codecs().make_audio_decoder(parameters.context("it has no codec")?, &options);
    decoder.map_err(explain).context("its audio is not Vorbis, MP3, FLAC, ALAC or AAC-LC that can be decoded")
}

fn explain(error: Error) -> anyhow::Error {
    match error {
        Error::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => anyhow!("it ends before its audio starts"),
        error => anyhow!("{error}"),
    }
}
