//! Teaching, keeping, sharing and editing states.

use serde_json::Value;

use crate::support::*;

const BEEP_STARTS_S: [f32; 2] = [2.15, 5.15];

/// Speech over hiss, with a beep in each of its pauses.
fn desk_with_beeps() -> Desk {
    let samples = with(with_hiss(&speech(8.5), 1), &tones(&[1200.0], 0.5, -26.0), &BEEP_STARTS_S);
    let desk = Desk::new();
    desk.write("in.wav", float_wav(&[&samples]));
    desk
}

/// Teaches two tones that come and go over a little hiss, as `low` and `high`.
fn teach_two(desk: &Desk) {
    for (name, frequency_hz) in [("low", 1200.0), ("high", 4000.0)] {
        let lesson = [vec![0.0; samples(0.7)], tones(&[frequency_hz], 0.7, -26.0)].concat().repeat(2);
        desk.write(&format!("{name}.wav"), float_wav(&[&with_hiss(&lesson, 2)]));
    }
    desk.run("learn low.wav -o set.room --name low");
    desk.run("learn high.wav -o set.room --name high --room set.room --force");
}

fn listed(desk: &Desk, field: &str) -> Vec<Value> {
    let rows: Vec<Value> = serde_json::from_str(&desk.run("room list set.room --json")).unwrap();
    rows.iter().map(|row| row[field].clone()).collect()
}

fn change_db(desk: &Desk, output: &str, from_s: f32, to_s: f32) -> f32 {
    let level = |name| level_dbfs(&desk.samples(name)[samples(from_s)..samples(to_s)]);
    level(output) - level("in.wav")
}

