//! Channels that hold the same sounds share one gain, and others are each cleaned as if alone.

use hushmark_engine::{Channels, Denoiser, Settings};
use hushmark_scenes::voices::*;

use crate::support::*;

fn noisy(voice: &[f32], seed: u64, noise_dbfs: f32) -> Vec<f32> {
    with(room_tone(seed, voice.len() as f32 / RATE_HZ as f32, noise_dbfs), voice, &[0.0])
}

/// A square wave whose half periods are of two lengths, as timecode's are.
fn timecode(duration_s: f32) -> Vec<f32> {
    let (mut random, mut level) = (fastrand::Rng::with_seed(1), 0.3);
    let half_period = || {
        level = -level;
        vec![level; if random.bool() { 6 } else { 12 }]
    };
    std::iter::repeat_with(half_period).flatten().take(samples(duration_s)).collect()
}

#[test]
fn a_centred_voice_over_wide_noise_stays_centred() {
    let voice = speech(6.0);
    for settings in every_engine() {
        let ([left, right], _) = clean_stereo(&noisy(&voice, 1, -44.0), &noisy(&voice, 2, -44.0), &settings);
        assert!((level_dbfs(&left) - level_dbfs(&right)).abs() < 0.1);
        assert!(loss_db(&voice, &left, &SENTENCES_S[1]).abs() < 1.0, "{:?}", settings.engine);
    }
}

#[test]
fn true_stereo_is_linked_wherever_the_talker_stands() {
    let voice = speech(17.0);
    let late = [&silence(0.002), &voice[samples(0.002)..]].concat()[..voice.len()].to_vec();
    let spaced = [&[0.0; 30], &late[..late.len() - 30]].concat();
    for (name, left, right, noise_dbfs) in [
        ("centred in loud noise", voice.clone(), voice.clone(), -27.0),
        ("to one side", voice.clone(), scaled(&voice, -12.0), -44.0),
        ("spaced microphones", voice.clone(), scaled(&spaced, -3.0), -39.0),
        ("in a hall", reverberated(&voice, 1), reverberated(&voice, 2), -44.0),
    ] {
        let (_, linked) =
            clean_stereo(&noisy(&left, 1, noise_dbfs), &noisy(&right, 2, noise_dbfs), &Settings::default());
        assert!(linked > 0.92, "{name}: {linked}");
    }
}

#[test]
fn a_silent_channel_or_one_in_antiphase_changes_nothing() {
    let noisy = dialogue(4.0);
    let inverted = |sound: &[f32]| sound.iter().map(|sample| -sample).collect::<Vec<_>>();
    for settings in every_engine() {
        let alone = clean(&noisy, &settings);
        let ([left, right], _) = clean_stereo(&silence(4.0), &noisy, &settings);
        assert!(snr_db(&alone, &right) > 40.0 && left == silence(4.0), "{:?}", settings.engine);
        let ([left, right], _) = clean_stereo(&noisy, &inverted(&noisy), &settings);
        assert!(snr_db(&alone, &left) > 40.0 && right == inverted(&left), "{:?}", settings.engine);
    }
}

#[test]
fn unrelated_channels_are_each_cleaned_as_if_alone() {
    let (voice, [man, ..]) = (dialogue(8.5), talkers(8.5));
    for (name, other) in
        [("timecode", timecode(8.5)), ("crowd", babble(20, 8.5, -12.0)), ("talker", noisy(&man, 2, -44.0))]
    {
        for settings in every_engine() {
            let alone = clean(&voice, &settings);
            let ([left, _], _) = clean_stereo(&voice, &other, &settings);
            let ([_, right], _) = clean_stereo(&other, &voice, &settings);
            let worse_db = snr_db(&alone, &left).min(snr_db(&alone, &right));
            assert!(worse_db > 30.0, "{name}, {:?}: {worse_db}", settings.engine);
        }
    }
}

