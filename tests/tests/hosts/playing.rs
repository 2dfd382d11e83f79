//! Rates, blocks, latency, tail and the transport.

use std::iter::{repeat, repeat_with};

use fastrand::Rng;
use hushmark_engine::{Denoiser, Engine, Settings};
use hushmark_scenes::measures::{assert_same, gain_db, peak, samples};
use hushmark_scenes::sounds::{self, SENTENCE_S};
use hushmark_tests::clap::Track;
use hushmark_tests::vst3::Vst3;
use hushmark_tests::{MAX_BLOCK_SAMPLES, in_blocks};

use crate::support::{RATE_HZ, RATES_HZ, after_a_call, assert_cleans, seating};

/// Three seconds, in which a state is born and the channels differ.
fn stereo(rate_hz: u32) -> Vec<Vec<f32>> {
    let call = sounds::phone_call(3.0, &(1.6..2.8), rate_hz);
    vec![sounds::sum(&call, &sounds::voice(rate_hz)), call]
}

#[test]
fn it_cleans_with_nothing_touched() {
    let mut track = Track::default();
    track.activate(RATE_HZ, 1);
    assert_eq!(track.shown("Engine"), "Hybrid");
    assert_cleans(&mut track, RATE_HZ);
}

#[test]
fn every_engine_cleans_at_the_usual_rates() {
    for engine in Engine::ALL {
        for rate_hz in [16_000, 44_100, RATE_HZ, 96_000] {
            assert_cleans(&mut Track::playing(engine, rate_hz, 1), rate_hz);
        }
    }
}

#[test]
fn both_formats_give_the_samples_of_the_library() {
    for engine in Engine::ALL {
        for (rate_hz, channels) in [(44_100, 1), (RATE_HZ, 2)] {
            let [mut library, mut clap, mut vst3] = [(); 3].map(|()| stereo(rate_hz)[..channels].to_vec());
            let mut denoiser = Denoiser::new(rate_hz, channels).unwrap();
            denoiser.process(&mut library, &Settings { engine, ..Settings::default() });
            Track::playing(engine, rate_hz, channels).player().play(&mut clap, repeat(256));
            let mut plugin = Vst3::playing(engine, rate_hz, channels);
            in_blocks(&mut vst3, [0, 441].into_iter().cycle(), |block| plugin.process(block));

            assert_same(&clap.concat(), &library.concat(), (engine, "CLAP"));
            assert_same(&vst3.concat(), &library.concat(), (engine, "VST3"));
            assert_eq!(plugin.latency_samples(), denoiser.latency_samples());
            assert_eq!(plugin.tail_samples(), denoiser.tail_samples());
        }
    }
}

#[test]
fn no_reduction_is_the_input_delayed_by_the_reported_latency() {
    for engine in Engine::ALL {
        // One instance throughout, because the latency must follow each change of rate.
        let mut track = Track::playing(engine, RATE_HZ, 1);
        track.set("Reduction", "0");
        for rate_hz in RATES_HZ {
            track.activate(rate_hz, 1);
            let input = sounds::phone_call(0.5, &(0.2..0.4), rate_hz);
            let delayed = [vec![0.0; track.latency_samples()], input.clone()].concat();
            assert_same(&track.play(&input), &delayed[..input.len()], (engine, rate_hz));
        }
    }
}

#[test]
fn a_rate_out_of_range_passes_the_audio_through_and_loses_nothing() {
    let mut track = after_a_call(Engine::default());
    let room = track.room();
    for rate_hz in [4000, 384_000] {
        track.activate(rate_hz, 1);
        let input = sounds::fan(10_000, rate_hz, 1);
        assert_same(&track.bounce(&input), &input, rate_hz);
    }
    track.activate(RATE_HZ, 1);
    assert!(track.room() == room);
    assert_cleans(&mut track, RATE_HZ);
}

