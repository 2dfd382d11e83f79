//! Nothing is lost.

use std::fs;

use crate::support::*;

fn desk_with_a_take() -> Desk {
    let desk = Desk::new();
    desk.write("in.wav", take(1));
    desk
}

#[test]
fn a_file_is_replaced_only_with_force() {
    let desk = desk_with_a_take();
    for (name, option) in [("old.wav", "-o"), ("old.wav", "-o new.wav --removed"), ("old.png", "-o new.wav --plot")] {
        desk.write(name, "precious");
        desk.refuses(&format!("clean in.wav {option} {name}"), &format!("{name}: it exists; add --force"));
    }
    desk.run("clean in.wav -o old.wav --force");
    assert_eq!(desk.samples("old.wav").len(), 2000);
}

#[test]
fn an_input_is_never_replaced_under_any_name() {
    let desk = desk_with_a_take();
    fs::hard_link(desk.path("in.wav"), desk.path("hard.wav")).unwrap();
    fs::hard_link(desk.path("in.wav"), desk.path("hard.room")).unwrap();
    for outputs in ["in.wav", ".", "new/../in.wav", "hard.wav", "out.wav --removed in.wav"] {
        desk.refuses(&format!("clean in.wav --force -o {outputs}"), "inputs are never replaced");
    }
    desk.refuses("learn in.wav --force -o hard.room", "inputs are never replaced");
    // Here one input's output is the other input.
    desk.write("in.mp3", fixture("sweep.mp3"));
    desk.refuses("clean in.mp3 hard.wav --force -o .", "inputs are never replaced");
}

#[test]
fn outputs_may_not_collide() {
    let desk = desk_with_a_take();
    desk.write("other/in.wav", take(2));
    desk.write("in.mp3", fixture("sweep.mp3"));
    desk.refuses("clean in.wav other/in.wav -o out --force", "in.wav and other/in.wav would both be written");
    desk.refuses("clean in.wav in.mp3 -o out --force", "would both be written");
    desk.refuses("clean in.wav -o out.wav --removed ./out.wav --force", "two of the outputs");
    desk.refuses("clean in.wav in.mp3 -o out.wav", "several inputs need a folder");
    desk.refuses("clean other -o out --plot all.png", "cannot share all.png");
    desk.refuses("clean in.wav -o out.ape", "must end in .wav");
}

#[test]
fn a_room_that_is_read_is_never_replaced() {
    let desk = desk_with_a_take();
    desk.run("clean in.wav -o out.wav --save-room rooms/k.room");
    for room in ["rooms/k.room", "rooms"] {
        desk.refuses(&format!("clean in.wav -o out.wav -f --room {room} --save-room rooms/k.room"), "never replaced");
    }
}

#[test]
fn recordings_in_the_input_folder_are_never_replaced() {
    let desk = Desk::new();
    desk.write("p/T1.wav", take(1));
    desk.write("p/day1/T1.wav", take(2));
    desk.refuses("clean p -o p/day1 -f", "inputs are never replaced");
    desk.write("p/day2/T9.wav", take(3));
    let said = ended_with(&desk.command("clean p -o p/day2").output().unwrap(), 1);
    assert!(said.contains("T9.wav: it lies in the output folder"), "{said}");
}

#[test]
fn json_that_cannot_be_written_fails_the_run() {
    let desk = desk_with_a_take();
    for words in ["clean in.wav -o out.wav --save-room k.room --json", "room list k.room --json"] {
        let (_, closed) = std::io::pipe().unwrap();
        assert!(ended_with(&desk.command(words).stdout(closed).output().unwrap(), 1).contains("cannot write the JSON"));
    }
}

#[cfg(unix)]
mod unix {
    use std::io::Write;
    use std::os::unix::fs::symlink;
    use std::process::{Child, Command, Stdio};

    use super::*;

    #[test]
    fn links_and_redirection_hide_no_input() {
        let desk = desk_with_a_take();
        symlink("in.wav", desk.path("soft.wav")).unwrap();
        symlink(".", desk.path("here")).unwrap();
        for words in ["clean in.wav -o soft.wav -f", "clean soft.wav -o in.wav -f", "clean in.wav -o here -f"] {
            assert!(ended_with(&desk.command(words).output().unwrap(), 1).contains("never replaced"));
        }
        let input = fs::File::open(desk.path("in.wav")).unwrap();
        ended_with(&desk.command("clean - -o in.wav -f").stdin(input).output().unwrap(), 1);
        assert_eq!(desk.read("in.wav"), take(1));
    }

    #[test]
    fn outputs_get_the_usual_permissions() {
        let desk = desk_with_a_take();
        desk.run("clean in.wav -o out.wav");
        let permissions = |name| fs::metadata(desk.path(name)).unwrap().permissions();
        assert_eq!(permissions("out.wav"), permissions("in.wav"));
    }

    /// Starts cleaning a pipe, after the shell has run `first`, and returns once the work is under way.
    fn at_work(desk: &Desk, first: &str) -> Child {
        let script = format!("{first}; exec \"$0\" clean - -o out.wav --plot out.png -q");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_hushmark")]).current_dir(desk.path(""));
        let mut child = shell.stdin(Stdio::piped()).spawn().unwrap();
        // More than a pipe holds.
        let stream = [&take(1)[..40], &[0xFF; 4], &vec![0; 1 << 20]].concat();
        child.stdin.as_mut().unwrap().write_all(&stream).unwrap();
        assert_eq!(desk.files().len(), 2);
        child
    }

    #[test]
    fn no_signal_leaves_anything_behind() {
        let desk = Desk::new();
        // Under `nohup` the program would rightly ignore SIGHUP, so the tests must not pass that on.
        signal_hook::flag::register(libc::SIGHUP, std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false)))
            .unwrap();
        for (name, status) in
            [("INT", Some(130)), ("HUP", Some(129)), ("QUIT", Some(131)), ("TERM", Some(143)), ("KILL", None)]
        {
            let mut child = at_work(&desk, "true");
            let _open = child.stdin.take();
            signal(name, child.id());
            assert_eq!(child.wait().unwrap().code(), status);
            assert!(desk.files().is_empty() || (status.is_none() && eventually(|| desk.is_empty(""))), "{name}");
        }
    }

    #[test]
    fn nohup_still_works() {
        let desk = Desk::new();
        let mut child = at_work(&desk, "trap '' HUP");
        signal("HUP", child.id());
        assert_eq!(child.wait().unwrap().code(), Some(0));
        assert_eq!(desk.files(), ["out.png", "out.wav"]);
    }

    #[test]
    fn a_full_disk_leaves_the_old_file() {
        let desk = desk_with_a_take();
        for name in ["out.wav", "out.flac"] {
            desk.write(name, "precious");
            let script = format!("trap '' XFSZ; ulimit -f 2; exec \"$0\" clean in.wav -o {name} --force");
            let mut limited = Command::new("sh");
            limited.args(["-c", &script, env!("CARGO_BIN_EXE_hushmark")]).current_dir(desk.path(""));
            assert!(ended_with(&limited.output().unwrap(), 1).contains(&format!("cannot write {name}")));
            assert_eq!(desk.text(name), "precious");
        }
        assert_eq!(desk.files(), ["in.wav", "out.flac", "out.wav"]);
    }
}
