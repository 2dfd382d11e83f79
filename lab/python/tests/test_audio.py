import pytest

from hushmark_lab import audio


def test_channels_in_antiphase_do_not_cancel(folder):
    [path] = audio.find(folder / "speech")
    samples = audio.read(path)
    assert len(samples) == pytest.approx(8.5 * audio.RATE, rel=0.01)
    assert samples.std() > 0.03


def test_hidden_files_are_passed_over(folder):
    (folder / "speech/._talker.wav").write_text("a resource fork")
    assert [path.name for path in audio.find(folder / "speech")] == ["talker.WAV"]


def test_errors_name_the_file_or_folder(folder):
    (folder / "broken.wav").write_text("not audio")
    with pytest.raises(audio.InputError, match=r"broken\.wav"):
        audio.read(folder / "broken.wav")
    with pytest.raises(audio.InputError, match="events"):
        audio.find_some(folder / "events")
