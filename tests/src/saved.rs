//! The plugin's saved state as a CLAP host stores it: a 64-bit length, then JSON.

use hushmark_engine::Room;
use serde_json::Value;

const LENGTH_BYTES: usize = size_of::<u64>();

pub fn parse(bytes: &[u8]) -> Value {
    serde_json::from_slice(&bytes[LENGTH_BYTES..]).unwrap()
}

pub fn with_length(json: &[u8]) -> Vec<u8> {
    [&(json.len() as u64).to_le_bytes(), json].concat()
}

/// `bytes` with its JSON changed.
pub fn altered(bytes: &[u8], alter: impl FnOnce(&mut Value)) -> Vec<u8> {
    let mut state = parse(bytes);
    alter(&mut state);
    with_length(state.to_string().as_bytes())
}

pub fn room(state: &Value) -> Box<Room> {
    Room::from_json(state["fields"]["room"].as_str().unwrap()).unwrap()
}

pub fn with_room(bytes: &[u8], room_json: &str) -> Vec<u8> {
    altered(bytes, |state| state["fields"]["room"] = room_json.into())
}
