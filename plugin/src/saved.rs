//! What a project stores beside the parameters: three text fields in nice-plug's JSON.
//!
//! | Field | Holds |
//! |---|---|
//! | `version` | `1` |
//! | `room` | The text of a `.room` file. |
//! | `window` | `{"width":1120.0,"height":700.0,"zoom":1.0}` |

use std::collections::BTreeMap;

use hushmark_engine::{Room, RoomError};
use nice_plug::plugin::ParamValue;
use nice_plug::prelude::{ParamPtr, Params, PluginState, nice_error};

use crate::geometry::Geometry;
use crate::notice::Notice;
use crate::params::Parameters;
use crate::shared::Shared;

const VERSION: u32 = 1;

type Fields = BTreeMap<String, String>;

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("their {0} is missing or damaged")]
    Missing(&'static str),
    #[error("they come from a newer Hushmark (format {0}, and this one reads {VERSION})")]
    Newer(u32),
    #[error("{0}")]
    Room(#[from] RoomError),
}

fn read_room(fields: &Fields) -> Result<Box<Room>, Refusal> {
    match fields.get("version").and_then(|text| text.parse().ok()) {
        None | Some(0) => Err(Refusal::Missing("version")),
        Some(VERSION) => Ok(Room::from_json(fields.get("room").ok_or(Refusal::Missing("room"))?)?),
        Some(newer) => Err(Refusal::Newer(newer)),
    }
}

/// Runs before nice-plug sets the parameters, which it does unchecked and before it shows us the fields.
pub fn vet_parameters(state: &mut PluginState) {
    // A refusal is whole: the Keep values of a room that cannot be read would land on other sounds.
    if read_room(&state.fields).is_err() {
        return state.params.clear();
    }
    // A project from before these parameters must not take on whatever the instance was last set to.
    state.params.entry("channels".into()).or_insert(ParamValue::String("auto".into()));
    state.params.entry("keep_hum".into()).or_insert(ParamValue::Bool(false));
    // No parameter is stored as an integer, and one given for Engine could lie outside its list.
    state.params.retain(|_, value| !matches!(value, ParamValue::I32(_)));
    let parameters = Parameters::default();
    for (id, param, _) in parameters.param_map() {
        if let Some(ParamValue::F32(value)) = state.params.get_mut(&id) {
            // SAFETY: `parameters` is alive.
            let [min, max] = [0.0, 1.0].map(|end| unsafe { param.preview_plain(end) });
            *value = value.clamp(min, max);
        }
    }
}

// SAFETY: the pointers are those of `self.params`, which lives as long as `self`.
unsafe impl Params for Shared {
    fn param_map(&self) -> Vec<(String, ParamPtr, String)> {
        self.params.param_map()
    }

    fn serialize_fields(&self) -> Fields {
        Fields::from([
            ("version".into(), VERSION.to_string()),
            ("room".into(), self.rooms.lock().room().to_json()),
            ("window".into(), serde_json::json!(*self.geometry.lock()).to_string()),
        ])
    }

    fn deserialize_fields(&self, fields: &Fields) {
        match read_room(fields) {
            Ok(room) => {
                if self.params.learn.value() {
                    self.abandon_learn();
                } else {
                    self.reclaim_learn();
                }
                self.set_solo(None);
                self.rooms.lock().load(&room);
                *self.undo.lock() = Default::default();
                // A window size is not worth refusing a project for.
                let geometry = fields.get("window").and_then(|text| serde_json::from_str::<Geometry>(text).ok());
                *self.geometry.lock() = geometry.unwrap_or_default().usable();
                self.clear_notice();
            }
            Err(refusal) => {
                let message =
                    format!("The saved settings were not loaded: {refusal}. Saving the project would replace them.");
                nice_error!("{message}");
                *self.notice.lock() = Some(Notice::Warning(message));
            }
        }
    }
}
