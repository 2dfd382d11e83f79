//! Adds a finished lesson to the room.

use std::array;

use super::lesson::{Lesson, Sample};
use super::notes::is_note;
use super::sources::{Sound, Sources};
use super::timbre::{TOP_SPEAKING_PITCH, is_talk, over_floor};
use crate::dsp::{BINS, frames, overlap, sum};
use crate::room::{AMBIENCE, Examples, Profile, Room, RoomChange, State};
use crate::tracker::slots::Slots;

const LEAST_FRAMES: u64 = frames(0.13) as u64;
/// A known state is of the same sound if their bands, and their bins, overlap this far.
const KNOWN_OVERLAPS: (f32, f32) = (0.88, 0.6);
/// A state answers to each phase of its sound that has this share of the mean power.
const PHASE_SHARE: f32 = 0.1;
/// A sound may pass for a voice if this share of its samples has a pitch, or did pass in the lesson.
const VOICE_LIKE_SHARE: f32 = 0.2;
/// At a speaking pitch, a sound no longer than this may be one word, and a veto on it would delete its vowels.
const WORD_FRAMES: f32 = frames(0.75);

impl Lesson {
    /// The room as it would be if the lesson ended now. Allocates.
    pub fn taught_to(&self, room: &Room) -> Box<Room> {
        let mut slots = Slots::new(room.bin_hz(), 0);
        slots.load(room);
        enrol(&mut self.clone(), &mut slots);
        slots.room
    }
}

pub fn enrol(lesson: &mut Lesson, slots: &mut Slots) {
    let live_bins = lesson.hmm.bins();
    if lesson.frames < LEAST_FRAMES {
        return slots.changes.push(RoomChange::LessonTooShort);
    }
    lesson.hmm.start();
    let sources = Sources::of(lesson, slots.room.ambience());
    // Nothing of such a lesson is taught, since its other sounds may be the same speaker's consonants.
    let spoken_pitch = |sample: &Sample| sample.pitch.filter(|_| sample.passed);
    if sources.sounds.iter().any(|sound| is_talk(sources.samples(sound).map(spoken_pitch))) {
        return slots.changes.push(RoomChange::LessonLikeVoice);
    }
    for sound in &sources.sounds {
        teach_event(&state_of(sound, &sources, live_bins, slots.room.bin_hz()), slots);
    }
    let ambience = slots.room.ambience_mut();
    if sources.sounds.is_empty() {
        ambience.taught = true;
        slots.changes.push(RoomChange::Taught { slot: AMBIENCE, id: ambience.id() });
    }
    if let Some(floor) = sources.floor.as_ref().filter(|_| !ambience.locked) {
        ambience.learn_from_lesson(&floor.spectrum[..live_bins], floor.frames);
    }
}

fn state_of(sound: &Sound, sources: &Sources, live_bins: usize, bin_hz: f32) -> State {
    let mut state = State::event(&[0.0; BINS], 0);
    state.learn_from_lesson(&sound.spectrum[..live_bins], sound.frames);
    state.taught = true;
    state.onsets = sources.onsets(sound).round().max(1.0) as u32;

    let mut phases = sources.phases(sound);
    phases.retain(|phase| sum(phase) >= PHASE_SHARE * state.power());
    phases.sort_unstable_by(|a, b| sum(b).total_cmp(&sum(a)));
    if phases.len() > 1 {
        state.parts = array::from_fn(|part| phases.get(part).map(|&power| Profile { power, variance: state.variance }));
    }

    let samples = sources.samples(sound);
    // A speech model may pass a tone another time, although it did not in the lesson.
    let is_tone = |sample: &Sample| is_note(&over_floor(&sample.power, &sources.base));
    let voice_like = samples.clone().filter(|sample| sample.passed || sample.pitch.is_some() || is_tone(sample));
    let high = samples.clone().filter(|sample| sample.pitch > Some(TOP_SPEAKING_PITCH));
    let least = VOICE_LIKE_SHARE * samples.clone().count() as f32;
    if high.count() as f32 > least || (voice_like.count() as f32 > least && sound.frames > WORD_FRAMES) {
        let example = |sample: &Sample| Examples::quantise(&over_floor(&sample.power, &sources.base));
        state.examples = Examples::new(bin_hz, samples.map(example));
    }
    state
}

fn teach_event(state: &State, slots: &mut Slots) {
    let is_alike = |known: &State| {
        overlap(known.bands(), state.bands()) > KNOWN_OVERLAPS.0
            && overlap(known.spectrum(), state.spectrum()) > KNOWN_OVERLAPS.1
    };
    let live = slots.room.events().find(|(_, known)| is_alike(known)).map(|(slot, known)| (slot, known.id()));
    let known = live.or_else(|| slots.recall(slots.room.remembered().iter().position(is_alike)?));
    if let Some(known) = known.and_then(|(slot, _)| slots.room.state_mut(slot)) {
        known.take_lesson(state);
    }
    let taught = known.or_else(|| slots.adopt(state)).map(|(slot, id)| RoomChange::Taught { slot, id });
    slots.changes.extend(taught.filter(|taught| !slots.changes.contains(taught)));
}
