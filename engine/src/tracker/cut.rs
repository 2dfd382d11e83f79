//! Finds a change of scene: noise that has moved in most bands, and holds still where it now is.

use std::array::from_fn;

use super::evidence::Proposal;
use super::recent::Recent;
use super::report::NoiseEstimate;
use crate::dsp::{
    BANDS, BINS, Bands, CHANCE_VARIANCE, MEL, TINY_POWER, argmax, dot, exp, frames, sum, sum_pairs, vectorised,
};
use crate::room::{Profile, Room, SLOTS, State};

/// The new noise must hold still for this long.
pub const STEADY_FRAMES: usize = frames(0.29) as usize;
/// A band counts if speech left it free for this share of that time, and so many bands must count.
const LEAST_HEARD_SHARE: f32 = 0.5;
const LEAST_BANDS: f32 = 12.0;
/// It is audible if it was loud enough to be evidence for this share of that.
const LEAST_AUDIBLE_SHARE: f32 = 0.3;
/// Variances of log power that steady noise stays under: of each band, beyond chance, and of all bands together.
const BAND_VARIANCE: f32 = 0.45;
const COMMON_VARIANCE: f32 = 0.1;
/// A band has moved by this much, 3.5 dB. So many must have risen, and this share of all must have moved.
const MOVED_NEPERS: f32 = 0.8;
const LEAST_RISEN_BANDS: f32 = 2.0;
const MOVED_SHARE: f32 = 0.5;
/// A known event explains the new noise if it comes within this root mean square.
const EXPLAINED_NEPERS: f32 = 0.6;
/// Under this share of its mean power, an event is more likely standing in for some other noise.
const LEAST_LEVEL: f32 = 0.15;
/// A narrow sound gets this much longer to earn a state of its own.
const BIRTH_FRAMES: f32 = frames(0.25);
/// For this long after a loud event, it may be that one's decay.
const DECAY_FRAMES: f32 = frames(1.5);
/// In the new ambience, a bin's guess from its band weighs this many frames.
const GUESS_FRAMES: f32 = 2.0;

/// The last frames' noise, in the bands that speech left free.
struct Stretch {
    /// 1 for those bands, and otherwise 0.
    heard: Bands,
    /// The same, for those of them that are loud enough to matter.
    audible: Bands,
    log_mean: Bands,
}

impl Stretch {
    /// `None` unless it is steady.
    #[inline(always)]
    fn of(recent: &Recent) -> Option<Self> {
        let frames = || recent.iter().take(STEADY_FRAMES).map(|(frame, _)| frame);
        let (mut weights, mut totals, mut trusts) = ([f32::EPSILON; BANDS], [0.0; BANDS], [0.0; BANDS]);
        for frame in frames() {
            for band in 0..BANDS {
                weights[band] += frame.clear[band];
                trusts[band] += frame.trust[band];
                totals[band] += frame.clear[band] * frame.log_noise[band];
            }
        }
        let heard = weights.map(|weight| f32::from(weight >= LEAST_HEARD_SHARE * STEADY_FRAMES as f32));
        if recent.len() < STEADY_FRAMES || sum(&heard) < LEAST_BANDS {
            return None;
        }
        let log_mean: Bands = from_fn(|band| totals[band] / weights[band]);
        let audible = from_fn(|band| heard[band] * f32::from(trusts[band] > LEAST_AUDIBLE_SHARE * weights[band]));
        let (mut excess, mut common, mut weight) = (0.0, 0.0, 0.0);
        for frame in frames() {
            let trust: Bands = from_fn(|band| heard[band] * frame.trust[band]);
            let errors: Bands = from_fn(|band| frame.log_noise[band] - log_mean[band]);
            let chance = dot(&trust, &*CHANCE_VARIANCE);
            excess += sum_pairs(&trust, &errors, |trust, error| trust * error * error) - chance;
            common += (dot(&trust, &errors).powi(2) - chance) / (sum(&trust) + f32::EPSILON);
            weight += sum(&trust);
        }
        (excess < BAND_VARIANCE * weight && common < COMMON_VARIANCE * weight).then_some(Self {
            heard,
            audible,
            log_mean,
        })
    }

    /// Per band, how far it is over a proposed noise.
    fn rises(&self, noise: &Proposal) -> Bands {
        from_fn(|band| self.heard[band] * (self.log_mean[band] - noise.log_mean[band]))
    }

    /// Whether an event over some noise comes close to it, in the bands where either stands out.
    fn is_explained(&self, over: &Proposal, event: &Profile, level: f32) -> bool {
        let (noise, rises) = (over.with(event, level), self.rises(over));
        let telling: Bands =
            from_fn(|band| self.audible[band] * f32::from(rises[band] > MOVED_NEPERS || noise.event_share[band] > 0.5));
        let squares = sum_pairs(&telling, &self.rises(&noise), |telling, error| telling * error * error);
        squares < EXPLAINED_NEPERS.powi(2) * sum(&telling)
    }
}

