//! What the fuzz targets share. `docs/install.md` says how to run them.

/// No multiple of 31.25 Hz, so that a loaded room is retuned.
pub const RATE_HZ: u32 = 11_025;

/// Plays a few frames of a tone through `clean`, which must neither amplify them nor make a NaN.
pub fn assert_plays(clean: impl FnOnce(&mut [f32])) {
    let mut sound: Vec<f32> = (0..800u16).map(|sample| 0.1 * f32::from(sample).sin()).collect();
    clean(&mut sound);
    assert!(sound.iter().all(|sample| sample.abs() < 1.0));
}
