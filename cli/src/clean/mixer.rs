//! Turns `--keep` and `--solo` into settings. A state may be asked for by name before it has been born.

use hushmark_engine::{Channels, Room, Settings, StateId};

use super::args::Controls;
use crate::room::StateChoice;

pub struct Mixer {
    base: Settings,
    keep: Vec<(Follower, f32)>,
    solo: Option<Follower>,
}

/// Stays with the states that a choice has matched, although they may lose their slots and come back.
struct Follower {
    choice: StateChoice,
    matched: Vec<StateId>,
}

impl Mixer {
    pub fn new(controls: &Controls, channels: Channels) -> Self {
        let follow = |choice: &StateChoice| Follower { choice: choice.clone(), matched: Vec::new() };
        Self {
            base: Settings { channels, ..controls.settings() },
            keep: controls.keep.iter().map(|keep| (follow(&keep.state), keep.amount)).collect(),
            solo: controls.solo.as_ref().map(follow),
        }
    }

    pub fn settings(&mut self, room: &Room) -> Settings {
        let mut settings = Settings { keep: room.keep(), ..self.base };
        for (follower, amount) in &mut self.keep {
            follower.slots(room).into_iter().for_each(|slot| settings.keep[slot] = *amount);
        }
        if let Some(follower) = &mut self.solo {
            settings.solo = follower.slots(room).first().copied();
            if settings.solo.is_none() {
                // Until its state is born a solo is silent, as is what no reduction removes.
                (settings.listen, settings.reduction_db, settings.dereverb) = (true, 0.0, 0.0);
            }
        }
        settings
    }

    /// Whether it waits for a name that no state of the room has.
    pub fn awaits_name(&mut self, room: &Room) -> bool {
        self.settings(room);
        self.unmatched().any(|choice| matches!(choice, StateChoice::Name(_)))
    }

    pub fn dereverbs(&self) -> bool {
        self.base.dereverb > 0.0
    }

    pub fn novelty(&self) -> f32 {
        self.base.novelty
    }

    /// The choices that no state has answered to.
    pub fn unmatched(&self) -> impl Iterator<Item = &StateChoice> {
        let followers = self.keep.iter().map(|(follower, _)| follower).chain(&self.solo);
        followers.filter(|follower| follower.matched.is_empty()).map(|follower| &follower.choice)
    }
}

impl Follower {
    fn slots(&mut self, room: &Room) -> Vec<usize> {
        for (slot, state) in room.states() {
            if self.choice.matches(Some(slot), state) && !self.matched.contains(&state.id()) {
                self.matched.push(state.id());
            }
        }
        match self.choice {
            StateChoice::Slot(slot) => vec![slot],
            StateChoice::Name(_) => {
                room.states().filter(|(_, state)| self.matched.contains(&state.id())).map(|(slot, _)| slot).collect()
            }
        }
    }
}
