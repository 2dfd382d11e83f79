//! Which states are sounding.
//!
//! The forward recursion of Bai (4.1), over states and event levels, finds the foremost. Each other event is then on or
//! off over that one, by a chain of its own.

use std::array::from_fn;

use super::evidence::{EVENT_LEVELS, Evidence, Proposal};
use super::report::NoiseEstimate;
use crate::dsp::{IMPOSSIBLE, Matrix, Step, argmax, dot, exp, frames, ln, relative_likelihoods, sum};
use crate::room::{AMBIENCE, Profile, Room, SLOTS, State, StateId};

/// The chance that an event starts in a frame in which another sounds.
const JOINING_PROBABILITY: f32 = 1e-4;
/// The chance that a lasting one goes on. Any other has this share of its usual chance, or it would linger where masked.
const LASTING_STAYING_PROBABILITY: f32 = 0.99;
const BRIEF_STAYING_SHARE: f32 = 0.5;
/// An event that has sounded for this long without a break lies under whatever else happens.
const LASTING_FRAMES: f32 = frames(1.0);
/// A frame without it takes so many off that count.
const BREAK_COST_FRAMES: f32 = 8.0;

/// What the frames so far say of the present one.
#[derive(Default)]
pub struct Belief {
    /// Per slot, the probability that its state is the foremost.
    foremost: [f32; SLOTS],
    /// The states that those probabilities are of. An edit, or another channel's tracker, may replace one.
    ids: [Option<StateId>; SLOTS],
    stays_frames: [f32; SLOTS],
}

/// The likeliest state to be foremost, at its likeliest level.
#[derive(Clone, Copy, Default)]
pub struct Likeliest {
    pub slot: usize,
    pub probability: f32,
    /// For an event, one of [`EVENT_LEVELS`].
    pub level: f32,
    /// For an event, its [`Evidence::presence`].
    pub presence: f32,
    /// Per slot, the levels of the events that sound beside it.
    pub beside: [f32; SLOTS],
    /// The same for those, itself included, that have lasted long enough to lie under any new sound.
    pub lasting: [f32; SLOTS],
    /// Of all that sounds.
    pub proposal: Proposal,
    pub log_likelihood: f32,
}

/// How well one event, over some other noise, explains a frame.
#[derive(Clone, Copy)]
struct Match {
    log_likelihood: f32,
    /// The one of its profiles that does best.
    profile: Profile,
    likeliest_level: f32,
    mean_level: f32,
}

impl Match {
    fn new(event: &State, over: &Proposal, frame: &Evidence) -> Self {
        let of_profile = |profile: Profile| {
            let scores = over.with_levels(&profile).map(|proposal| frame.log_likelihood(&proposal));
            let (best, likelihoods) = relative_likelihoods(&scores);
            Self {
                log_likelihood: best + ln(sum(&likelihoods) / EVENT_LEVELS.len() as f32),
                profile,
                likeliest_level: EVENT_LEVELS[argmax(&scores)],
                mean_level: dot(&likelihoods, &EVENT_LEVELS) / sum(&likelihoods),
            }
        };
        let better = |best: Self, next: Self| if next.log_likelihood > best.log_likelihood { next } else { best };
        event.profiles().map(of_profile).reduce(better).expect("a state has its own profile")
    }
}

impl Belief {
    pub fn new(room: &Room) -> Self {
        let mut belief = Self::default();
        belief.follow_slots(room);
        belief
    }

