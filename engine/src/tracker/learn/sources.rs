//! Sorts a lesson's states into its floor and the sources over that.
//!
//! The model spends several states on one sound: its attack, its body, its decay. A user wants one slot for it.

use std::array;

use arrayvec::ArrayVec;

use super::lesson::{LESSON_STATES, Lesson, Sample};
use super::timbre::{MOST_SAMPLES, Timbre};
use crate::dsp::{BANDS, BINS, Bands, MEL, Spectrum, TINY_POWER, argmax, dot, frames, ln, overlap, sum, vectorised};
use crate::room::State;

/// The floor is the quietest state that holds this share of the busiest one's frames.
const FLOOR_SHARE: f32 = 0.15;
/// A floor that stands out from a known ambience replaces it only if it fills this share of the lesson.
const NEW_AMBIENCE_SHARE: f32 = 0.25;
/// A sound stands out from a floor that it passes by 9 dB in some band with this share of its power.
const STANDING_RATIO: f32 = 8.0;
const AUDIBLE_SHARE: f32 = 1e-4;
/// A sound is a note, not a floor, if this share of its power lies in peaks above the mains' hum. One with a pitch
/// needs less, since low harmonics run together.
const TONAL_SHARE: f32 = 0.9;
const PITCHED_TONAL_SHARE: f32 = 0.5;
const PEAK_RATIO: f32 = 5.0;
const PEAK_REACH_BINS: usize = 3;
const HUM_BINS: usize = 5;
/// Two states are one source if this share of the quieter one's comings and goings is between them.
const LINKED_SHARE: f32 = 0.2;
/// So are two sounds whose bands overlap this far.
const ONE_SOURCE_OVERLAP: f32 = 0.8;
/// Beside a lesson's loudest source, one this brief or this much quieter is a stray.
const STRAY_FRAMES: f32 = 4.0;
const STRAY_RATIO: f32 = 1e-3;
/// One that is quieter than the floor, and heard for less than this in all, is a flicker of the floor.
const FLICKER_FRAMES: f32 = frames(0.5);
/// A state this quiet is digital silence.
const SILENT_POWER: f32 = 10.0 * BINS as f32 * TINY_POWER;

type Members = [bool; LESSON_STATES];

/// One or more of the lesson's states.
#[derive(Clone, Copy)]
pub struct Sound {
    pub spectrum: Spectrum,
    pub frames: f32,
    members: Members,
}

pub struct Sources<'a> {
    lesson: &'a Lesson,
    /// Each state's mean.
    bands: [Bands; LESSON_STATES],
    /// The state nearest to each of the lesson's samples.
    sample_states: ArrayVec<usize, MOST_SAMPLES>,
    /// The floor, or else the known ambience.
    pub base: Spectrum,
    /// The lesson's steady floor, if it has one.
    pub floor: Option<Sound>,
    /// What each source adds to `base`. The loudest first.
    pub sounds: ArrayVec<Sound, LESSON_STATES>,
}

impl<'a> Sources<'a> {
    pub fn of(lesson: &'a Lesson, ambience: &State) -> Self {
        let bands: [Bands; LESSON_STATES] =
            array::from_fn(|state| MEL.pool(&Sound::of(lesson, |member| member == state).spectrum));
        let inverses = bands.map(|bands| bands.map(|power| 1.0 / (power + TINY_POWER)));
        let log_sums = inverses.map(|inverses| sum(&inverses.map(ln)));
        let nearest = |sample: &Sample| {
            argmax(&array::from_fn::<_, LESSON_STATES, _>(|state| {
                log_sums[state] - dot(&sample.bands, &inverses[state])
            }))
        };
        let (sample_states, base) = (lesson.samples.iter().map(nearest).collect(), *ambience.spectrum());
        let mut sources = Self { lesson, bands, sample_states, base, floor: None, sounds: ArrayVec::new() };
        let is_heard = |state: &usize| lesson.hmm.occupancy_frames(*state) > 0.5 && sum(&bands[*state]) > SILENT_POWER;
        let mut states: ArrayVec<usize, LESSON_STATES> = (0..LESSON_STATES).filter(is_heard).collect();
        states.sort_unstable_by(|&a, &b| sum(&bands[b]).total_cmp(&sum(&bands[a])));

        sources.floor = sources.find_floor(&states, ambience);
        sources.base = sources.floor.as_ref().map_or(base, |floor| floor.spectrum);
        let base_bands = MEL.pool(&sources.base);
        states.retain(|state| stands_out(&bands[*state], &base_bands));
        sources.gather(&states);
        sources
    }

    fn find_floor(&self, states: &[usize], ambience: &State) -> Option<Sound> {
        let frames = |state: &usize| self.lesson.hmm.occupancy_frames(*state);
        let busiest = states.iter().map(frames).fold(0.0, f32::max);
        let quietest = *states.iter().rfind(|state| frames(state) >= FLOOR_SHARE * busiest)?;
        let is_member = |state| states.contains(&state) && !stands_out(&self.bands[state], &self.bands[quietest]);
        let floor = Sound::of(self.lesson, is_member);
        if !stands_out(&MEL.pool(&floor.spectrum), ambience.bands()) {
            return Some(floor);
        }
        // Over a known ambience, a lesson of one steady noise is of that noise, not of another room.
        let share = floor.frames / states.iter().map(frames).sum::<f32>();
        let is_new_room = share >= NEW_AMBIENCE_SHARE && !states.iter().all(|&state| is_member(state));
        let is_ambience = ambience.known_bins() == 0 || is_new_room;
        (is_ambience && !self.lesson.has_gaps && !is_tonal(&floor.spectrum)).then_some(floor)
    }

