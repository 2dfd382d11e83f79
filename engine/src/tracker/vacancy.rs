//! Frees a slot when all are taken: merges two like states, or else sets the stalest aside.

use crate::dsp::bands::{BANDS, Bands};
use crate::dsp::likeness;
use crate::room::{Room, RoomChange, State};

/// States whose merging loses more than this per frame and band are different sounds.
const ALIKE_NATS: f32 = 0.1;

/// Frees a slot that is not pinned, and says how.
pub fn vacate(room: &mut Room) -> Option<(usize, RoomChange)> {
    if let Some([into, slot]) = cheapest_merge(room) {
        let id = room.state(slot)?.id();
        room.merge(slot, into);
        return Some((slot, RoomChange::Merged { slot, id, into }));
    }
    let (slot, state) = unpinned(room).max_by_key(|(_, state)| state.idle_frames)?;
    let id = state.id();
    room.displace(slot);
    Some((slot, RoomChange::Displaced { slot, id }))
}

fn unpinned(room: &Room) -> impl Iterator<Item = (usize, &State)> + Clone {
    room.events().filter(|(_, state)| !state.is_pinned())
}

/// Of the pairs that are alike, the one that loses least. States that the user has named or merged stay apart.
fn cheapest_merge(room: &Room) -> Option<[usize; 2]> {
    let states = unpinned(room).filter(|(_, state)| !state.renamed && state.profiles().count() == 1);
    let pairs = states.clone().flat_map(|a| states.clone().filter(move |b| a.0 < b.0).map(move |b| [a, b]));
    let alike =
        pairs.filter(|pair| merge_cost_nats(room, pair.map(|(_, state)| (state, 0.5))) < ALIKE_NATS * BANDS as f32);
    let cost = |pair: [(usize, &State); 2]| {
        merge_cost_nats(room, pair.map(|(slot, state)| (state, room.transitions.occupancy_frames(slot))))
    };
    alike.min_by(|&a, &b| cost(a).total_cmp(&cost(b))).map(|pair| pair.map(|(slot, _)| slot))
}

/// Of two events, each with its frames, as they are heard over the ambience.
fn merge_cost_nats(room: &Room, [(a, a_frames), (b, b_frames)]: [(&State, f32); 2]) -> f32 {
    let [a, b]: [Bands; 2] =
        [a, b].map(|it| std::array::from_fn(|band| it.bands()[band] + room.ambience().bands()[band]));
    likeness::merge_cost_nats((&a, a_frames), (&b, b_frames))
}
