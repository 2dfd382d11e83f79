//! How every engine treats the scenes that dialogue comes in.

use hushmark_engine::{Denoiser, Settings};

use crate::support::*;

const PAUSE_S: std::ops::Range<f32> = 5.3..5.7;

#[test]
fn untouched_controls_clean_the_noise_and_keep_the_voice() {
    let (noisy, voice) = (with(speech(8.5), &room_tone(1, 8.5, -32.0), &[0.0]), speech(8.5));
    for settings in every_engine() {
        let output = clean(&noisy, &settings);
        assert!(loss_db(&noisy, &output, &PAUSE_S) > 15.0, "{:?}", settings.engine);
        assert!(snr_db(&voice, &output) > snr_db(&voice, &noisy) + 3.0, "{:?}", settings.engine);
    }
}

#[test]
fn reduction_sets_the_room_tone() {
    let noisy = dialogue(6.0);
    for reduction_db in [6.0, 12.0, 24.0] {
        let output = clean(&noisy, &Settings { reduction_db, ..Settings::default() });
        let loss_db = loss_db(&noisy, &output, &PAUSE_S);
        assert!((loss_db - reduction_db).abs() < 1.0, "{loss_db} for {reduction_db}");
    }
}

#[test]
fn speech_guard_trades_noise_for_voice() {
    let noisy = with(speech(5.0), &room_tone(1, 5.0, -26.0), &[0.0]);
    let [strict, gentle] =
        [0.0, 1.0].map(|speech_guard| clean(&noisy, &Settings { speech_guard, ..Settings::default() }));
    assert!(level_dbfs(&gentle) > level_dbfs(&strict) + 0.5);
}

#[test]
fn upsampled_speech_does_as_well_as_at_its_own_rate() {
    let sounds = [speech(6.0), with(speech(6.0), &room_tone(1, 6.0, -32.0), &[0.0])];
    for narrow_hz in [8_000, 16_000] {
        let narrow = sounds.each_ref().map(|sound| resampled(sound, RATE_HZ, narrow_hz));
        let wide = narrow.each_ref().map(|sound| resampled(sound, narrow_hz, 48_000));
        for settings in every_engine() {
            let [own_db, upsampled_db] = [(narrow_hz, &narrow), (48_000, &wide)].map(|(rate_hz, [voice, noisy])| {
                snr_db(voice, &run(&mut Denoiser::new(rate_hz, 1).unwrap(), noisy, &settings).output)
            });
            assert!(
                (own_db - upsampled_db).abs() < 0.5,
                "{narrow_hz}, {:?}: {own_db}, {upsampled_db}",
                settings.engine
            );
        }
    }
}

#[test]
fn a_loud_and_a_quiet_talker_in_turn_are_both_kept() {
    let voices = [speech(8.5), scaled(&speech(8.5), -20.0), speech(8.5)].concat();
    let noisy = with(voices.clone(), &room_tone(1, 25.5, -62.0), &[0.0]);
    for settings in every_engine() {
        let output = clean(&noisy, &settings);
        for turn_s in [8.5, 17.0] {
            let loss_db = loss_db(&voices, &output, &(turn_s + SENTENCES_S[0].start..turn_s + SENTENCES_S[0].end));
            assert!(loss_db < 2.0, "{:?}: {loss_db}", settings.engine);
        }
    }
}

#[test]
fn a_start_in_mid_word_is_kept() {
    for start_s in [0.5, 1.0, 3.0, 6.1] {
        let input = &dialogue(8.0)[samples(start_s)..];
        for settings in every_engine() {
            let loss_db = loss_db(input, &clean(input, &settings), &(0.0..0.08));
            assert!(loss_db < 3.0, "{start_s} s, {:?}: {loss_db}", settings.engine);
        }
    }
}

#[test]
fn a_consonant_that_opens_a_word_after_a_long_pause_is_kept() {
    let (talk, onset_s) = (speech(5.5), 20.5..20.58);
    let words = [("she", 0.31), ("six", 2.71), ("found", 0.52), ("first", 0.93), ("pushed", 3.62), ("past", 4.0)];
    for (word, start_s) in words {
        let voice = [&talk, &silence(15.0), span(&talk, &(start_s..start_s + 0.5))].concat();
        let noisy = with(room_tone(1, 21.0, -54.0), &voice, &[0.0]);
        for settings in every_engine() {
            let loss_db = loss_db(&voice, &clean(&noisy, &settings), &onset_s);
            assert!(loss_db < 3.0, "{word}, {:?}: {loss_db}", settings.engine);
        }
    }
}

#[test]
fn the_room_tone_holds_through_a_minute_of_pause() {
    let noisy = with(room_tone(1, 68.5, -40.0), &speech(8.5), &[0.0]);
    for settings in every_engine() {
        let output = clean(&noisy, &settings);
        let first_db = loss_db(&noisy, &output, &(8.5..9.5));
        for second in 10..68u8 {
            let loss_db = loss_db(&noisy, &output, &(second.into()..f32::from(second) + 1.0));
            assert!((loss_db - first_db).abs() < 3.0, "{second} s, {:?}: {loss_db}, {first_db}", settings.engine);
        }
    }
}

#[test]
fn the_room_tone_settles_after_a_cut_or_a_fade_in_and_never_dips() {
    let cut = [room_tone(1, 8.5, -50.0), room_tone(2, 8.0, -35.0)].concat();
    let mut fade_in = room_tone(2, 16.5, -35.0);
    for (index, sample) in fade_in.iter_mut().enumerate() {
        *sample *= ((index as f32 / RATE_HZ as f32 - 7.5).clamp(0.01, 1.0)).powi(2);
    }
    for (kind, bed) in [("cut", cut), ("fade-in", fade_in)] {
        let noisy = with(bed, &speech(7.5), &[0.0]);
        for settings in every_engine() {
            let output = clean(&noisy, &settings);
            let settled_db = loss_db(&noisy, &output, &(15.0..16.0));
            for quarter in 35..60u8 {
                let time_s = f32::from(quarter) / 4.0;
                let excess_db = loss_db(&noisy, &output, &(time_s..time_s + 0.25)) - settled_db;
                let holds = excess_db < 3.0 && (time_s < 10.5 || excess_db > -3.0);
                assert!(holds, "{kind}, {:?}: {excess_db} dB at {time_s} s", settings.engine);
            }
        }
    }
}

#[test]
fn a_far_louder_scene_is_cleaned_although_the_talk_goes_on() {
    // The bursts leave a broad state behind, which can explain the new scene in the ambience's place.
    let quiet = with(room_tone(1, 17.2, -63.0), &room_tone(2, 0.9, -32.0), &[2.0, 5.0, 8.0]);
    let (voice, last_s) = (speech(25.5), 19.5..25.5);
    let cut = with([quiet, room_tone(3, 8.3, -38.0)].concat(), &voice, &[0.0]);
    let uncut = with(room_tone(3, 25.5, -38.0), &voice, &[0.0]);
    for settings in every_engine() {
        let [cut_db, uncut_db] =
            [&cut, &uncut].map(|noisy| snr_db(span(&voice, &last_s), span(&clean(noisy, &settings), &last_s)));
        assert!(cut_db > uncut_db - 1.0, "{:?}: {cut_db}, {uncut_db}", settings.engine);
    }
}
