//! What a watcher sees of each frame.

use crate::dsp::Spectrum;
use crate::mix::PausePowers;
use crate::room::{Room, RoomChange, SLOTS};
use crate::tracker::Hum;

/// The denoiser's view of 32 ms of input. Of channels that are cleaned apart, it shows the one with the louder talker.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    /// The middle of the frame, counted in the input from the last reset.
    pub time_s: f64,
    /// The distance between the bins of the spectra.
    pub bin_hz: f32,
    /// The input is digital silence, or dither in its place, so nothing was learned.
    pub silent: bool,
    /// The input's power, less any mains hum.
    pub power: &'a Spectrum,
    /// The amplitude gain that cleans it, whatever Listen, Solo and Bypass then play.
    pub gain: &'a Spectrum,
    /// The share of the power, from 0 to 1, that is speech. No control of the mix changes it.
    pub speech_share: f32,
    /// The tracker's estimate of the noise power.
    pub noise: &'a Spectrum,
    /// Per event, the probability that it is sounding. Several may. The ambience's is that of sounding alone.
    pub posterior: [f32; SLOTS],
    /// The power of the likeliest event in this frame, as a ratio to its mean. Zero if the ambience is likelier.
    pub presence: f32,
    /// The same for each event that is likely sounding.
    pub presences: [f32; SLOTS],
    /// How badly the known states fit the last half second: about 0 for known noise, higher for a new sound.
    pub z: f32,
    /// The loudest mains hum in any channel, while there is one.
    pub hum: Option<Hum>,
    /// While every channel that sounds holds only its ambience: the powers of the noisiest.
    pub pause: Option<PausePowers>,
    /// The share of the speech's power, from 0 to 1, that is removed as reverberation.
    pub reverb_share: f32,
    /// How long the room takes to decay by 60 dB, once enough words have ended to tell.
    pub decay_s: Option<f32>,
    /// Whether that is long enough for De-reverb to be worth suggesting.
    pub echoing: bool,
    /// Whether all channels got one gain.
    pub linked: bool,
    /// What happened to the states in this frame.
    pub changes: &'a [RoomChange],
    /// The states after this frame.
    pub room: &'a Room,
}
