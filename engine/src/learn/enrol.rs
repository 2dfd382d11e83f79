//! Adds a finished lesson to what the noise model knows.

use std::array;

use arrayvec::ArrayVec;

use super::glimpse::{TOP_SPEAKING_PITCH, TOP_USUAL_PITCH, over_floor, quartiles};
use super::lesson::{Lesson, MOST_SAMPLES, Sample};
use super::sources::{Sound, Sources, overlap};
use crate::frame::{Event, Events};
use crate::math::sum;
use crate::noise::NoiseModel;
use crate::room::{AMBIENCE, Examples, Shape, State};
use crate::spectrum::{TINY_POWER, frames};

/// About an eighth of a second.
const LEAST_FRAMES: u64 = 8;
/// A known state is of the same sound if their bands, and their bins, overlap this far.
const KNOWN_OVERLAPS: (f32, f32) = (0.88, 0.6);
/// A state answers to each phase of its sound that has this share of the mean power.
const PHASE_SHARE: f32 = 0.1;
/// A sound may pass for a voice if this share of its samples has a pitch, or did pass in the lesson.
const VOICE_LIKE_SHARE: f32 = 0.2;
/// At a speaking pitch, a sound no longer than this may be one word, and a veto on it would delete its vowels.
const WORD_FRAMES: f32 = frames(0.75);
/// Speech: this share of the samples passes at a speaking pitch, whose quartiles are this many quarter tones apart.
const SPOKEN_SHARE: f32 = 0.3;
const SPOKEN_PITCH_STEPS: usize = 3;

pub fn enrol(lesson: &mut Lesson, noise: &mut NoiseModel, events: &mut Events) {
    if lesson.frames < LEAST_FRAMES {
        return events.push(Event::LessonTooShort);
    }
    lesson.hmm.start();
    let sources = Sources::of(lesson, noise);
    // Nothing of such a lesson is taught, since its other sounds may be the same speaker's consonants.
    if sources.sounds.iter().any(|sound| is_speech(sources.samples(sound))) {
        return events.push(Event::LessonLikeVoice);
    }
    for sound in &sources.sounds {
        teach_event(&state_of(sound, &sources, noise), noise, events);
    }
    let Some(ambience) = noise.state_mut(AMBIENCE) else { return };
    if sources.sounds.is_empty() {
        ambience.taught = true;
        events.push(Event::Taught { slot: AMBIENCE, id: ambience.id() });
    }
    if let Some(floor) = &sources.floor {
        teach_ambience(floor, noise);
    }
}

/// Someone talking is a voice to the speech model, at a speaking pitch that does not hold still.
fn is_speech<'a>(samples: impl Iterator<Item = &'a Sample> + Clone) -> bool {
    let pitches = samples.clone().filter(|sample| sample.passed).filter_map(|sample| sample.pitch);
    let mut pitches: ArrayVec<usize, MOST_SAMPLES> = pitches.collect();
    pitches.len() as f32 > SPOKEN_SHARE * samples.count() as f32
        && quartiles(&mut pitches)
            .is_some_and(|[low, median, high]| median <= TOP_USUAL_PITCH && high - low >= SPOKEN_PITCH_STEPS)
}

fn state_of(sound: &Sound, sources: &Sources, noise: &NoiseModel) -> State {
    let mut state = State::event(&sound.spectrum, noise.live_bins());
    state.seen[..noise.live_bins()].fill(sound.frames);
    (state.taught, state.heard_frames) = (true, sound.frames as u32);
    state.onsets = sources.onsets(sound).round().max(1.0) as u32;

    let mut phases = sources.phases(sound);
    phases.retain(|phase| sum(phase) >= PHASE_SHARE * state.power());
    phases.sort_unstable_by(|a, b| sum(b).total_cmp(&sum(a)));
    if phases.len() > 1 {
        state.parts = array::from_fn(|part| phases.get(part).map(|&power| Shape { power, variance: state.variance }));
    }

    let samples = sources.samples(sound);
    let voice_like = samples.clone().filter(|sample| sample.passed || sample.pitch.is_some());
    let high = samples.clone().filter(|sample| sample.pitch > Some(TOP_SPEAKING_PITCH));
    let least = VOICE_LIKE_SHARE * samples.clone().count() as f32;
    if high.count() as f32 > least || (voice_like.count() as f32 > least && sound.frames > WORD_FRAMES) {
        let example = |sample: &Sample| Examples::quantise(&over_floor(&sample.power, &sources.base));
        state.examples = Examples::new(noise.room().bin_hz(), samples.map(example));
    }
    state
}

fn teach_event(state: &State, noise: &mut NoiseModel, events: &mut Events) {
    let is_alike = |known: &State| {
        overlap(known.bands(), state.bands()) > KNOWN_OVERLAPS.0
            && overlap(known.spectrum(), state.spectrum()) > KNOWN_OVERLAPS.1
    };
    let live = noise.room().events().find(|(_, known)| is_alike(known)).map(|(slot, _)| slot);
    let slot = live.or_else(|| noise.recall(noise.room().remembered().iter().position(is_alike)?, events));
    let place = match slot.and_then(|slot| Some((slot, noise.state_mut(slot)?))) {
        Some((slot, known)) if known.locked => {
            (known.taught, known.examples) = (true, known.examples.mixed_with(&state.examples));
            Some((slot, known.id()))
        }
        Some((slot, known)) => {
            known.absorb(state, 0.5);
            known.parts = if known.parts[0].is_some() { known.parts } else { state.parts };
            Some((slot, known.id()))
        }
        None => noise.adopt(state, events),
    };
    events.extend(place.map(|(slot, id)| Event::Taught { slot, id }).filter(|event| !events.contains(event)));
}

fn teach_ambience(floor: &Sound, noise: &mut NoiseModel) {
    let live_bins = noise.live_bins();
    let Some(ambience) = noise.state_mut(AMBIENCE).filter(|ambience| !ambience.locked) else { return };
    ambience.reshape(|spectrum| {
        spectrum.iter_mut().zip(&floor.spectrum[..live_bins]).for_each(|(ours, heard)| *ours = heard.max(TINY_POWER));
    });
    ambience.seen[..live_bins].fill(floor.frames);
    ambience.heard_frames = ambience.heard_frames.saturating_add(floor.frames as u32);
}
