//! Mains hum is found, subtracted from under the words, and let go.

use std::ops::Range;

use hushmark_engine::{Denoiser, Hum, Settings};
use hushmark_scenes::voices::*;

use crate::support::*;

const SENTENCE_S: Range<f32> = 5.75..8.0;

/// The output, and the hum that was reported at each time.
fn hear(rate_hz: u32, input: &[f32], settings: &Settings) -> (Vec<f32>, Vec<(f32, Hum)>) {
    let (mut clip, mut hums) = ([input.to_vec()], Vec::new());
    let mut denoiser = Denoiser::new(rate_hz, 1).unwrap();
    denoiser.process_clip(&mut clip, settings, |frame| hums.extend(frame.hum.map(|hum| (frame.time_s as f32, hum))));
    let [output] = clip;
    (output, hums)
}

/// How far the hum falls: by how much of its own waveform is left, so that what else changes does not count.
fn hum_fall_db(hum: &[f32], left: &[f32], time_s: &Range<f32>) -> f32 {
    let [hum, left] = [hum, left].map(|sound| span(sound, time_s));
    let dot = |other: &[f32]| hum.iter().zip(other).map(|(a, b)| a * b).sum::<f32>();
    -20.0 * (dot(left) / dot(hum)).abs().log10()
}

#[test]
fn hum_and_buzz_go_from_under_the_words_in_every_engine() {
    for (mains_hz, harmonics) in [(49.9, 1), (60.2, 5), (50.0, 60)] {
        let hum = mains(mains_hz, harmonics, 8.5, -44.0);
        for settings in every_engine() {
            let (output, hums) = hear(RATE_HZ, &with(speech(8.5), &hum, &[0.0]), &settings);
            let fall_db = loss_db(&hum, &difference(&output, &speech(8.5)), &SENTENCE_S);
            let (_, found) = hums.last().unwrap();
            let is_right = (found.frequency_hz - mains_hz as f32).abs() < 0.05 && (found.level_dbfs + 41.0).abs() < 1.0;
            assert!(is_right && fall_db > 14.0, "{mains_hz} Hz, {:?}: {fall_db} dB, {found:?}", settings.engine);
        }
    }
}

#[test]
fn it_works_at_every_rate() {
    let hum = mains(60.0, 20, 8.5, -44.0);
    for rate_hz in [8_000, 44_100, 96_000] {
        let input = resampled(&with(speech(8.5), &hum, &[0.0]), RATE_HZ, rate_hz);
        let output = resampled(&hear(rate_hz, &input, &Settings::default()).0, rate_hz, RATE_HZ);
        let fall_db =
            hum_fall_db(&hum[..output.len()], &difference(&output, &speech(8.5)[..output.len()]), &SENTENCE_S);
        assert!(fall_db > 20.0, "{rate_hz} Hz: {fall_db} dB");
    }
}

#[test]
fn it_obeys_reduction_keep_listen_and_bypass() {
    let (hum, usual) = (mains(50.0, 6, 8.5, -44.0), Settings::default());
    let input = with(speech(8.5), &hum, &[0.0]);
    for (settings, wanted_db) in
        [(Settings { reduction_db: 9.0, ..usual }, 9.0), (Settings { keep_hum: true, ..usual }, 0.0)]
    {
        let left = difference(&clean(&input, &settings), &speech(8.5));
        for time_s in [SENTENCE_S, 5.3..5.7] {
            assert!((hum_fall_db(&hum, &left, &time_s) - wanted_db).abs() < 0.5, "{wanted_db} dB in {time_s:?}");
        }
    }
    assert!(hum_fall_db(&hum, &clean(&input, &Settings { listen: true, ..usual }), &SENTENCE_S) < 1.0);
    assert!(clean(&input, &Settings { bypass: true, ..usual }) == input);
    assert!(clean(&input, &Settings { reduction_db: 0.0, ..usual }) == input);
}

#[test]
fn a_kept_state_that_is_a_hum_keeps_it() {
    let input = with(room_tone(1, 12.0, -60.0), &mains(50.0, 1, 2.5, -24.0), &[2.0, 8.0]);
    let settings = Settings { keep: std::array::from_fn(|slot| f32::from(slot == 1)), ..Settings::default() };
    let (output, hums) = hear(RATE_HZ, &input, &settings);
    assert!(!hums.is_empty() && loss_db(&input, &output, &(8.2..10.4)) < 1.0);
}

