//! Lessons, the veto on taught sounds, and the choice among rooms.

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use hushmark_engine::{AMBIENCE, Denoiser, Edit, Engine, Room, RoomChange, RoomChooser, RoomError, Settings};

use hushmark_scenes::voices::sung;

use crate::support::*;

/// The sound plays over the second sentence and both pauses around it.
const SOUND_START_S: f32 = 2.2;
const SOUND_S: f32 = 3.5;
const BETWEEN_WORDS_S: [Range<f32>; 2] = [2.2..2.68, 5.1..5.7];

/// Each take has its own vibrato.
fn sung_note(take: u8) -> Vec<f32> {
    let vibrato = |time_s: f32| 0.015 * (TAU * (5.0 + 0.4 * f32::from(take)) * time_s).sin();
    sung(SOUND_S, [750.0, 1_200.0, 2_800.0], |time_s| 262.0 * (1.0 + vibrato(time_s)))
}

/// Four wails, each at a pitch of its own.
fn baby_cry(take: u8) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(take.into());
    let wail = |_| {
        let pitch_hz = 400.0 + 80.0 * random.f32();
        let arch = |time_s: f32| pitch_hz * (0.9 + 0.25 * (PI * time_s / 0.75).sin());
        [sung(0.75, [1_100.0, 3_100.0, 4_800.0], arch), silence(0.125)].concat()
    };
    (0..4).flat_map(wail).collect()
}

/// A sound, after a second of the room tone that [`dialogue`] has.
fn in_room(sound: &[f32]) -> Vec<f32> {
    with(room_tone(7, 1.5 + sound.len() as f32 / RATE_HZ as f32, -44.0), sound, &[1.0])
}

fn hold(denoiser: &mut Denoiser, lesson: &[f32], settings: &Settings) {
    denoiser.process(&mut [lesson.to_vec()], &Settings { learn: true, ..*settings });
}

fn release(denoiser: &mut Denoiser, settings: &Settings) -> Vec<RoomChange> {
    run(denoiser, &silence(0.05), settings).changes.into_iter().map(|(_, change)| change).collect()
}

fn teach(denoiser: &mut Denoiser, lesson: &[f32], settings: &Settings) -> Vec<RoomChange> {
    hold(denoiser, lesson, settings);
    release(denoiser, settings)
}

fn taught(sounds: &[Vec<f32>], settings: &Settings) -> Denoiser {
    let mut denoiser = mono();
    for sound in sounds {
        teach(&mut denoiser, &in_room(sound), settings);
    }
    denoiser
}

fn slots(changes: &[RoomChange]) -> Vec<usize> {
    let slot =
        |change: &RoomChange| if let RoomChange::Taught { slot, .. } = change { *slot } else { panic!("{change:?}") };
    changes.iter().map(slot).collect()
}

fn loss_between_words_db(input: &[f32], output: &[f32]) -> f32 {
    let [input, output] = [input, output].map(|sound| BETWEEN_WORDS_S.map(|pause| span(sound, &pause)).concat());
    level_dbfs(&input) - level_dbfs(&output)
}

/// Of the sentences that the sound does not touch.
fn voice_fidelity_db(output: &[f32]) -> f32 {
    let elsewhere = |sound: &[f32]| [span(sound, &SENTENCES_S[0]), span(sound, &SENTENCES_S[2])].concat();
    snr_db(&elsewhere(&speech(8.5)), &elsewhere(output))
}

#[test]
fn a_taught_cry_and_note_go_between_words_and_spare_the_voice() {
    for settings in every_engine() {
        let room = taught(&[baby_cry(1), sung_note(1)], &settings).room().to_json();
        for (name, sound) in [("cry", baby_cry(2)), ("note", sung_note(2))] {
            let (input, mut denoiser) = (with(dialogue(8.5), &sound, &[SOUND_START_S]), mono());
            denoiser.load_room(&Room::from_json(&room).unwrap());
            let output = run(&mut denoiser, &input, &settings).output;
            let loss_db = loss_between_words_db(&input, &output);
            assert!(loss_db > 15.0, "{:?}, {name}: {loss_db} dB", settings.engine);
            let harm_db = voice_fidelity_db(&clean(&input, &settings)) - voice_fidelity_db(&output);
            // The other engines filter by the taught states themselves, and now and then take a vowel for one.
            let most_db = if settings.engine == Engine::Hybrid { 1.0 } else { 2.0 };
            assert!(harm_db < most_db, "{:?}, {name}: {harm_db} dB", settings.engine);
        }
    }
}

