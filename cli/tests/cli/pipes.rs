//! WAV through the standard input and output.

use crate::support::*;

#[test]
fn a_pipe_gives_the_one_pass_result_with_its_metadata() {
    let file = riff(&[&chunk(b"bext", b"odd"), &take(1)[12..], &chunk(b"iXML", b"<BWFXML/>")]);
    let desk = Desk::new();
    desk.write("in.wav", &file);
    desk.run("clean in.wav -o expected.wav --one-pass");
    for words in ["clean - -o -", "clean in.wav -o -", "clean - -o - --json"] {
        assert!(desk.pipe(words, &file).stdout == desk.read("expected.wav"), "{words}");
    }
    ended_with(&desk.pipe("clean - -o out.wav", &file), 0);
    assert_eq!(desk.read("out.wav"), desk.read("expected.wav"));
}

#[test]
fn a_stream_of_unknown_length_is_read_to_its_end() {
    let mut stream = take(1);
    stream[4..8].fill(0xFF);
    stream[40..44].fill(0xFF);
    let desk = Desk::new();
    desk.write("in.wav", take(1));

    assert_eq!(ended_with(&desk.pipe("clean - -o out.wav --reduction 0", &stream), 0), "");
    assert_eq!(desk.samples("out.wav"), desk.samples("in.wav"));
    assert!(desk.pipe("clean - -o - --reduction 0", &stream).stdout.ends_with(&stream[36..]));
}

#[test]
fn a_stream_that_stops_early_is_kept_with_a_warning() {
    let desk = Desk::new();
    assert!(ended_with(&desk.pipe("clean - -o out.wav", &take(1)[..1045]), 0).contains("cut short"));
    assert_eq!(desk.samples("out.wav").len(), 500);
}

#[test]
fn a_closed_output_stops_audio_but_not_a_batch() {
    let desk = Desk::new();
    // More than a pipe holds.
    desk.write("in/a.wav", float_wav(&[&vec![0.0; 100_000]]));
    desk.write("in/b.wav", take(2));
    let into_closed_pipe = |words| {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        desk.command(words).stdout(writer).output().unwrap()
    };
    assert!(ended_with(&into_closed_pipe("clean in/a.wav -o -"), 1).contains("cannot write to the pipe"));
    assert_eq!(ended_with(&into_closed_pipe("clean in -o out"), 0), "");
    assert_eq!(desk.files(), ["in/a.wav", "in/b.wav", "out/a.wav", "out/b.wav"]);
}