#[test]
fn the_timeline_has_a_row_per_occurrence_and_names_stay_text() {
    let desk = desk_with_beeps();
    desk.run("clean in.wav -o first.wav --save-room set.room");
    desk.run("room rename set.room 2 =1+1,~\"beep\"");
    desk.run("clean in.wav -o out.wav --room set.room --timeline rows.csv");
    desk.run("clean in.wav -o out.wav --room set.room --timeline labels.txt --force");

    let (rows, labels) = (desk.text("rows.csv"), desk.text("labels.txt"));
    assert_eq!(rows.lines().next(), Some("start_s,end_s,state,name"));
    assert_eq!((rows.lines().count(), labels.lines().count()), (3, 2), "{rows}");
    for ((row, label), start_s) in rows.lines().skip(1).zip(labels.lines()).zip(BEEP_STARTS_S) {
        let cells: Vec<_> = row.splitn(3, ',').collect();
        assert!((cells[0].parse::<f32>().unwrap() - start_s).abs() < 0.1, "{row}");
        assert_eq!(cells[2], r#"2,"'=1+1, ""beep""""#);
        assert_eq!(label, format!("{}\t{}\t=1+1, \"beep\"", cells[0], cells[1]));
    }
}

#[test]
fn a_state_is_kept_or_soloed_by_name_or_number() {
    let desk = desk_with_beeps();
    teach_two(&desk);
    desk.run("clean in.wav -o plain.wav --room set.room");
    desk.run("clean in.wav -o named.wav --room set.room --keep LOW");
    desk.run("clean in.wav -o numbered.wav --room set.room --keep 2=100%");
    desk.run("clean in.wav -o solo.wav --room set.room --solo low");
    assert!(desk.read("named.wav") == desk.read("numbered.wav"));
    assert!(change_db(&desk, "plain.wav", 2.25, 2.6) < -20.0);
    for output in ["named.wav", "solo.wav"] {
        assert!(change_db(&desk, output, 2.25, 2.6) > -3.0, "{output}");
        assert!(change_db(&desk, output, 8.2, 8.45) < -15.0, "{output}");
    }
    desk.warns("clean in.wav -o none.wav --solo doorbell", "it has no state called \"doorbell\"");
    assert!(level_dbfs(&desk.samples("none.wav")) < -120.0);
}

#[test]
fn a_stretch_of_the_file_can_be_the_lesson() {
    let desk = desk_with_beeps();
    desk.run("clean in.wav -o out.wav --learn 0:02.2..0:02.65 --save-room set.room");
    assert!(listed(&desk, "taught")[1..].contains(&true.into()));
    desk.warns("clean in.wav -o voice.wav --learn 2.7..5", "the speaker's own voice");
    desk.refuses("clean in.wav -o late.wav --learn 1:00..1:05", "--learn starts after its end, which is at 0:08.5");
}

#[test]
fn a_lesson_of_silence_or_of_speech_is_refused() {
    let desk = desk_with_beeps();
    desk.write("silence.wav", float_wav(&[&vec![0.0; samples(1.0)]]));
    desk.refuses("learn silence.wav -o set.room", "silence.wav: the lesson was too short, or silent");
    desk.refuses("learn in.wav -o set.room", "the speaker's own voice");
}

#[test]
fn a_late_lesson_is_refused_before_any_sound_is_written() {
    let desk = desk_with_beeps();
    desk.write("in.mp3", fixture("sweep.mp3"));
    for name in ["in.wav", "in.mp3"] {
        let output = desk.command(&format!("clean {name} -o - --learn 9..10")).output().unwrap();
        assert!(ended_with(&output, 1).contains("after its end") && output.stdout.is_empty(), "{name}");
    }
}

#[test]
fn a_lesson_of_only_the_ambience_says_so() {
    desk_with_beeps().warns("clean in.wav -o out.wav --learn 8.1..8.5", "taught nothing new");
}

#[test]
fn babble_is_learned_as_the_ambience() {
    let desk = Desk::new();
    desk.write("crowd.wav", float_wav(&[&hushmark_scenes::voices::babble(4, 8.0, -30.0)]));
    assert!(desk.run("learn crowd.wav -o set.room --name pub").contains("learned as the ambience"));
    assert_eq!(listed(&desk, "name")[0], "pub");
    assert!((-45.0..-27.0).contains(&listed(&desk, "level_dbfs")[0].as_f64().unwrap()));
}

#[test]
fn the_likeliest_room_of_a_folder_is_used() {
    let desk = desk_with_beeps();
    let hiss = with_hiss(&vec![0.0; samples(2.0)], 3);
    let rumble: Vec<f32> = hiss.windows(12).map(|window| window.iter().sum::<f32>() / 4.0).collect();
    for (name, noise) in [("car", &rumble), ("office", &hiss), ("van", &rumble)] {
        desk.write("noise.wav", float_wav(&[noise]));
        desk.run(&format!("learn noise.wav -o rooms/{name}.room"));
    }
    desk.write("rooms/._car.room", "resource fork");
    assert!(desk.run("clean in.wav -o chosen.wav --room rooms").contains("office.room"));
    desk.run("clean in.wav -o given.wav --room rooms/office.room");
    assert!(desk.read("chosen.wav") == desk.read("given.wav"));
}

#[test]
fn a_room_file_can_be_edited() {
    let desk = Desk::new();
    teach_two(&desk);
    assert_eq!(listed(&desk, "name"), ["ambience", "low", "high"]);
    desk.run("room rename set.room low Téléphone");
    desk.run("room lock set.room téléphone");
    assert_eq!(listed(&desk, "locked"), [false, true, false]);
    desk.refuses("room merge set.room 3 2", "set.room: a locked state cannot be merged");
    desk.refuses("room forget set.room 5", "set.room: it has no state 5");
    desk.run("room unlock set.room 2");
    desk.run("room merge set.room high 2");
    assert_eq!(listed(&desk, "name"), ["ambience", "Téléphone"]);
    desk.run("room forget set.room 2");
    assert_eq!(listed(&desk, "name"), ["ambience"]);
    desk.run("room forget set.room --all");
    assert_eq!(listed(&desk, "heard_s"), [0.0]);
}

#[test]
fn a_damaged_room_is_refused_before_anything_is_written() {
    let desk = desk_with_beeps();
    desk.run("clean in.wav -o out.wav --one-pass --save-room set.room");
    let room = desk.read("set.room");
    desk.write("cut.room", &room[..room.len() / 2]);
    desk.refuses("clean in.wav -o new.wav --room cut.room", "cut.room: ");
    desk.refuses("room lock in.wav 1", "in.wav: this is not a Hushmark room");
}

#[test]
fn a_printed_name_keeps_that_state_and_a_saved_room_keeps_it_again() {
    let desk = desk_with_beeps();
    let summary: Value = serde_json::from_str(&desk.run("clean in.wav -o plain.wav --json")).unwrap();
    let name = summary["files"][0]["microphones"][0]["states"][1]["name"].as_str().unwrap().replace(' ', "~");
    desk.run(&format!("clean in.wav -o approved.wav --keep {name} --save-room set.room"));
    desk.run(&format!("clean in.wav -o once.wav --keep {name} --one-pass"));
    assert!(
        change_db(&desk, "once.wav", 2.55, 2.65) > -1.0,
        "it is kept from its birth at 2.5 s, before it has a name"
    );
    desk.run("clean in.wav -o batch.wav --room set.room --freeze");
    desk.run("clean in.wav -o overruled.wav --room set.room --keep 2=0");
    assert_eq!(listed(&desk, "keep_percent"), [0.0, 100.0]);
    for (output, wanted_db) in [("approved.wav", -1.0..1.0), ("batch.wav", -1.0..1.0), ("overruled.wav", -60.0..-20.0)]
    {
        assert!(
            BEEP_STARTS_S.iter().all(|at_s| wanted_db.contains(&change_db(&desk, output, at_s + 0.1, at_s + 0.45))),
            "{output}"
        );
    }
}

#[test]
fn effects_room_tone_and_the_curve_reach_the_engine_and_the_floor_is_reported() {
    let desk = desk_with_beeps();
    desk.run("clean in.wav -o effects.wav --keep-effects 100");
    assert!(change_db(&desk, "effects.wav", 2.25, 2.6) > -1.0 && change_db(&desk, "effects.wav", 8.2, 8.45) < -20.0);
    desk.run("clean in.wav -o curved.wav --curve -12,-12,-12,-12,-12,-12");
    assert!((change_db(&desk, "curved.wav", 8.2, 8.45) + 12.0).abs() < 1.0);
    desk.write("pause.wav", float_wav(&[&with(white_noise(1, 8.0, -50.0), &speech(5.0), &[0.0])]));
    let summary = desk.run("clean pause.wav -o even.wav --room-tone -62");
    assert!(summary.contains("floor    -49.9 dBFS before, -62.0 after"), "{summary}");
    assert!(!desk.run("clean pause.wav -o part.wav --only 0..1").contains("floor"));
    let [quiet, noisy] = [with(white_noise(1, 8.0, -60.0), &speech(5.0), &[0.0]), white_noise(2, 8.0, -40.0)];
    desk.write("pair.wav", float_wav(&[&quiet, &noisy]));
    assert!(desk.run("clean pair.wav -o apart.wav").contains("floor    -40.0"), "the noisier channel counts");
}

#[test]
fn room_tone_is_made_to_length_from_a_take_or_a_room() {
    let desk = Desk::new();
    desk.write("take.wav", float_wav(&[&with(room_tone(1, 9.0, -50.0), &speech(5.0), &[0.0])]));
    desk.run("clean take.wav -o out.wav --save-room set.room");
    for (source, length) in [("take.wav", samples(2.5)), ("set.room", 120_000)] {
        desk.run(&format!("tone {source} -o fill.wav --length 2.5 --force"));
        let fill = desk.samples("fill.wav");
        assert!(fill.len() == length && (level_dbfs(&fill) + 50.0).abs() < 1.0, "{source}: {}", level_dbfs(&fill));
    }
    desk.write("silent.wav", float_wav(&[&silence(2.0)]));
    desk.refuses("tone silent.wav -o none.wav --length 1", "no pause");
    desk.refuses("tone take.wav -o take.wav --length 1 --force", "take.wav");
}