#[derive(Default)]
pub struct CutFinder {
    /// For how many frames in a row there has been a steady sound that no state explains.
    unexplained_frames: f32,
    /// For how many more a loud event may be dying away.
    decay_frames: f32,
}

impl CutFinder {
    /// Moves the ambience if the scene has changed, and says whether it did. The event in `doubted` may be that very change.
    pub fn follow(&mut self, recent: &Recent, room: &Room, doubted: Option<usize>, noise: &mut NoiseEstimate) -> bool {
        let unexplained_frames = std::mem::take(&mut self.unexplained_frames) + 1.0;
        let is_loud = noise.is_too_loud_for_a_scene(vectorised!(sum(&noise.events)));
        self.decay_frames = if is_loud { DECAY_FRAMES } else { (self.decay_frames - 1.0).max(0.0) };
        let Some(stretch) = vectorised!(Stretch::of(recent)) else { return false };
        let levels = noise.expected_levels();
        let is_credible = |slot: usize| Some(slot) != doubted && levels[slot] > LEAST_LEVEL;
        let lasting: [f32; _] =
            from_fn(|slot| if noise.lasting[slot] && is_credible(slot) { levels[slot] } else { 0.0 });
        let ambience = Proposal::ambience(&noise.ambience.profile());
        let before = room.events().fold(ambience, |over, (slot, event)| over.with(&event.profile(), lasting[slot]));
        let rises = stretch.rises(&before);
        let count = |has_moved: fn(f32) -> bool| {
            sum_pairs(&stretch.audible, &rises, |audible, rise| audible * f32::from(has_moved(rise)))
        };
        let is_broad = count(|rise| rise.abs() > MOVED_NEPERS) >= MOVED_SHARE * sum(&stretch.audible);
        // A narrow sound may get a state of its own, but must not be left to pass for one that it does not fit.
        let is_claimed =
            room.events().any(|(slot, _)| noise.posterior[slot] > 0.5 && lasting[slot] == 0.0 && Some(slot) != doubted);
        let added: Bands = from_fn(|band| before.power[band] * (exp(rises[band]) - 1.0));
        let is_known = |(slot, event): (usize, &State)| {
            is_credible(slot)
                && event
                    .profiles()
                    .any(|it| [before, ambience].iter().any(|over| stretch.is_explained(over, &it, noise.levels[slot])))
        };
        if count(|rise| rise > MOVED_NEPERS) < LEAST_RISEN_BANDS
            || noise.is_too_loud_for_a_scene(sum(&added))
            || room.events().any(is_known)
        {
            return false;
        }
        let has_cut = is_broad || (self.decay_frames == 0.0 && (is_claimed || unexplained_frames > BIRTH_FRAMES));
        if has_cut {
            stretch.become_ambience(&rises, recent, (room, &lasting), noise);
        } else {
            self.unexplained_frames = unexplained_frames;
        }
        has_cut
    }
}

impl Stretch {
    fn become_ambience(
        &self,
        rises: &Bands,
        recent: &Recent,
        (room, lasting): (&Room, &[f32; SLOTS]),
        noise: &mut NoiseEstimate,
    ) {
        // Bands under speech are taken to have moved as the others did, but not far up.
        let mean_rise = dot(rises, &self.audible) / sum(&self.audible);
        let (mut totals, mut weights, mut events) = ([0.0; BINS], [GUESS_FRAMES; BINS], [0.0; BINS]);
        MEL.spread(
            &from_fn(|band| if self.heard[band] > 0.0 { rises[band] } else { mean_rise.min(MOVED_NEPERS) }),
            &mut totals,
        );
        room.add_events(lasting, &mut events);
        let old = *noise.ambience.spectrum();
        let loudest = exp(self.log_mean[argmax(&self.log_mean)]).max(old[argmax(&old)]);
        vectorised!({
            // Beside a band that was empty, the rise between them would overshoot.
            let guess = |bin: usize, rise: f32| (exp(rise) * (old[bin] + events[bin])).min(loudest);
            (0..BINS).for_each(|bin| totals[bin] = GUESS_FRAMES * guess(bin, totals[bin]));
            for (frame, _) in recent.iter().take(STEADY_FRAMES) {
                for bin in 0..BINS {
                    totals[bin] += frame.mask[bin] * frame.noise[bin];
                    weights[bin] += frame.mask[bin];
                }
            }
        });
        noise.ambience.reshape(|bins| {
            for (bin, power) in bins[..noise.live_bins].iter_mut().enumerate() {
                let mean = totals[bin] / weights[bin];
                *power = (mean - events[bin]).max(power.min(mean)).max(TINY_POWER);
            }
        });
    }
}
