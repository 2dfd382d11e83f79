//! Controls that move while the plugin plays.

use hushmark_engine::Engine;
use hushmark_scenes::measures::{assert_same, samples, span};
use hushmark_scenes::sounds;
use hushmark_tests::clap::Track;

use crate::support::RATE_HZ;

#[test]
fn bypass_is_the_input_at_the_same_latency() {
    let noisy = sounds::dialogue(RATE_HZ);
    let (bypassed, after) = (span(&(1.1..1.9), RATE_HZ), span(&(2.1..8.0), RATE_HZ));
    for engine in Engine::ALL {
        let mut track = Track::playing(engine, RATE_HZ, 1);
        track.automate(samples(1.0, RATE_HZ), "Bypass", "On");
        track.automate(samples(2.0, RATE_HZ), "Bypass", "Off");
        let output = track.bounce(&noisy);
        assert_same(&output[bypassed.clone()], &noisy[bypassed.clone()], engine);
        // It went on listening, so it comes back as if it had never been away.
        let untouched = Track::playing(engine, RATE_HZ, 1).bounce(&noisy);
        assert_same(&output[after.clone()], &untouched[after.clone()], engine);
    }
}
