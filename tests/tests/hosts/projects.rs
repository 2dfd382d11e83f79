//! Saving, loading and bouncing.

use std::thread;

use hushmark_engine::{Engine, Room};
use hushmark_scenes::measures::{assert_same, peak, samples};
use hushmark_scenes::sounds;
use hushmark_tests::clap::Track;

use crate::support::{RATE_HZ, after_a_call, assert_cleans, assert_keeps_the_phone_at_once, seating};

fn opened(project: &[u8]) -> Track {
    let mut track = Track::default();
    track.load(project).unwrap();
    track
}

/// The voice, the phone, and then sounds that the saved room does not know.
fn programme() -> Vec<f32> {
    let noise = [sounds::phone_call(2.0, &(0.5..1.5), RATE_HZ), sounds::busy(4.5, RATE_HZ, 1)].concat();
    sounds::sum(&sounds::voice(RATE_HZ), &noise)
}

fn assert_same_states(room: &Room, saved: &Room) {
    assert_eq!(seating(room), seating(saved));
    for ((_, state), (_, saved)) in room.states().zip(saved.states()) {
        assert_eq!(state.name(), saved.name());
        assert!((state.level_dbfs() - saved.level_dbfs()).abs() < 1.0, "{} changed its level", state.name());
    }
}

#[test]
fn states_load_before_or_after_activation_at_any_rate() {
    for engine in Engine::ALL {
        let mut source = after_a_call(engine);
        source.set("Keep 2", "100");
        let (project, room) = (source.save(), source.room());
        for rate_hz in [16_000, 44_100, RATE_HZ, 96_000] {
            let mut early = opened(&project);
            early.activate(rate_hz, 1);
            let mut late = Track::playing(Engine::default(), rate_hz, 1);
            late.load(&project).unwrap();
            source.load(&project).unwrap();
            source.activate(rate_hz, 1);
            for track in [&mut early, &mut late, &mut source] {
                assert_same_states(&track.room(), &room);
                assert_keeps_the_phone_at_once(track, rate_hz);
                assert_eq!(seating(&track.room()), seating(&room), "{engine:?} at {rate_hz} Hz");
            }
        }
    }
}

#[test]
fn states_survive_a_change_of_rate_channels_or_engine() {
    for engine in Engine::ALL {
        let mut track = after_a_call(engine);
        track.set("Keep 2", "100");
        let room = track.room();
        track.activate(96_000, 2);
        track.activate(44_100, 1);
        assert_same_states(&track.room(), &room);
        for other in Engine::ALL {
            track.set("Engine", &format!("{other:?}"));
            assert_keeps_the_phone_at_once(&mut track, 44_100);
        }
    }
}

#[test]
fn a_project_that_is_opened_and_saved_is_unchanged() {
    for engine in Engine::ALL {
        let project = after_a_call(engine).save();
        let mut track = opened(&project);
        assert!(track.save() == project, "{engine:?}, before activation");
        track.activate(RATE_HZ, 1);
        track.play(&[0.0; 4096]);
        track.deactivate();
        assert!(track.save() == project, "{engine:?}, after silence");
    }
}

#[test]
fn bounces_of_a_reloaded_project_are_identical_and_offline_too() {
    let programme = programme();
    for engine in Engine::ALL {
        let project = after_a_call(engine).save();
        let bounce = |track: &mut Track| {
            track.activate(RATE_HZ, 1);
            track.bounce(&programme)
        };
        let mut track = opened(&project);
        let first = bounce(&mut track);
        assert_same(&bounce(&mut opened(&project)), &first, (engine, "in a new instance"));

        track.load(&project).unwrap();
        track.go_offline();
        assert_same(&bounce(&mut track), &first, (engine, "offline, in the same instance"));

        track.load(&project).unwrap();
        track.player().reset();
        assert_same(&track.bounce(&programme), &first, (engine, "after a mere seek"));
    }
}

#[test]
fn with_freeze_on_bounces_are_identical_even_if_the_project_is_saved_between() {
    let programme = programme();
    for engine in Engine::ALL {
        let mut source = after_a_call(engine);
        source.set("Freeze", "On");
        let mut track = opened(&source.save());
        track.activate(RATE_HZ, 1);
        let first = track.bounce(&programme);

        track.player().stop_and_start();
        let mut reopened = opened(&track.save());
        reopened.activate(RATE_HZ, 1);
        assert_same(&reopened.bounce(&programme), &first, (engine, "saved and reopened"));
        assert_same(&track.bounce(&programme), &first, (engine, "played again"));
    }
}

#[test]
fn a_project_saved_during_a_lesson_does_not_learn_the_dialogue() {
    for engine in Engine::ALL {
        let mut source = after_a_call(engine);
        source.set("Learn", "On");
        let mut track = opened(&source.save());
        track.activate(RATE_HZ, 1);
        assert_cleans(&mut track, RATE_HZ);
        track.set("Learn", "Off");
        assert_cleans(&mut track, RATE_HZ);
        assert!(track.room().states().all(|(_, state)| !state.is_taught()), "{engine:?}");
    }
}

#[test]
fn learn_automated_from_the_first_sample_after_loading_teaches() {
    let call = sounds::phone_call(4.0, &(1.0..2.5), RATE_HZ);
    for engine in Engine::ALL {
        let mut track = opened(&Track::playing(engine, RATE_HZ, 1).save());
        track.activate(RATE_HZ, 1);
        track.automate(0, "Learn", "On");
        track.automate(samples(3.0, RATE_HZ), "Learn", "Off");
        track.play(&call);
        assert!(track.room().states().any(|(_, state)| state.is_taught()), "{engine:?}");
    }
}

#[test]
fn saving_and_loading_do_not_disturb_an_audio_thread_with_a_small_stack() {
    // Half of what macOS gives a thread by default.
    const STACK_BYTES: usize = 256 * 1024;
    for engine in Engine::ALL {
        let mut track = after_a_call(engine);
        let (project, states) = (track.save(), seating(&track.room()));
        let mut sound = [programme()];
        track.automate(samples(3.0, RATE_HZ), "Learn", "On");
        track.automate(samples(5.0, RATE_HZ), "Learn", "Off");
        let (plugin, player) = track.split();
        thread::scope(|scope| {
            let play = || player.play(&mut sound, std::iter::repeat(64));
            let audio = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, play).unwrap();
            while !audio.is_finished() {
                plugin.load(&project).unwrap();
                assert_eq!(seating(&plugin.room())[..states.len()], states, "{engine:?}");
            }
        });
        assert!(peak(sound.concat()) < 1.0, "{engine:?}");
    }
}

#[test]
fn a_lesson_is_saved_although_the_host_stops_before_learn_is_let_go() {
    for engine in Engine::ALL {
        let mut track = Track::playing(engine, RATE_HZ, 1);
        track.set("Learn", "On");
        track.play(&sounds::phone_call(3.0, &(1.0..2.5), RATE_HZ));
        track.player().stop_and_start();
        assert!(track.room().state(1).is_some_and(|phone| phone.is_taught()), "{engine:?}");
    }
}
