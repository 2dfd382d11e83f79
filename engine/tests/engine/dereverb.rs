//! Taking the room off the voice.

use std::ops::Range;

use hushmark_engine::Settings;
use hushmark_scenes::voices::reverberated;

use crate::support::*;

const TAIL_S: Range<f32> = 2.15..2.35;

fn echoing(noise_dbfs: f32) -> Vec<f32> {
    with(
        with(scaled(&reverberated(&[speech(8.5), silence(1.0)].concat(), 1), -3.0), &speech(8.5), &[0.0]),
        &room_tone(1, 9.5, noise_dbfs),
        &[0.0],
    )
}

#[test]
fn tails_fall_steadily_with_the_knob_in_every_engine_and_make_no_state() {
    let input = echoing(-70.0);
    for settings in every_engine() {
        let runs = [settings, Settings { dereverb: 0.5, ..settings }, Settings { dereverb: 1.0, ..settings }];
        let runs = runs.map(|settings| run(&mut mono(), &input, &settings));
        let [none_db, half_db, full_db] = runs.each_ref().map(|run| loss_db(&input, &run.output, &TAIL_S));
        assert!(
            half_db > none_db + 2.0 && full_db > half_db + 2.0,
            "{:?}: {none_db}, {half_db}, {full_db}",
            settings.engine
        );
        assert!(loss_db(&input, &runs[2].output, &SENTENCES_S[1]) < 4.0 && runs[2].changes == runs[0].changes);
    }
}

#[test]
fn at_reduction_zero_the_noise_stays_as_it_is_even_behind_the_words() {
    let (input, noise) = (echoing(-46.0), room_tone(1, 9.5, -46.0));
    let output = clean(&input, &Settings { dereverb: 1.0, reduction_db: 0.0, ..Settings::default() });
    assert!(snr_db(span(&input, &(8.8..9.4)), span(&output, &(8.8..9.4))) > 30.0);
    assert!(loss_db(&input, &output, &(2.05..2.2)) > 1.5, "{}", loss_db(&input, &output, &(2.05..2.2)));
    for start_s in (0..90u8).map(|tenth| f32::from(tenth) / 10.0) {
        assert!(loss_db(&noise, &output, &(start_s..start_s + 0.1)) < 2.0, "the room tone dips at {start_s} s");
    }
}

#[test]
fn a_dry_voice_passes_and_only_an_echoing_one_is_reported() {
    let settings = Settings { dereverb: 1.0, ..Settings::default() };
    assert!(snr_db(&speech(8.5), &clean(&speech(8.5), &settings)) > 20.0);
    let hall = with(room_tone(1, 17.0, -60.0), &reverberated(&speech(17.0), 1), &[0.0]);
    let [dry_s, hall_s] = [dialogue(17.0), hall].map(|input| {
        let mut decay_s = None;
        mono().process_clip(&mut [input], &Settings::default(), |frame| decay_s = frame.decay_s);
        decay_s.unwrap_or(0.0)
    });
    assert!(dry_s < 0.45 && (0.37..0.63).contains(&hall_s), "{dry_s}, {hall_s}");
}
