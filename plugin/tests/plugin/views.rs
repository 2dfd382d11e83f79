//! The three views, against frames whose contents are known.

use egui::{Rect, Shape, lerp, pos2};
use egui_kittest::kittest::Queryable;
use hushmark_engine::{BINS, Denoiser, Frame, RoomChange, Settings, StateId};

use crate::rig::{ROOM, Rig, automate, sound};

const FRAMES_IN_VIEW: usize = 1250;

/// Feeds the editor a real frame over and over, each time as `change` leaves it.
pub fn show_frames(rig: &mut Rig, count: usize, change: impl Fn(usize, &mut Frame)) {
    let mut denoiser = Denoiser::new(sound::RATE_HZ, 1).unwrap();
    denoiser.process_watched(&mut [sound::hiss(0.017)], &Settings::default(), |&frame| {
        for index in 0..count {
            let mut frame = frame;
            change(index, &mut frame);
            rig.shared.feed.send(&frame);
        }
    });
    rig.settle();
}

fn share_across(plot: Rect, x: f32) -> f32 {
    (x - plot.left()) / plot.width()
}

fn shapes(rig: &Rig) -> impl Iterator<Item = &Shape> {
    rig.editor.output().shapes.iter().map(|clipped| &clipped.shape)
}

#[test]
fn touching_nothing_it_shows_a_state_being_born() {
    let mut rig = Rig::new();
    assert_eq!(rig.reading("Status"), "No input");
    let beep = sound::beep(1_500.0);
    let (hiss, rest) = beep.split_at(2 * sound::RATE_HZ as usize);
    rig.play(hiss);
    assert_eq!(rig.reading("Status"), "Listening");
    assert_eq!(rig.reading("Input level"), "−37");
    assert!(rig.reading("Reduction level").starts_with("−2"), "{}", rig.reading("Reduction level"));

    rig.play(&rest[..sound::RATE_HZ as usize]);
    assert_eq!(rig.reading("Status"), "New sound: state 2");
    assert!(rig.reading("State 2 activity").ends_with("sounding"));
    assert!(rig.reading("State 1 activity").ends_with("quiet"));

    automate(&rig.shared.params.freeze, true);
    rig.play(&sound::hiss(4.0));
    assert_eq!(rig.reading("Status"), "Frozen");
    rig.wait(1.0);
    assert_eq!(rig.reading("Status"), "No input");
}

#[test]
fn a_lane_is_filled_for_just_the_time_that_its_state_sounded() {
    let mut rig = Rig::with_room(&ROOM);
    show_frames(&mut rig, FRAMES_IN_VIEW, |index, frame| {
        frame.posterior = Default::default();
        frame.posterior[2] = if (500..750).contains(&index) { 1.0 } else { 0.0 };
    });
    let (plot, lane) = (rig.rect("Z-test"), rig.rect("State 3 lane"));
    let meshes = shapes(&rig).filter(|shape| matches!(shape, Shape::Mesh(mesh) if !mesh.is_empty()));
    let fills: Vec<_> = meshes.map(Shape::visual_bounding_rect).filter(|fill| fill.intersects(lane)).collect();
    let [fill] = fills[..] else { panic!("{fills:?}") };
    assert!((share_across(plot, fill.left()) - 0.4).abs() < 0.002, "{fill}");
    assert!((share_across(plot, fill.right()) - 0.6).abs() < 0.002, "{fill}");
    assert_eq!(fill.y_range(), lane.y_range());
}

#[test]
fn the_trace_meets_the_threshold_line_where_z_equals_novelty() {
    let mut rig = Rig::new();
    show_frames(&mut rig, FRAMES_IN_VIEW, |index, frame| frame.z = if index == 1000 { 2.499 } else { 0.0 });
    let trace = shapes(&rig).find_map(|shape| match shape {
        Shape::Path(path) if path.points.len() == FRAMES_IN_VIEW => Some(&path.points),
        _ => None,
    });
    let peak = trace.unwrap().iter().min_by(|a, b| a.y.total_cmp(&b.y)).unwrap();
    assert!((share_across(rig.rect("Z-test"), peak.x) - 0.8).abs() < 0.002);
    assert!((peak.y - rig.rect("Novelty threshold").center().y).abs() < 0.1);
}

#[test]
fn births_merges_and_refusals_are_marked_at_their_times() {
    let mut rig = Rig::new();
    show_frames(&mut rig, FRAMES_IN_VIEW, |index, frame| {
        frame.changes = match index {
            250 => &[RoomChange::Born { slot: 4, id: StateId(9) }],
            625 => &[RoomChange::Merged { slot: 4, id: StateId(9), into: 1 }],
            1000 => &[RoomChange::Refused],
            _ => &[],
        }
    });
    for (mark, share) in [("New sound: state 5", 0.2), ("State 5 merged into state 2", 0.5), ("Refused", 0.8)] {
        let x = rig.editor.get_by_label_contains(mark).rect().center().x;
        assert!((share_across(rig.rect("Z-test"), x) - share).abs() < 0.002, "{mark}");
    }
}

#[test]
fn the_read_out_gives_the_levels_under_the_pointer() {
    // A full-scale sine has a power of a half.
    static POWER: [f32; BINS] = {
        let mut power = [0.5e-9; BINS];
        power[16] = 0.5e-3;
        power
    };
    let mut rig = Rig::new();
    show_frames(&mut rig, 1, |_, frame| {
        (frame.power, frame.gain, frame.noise) = (&POWER, &[0.1; BINS], &[0.5e-7; BINS])
    });
    let plot = rig.rect("Spectrum");
    for (frequency_hz, expected) in [
        (500.0, "500 Hz, Input −30 dBFS, Output −50 dBFS, Noise now −70 dBFS"),
        (4_000.0, "4.00 kHz, Input −90 dBFS, Output −110 dBFS, Noise now −70 dBFS"),
    ] {
        let share = f32::log(frequency_hz / 32.0, 20_000.0 / 32.0);
        rig.editor.hover_at(pos2(lerp(plot.x_range(), share), plot.center().y));
        rig.editor.step();
        assert_eq!(rig.reading("Read-out"), expected);
    }
}

#[test]
fn no_event_is_lost_in_a_bounce_that_outruns_the_editor() {
    const TEN_MINUTES: usize = 37_500;
    let mut rig = Rig::new();
    show_frames(&mut rig, TEN_MINUTES, |index, frame| {
        frame.changes = match index {
            _ if index == TEN_MINUTES - 1 => &[RoomChange::LessonLikeVoice],
            _ if index % 10 == 0 => &[RoomChange::Refused],
            _ => &[],
        }
    });
    assert!(rig.warning().contains("voice"));
}
