//! Small versions of the quality gate: no kind of voice loses words, and faint noise goes. All are of `hybrid`.

use hushmark_engine::Settings;
use hushmark_scenes::measures::words_lost_pct;
use hushmark_scenes::sounds::dulled;
use hushmark_scenes::voices::*;

use crate::support::*;

const TALK_S: f32 = 6.0;
/// The talk, and then a pause.
const TAKE_S: f32 = 8.0;

/// A voice to keep, and all else that sounds with it.
type Scene = (Vec<f32>, Vec<f32>);

fn rumble(corner_hz: f32, level_dbfs: f32) -> Vec<f32> {
    at_level(&(0..3).fold(white_noise(5, TAKE_S, 0.0), |sound, _| dulled(&sound, corner_hz, RATE_HZ)), level_dbfs)
}

fn two_passes(input: &[f32]) -> Vec<f32> {
    let mut clip = [input.to_vec()];
    mono().clean_clip(&mut clip, &Settings::default(), |_| {});
    let [output] = clip;
    output
}

/// As in the gate, the mean of three talkers counts, and none may lose 15%. The pause at the end must fall too, so that
/// removing nothing fails.
#[track_caller]
fn assert_keeps_words(most_lost_pct: f32, scene: impl Fn(&[f32]) -> Scene) {
    let lost_pct = talkers(TALK_S).map(|talker| {
        let (voice, rest) = scene(&talker);
        let (voice, length_s) = (with(vec![0.0; rest.len()], &voice, &[0.0]), rest.len() as f32 / RATE_HZ as f32);
        let input = with(rest, &voice, &[0.0]);
        let outputs = [clean(&input, &Settings::default()), two_passes(&input)];
        let pause_db = loss_db(&input, &outputs[0], &(length_s - 1.0..length_s - 0.05));
        assert!(pause_db > 20.0, "the pause falls by {pause_db} dB");
        let [one_pct, two_pct] = outputs.each_ref().map(|output| words_lost_pct(&voice, output, RATE_HZ));
        one_pct.max(two_pct)
    });
    assert!(
        lost_pct.iter().sum::<f32>() / 3.0 <= most_lost_pct && lost_pct.iter().all(|&pct| pct < 15.0),
        "{lost_pct:?}"
    );
}

#[test]
fn no_word_is_lost_in_wind() {
    let gusting = |(index, sample): (usize, f32)| sample * (index as f32 / 5_000.0).sin().exp();
    let wind: Vec<f32> = rumble(120.0, 0.0).into_iter().enumerate().map(gusting).collect();
    assert_keeps_words(0.0, |talker| (talker.to_vec(), at_level(&wind, VOICE_DB + 8.0)));
}

#[test]
fn no_word_is_lost_in_rumble() {
    assert_keeps_words(0.0, |talker| {
        (talker.to_vec(), with(rumble(60.0, VOICE_DB + 5.0), &room_tone(1, TAKE_S, -42.0), &[0.0]))
    });
}

#[test]
fn few_words_are_lost_from_a_far_talker_who_answers_a_near_one_in_a_crowd() {
    let near = with(babble(20, 8.0 + TAKE_S, VOICE_DB - 30.0), &speech(5.5), &[0.0]);
    assert_keeps_words(5.0, |talker| ([silence(8.0), scaled(&reverberated(talker, 1), -18.0)].concat(), near.clone()));
}

#[test]
fn few_words_are_lost_under_another_talker() {
    let other = with(room_tone(1, TAKE_S, -54.0), &speech(8.5)[samples(1.3)..samples(1.3 + TALK_S)], &[0.0]);
    assert_keeps_words(1.5, |talker| (scaled(talker, -6.0), other.clone()));
}

#[test]
fn few_words_are_lost_from_a_radio() {
    assert_keeps_words(2.0, |talker| {
        let driven: Vec<f32> = band_passed(talker, 500, 2_500).iter().map(|sample| (60.0 * sample).tanh()).collect();
        (at_level(&band_passed(&driven, 500, 2_800), VOICE_DB), room_tone(1, TAKE_S, -44.0))
    });
}