#[test]
fn a_clean_microphone_loses_nothing_to_a_noisy_one_on_the_same_talker() {
    let voice = speech(8.5);
    let boom = with(babble(20, 8.5, -14.0), &reverberated(&voice, 1), &[0.0]);
    let ([left, _], _) = clean_stereo(&noisy(&voice, 1, -60.0), &boom, &Settings::default());
    assert!(snr_db(&voice, &left) > 20.0, "{}", snr_db(&voice, &left));
}

#[test]
fn a_cut_from_stereo_to_timecode_and_back_costs_no_word() {
    let (voice, left) = (speech(25.5), dialogue(25.5));
    let mut right = noisy(&voice, 2, -44.0);
    right[samples(9.3)..samples(17.3)].copy_from_slice(&timecode(8.0));
    let (mut channels, mut changes_s, mut was_linked) = ([left, right], Vec::new(), false);
    Denoiser::new(RATE_HZ, 2).unwrap().process_clip(&mut channels, &Settings::default(), |frame| {
        changes_s.extend((std::mem::replace(&mut was_linked, frame.linked) != frame.linked).then_some(frame.time_s));
    });
    assert!(matches!(changes_s[..], [..1.0, 9.3..9.5, 17.3..20.5]), "{changes_s:?}");
    let worst_db = (0..50u8).map(|half| f32::from(half) / 2.0).map(|start_s| start_s..start_s + 0.5);
    let spoken = worst_db.filter(|time_s| level_dbfs(span(&voice, time_s)) > -34.0);
    assert!(spoken.map(|time_s| loss_db(&voice, &channels[0], &time_s)).all(|db| db < 1.0));
}

#[test]
fn linked_and_separate_overrule_what_the_channels_hold() {
    let with_channels = |channels| Settings { channels, ..Settings::default() };
    assert_eq!(clean_stereo(&dialogue(2.0), &timecode(2.0), &with_channels(Channels::Linked)).1, 1.0);
    assert_eq!(clean_stereo(&dialogue(2.0), &dialogue(2.0), &with_channels(Channels::Separate)).1, 0.0);
}

#[test]
fn a_sound_in_two_separate_channels_gets_one_state_and_its_time_counts_once() {
    let mut channels = [1, 2].map(|seed| with(room_tone(seed, 6.0, -50.0), &ring(), &[2.0]));
    let mut denoiser = Denoiser::new(RATE_HZ, 2).unwrap();
    denoiser.process_clip(&mut channels, &Settings { channels: Channels::Separate, ..Settings::default() }, |_| {});
    let heard_s: Vec<_> = denoiser.room().states().map(|(_, state)| state.heard_s()).collect();
    assert!(matches!(heard_s[..], [4.9..5.4, 0.7..1.2]), "{heard_s:?}");
}

#[test]
fn a_channel_that_starts_late_changes_nothing_in_the_other() {
    let (talk, late) = (dialogue(6.0), with(silence(6.0), &timecode(3.0), &[3.3]));
    let (mut channels, mut denoiser) = ([late, talk.clone()], Denoiser::new(RATE_HZ, 2).unwrap());
    denoiser.process_clip(&mut channels, &Settings::default(), |_| {});
    assert!(snr_db(&clean(&talk, &Settings::default()), &channels[1]) > 30.0);
    assert!(
        (denoiser.room().ambience().level_dbfs() + 41.0).abs() < 3.0,
        "the room is that of the channel that sounded"
    );
}

#[test]
fn a_sound_in_the_second_channel_gets_a_state_that_can_be_kept() {
    let right = with(room_tone(2, 9.0, -50.0), &ring(), &[2.0, 7.0]);
    let keep = std::array::from_fn(|slot| f32::from(slot == 1));
    let ([_, kept], _) = clean_stereo(&dialogue(9.0), &right, &Settings { keep, ..Settings::default() });
    assert!(loss_db(&right, &kept, &(7.1..7.9)) < 1.0 && loss_db(&right, &kept, &(5.0..6.0)) > 20.0);
}
