//! Room selection: the likeliest of several noise models, from the pauses in speech. Sameti and Deng, section 4.1.

use std::array;

use super::evidence::{Evidence, Proposal};
use crate::dsp::{
    BANDS, BIN_HZ, Bands, HOP_S, IMPOSSIBLE, MEL, Spectrum, Step, floored, frames, ln, relative_likelihoods, sum,
};
use crate::room::{AMBIENCE, Profile, Room, SLOTS, State};

/// A frame with less than this share of speech is part of a pause.
const PAUSE_SPEECH_SHARE: f32 = 0.3;
/// The start of a pause may be a fricative or an echo, and does not count.
const SKIPPED_FRAMES: usize = frames(0.1) as usize;
const ENOUGH_S: f32 = 1.5;
/// Past this many frames, every other one is dropped.
const MOST_FRAMES: usize = 1024;
/// Codecs and resamplers change what lies above this frequency, or above this share of Nyquist.
const TOP_HZ: f32 = 7_200.0;
const USABLE_SHARE: f32 = 0.9;
/// A room fits if its shape is within this of the pauses' in the mean band.
const FITTING_NEPERS: f32 = 0.5;
/// What a room pays per frame for having been learned at another level. It only breaks ties.
const OTHER_LEVEL_NATS: f32 = 0.1;
/// The levels tried, as log gains around the one that matches the floors.
const LEVEL_STEPS: [f32; 3] = [-0.3, 0.3, 0.9];
/// A frame that costs more than this per band is a sound that the room does not know, and the excess counts little.
const STRANGE_NATS: f32 = 0.5;
const STRANGE_WEIGHT: f32 = 0.1;

/// Listens to the pauses in speech, and says which [`Room`] they were recorded in.
///
/// The rooms may come from any sample rate and recording level. It allocates, so it is not for the audio thread.
#[derive(Clone, Debug, Default)]
pub struct RoomChooser {
    /// The log band powers of one pause frame in every `2^thinnings`.
    pauses: Vec<Bands>,
    thinnings: u32,
    pause_frames: usize,
    run_frames: usize,
    live_bins: usize,
}

impl RoomChooser {
    /// Like [`push`](Self::push), for a copy of a frame's power and speech share.
    pub fn hear(&mut self, power: &Spectrum, speech_share: f32) {
        let Some(top_bin) = power.iter().rposition(|&power| power > 0.0) else { return };
        self.live_bins = self.live_bins.max(top_bin + 1);
        self.run_frames = if speech_share < PAUSE_SPEECH_SHARE { self.run_frames + 1 } else { 0 };
        if self.run_frames <= SKIPPED_FRAMES {
            return;
        }
        if self.pause_frames.is_multiple_of(1 << self.thinnings) {
            self.pauses.push(floored(&MEL.pool(power)).map(ln));
        }
        self.pause_frames += 1;
        if self.pauses.len() == MOST_FRAMES {
            self.pauses = self.pauses.iter().step_by(2).copied().collect();
            self.thinnings += 1;
        }
    }

    /// How much pause has been heard.
    pub fn pauses_s(&self) -> f32 {
        self.pause_frames as f32 * HOP_S
    }

    /// Whether more pauses are unlikely to change the choice.
    pub fn has_heard_enough(&self) -> bool {
        self.pauses_s() >= ENOUGH_S
    }

