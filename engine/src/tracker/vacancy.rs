//! Frees a slot when all are taken: merges two like states, or else sets the stalest aside.

use crate::dsp::likeness;
use crate::dsp::{BANDS, Bands, IMPOSSIBLE, relative_likelihoods, sum};
use crate::room::{AMBIENCE, Room, RoomChange, SLOTS, State};

/// States whose merging loses more than this per frame and band are different sounds.
const ALIKE_NATS: f32 = 0.1;
/// λ^L / (1 - λ), with the thesis's λ and L.
const EARLIER_FRAMES: f32 = 36.2;

/// Frees a slot that is not pinned, and says how.
pub fn vacate(room: &mut Room) -> Option<(usize, RoomChange)> {
    if let Some(([into, slot], _)) = cheapest_merge(room) {
        let id = room.state(slot)?.id();
        let shares = shares_of(room, slot);
        room.merge(slot, into, &shares);
        return Some((slot, RoomChange::Merged { slot, id, into }));
    }
    let (slot, state) = unpinned(room).max_by_key(|(_, state)| state.idle_frames)?;
    let id = state.id();
    room.displace(slot);
    Some((slot, RoomChange::Displaced { slot, id }))
}

/// φ of Bai (4.24): the chance that a frame of the state in `slot` would now be taken for each other event.
fn shares_of(room: &Room, slot: usize) -> [f32; SLOTS] {
    let score = |other: usize| {
        let (gone, other) = room.state(slot).zip(room.state(other).filter(|_| other != slot && other != AMBIENCE))?;
        Some(-merge_cost_nats(room, [(gone, 1.0), (other, 1.0)]))
    };
    let likelihoods = relative_likelihoods(&std::array::from_fn(|other| score(other).unwrap_or(IMPOSSIBLE))).1;
    likelihoods.map(|likelihood| likelihood / sum(&likelihoods))
}

/// The last term of Bai (4.25): what a merge would cost the frames before the recent ones. A state that is set aside
/// instead loses nothing, since it can be recalled.
pub fn penalty_nats(room: &Room) -> f32 {
    let all_frames: f32 = room.states().map(|(slot, _)| room.transitions.occupancy_frames(slot)).sum();
    cheapest_merge(room).map_or(0.0, |(_, cost_nats)| EARLIER_FRAMES * cost_nats / all_frames)
}

fn unpinned(room: &Room) -> impl Iterator<Item = (usize, &State)> + Clone {
    room.events().filter(|(_, state)| !state.is_pinned())
}

/// Of the pairs that are alike, the one that loses least. States that the user has named or merged stay apart.
fn cheapest_merge(room: &Room) -> Option<([usize; 2], f32)> {
    let states = unpinned(room).filter(|(_, state)| !state.renamed && state.profiles().count() == 1);
    let pairs = states.clone().flat_map(|a| states.clone().filter(move |b| a.0 < b.0).map(move |b| [a, b]));
    let alike =
        pairs.filter(|pair| merge_cost_nats(room, pair.map(|(_, state)| (state, 0.5))) < ALIKE_NATS * BANDS as f32);
    let cost = |pair: [(usize, &State); 2]| {
        merge_cost_nats(room, pair.map(|(slot, state)| (state, room.transitions.occupancy_frames(slot))))
    };
    alike.map(|pair| (pair.map(|(slot, _)| slot), cost(pair))).min_by(|a, b| a.1.total_cmp(&b.1))
}

/// Of two events, each with its frames, as they are heard over the ambience.
fn merge_cost_nats(room: &Room, [(a, a_frames), (b, b_frames)]: [(&State, f32); 2]) -> f32 {
    let [a, b]: [Bands; 2] =
        [a, b].map(|it| std::array::from_fn(|band| it.bands()[band] + room.ambience().bands()[band]));
    likeness::merge_cost_nats((&a, a_frames), (&b, b_frames))
}