#[test]
fn few_words_are_lost_from_a_loudspeaker_in_a_hall() {
    let announced = |talker: &[f32]| at_level(&band_passed(&reverberated(talker, 2), 500, 4_000), VOICE_DB);
    assert_keeps_words(1.5, |talker| (announced(talker), room_tone(1, TAKE_S, -44.0)));
}

#[test]
fn no_whispered_word_is_lost() {
    assert_keeps_words(0.0, |talker| (whispered(talker), room_tone(1, TAKE_S, -45.0)));
}

#[test]
fn no_word_is_lost_from_an_actor_who_shouts_and_then_murmurs() {
    let acted = |talker: &[f32]| {
        let (shout, murmur) = talker.split_at(talker.len() / 2);
        [
            shout.iter().map(|sample| 0.3 * (10.0 * sample).tanh()).collect(),
            scaled(&dulled(murmur, 900.0, RATE_HZ), -6.0),
        ]
        .concat()
    };
    assert_keeps_words(0.0, |talker| (acted(talker), room_tone(1, TAKE_S, -50.0)));
}

#[test]
fn a_blast_does_not_mute_the_quiet_voice_after_it() {
    for blast in [tones(&[1_000.0], 3.0, -3.0), [silence(3.0), vec![1e5]].concat()] {
        let bed = with(room_tone(1, 3.5 + TAKE_S, -70.0), &blast, &[0.0]);
        assert_keeps_words(0.0, |talker| ([silence(3.5), scaled(talker, -24.0)].concat(), bed.clone()));
    }
}

#[test]
fn faint_noise_of_every_kind_goes_from_the_pauses() {
    let noises = [mains(50.0, 3, TAKE_S, -59.0), mains(60.0, 40, TAKE_S, -59.0), rumble(50.0, -59.0)];
    for noise in noises.into_iter().chain([white_noise(1, TAKE_S, -59.0), room_tone(1, TAKE_S, -59.0)]) {
        assert_keeps_words(0.0, |talker| (talker.to_vec(), noise.clone()));
    }
}

#[test]
fn a_steady_tone_goes_from_the_pause_of_a_short_take() {
    for hz in [150.0, 250.0, 440.0, 1_000.0, 3_150.0] {
        let noise = with(tones(&[hz], 3.0, -44.0), &white_noise(1, 3.0, -74.0), &[0.0]);
        assert_keeps_words(0.0, |talker| (talker[..samples(1.7)].to_vec(), noise.clone()));
    }
}

#[test]
fn sibilants_that_stand_over_the_noise_are_kept() {
    let treble = |sound: &[f32]| band_passed(sound, 4_000, 11_000);
    for talker in talkers(TALK_S) {
        let noise = white_noise(1, TALK_S, -62.0);
        let [voice, output] =
            [&talker, &clean(&with(noise.clone(), &talker, &[0.0]), &Settings::default())].map(|it| treble(it));
        let pairs = voice.chunks(samples(0.05)).zip(output.chunks(samples(0.05)));
        let loud = pairs.filter(|(voice, _)| level_dbfs(voice) > level_dbfs(&noise) + 20.0);
        let worst_db = loud.map(|(voice, output)| level_dbfs(voice) - level_dbfs(output)).reduce(f32::max).unwrap();
        assert!(worst_db < 3.0, "{worst_db}");
    }
}

#[test]
fn a_voice_that_is_taken_for_noise_gets_no_state() {
    // A crowd of one, far under the talker and never pausing, is the kind of voice that the network may remove.
    for talker in talkers(14.0) {
        let neighbour = scaled(&reverberated(&talker, 3), -12.0);
        let input = with(with(babble(8, 14.0, VOICE_DB - 18.0), &neighbour, &[0.0]), &speech(5.5), &[0.0]);
        assert_eq!(run(&mut mono(), &input, &Settings::default()).changes, []);
    }
}
