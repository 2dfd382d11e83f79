//! What the panels see of the plugin during one frame.

use std::cell::RefCell;

use egui::Ui;
use hushmark_engine::{AMBIENCE, Room, SLOTS, Settings};
use nice_plug::prelude::ParamSetter;

use super::actions::Action;
use super::live::Live;
use super::live::curve::{Curve, Outline};
use crate::shared::Shared;

pub struct Scene<'a> {
    pub shared: &'a Shared,
    pub setter: ParamSetter<'a>,
    pub settings: Settings,
    pub room: &'a Room,
    pub live: &'a Live,
    /// A room is being chosen from a folder.
    pub choosing: bool,
    /// `None` for a free slot, and for an ambience that has not been heard yet.
    pub outlines: [Option<Outline>; SLOTS],
    actions: RefCell<Vec<Action>>,
}

/// A state that knows nothing has a level far below this.
const UNHEARD_DBFS: f32 = -160.0;

impl<'a> Scene<'a> {
    pub fn new(shared: &'a Shared, setter: ParamSetter<'a>, room: &'a Room, live: &'a Live) -> Self {
        let ambience = Curve::new(room.ambience().spectrum(), room.bin_hz());
        let floor = ambience.points();
        let outlines = std::array::from_fn(|slot| {
            let state = room.state(slot).filter(|state| slot != AMBIENCE || state.level_dbfs() > UNHEARD_DBFS)?;
            Some(match slot {
                AMBIENCE => Outline::whole(ambience.clone()),
                _ => Outline::above(Curve::new(state.spectrum(), room.bin_hz()).plus(&ambience), &floor),
            })
        });
        let (settings, actions) = (shared.settings(), RefCell::default());
        Self { shared, setter, settings, room, live, choosing: false, outlines, actions }
    }

    pub fn outlines(&self) -> impl Iterator<Item = (usize, &Outline)> {
        self.outlines.iter().enumerate().filter_map(|(slot, outline)| Some((slot, outline.as_ref()?)))
    }

    pub fn ask(&self, action: Action) {
        self.actions.borrow_mut().push(action);
    }

    pub fn menu_item(&self, ui: &mut Ui, label: &str, action: Action) {
        if ui.button(label).clicked() {
            self.ask(action);
        }
    }

    pub fn into_actions(self) -> Vec<Action> {
        self.actions.into_inner()
    }
}