#[test]
fn a_taught_note_is_known_at_other_rates_and_levels() {
    let room = taught(&[sung_note(1)], &Settings::default()).room().clone();
    let input = scaled(&with(dialogue(6.0), &sung_note(2), &[SOUND_START_S]), -20.0);
    for rate_hz in [8_000, 48_000] {
        let (mut denoiser, input) = (Denoiser::new(rate_hz, 1).unwrap(), resampled(&input, RATE_HZ, rate_hz));
        denoiser.load_room(&room);
        let output = run(&mut denoiser, &input, &Settings::default()).output;
        let [input, output] = [input, output].map(|sound| resampled(&sound, rate_hz, RATE_HZ));
        assert!(loss_between_words_db(&input, &output) > 15.0, "{rate_hz}: {}", loss_between_words_db(&input, &output));
    }
}

#[test]
fn keep_lets_a_taught_sound_through() {
    let mut settings = Settings::default();
    let mut denoiser = taught(&[sung_note(1)], &settings);
    settings.keep[1] = 1.0;
    let input = with(dialogue(6.0), &sung_note(2), &[SOUND_START_S]);
    assert!(loss_between_words_db(&input, &run(&mut denoiser, &input, &settings).output) < 3.0);
}

#[test]
fn each_source_gets_one_slot_and_the_floor_teaches_the_ambience() {
    let knocks: Vec<f32> = white_noise(3, 2.0, -15.0)
        .iter()
        .enumerate()
        .map(|(index, sample)| sample * (-((index % samples(0.5)) as f32) / 600.0).exp())
        .collect();
    let lesson = in_room(&[ring(), silence(0.5), knocks, silence(0.5), ring(), silence(0.5), baby_cry(1)].concat());
    for settings in every_engine() {
        let (mut denoiser, frozen) = (mono(), Settings { freeze: true, ..settings });
        assert_eq!(slots(&teach(&mut denoiser, &lesson, &frozen)), [1, 2, 3], "{:?}", settings.engine);
        assert!((denoiser.room().ambience().level_dbfs() + 41.0).abs() < 1.0);
        assert!(denoiser.room().states().skip(1).all(|(_, state)| state.is_taught()));
    }
}

#[test]
fn a_steady_noise_is_the_ambience_unless_a_quieter_one_is_known() {
    let (mut denoiser, settings) = (mono(), Settings::default());
    assert_eq!(slots(&teach(&mut denoiser, &room_tone(1, 0.25, -44.0), &settings)), [AMBIENCE]);
    assert_eq!(slots(&teach(&mut denoiser, &white_noise(2, 2.0, -20.0), &settings)), [1]);
    assert!((denoiser.room().ambience().level_dbfs() + 41.0).abs() < 1.5);
}

#[test]
fn a_sound_without_a_floor_is_not_taken_for_the_ambience() {
    for lesson in [sung_note(1), baby_cry(1), ring()] {
        assert_eq!(slots(&teach(&mut mono(), &lesson, &Settings::default())), [1]);
    }
}

#[test]
fn teaching_a_known_sound_marks_its_state() {
    let (mut denoiser, settings) = (mono(), Settings::default());
    run(&mut denoiser, &with(dialogue(5.0), &ring(), &[2.0]), &settings);
    let id = denoiser.room().state(1).unwrap().id();
    denoiser.edit(Edit::rename(id, "phone")).unwrap();
    for gain_db in [0.0, -10.0] {
        assert_eq!(
            teach(&mut denoiser, &in_room(&scaled(&ring(), gain_db)), &settings),
            [RoomChange::Taught { slot: 1, id }]
        );
    }
    let state = denoiser.room().state(1).unwrap();
    assert!(state.is_taught() && &state.name() == "phone" && denoiser.room().states().count() == 2);
}

#[test]
fn speech_and_silence_teach_nothing_and_say_so() {
    for settings in every_engine() {
        let lessons = [
            (dialogue(8.5), RoomChange::LessonLikeVoice),
            (speech(2.0), RoomChange::LessonLikeVoice),
            (silence(1.0), RoomChange::LessonTooShort),
            (room_tone(1, 0.05, -40.0), RoomChange::LessonTooShort),
        ];
        for (lesson, change) in lessons {
            let mut denoiser = mono();
            assert_eq!(teach(&mut denoiser, &lesson, &settings), [change], "{:?}", settings.engine);
            assert!(denoiser.room().to_json() == mono().room().to_json());
        }
    }
}

