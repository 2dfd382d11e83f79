//! Saved states and rooms that are empty, cut, random, newer or subtly damaged.

use std::iter::repeat_with;

use fastrand::Rng;
use hushmark_engine::{Denoiser, Engine, Room, Settings};
use hushmark_scenes::measures::{assert_same, peak};
use hushmark_scenes::sounds;
use hushmark_tests::clap::Track;
use hushmark_tests::saved;
use serde_json::json;

use crate::mutation::mutated;
use crate::support::{RATE_HZ, after_a_call, assert_cleans};

fn unusable_states(good: &[u8]) -> Vec<Vec<u8>> {
    // Were any part of these to load, it would show in Reduction.
    let good = &saved::altered(good, |state| state["params"]["reduction"] = json!({ "f32": 3.0 }));
    let room = saved::room(&saved::parse(good)).to_json();
    let mut random = Rng::with_seed(1);
    let mut noise = |length| repeat_with(|| random.u8(..)).take(length).collect::<Vec<_>>();
    let mut states = vec![
        noise(5),
        noise(5000),
        saved::with_length(&noise(5000)),
        saved::with_length(b""),
        saved::with_length(b"{}"),
        saved::with_length(&b"[".repeat(100_000)),
        saved::altered(good, |state| state["fields"] = json!({})),
        saved::altered(good, |state| state["fields"]["version"] = "2".into()),
        saved::with_room(good, ""),
        saved::with_room(good, &room[..room.len() / 2]),
        saved::with_room(good, &room.replace(r#""version":1"#, r#""version":2"#)),
    ];
    states.extend([0, 4, 8, 9, good.len() / 2, good.len() - 1].map(|length| good[..length].to_vec()));
    states
}

#[test]
fn an_empty_cut_random_or_newer_state_changes_nothing() {
    let noisy = sounds::dialogue(RATE_HZ);
    for engine in Engine::ALL {
        let (mut track, mut undisturbed) = (after_a_call(engine), after_a_call(engine));
        let states = unusable_states(&track.save());
        for (index, (state, audio)) in states.iter().zip(noisy.chunks(noisy.len() / states.len())).enumerate() {
            // nice-plug answers success to any well-formed JSON, so a refusal shows only in what follows.
            let _ = track.load(state);
            let [ours, theirs] =
                [&mut track, &mut undisturbed].map(|track| saved::parse(&track.save())["params"].take());
            assert_eq!(ours, theirs, "{engine:?}, state {index}");
            assert_same(&track.play(audio), &undisturbed.play(audio), (engine, index));
        }
    }
}

#[test]
fn a_refused_state_is_written_back_until_a_control_is_moved() {
    let good = saved::altered(&after_a_call(Engine::default()).save(), |state| {
        state["params"]["reduction"] = json!({ "f32": 3.0 })
    });
    let room = saved::room(&saved::parse(&good)).to_json();
    let newer = saved::altered(&good, |state| state["fields"]["version"] = "2".into());
    for refused in [newer, saved::with_room(&good, &room[..room.len() / 2])] {
        let mut track = Track::default();
        let _ = track.load(&refused);
        track.activate(RATE_HZ, 1);
        assert_cleans(&mut track, RATE_HZ);
        let written = track.save();
        let mut fields = saved::parse(&written)["fields"].take();
        fields.as_object_mut().unwrap().remove("parameters");
        assert_eq!(fields, saved::parse(&refused)["fields"]);

        // A release that can read it finds its parameters too.
        let mut later = Track::default();
        later
            .load(&saved::with_room(&saved::altered(&written, |state| state["fields"]["version"] = "1".into()), &room))
            .unwrap();
        assert!(saved::parse(&later.save()) == saved::parse(&good));

        track.set("Reduction", "12");
        assert_cleans(&mut track, RATE_HZ);
        assert_eq!(saved::room(&saved::parse(&track.save())).states().count(), 1);
    }
}

#[test]
fn an_unusable_state_leaves_a_new_instance_working() {
    let mut track = Track::default();
    for state in unusable_states(&track.save()) {
        let _ = track.load(&state);
    }
    track.activate(RATE_HZ, 1);
    assert_cleans(&mut track, RATE_HZ);
}

#[test]
fn a_mutated_room_is_refused_or_plays_and_saves() {
    const MUTANTS: u64 = 1000;
    let good = after_a_call(Engine::default()).room().to_json();
    let call = sounds::phone_call(0.25, &(0.1..0.2), RATE_HZ);
    let mut denoiser = Denoiser::new(44_100, 1).unwrap();
    let mut accepted = 0;
    for seed in 0..MUTANTS {
        let Ok(room) = Room::from_json(&String::from_utf8_lossy(&mutated(&good, seed))) else { continue };
        accepted += 1;
        denoiser.reset();
        denoiser.load_room(&room);
        let (mut sound, engine) = ([call.clone()], Engine::ALL[accepted % Engine::ALL.len()]);
        denoiser.process(&mut sound, &Settings { engine, ..Settings::default() });
        assert!(peak(sound.concat()) < 1.0, "seed {seed}, {engine:?}");
        for room in [&room, denoiser.room()] {
            assert_eq!(Room::from_json(&room.to_json()).err(), None, "seed {seed}, {engine:?}");
        }
    }
    assert!((100..900).contains(&accepted), "{accepted} were accepted, so the mutations miss one of the two paths");
}

#[test]
fn a_mutated_state_is_refused_or_plays_and_saves() {
    const MUTANTS: u64 = 150;
    let call = sounds::phone_call(0.1, &(0.0..0.1), RATE_HZ);
    for engine in Engine::ALL {
        let mut track = after_a_call(engine);
        let good = track.save();
        let text = saved::parse(&good).to_string();
        for seed in (0..MUTANTS).map(|index| index + MUTANTS * engine as u64) {
            track.load(&good).unwrap();
            let _ = track.load(&saved::with_length(&mutated(&text, seed)));
            assert!(peak(track.play(&call)) < 1.0, "seed {seed}");
            // Whatever it made of the damage, it must be able to open what it now saves.
            let resaved = track.save();
            track.load(&good).unwrap();
            let parameters = &saved::parse(&resaved)["params"];
            assert!(track.load(&resaved).is_ok() && track.save() == resaved, "seed {seed}: {parameters}");
        }
    }
}