#[test]
fn block_sizes_do_not_change_the_samples() {
    let mut random = Rng::with_seed(1);
    let at_random = repeat_with(|| random.usize(..=MAX_BLOCK_SAMPLES) >> random.u32(..9)).take(1000).collect();
    let patterns = [vec![1], vec![31], vec![441], vec![0, 4096], at_random];
    let input = stereo(RATE_HZ);
    for engine in Engine::ALL {
        let play = |pattern: &[usize]| {
            let (mut track, mut sound) = (Track::playing(engine, RATE_HZ, 2), input.clone());
            track.automate(50_001, "Reduction", "12");
            track.player().play(&mut sound, pattern.iter().copied().cycle());
            sound.concat()
        };
        let usual = play(&[512]);
        for pattern in &patterns {
            assert_same(&play(pattern), &usual, (engine, pattern[0]));
        }
    }
}

#[test]
fn the_tail_covers_a_word_that_ends_on_the_last_sample() {
    let end_s = SENTENCE_S.start + 0.5;
    let mut input = sounds::dialogue(RATE_HZ);
    input.truncate(samples(end_s, RATE_HZ));
    for engine in Engine::ALL {
        let mut track = Track::playing(engine, RATE_HZ, 1);
        let mut output = track.play(&input);
        let tail = track.player().tail_samples();
        output.extend(track.play(&vec![0.0; tail]));

        let end_db = gain_db(&input, &output[track.latency_samples()..], &(end_s - 0.03..end_s), RATE_HZ);
        assert!(end_db.abs() < 1.5, "{engine:?} changed the last 30 ms by {end_db} dB");
        assert_eq!(peak(track.play(&vec![0.0; tail])), 0.0, "{engine:?} sounds after its tail");
    }
}

#[test]
fn a_stop_or_a_seek_keeps_the_states_and_drops_the_audio() {
    let interruptions: [fn(&mut Track); 3] =
        [|track| track.player().stop_and_start(), |track| track.player().reset(), |track| track.activate(RATE_HZ, 1)];
    let into_a_word = &sounds::dialogue(RATE_HZ)[..samples(0.7, RATE_HZ)];
    for engine in Engine::ALL {
        for interrupt in interruptions {
            let mut track = after_a_call(engine);
            let states = seating(&track.room());
            track.play(into_a_word);
            interrupt(&mut track);
            assert_eq!(peak(track.play(&[0.0; 4096])), 0.0, "{engine:?} played audio from before");
            assert_cleans(&mut track, RATE_HZ);
            assert_eq!(seating(&track.room()), states, "{engine:?}");
        }
    }
}

#[test]
fn a_loop_stays_clean_and_gathers_no_states() {
    let call = sounds::phone_call(3.0, &(1.0..2.2), RATE_HZ);
    for engine in Engine::ALL {
        let mut track = after_a_call(engine);
        let states = seating(&track.room());
        for pass in 0..6 {
            let gain_db = gain_db(&call, &track.play(&call), &(0.1..3.0), RATE_HZ);
            assert!(gain_db < -12.0, "{engine:?}, pass {pass}: {gain_db} dB");
            // Some hosts reset at the loop point, and some do not.
            if pass % 2 == 0 {
                track.player().reset();
            }
        }
        assert_eq!(seating(&track.room()), states, "{engine:?}");
    }
}

/// pedalboard, for one, sends each plugin that it loads a burst of noise, to see whether a reset clears it.
#[test]
fn a_burst_with_which_a_host_probes_it_is_not_learned() {
    let burst: Vec<_> = sounds::fan(2560, 44_100, 1).iter().map(|sample| 30.0 * sample).collect();
    let noisy = &stereo(RATE_HZ)[0];
    for engine in Engine::ALL {
        let mut track = Track::playing(engine, 44_100, 1);
        track.play(&burst);
        track.activate(RATE_HZ, 1);
        assert_same(&track.play(noisy), &Track::playing(engine, RATE_HZ, 1).play(noisy), engine);
    }
}

/// Ardour, for one, runs a plugin on silence before an export, and does not reset it in between.
#[test]
fn silence_before_a_bounce_does_not_change_its_samples() {
    let noisy = &stereo(RATE_HZ)[0];
    for engine in Engine::ALL {
        let at_once = Track::playing(engine, RATE_HZ, 1).bounce(noisy);
        for idle_samples in [1, 512, 100_001] {
            let mut track = Track::playing(engine, RATE_HZ, 1);
            track.play(&vec![0.0; idle_samples]);
            assert_same(&track.bounce(noisy), &at_once, (engine, idle_samples));
        }
    }
}