    /// Takes a frame, and writes the result into `noise`.
    pub fn advance(&mut self, room: &Room, noise: &mut NoiseEstimate, frame: &Evidence) -> (Likeliest, Step<SLOTS>) {
        let ambience = Proposal::ambience(&noise.ambience.profile());
        let matches: [_; SLOTS] = from_fn(|slot| Some(Match::new(room.event(slot)?, &ambience, frame)));
        let mut scores = matches.each_ref().map(|it| it.as_ref().map_or(IMPOSSIBLE, |it| it.log_likelihood));
        scores[AMBIENCE] = frame.log_likelihood(&ambience);
        let transitions = room.transitions.probabilities(&room.live());
        let step = Step::new(&self.foremost, &transitions, &relative_likelihoods(&scores).1);

        let (slot, last) = (argmax(&step.posterior), noise.posterior);
        (self.foremost, noise.posterior, noise.presences) = (step.posterior, step.posterior, [0.0; SLOTS]);
        noise.levels = matches.each_ref().map(|it| it.as_ref().map_or(0.0, |it| it.mean_level));
        let (probability, log_likelihood) = (step.posterior[slot], scores[AMBIENCE]);
        let mut likeliest = Likeliest { slot, probability, proposal: ambience, log_likelihood, ..Likeliest::default() };
        if let Some(Match { profile, likeliest_level: level, .. }) = &matches[slot] {
            let foremost = ambience.with(profile, *level);
            let others = Self::add_others(room, frame, (slot, &foremost), (&last, &transitions), noise);
            let beneath =
                others.iter().flatten().fold(ambience, |noise, it| noise.with(&it.profile, it.likeliest_level));
            likeliest.beside = others.each_ref().map(|it| it.as_ref().map_or(0.0, |it| it.likeliest_level));
            (likeliest.level, likeliest.presence) = (*level, frame.presence(&beneath.power, profile));
            likeliest.proposal = beneath.with(profile, *level);
            likeliest.log_likelihood = frame.log_likelihood(&likeliest.proposal);
            noise.presences[slot] = likeliest.presence;
        }
        for (slot, stay_frames) in self.stays_frames.iter_mut().enumerate().skip(AMBIENCE + 1) {
            let change = if noise.posterior[slot] > 0.5 { 1.0 } else { -BREAK_COST_FRAMES };
            *stay_frames = (*stay_frames + change).clamp(0.0, 2.0 * LASTING_FRAMES);
            noise.lasting[slot] = *stay_frames >= LASTING_FRAMES;
        }
        let level_of = |other: usize| if other == slot { likeliest.level } else { likeliest.beside[other] };
        likeliest.lasting = from_fn(|slot| if noise.lasting[slot] { level_of(slot) } else { 0.0 });
        (likeliest, step)
    }

    /// Adds to `noise` each event's probability of sounding beside the foremost. Gives those that likely do.
    fn add_others(
        room: &Room,
        frame: &Evidence,
        (foremost_slot, foremost): (usize, &Proposal),
        (last, transitions): (&[f32; SLOTS], &Matrix<SLOTS>),
        noise: &mut NoiseEstimate,
    ) -> [Option<Match>; SLOTS] {
        let without = frame.log_likelihood(foremost);
        from_fn(|slot| {
            let added = Match::new(room.event(slot).filter(|_| slot != foremost_slot)?, foremost, frame);
            let staying = if noise.lasting[slot] {
                LASTING_STAYING_PROBABILITY
            } else {
                BRIEF_STAYING_SHARE * transitions[slot][slot]
            };
            let prior = last[slot] * staying + JOINING_PROBABILITY;
            let probability = prior / (prior + (1.0 - prior) * exp(without - added.log_likelihood));
            if probability > noise.posterior[slot] {
                (noise.posterior[slot], noise.levels[slot]) = (probability, added.mean_level);
            }
            (probability > 0.5).then(|| {
                noise.presences[slot] = frame.presence(&foremost.power, &added.profile);
                added
            })
        })
    }

    /// Gives a state that has just arrived even odds.
    pub fn welcome(&mut self, slot: usize, room: &Room) {
        self.follow_slots(room);
        self.foremost = self.foremost.map(|probability| probability / 2.0);
        self.foremost[slot] += 0.5;
    }

    /// Hands the ambience the probability of each state that has gone. Says whether any has come or gone.
    pub fn follow_slots(&mut self, room: &Room) -> bool {
        let ids = from_fn(|slot| room.state(slot).map(State::id));
        self.foremost = from_fn(|slot| if ids[slot] == self.ids[slot] { self.foremost[slot] } else { 0.0 });
        self.stays_frames = from_fn(|slot| if ids[slot] == self.ids[slot] { self.stays_frames[slot] } else { 0.0 });
        self.foremost[AMBIENCE] += (1.0 - sum(&self.foremost)).max(0.0);
        std::mem::replace(&mut self.ids, ids) != ids
    }
}
