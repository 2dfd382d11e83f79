//! Frees a slot when all are taken: merges two like states, or else sets the stalest aside.

use crate::bands::BANDS;
use crate::frame::Event;
use crate::math::ln;
use crate::room::{Room, State};

/// States whose merging loses more than this per frame and band are different sounds.
const ALIKE_NATS: f32 = 0.1;

/// Frees a slot that is not pinned, and says how.
pub fn vacate(room: &mut Room) -> Option<(usize, Event)> {
    if let Some([into, slot]) = cheapest_merge(room) {
        let id = room.state(slot)?.id();
        room.merge(slot, into);
        return Some((slot, Event::Merged { slot, id, into }));
    }
    let (slot, state) = unpinned(room).max_by_key(|(_, state)| state.idle_frames)?;
    let id = state.id();
    room.displace(slot);
    Some((slot, Event::Displaced { slot, id }))
}

fn unpinned(room: &Room) -> impl Iterator<Item = (usize, &State)> + Clone {
    room.events().filter(|(_, state)| !state.is_pinned())
}

/// Of the pairs that are alike, the one that loses least. States that the user has named or merged stay apart.
fn cheapest_merge(room: &Room) -> Option<[usize; 2]> {
    let states = unpinned(room).filter(|(_, state)| !state.renamed && state.shapes().count() == 1);
    let pairs = states.clone().flat_map(|a| states.clone().filter(move |b| a.0 < b.0).map(move |b| [a, b]));
    let alike =
        pairs.filter(|pair| merge_cost_nats(room, pair.map(|(_, state)| (state, 0.5))) < ALIKE_NATS * BANDS as f32);
    let cost = |pair: [(usize, &State); 2]| {
        merge_cost_nats(room, pair.map(|(slot, state)| (state, room.transitions.occupancy_frames(slot))))
    };
    alike.min_by(|&a, &b| cost(a).total_cmp(&cost(b))).map(|pair| pair.map(|(slot, _)| slot))
}

/// Bai, section 3.4.6: each state's Itakura-Saito distance to their mean, times the frames it has been occupied.
fn merge_cost_nats(room: &Room, [(a, a_frames), (b, b_frames)]: [(&State, f32); 2]) -> f32 {
    let distance = |ratio: f32| ratio - ln(ratio) - 1.0;
    let cost = |band: usize| {
        let [a, b] = [a, b].map(|state| state.bands()[band] + room.ambience().bands()[band]);
        let mean = (a_frames * a + b_frames * b) / (a_frames + b_frames);
        a_frames * distance(a / mean) + b_frames * distance(b / mean)
    };
    (0..BANDS).map(cost).sum()
}
