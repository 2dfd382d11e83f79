//! Any JSON that nice-plug hands on leaves the plugin playing, with a state that it can open again.
#![no_main]

use hushmark_fuzz::{RATE_HZ, assert_plays};
use hushmark_plugin::Hushmark;
use nice_plug::prelude::{Params, Plugin, PluginState};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mut state) = serde_json::from_slice::<PluginState>(bytes) else { return };
    let mut plugin = Hushmark::default();
    Hushmark::filter_state(&mut state);
    plugin.shared.deserialize_fields(&state.fields);
    plugin.prepare(RATE_HZ, 1).unwrap();
    assert_plays(|sound| _ = plugin.clean(&mut [sound]));
    plugin.rest();

    plugin.shared.deserialize_fields(&plugin.shared.serialize_fields());
    assert!(plugin.shared.notice.lock().is_none());
});
