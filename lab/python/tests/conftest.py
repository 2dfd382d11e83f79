from pathlib import Path

import numpy as np
import pytest
import soundfile

REPOSITORY = Path(__file__).resolve().parents[3]


@pytest.fixture
def repository():
    return REPOSITORY


@pytest.fixture
def folder(tmp_path):
    """The least that training and scoring need, in mixed rates and formats."""
    speech, rate = soundfile.read(REPOSITORY / "engine/tests/data/speech.wav")
    hiss = np.random.default_rng(0).standard_normal(16_000) * 0.1
    for name, samples, its_rate in [
        ("speech/talker.WAV", np.stack([speech, -speech], 1), rate),
        ("noise/fans/one.flac", hiss, 16_000),
        ("beds/fan.flac", hiss, 16_000),
        ("rooms/room.wav", hiss * np.exp(-np.arange(len(hiss)) / 800), 44_100),
    ]:
        (tmp_path / name).parent.mkdir(parents=True)
        soundfile.write(tmp_path / name, samples, its_rate)
    return tmp_path