#[test]
fn it_lets_go_within_a_second_when_the_hum_stops_under_the_talk() {
    for (harmonics, stop_s) in [(1, 6.0), (4, 6.5), (40, 7.0)] {
        let input = with(dialogue(8.5), &mains(60.0, harmonics, stop_s, -40.0), &[0.0]);
        let (last_s, _) = *hear(RATE_HZ, &input, &Settings::default()).1.last().unwrap();
        assert!((stop_s..stop_s + 1.0).contains(&last_s), "{harmonics} harmonics: {last_s} s");
    }
}

#[test]
fn it_follows_a_cut_to_another_phase_level_or_mains() {
    let later = |mains_hz, level_dbfs| mains(mains_hz, 8, 13.0, level_dbfs).split_off(samples(0.5) + 111);
    for after in [later(50.0, -44.0), later(50.0, -32.0), later(60.0, -44.0)] {
        let hum = [mains(50.0, 8, 5.0, -44.0), after].concat()[..samples(17.0)].to_vec();
        let left = difference(&clean(&with(speech(17.0), &hum, &[0.0]), &Settings::default()), &speech(17.0));
        let [soon_db, later_db] = [6.0..7.0, 11.2..13.5].map(|time_s| loss_db(&hum, &left, &time_s));
        assert!(soon_db > 0.0 && later_db > 14.0, "{soon_db} dB, then {later_db} dB");
    }
}

#[test]
fn silence_after_hum_is_silent() {
    let (output, hums) = hear(RATE_HZ, &[mains(50.0, 8, 3.0, -30.0), silence(1.0)].concat(), &Settings::default());
    assert!(!hums.is_empty() && span(&output, &(3.035..4.0)).iter().all(|&sample| sample == 0.0));
}

#[test]
fn no_hum_is_put_into_a_short_mute() {
    for start_s in [3.001, 3.005, 3.01] {
        let mut input = mains(50.0, 8, 4.0, -30.0);
        input[samples(start_s)..samples(start_s + 0.012)].fill(0.0);
        let middle = start_s + 0.003..start_s + 0.009;
        let output = clean(&input, &Settings::default());
        assert!(level_dbfs(span(&output, &middle)) < -42.0, "{start_s} s: {}", level_dbfs(span(&output, &middle)));
    }
}

#[test]
fn a_voice_is_never_taken_for_hum() {
    for pitch_hz in [100.0, 120.0, 150.0, 180.0, 200.0, 240.0] {
        let vowel = mouth(glottis(6.0, |_| (pitch_hz, 1.0)), AH_HZ);
        let input = with(room_tone(1, 7.0, -50.0), &vowel, &[0.5]);
        assert_eq!(hear(RATE_HZ, &input, &Settings::default()).1, [], "{pitch_hz} Hz");
    }
    for settings in every_engine() {
        for talker in talkers(17.0) {
            assert_eq!(hear(RATE_HZ, &with(room_tone(1, 17.0, -44.0), &talker, &[0.0]), &settings).1, []);
        }
    }
}

#[test]
fn a_note_held_on_a_harmonic_of_the_hum_is_kept() {
    let vowel = [silence(3.0), mouth(glottis(5.0, |_| (120.0, 1.0)), AH_HZ)].concat();
    let output = clean(&with(mains(60.0, 10, 8.0, -50.0), &vowel, &[0.0]), &Settings::default());
    assert!(snr_db(span(&vowel, &(6.0..7.9)), span(&output, &(6.0..7.9))) > 20.0);
}

#[test]
fn a_second_pass_knows_the_hum_from_the_first_word() {
    let hum = mains(50.0, 8, 8.0, -44.0);
    let voice = speech(8.5).split_off(samples(0.5));
    let mut clip = [with(voice[..hum.len()].to_vec(), &hum, &[0.0])];
    mono().clean_clip(&mut clip, &Settings::default(), |_| {});
    let fall_db = hum_fall_db(&hum, &difference(&clip[0], &voice[..hum.len()]), &(0.0..0.5));
    assert!(fall_db > 14.0, "{fall_db}");
}
