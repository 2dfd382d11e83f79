//! What the panels see of the plugin during one frame.

use std::cell::RefCell;

use hushmark_engine::{Room, SLOTS, Settings};
use nice_plug::prelude::ParamSetter;

use super::actions::Action;
use super::live::Live;
use super::live::curve::Curve;
use crate::shared::Shared;

pub struct Scene<'a> {
    pub shared: &'a Shared,
    pub setter: ParamSetter<'a>,
    pub settings: Settings,
    pub room: &'a Room,
    pub live: &'a Live,
    /// `None` for a free slot, and for an ambience that has not been heard yet.
    pub state_curves: [Option<Curve>; SLOTS],
    actions: RefCell<Vec<Action>>,
}

/// A state that knows nothing has a level far below this.
const UNHEARD_DBFS: f32 = -160.0;

impl<'a> Scene<'a> {
    pub fn new(shared: &'a Shared, setter: ParamSetter<'a>, room: &'a Room, live: &'a Live) -> Self {
        let state_curves = std::array::from_fn(|slot| {
            let state = room.state(slot).filter(|state| state.level_dbfs() > UNHEARD_DBFS)?;
            Some(Curve::new(state.spectrum(), room.bin_hz()))
        });
        Self { shared, setter, settings: shared.settings(), room, live, state_curves, actions: RefCell::default() }
    }

    pub fn curves(&self) -> impl Iterator<Item = (usize, &Curve)> {
        self.state_curves.iter().enumerate().filter_map(|(slot, curve)| Some((slot, curve.as_ref()?)))
    }

    pub fn ask(&self, action: Action) {
        self.actions.borrow_mut().push(action);
    }

    pub fn into_actions(self) -> Vec<Action> {
        self.actions.into_inner()
    }
}