    /// Takes states from the loudest down. Each joins a louder one, so a faint tail never ties two sounds together.
    fn gather(&mut self, states: &[usize]) {
        let base = &self.base;
        let mut linked = ArrayVec::<Members, LESSON_STATES>::new();
        for &state in states {
            let links = linked.iter_mut().map(|louder| (self.link(state, louder), louder));
            match links.filter(|(share, _)| *share >= LINKED_SHARE).max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((_, louder)) => louder[state] = true,
                None => linked.push(array::from_fn(|member| member == state)),
            }
        }
        // Two takes of one sound need never follow each other.
        for members in linked {
            let sound = Sound::of(self.lesson, |state| members[state]).over(base);
            let bands = MEL.pool(&sound.spectrum);
            match self
                .sounds
                .iter_mut()
                .find(|louder| overlap(&MEL.pool(&louder.spectrum), &bands) > ONE_SOURCE_OVERLAP)
            {
                Some(louder) => {
                    *louder = Sound::of(self.lesson, |state| members[state] || louder.members[state]).over(base)
                }
                None => self.sounds.push(sound),
            }
        }
        let loudest = self.sounds.first().map_or(0.0, |sound| sum(&sound.spectrum));
        let most_frames = self.sounds.iter().map(|sound| sound.frames).fold(0.0, f32::max);
        self.sounds.retain(|sound| {
            let power = sum(&sound.spectrum);
            let is_flicker = sound.frames < FLICKER_FRAMES && power < sum(base);
            sound.frames >= STRAY_FRAMES.min(most_frames) && power >= STRAY_RATIO * loudest && !is_flicker
        });
    }

    /// The share of a state's comings and goings that are from or to a sound.
    fn link(&self, state: usize, sound: &Members) -> f32 {
        let changes = |other: usize| self.changes(state, other) + self.changes(other, state);
        let others = (0..LESSON_STATES).filter(|&other| other != state);
        others.clone().filter(|&other| sound[other]).map(changes).sum::<f32>()
            / others.map(changes).sum::<f32>().max(1.0)
    }

    /// How often one state was followed by another, without the pseudo-count.
    fn changes(&self, from: usize, to: usize) -> f32 {
        let hmm = &self.lesson.hmm;
        ((hmm.occupancy_frames(from) + 1.0) * hmm.transition(from, to) - 1.0 / LESSON_STATES as f32).max(0.0)
    }

    /// How often a sound has started.
    pub fn onsets(&self, sound: &Sound) -> f32 {
        let entries = |from: usize| sound.states().map(|to| self.changes(from, to)).sum::<f32>();
        (0..LESSON_STATES).filter(|&from| !sound.members[from]).map(entries).sum()
    }

    /// What each of a sound's states adds to the floor.
    pub fn phases(&self, sound: &Sound) -> ArrayVec<Bands, LESSON_STATES> {
        let base = MEL.pool(&self.base);
        let over_base = |state: usize| array::from_fn(|band| (self.bands[state][band] - base[band]).max(TINY_POWER));
        sound.states().map(over_base).collect()
    }

    /// The samples that are nearest to one of a sound's states.
    pub fn samples(&self, sound: &Sound) -> impl Iterator<Item = &Sample> + Clone {
        let samples = self.lesson.samples.iter().zip(&self.sample_states);
        samples.filter(|(_, state)| sound.members[**state]).map(|(sample, _)| sample)
    }
}

impl Sound {
    /// The mean of some states, by their occupancy.
    fn of(lesson: &Lesson, is_member: impl Fn(usize) -> bool) -> Self {
        let mut sound = Self { spectrum: [0.0; BINS], frames: 0.0, members: array::from_fn(is_member) };
        for state in (0..LESSON_STATES).filter(|&state| sound.members[state]) {
            let frames = lesson.hmm.occupancy_frames(state) + f32::EPSILON;
            sound.frames += frames;
            let (bins, share) = (sound.spectrum.iter_mut().zip(lesson.hmm.mean(state)), frames / sound.frames);
            vectorised!(bins.for_each(|(ours, theirs)| *ours = (1.0 - share) * *ours + share * theirs));
        }
        sound
    }

    fn states(&self) -> impl Iterator<Item = usize> {
        (0..LESSON_STATES).filter(|&state| self.members[state])
    }

    fn over(mut self, base: &Spectrum) -> Self {
        vectorised!(self.spectrum.iter_mut().zip(base).for_each(|(power, base)| *power = (*power - base).max(0.0)));
        self
    }
}

fn stands_out(sound: &Bands, floor: &Bands) -> bool {
    let audible = AUDIBLE_SHARE * sum(sound);
    (0..BANDS).any(|band| sound[band] > STANDING_RATIO * floor[band] + audible)
}

fn is_tonal(spectrum: &Spectrum) -> bool {
    let peaks = spectrum[HUM_BINS - PEAK_REACH_BINS..].windows(2 * PEAK_REACH_BINS + 1).map(|around| {
        let valley = |side: &[f32]| side.iter().copied().fold(f32::MAX, f32::min);
        let valleys = valley(&around[..PEAK_REACH_BINS]).max(valley(&around[PEAK_REACH_BINS + 1..]));
        if around[PEAK_REACH_BINS] > PEAK_RATIO * valleys { around[PEAK_REACH_BINS] } else { 0.0 }
    });
    let share = if Timbre::new(spectrum).pitch().is_some() { PITCHED_TONAL_SHARE } else { TONAL_SHARE };
    peaks.sum::<f32>() > share * sum(spectrum)
}
