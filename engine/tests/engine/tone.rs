//! Room tone for filling gaps.

use hushmark_engine::{Room, RoomTone, Settings, Synthesiser, ToneFinder};
use hushmark_scenes::voices::band_passed;

use crate::support::*;

fn tone() -> Vec<f32> {
    with(room_tone(1, 20.0, -50.0), &mains(50.0, 5, 20.0, -48.0), &[0.0])
}

/// With words and a telephone.
fn take() -> Vec<f32> {
    with(with(tone(), &speech(5.0), &[1.0, 11.0]), &ring(), &[8.0])
}

fn found(channels: &[Vec<f32>]) -> Option<RoomTone> {
    let mut finder = ToneFinder::new(RATE_HZ, channels.len()).unwrap();
    (0..channels[0].len()).step_by(777).for_each(|start| {
        finder
            .push(&channels.iter().map(|channel| &channel[start..channel.len().min(start + 777)]).collect::<Vec<_>>());
    });
    finder.room_tone()
}

fn fill(tone: &RoomTone, channel: usize) -> Vec<f32> {
    let mut synthesiser = Synthesiser::new(tone, RATE_HZ, 1);
    std::iter::repeat_with(|| synthesiser.block().remove(channel)).flatten().take(samples(10.0)).collect()
}

#[test]
fn a_fill_from_a_take_or_a_room_has_the_tone_and_its_hum_and_nothing_else() {
    let mut denoiser = mono();
    run(&mut denoiser, &take(), &Settings::default());
    let stored = Room::from_json(&denoiser.room().to_json()).unwrap();
    for (source, made) in [("take", found(&[take()])), ("room", RoomTone::of_room(&stored))] {
        let fill = fill(&made.unwrap(), 0);
        for edges_hz in [25, 75, 175, 400, 800, 1_500, 3_000, 6_000].windows(2) {
            let [real_dbfs, fill_dbfs] =
                [&tone(), &fill].map(|sound| level_dbfs(&band_passed(sound, edges_hz[0], edges_hz[1])));
            assert!((real_dbfs - fill_dbfs).abs() < 1.5, "{source}, {edges_hz:?}: {real_dbfs}, {fill_dbfs}");
        }
    }
}

#[test]
fn an_offset_is_no_part_of_a_fill() {
    let take: Vec<f32> = room_tone(1, 6.0, -60.0).iter().map(|sample| sample + 0.003).collect();
    let mut denoiser = mono();
    run(&mut denoiser, &take, &Settings::default());
    for made in [found(&[take]), RoomTone::of_room(denoiser.room())] {
        let level_dbfs = level_dbfs(&fill(&made.unwrap(), 0));
        assert!((level_dbfs + 60.0).abs() < 2.0, "{level_dbfs}");
    }
}

#[test]
fn a_fill_never_repeats() {
    let fill = fill(&found(&[white_noise(1, 4.0, -50.0)]).unwrap(), 0);
    let start = &fill[..256];
    assert!(fill[64..].windows(start.len()).all(|later| snr_db(start, later) < 0.0));
}

#[test]
fn a_fill_is_as_wide_as_the_take() {
    let [left, right] = [1, 2].map(|seed| room_tone(seed, 8.0, -50.0));
    let likeness_db =
        |channels: &[Vec<f32>]| found(channels).map(|tone| snr_db(&fill(&tone, 0), &fill(&tone, 1))).unwrap();
    assert!(likeness_db(&[left.clone(), left.clone()]) > 40.0 && likeness_db(&[left, right]) < -2.0);
}

#[test]
fn silence_or_an_empty_room_gives_none() {
    assert!(found(&[silence(3.0)]).is_none() && RoomTone::of_room(&Room::default()).is_none());
}
