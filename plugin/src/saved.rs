//! What a project stores beside the parameters: text fields in nice-plug's JSON.
//!
//! | Field | Holds |
//! |---|---|
//! | `version` | `1` |
//! | `room` | The text of a `.room` file. |
//! | `window` | `{"width":1120.0,"height":700.0,"zoom":1.0}` |
//! | `room_name` | Optional: the name of the room's file. |
//! | `parameters` | Only in a refused state that has been written back: its parameters, which count in place of ours. |

use hushmark_engine::{Room, RoomError};
use nice_plug::plugin::ParamValue;
use nice_plug::prelude::{ParamPtr, Params, PluginState, nice_error};

use crate::geometry::Geometry;
use crate::notice::Notice;
use crate::params::Parameters;
use crate::refused::{Fields, Refused, Work};
use crate::shared::Shared;

const VERSION: u32 = 1;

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
        // nice-plug saves the parameters as they stand, so those of the refused state travel among its fields.
        let parameters = serde_json::json!(std::mem::take(&mut state.params)).to_string();
        state.fields.entry("parameters".into()).or_insert(parameters);
        return;
    }
    if let Some(parameters) = state.fields.get("parameters").and_then(|text| serde_json::from_str(text).ok()) {
        state.params = parameters;
    }
    // A project from before these parameters must not take on whatever the instance was last set to.
    let parameters = Parameters::default();
    state.params.entry("channels".into()).or_insert(ParamValue::String("auto".into()));
    state.params.entry("keep_hum".into()).or_insert(ParamValue::Bool(false));
    // No parameter is stored as an integer, and one given for Engine could lie outside its list.
    state.params.retain(|_, value| !matches!(value, ParamValue::I32(_)));
    let floats = parameters.param_map().into_iter().filter(|(_, param, _)| matches!(param, ParamPtr::FloatParam(_)));
    for (id, param, _) in floats {
        // SAFETY: `parameters` is alive.
        let [default, min, max] =
            unsafe { [param.default_plain_value(), param.preview_plain(0.0), param.preview_plain(1.0)] };
        if let ParamValue::F32(value) = state.params.entry(id).or_insert(ParamValue::F32(default)) {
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
        let room = self.room_to_save();
        let work = Work::new(self.settings(), &room);
        if let Some(fields) = self.refused.lock().as_ref().and_then(|refused| refused.fields_unless_changed(&work)) {
            return fields;
        }
        let mut fields = Fields::from([
            ("version".into(), VERSION.to_string()),
            ("room".into(), room.to_json()),
            ("window".into(), serde_json::json!(*self.geometry.lock()).to_string()),
        ]);
        fields.extend(self.room_name.lock().clone().map(|name| ("room_name".into(), name)));
        fields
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
                (*self.room_name.lock(), *self.refused.lock()) = (fields.get("room_name").cloned(), None);
                *self.undo.lock() = Default::default();
                // A window size is not worth refusing a project for.
                let geometry = fields.get("window").and_then(|text| serde_json::from_str::<Geometry>(text).ok());
                *self.geometry.lock() = geometry.unwrap_or_default().usable();
                self.clear_notice();
            }
            Err(refusal) => {
                let message = format!(
                    "The saved settings were not loaded: {refusal}. They stay in the project until you change something here."
                );
                *self.refused.lock() = Refused::new(fields, Work::new(self.settings(), &self.room()));
                nice_error!("{message}");
                *self.notice.lock() = Some(Notice::Warning(message));
            }
        }
    }
}