#[test]
fn no_word_of_the_speaker_harms_the_dialogue_as_a_lesson() {
    let (input, settings) = (dialogue(5.0), Settings::default());
    let untaught_db = snr_db(&speech(5.0), &clean(&input, &settings));
    for start_s in [0.4, 0.8, 1.2, 1.6, 3.0, 3.5, 4.0] {
        let mut denoiser = taught(&[span(&speech(5.0), &(start_s..start_s + 0.3)).to_vec()], &settings);
        let taught_db = snr_db(&speech(5.0), &run(&mut denoiser, &input, &settings).output);
        assert!(taught_db > untaught_db - 1.0, "from {start_s} s: {taught_db} dB against {untaught_db} dB");
    }
}

#[test]
fn a_lesson_outlasts_a_reset_but_not_a_loaded_room() {
    let (mut denoiser, settings) = (mono(), Settings::default());
    hold(&mut denoiser, &in_room(&ring()), &settings);
    denoiser.reset();
    assert_eq!(slots(&teach(&mut denoiser, &room_tone(2, 1.0, -44.0), &settings)), [1]);
    hold(&mut denoiser, &in_room(&ring()), &settings);
    denoiser.load_room(&Room::default());
    assert_eq!(release(&mut denoiser, &settings), []);
}

#[test]
fn a_long_lesson_remembers_its_beginning() {
    let lesson = with(room_tone(1, 150.0, -44.0), &ring(), &[1.0]);
    let mut denoiser = mono();
    assert_eq!(slots(&teach(&mut denoiser, &lesson, &Settings::default())), [1]);
    assert!((denoiser.room().state(1).unwrap().level_dbfs() + 21.0).abs() < 1.5);
}

#[test]
fn examples_are_stored_exactly_and_refused_when_damaged() {
    let mut room =
        serde_json::from_str::<serde_json::Value>(&taught(&[sung_note(1)], &Settings::default()).room().to_json())
            .unwrap();
    let frame = vec![30; 224];
    room["slots"][1]["examples"] = serde_json::json!({"bin_hz": 31.25, "depth_db": [frame]});
    let text = Room::from_json(&room.to_string()).unwrap().to_json();
    assert!(text.contains("depth_db") && Room::from_json(&text).unwrap().to_json() == text);
    for (bin_hz, depth_db) in [
        (0.0, vec![frame.clone()]),
        (31.25, vec![vec![30; 9]]),
        (31.25, vec![vec![100; 224]]),
        (31.25, vec![frame; 17]),
    ] {
        room["slots"][1]["examples"] = serde_json::json!({"bin_hz": bin_hz, "depth_db": depth_db});
        assert!(matches!(Room::from_json(&room.to_string()), Err(RoomError::Damaged(_))));
    }
}

#[test]
fn the_room_is_chosen_from_the_pauses_at_any_level_and_rate() {
    let bed = |index: usize, seed: u64| match index {
        0 => room_tone(seed, 8.5, -44.0),
        1 => white_noise(seed, 8.5, -44.0),
        _ => with(room_tone(seed, 8.5, -45.0), &tones(&[400.0, 2_000.0], 8.5, -50.0), &[0.0]),
    };
    let learned = |index: usize| {
        let mut denoiser = mono();
        teach(&mut denoiser, &bed(index, 1), &Settings::default());
        denoiser.room().clone()
    };
    let rooms = vec![learned(0), learned(1), learned(2), Room::default()];
    assert_eq!(RoomChooser::default().likeliest(&rooms), None);
    for (index, (rate_hz, gain_db)) in [(48_000, -30.0), (8_000, 0.0), (16_000, 12.0)].into_iter().enumerate() {
        let input = resampled(&scaled(&with(speech(8.5), &bed(index, 2), &[0.0]), gain_db), RATE_HZ, rate_hz);
        let mut chooser = RoomChooser::default();
        Denoiser::new(rate_hz, 1)
            .unwrap()
            .process_clip(&mut [input], &Settings::default(), |frame| chooser.push(frame));
        assert_eq!(chooser.likeliest(&rooms), Some(index));
    }
}

#[test]
fn a_taught_sound_gets_no_second_state() {
    for settings in every_engine() {
        let mut denoiser = taught(&[baby_cry(0)], &settings);
        let input = with(dialogue(17.0), &baby_cry(1), &[SOUND_START_S, 8.5 + SOUND_START_S]);
        assert_eq!(run(&mut denoiser, &input, &settings).changes, [], "{:?}", settings.engine);
    }
}
