//! What every engine promises of the stream of samples, whatever is in it.

use hushmark_engine::{Denoiser, Error, Settings};

use crate::support::*;

#[test]
fn reduction_0_is_an_exact_delay_at_every_rate() {
    let input = white_noise(1, 2.0, -20.0);
    for rate_hz in [8_000, 11_025, 16_000, 22_050, 32_000, 37_800, 44_100, 47_952, 48_000, 88_200, 96_000, 192_000] {
        for settings in every_engine() {
            let mut denoiser = Denoiser::new(rate_hz, 1).unwrap();
            let mut output = input.clone();
            denoiser.process(&mut [&mut output], &Settings { reduction_db: 0.0, speech_guard: 0.1, ..settings });
            let (early, delayed) = output.split_at(denoiser.latency_samples());
            assert!(early.iter().all(|&sample| sample == 0.0), "{rate_hz} Hz, {:?}", settings.engine);
            assert!(delayed == &input[..delayed.len()], "{rate_hz} Hz, {:?}", settings.engine);
        }
    }
}

#[test]
fn rates_out_of_range_and_no_channels_are_refused() {
    assert_eq!(Denoiser::new(7_999, 1).err(), Some(Error::SampleRate(7_999)));
    assert_eq!(Denoiser::new(384_000, 1).err(), Some(Error::SampleRate(384_000)));
    assert_eq!(Denoiser::new(48_000, 0).err(), Some(Error::NoChannels));
}

#[test]
fn block_sizes_do_not_change_the_samples() {
    let input = with(dialogue(3.0), &ring(), &[1.5]);
    for settings in every_engine() {
        let in_blocks = |next_length: &mut dyn FnMut() -> usize| {
            let (mut denoiser, mut output) = (mono(), input.clone());
            let mut rest = &mut output[..];
            while !rest.is_empty() {
                let block = rest.split_off_mut(..next_length().min(rest.len())).unwrap();
                denoiser.process(&mut [block], &settings);
                denoiser.process(&mut [[0.0; 0]], &settings);
            }
            output
        };
        let whole = in_blocks(&mut || usize::MAX);
        for length in [1, 31, 441, 4_096] {
            assert!(in_blocks(&mut || length) == whole, "{length}, {:?}", settings.engine);
        }
        let mut random = fastrand::Rng::with_seed(1);
        assert!(in_blocks(&mut || random.usize(..2_000)) == whole, "{:?}", settings.engine);
    }
}

#[test]
fn output_plus_listen_is_the_input_and_bypass_is_the_input() {
    let input = with(dialogue(3.0), &ring(), &[1.5]);
    for settings in every_engine() {
        let removed = clean(&input, &Settings { listen: true, ..settings });
        assert!(snr_db(&input, &with(clean(&input, &settings), &removed, &[0.0])) > 110.0);
        assert!(clean(&input, &Settings { bypass: true, listen: true, ..settings }) == input);
    }
}

#[test]
fn wild_settings_give_finite_output() {
    for value in [f32::NAN, f32::INFINITY, -1e30] {
        let (reduction_db, novelty, adaptation_s, speech_guard) = (value, value, value, value);
        for settings in every_engine() {
            let wild = Settings { reduction_db, novelty, adaptation_s, speech_guard, keep: [value; 8], ..settings };
            assert!(clean(&dialogue(2.0), &wild).iter().all(|sample| sample.is_finite()));
        }
    }
}

#[test]
fn speech_resumes_at_once_after_a_minute_of_zeros_denormals_or_dither() {
    let (noisy, voice) = (dialogue(8.5), speech(8.5));
    let resumed_s = 68.5..70.6;
    for settings in every_engine() {
        let unbroken = clean(&noisy.repeat(2), &settings);
        let wanted_db = snr_db(span(&voice, &(0.0..2.1)), span(&unbroken, &(8.5..10.6)));
        for (kind, gap) in [
            ("zeros", silence(60.0)),
            ("denormals", vec![1e-40; samples(60.0)]),
            ("dither", white_noise(3, 60.0, -96.0)),
        ] {
            let output = clean(&[&noisy[..], &gap, &noisy].concat(), &settings);
            let got_db = snr_db(span(&voice, &(0.0..2.1)), span(&output, &resumed_s));
            assert!(got_db > wanted_db - 1.0, "{kind}, {:?}: {got_db} for {wanted_db}", settings.engine);
            let pause_loss_db = level_dbfs(span(&noisy, &(0.05..0.25))) - level_dbfs(span(&output, &(68.55..68.75)));
            assert!(pause_loss_db > 12.0, "{kind}, {:?}: {pause_loss_db}", settings.engine);
            assert!(kind == "dither" || span(&output, &(8.6..68.4)).iter().all(|&sample| sample == 0.0));
        }
    }
}

#[test]
fn one_damaged_sample_is_forgotten_within_a_second() {
    let input = with(dialogue(8.5), &ring(), &[2.0, 6.0]);
    for settings in every_engine() {
        let mut sound_denoiser = mono();
        let sound = run(&mut sound_denoiser, &input, &settings).output;
        for damage in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX] {
            let (mut denoiser, mut damaged) = (mono(), input.clone());
            damaged[samples(4.0)] = damage;
            let output = run(&mut denoiser, &damaged, &settings).output;
            assert!(output.iter().all(|sample| sample.is_finite()));
            assert!(snr_db(span(&sound, &(5.0..8.5)), span(&output, &(5.0..8.5))) > 25.0, "{:?}", settings.engine);
            assert_eq!(denoiser.room().states().count(), sound_denoiser.room().states().count());
        }
    }
}

#[test]
fn the_result_scales_with_the_input() {
    let input = with(dialogue(5.0), &ring(), &[2.0]);
    let peak_dbfs = 20.0 * input.iter().map(|sample| sample.abs()).fold(0.0, f32::max).log10();
    for settings in every_engine() {
        let output = clean(&input, &settings);
        for gain_db in [-40.0, 12.0 - peak_dbfs] {
            let rescaled = scaled(&clean(&scaled(&input, gain_db), &settings), -gain_db);
            let got_db = snr_db(&output, &rescaled);
            assert!(got_db > 40.0, "{gain_db} dB, {:?}: {got_db}", settings.engine);
        }
    }
}

#[test]
fn the_tail_holds_a_word_that_ends_on_the_last_sample() {
    let input = speech(1.0);
    for settings in every_engine() {
        let mut denoiser = mono();
        let (latency, tail) = (denoiser.latency_samples(), denoiser.tail_samples());
        let mut output = [input.clone(), silence(1.0)].concat();
        denoiser.process(&mut [&mut output], &settings);
        let ending = input.len() - latency..input.len();
        assert!(
            level_dbfs(&output[input.len()..][..latency]) > level_dbfs(&input[ending]) - 3.0,
            "{:?}",
            settings.engine
        );
        assert!(output[input.len() + tail..].iter().all(|&sample| sample == 0.0));
    }
}

#[test]
fn with_freeze_a_reset_replays_identically() {
    let input = with(dialogue(5.0), &ring(), &[2.0]);
    for settings in every_engine() {
        let mut denoiser = mono();
        run(&mut denoiser, &input, &settings);
        let (room, frozen) = (denoiser.room().clone(), Settings { freeze: true, ..settings });
        let first = run(&mut denoiser, &input, &frozen).output;
        assert!(first == run(&mut denoiser, &input, &frozen).output, "{:?}", settings.engine);
        assert!(*denoiser.room() == room);
    }
}