    /// The index of the likeliest room. `None` before any pause, or if none fits.
    pub fn likeliest<'a>(&self, rooms: impl IntoIterator<Item = &'a Room>) -> Option<usize> {
        let known_bins = |room: &Room| first_known(room).map_or(0, State::known_bins);
        let rooms: Vec<_> = rooms.into_iter().enumerate().filter(|(_, room)| known_bins(room) > 0).collect();
        // Likelihoods compare only over the same bands.
        let shared_bins = rooms.iter().map(|(_, room)| known_bins(room)).min()?.min(self.live_bins);
        let top_bin = (USABLE_SHARE * shared_bins as f32).min(TOP_HZ / BIN_HZ);
        let bands = MEL.centres_bins[1..].iter().filter(|&&upper_edge| upper_edge < top_bin).count();
        let floor = self.floor(bands)?;
        // A room may have had several ambiences, and it is the one that fits that counts.
        let score = |room: &Room, place: Profile| {
            let (misfit_nepers, offset) = misfit(&floor[..bands], room, &place);
            (misfit_nepers < FITTING_NEPERS).then(|| {
                let at_level = |log_gain| self.mean_log_likelihood(room, &place, bands, log_gain);
                let others = LEVEL_STEPS.map(|step| at_level(offset + step) - OTHER_LEVEL_NATS);
                others.into_iter().fold(at_level(0.0), f32::max)
            })
        };
        let scores = rooms.iter().rev().flat_map(|&(index, room)| {
            let places = room.ambience().profiles().map(|place| Profile { power: floored(&place.power), ..place });
            places.filter_map(move |place| Some((index, score(room, place)?)))
        });
        scores.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    }

    /// The mean of the quieter half of the pauses.
    fn floor(&self, bands: usize) -> Option<Bands> {
        let mut pauses: Vec<&Bands> = self.pauses.iter().collect();
        pauses.sort_by(|a, b| sum(&a[..bands]).total_cmp(&sum(&b[..bands])));
        pauses.truncate(pauses.len().div_ceil(2));
        let mean = |band: usize| pauses.iter().map(|pause| pause[band]).sum::<f32>() / pauses.len() as f32;
        (bands > 0 && !pauses.is_empty()).then(|| array::from_fn(mean))
    }

    /// The forward algorithm over the pauses, were they `log_gain` louder than the room.
    fn mean_log_likelihood(&self, room: &Room, place: &Profile, bands: usize, log_gain: f32) -> f32 {
        let ambience = Proposal::ambience(place);
        let proposals = room.states().map(|(slot, state)| match slot {
            AMBIENCE => (slot, vec![ambience]),
            _ => (slot, ambience.with_levels(&state.profile()).to_vec()),
        });
        let proposals: Vec<_> = proposals.collect();
        let transitions = room.transitions.probabilities(&room.live());
        let mut frame = Evidence { log_ceiling: [f32::MAX; BANDS], ..Evidence::new() };
        frame.trust[..bands].fill(1.0);

        let (mut posterior, mut total) = (transitions[AMBIENCE], 0.0);
        for pause in &self.pauses {
            frame.log_noise = pause.map(|log_power| log_power - log_gain);
            let mut scores = [IMPOSSIBLE; SLOTS];
            for (slot, levels) in &proposals {
                let best = levels.iter().map(|noise| frame.log_likelihood(noise)).fold(f32::MIN, f32::max);
                let excess = (-best - STRANGE_NATS * bands as f32).max(0.0);
                scores[*slot] = best + (1.0 - STRANGE_WEIGHT) * excess - ln(levels.len() as f32);
            }
            let (best, likelihoods) = relative_likelihoods(&scores);
            let step = Step::new(&posterior, &transitions, &likelihoods);
            (posterior, total) = (step.posterior, total + best + ln(step.likelihood));
        }
        total / self.pauses.len() as f32
    }
}

/// How far a floor's shape is from a place's, alone or under one of its events, and by what log gain their levels differ.
fn misfit(floor: &[f32], room: &Room, place: &Profile) -> (f32, f32) {
    let ambience = Proposal::ambience(place);
    let noises = room.events().map(|(_, event)| ambience.with(&event.profile(), 1.0));
    let against = |noise: Proposal| {
        let mut offsets: Vec<f32> = floor.iter().zip(noise.log_mean).map(|(heard, known)| heard - known).collect();
        offsets.sort_by(f32::total_cmp);
        let offset = offsets[offsets.len() / 2];
        (offsets.iter().map(|it| (it - offset).abs()).sum::<f32>() / offsets.len() as f32, offset)
    };
    noises.map(against).fold(against(ambience), |best, next| if next.0 < best.0 { next } else { best })
}

/// The ambience, unless the room has only been taught sounds without a floor.
fn first_known(room: &Room) -> Option<&State> {
    room.states().map(|(_, state)| state).find(|state| state.known_bins() > 0)
}
