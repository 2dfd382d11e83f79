//! Alone in its process, because it reads the process's memory.

use hushmark_engine::{Denoiser, Engine};
use hushmark_scenes::measures::assert_same;
use hushmark_scenes::sounds;
use hushmark_tests::clap::Track;
use hushmark_tests::resident_mb;

const INSTANCES: usize = 32;
const RATE_HZ: u32 = 48_000;

#[test]
fn thirty_two_instances_share_the_models_and_nothing_else() {
    let [first_bytes, second_bytes] = [(); 2]
        .map(|()| allocation_counter::measure(|| std::mem::forget(Denoiser::new(RATE_HZ, 1).unwrap())).bytes_current);
    // The weights take at least a byte each in memory, and at most four as stored.
    let least_weights_bytes = hushmark_assets::GAIN_NET.len() as i64 / 4;
    assert!(first_bytes - second_bytes > least_weights_bytes, "{first_bytes} bytes, then {second_bytes}");

    let call = sounds::phone_call(0.5, &(0.2..0.4), RATE_HZ);
    let alone = Engine::ALL.map(|engine| Track::playing(engine, RATE_HZ, 1).play(&call));
    let before_mb = resident_mb();
    let engines = Engine::ALL.into_iter().cycle().take(INSTANCES);
    let mut tracks: Vec<_> = engines.map(|engine| (engine, Track::playing(engine, RATE_HZ, 1))).collect();
    for (engine, track) in &mut tracks {
        assert_same(&track.play(&call), &alone[*engine as usize], engine);
    }
    let each_mb = (resident_mb() - before_mb) / INSTANCES as f32;
    assert!(each_mb < 10.0, "{each_mb} MB each");
}
