#!/usr/bin/env python3
"""Loads the VST3 bundle in pedalboard, a JUCE host: it must clean audio, and save and restore what it learned.

Usage: pedalboard_check.py target/bundled/Hushmark.vst3
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pedalboard
from numpy.typing import NDArray
from pedalboard.io import AudioFile

Sound = NDArray[np.float32]

RATE_HZ = 48_000
VOICE = Path(__file__).parents[1] / "engine/tests/data/speech.wav"
SENTENCE_S = (2.8, 5.0)
PAUSE_S = (5.3, 5.7)
RING_S = (2.0, 3.5)
FIRST_SECOND_S = (0.2, 1.0)


def span(stretch_s: tuple[float, float]) -> slice:
    return slice(*(int(time_s * RATE_HZ) for time_s in stretch_s))


def gain_db(before: Sound, after: Sound, stretch_s: tuple[float, float]) -> float:
    return float(20 * np.log10(np.std(after[span(stretch_s)]) / np.std(before[span(stretch_s)])))


def hiss(length: int) -> Sound:
    return 0.005 * np.random.default_rng(1).standard_normal(length, np.float32)


def call(duration_s: float, ring_s: tuple[float, float]) -> Sound:
    """Hiss, and a phone that rings over it once."""
    sound = hiss(int(duration_s * RATE_HZ))
    time_s = np.arange(len(sound))[span(ring_s)] / RATE_HZ
    sound[span(ring_s)] += sum(0.05 * np.sin(2 * np.pi * hz * time_s) for hz in (1320, 1760))
    return sound


def insert(bundle: str, engine: str) -> Any:
    """The plugin's attributes are its parameters, which are not known until it is loaded."""
    return pedalboard.load_plugin(bundle, {"engine": engine})  # type: ignore[attr-defined, unused-ignore]


def bounce(plugin: Any, sound: Sound) -> Sound:
    """Resets the plugin, and takes out the latency that it reports."""
    return np.asarray(plugin(sound[np.newaxis], RATE_HZ, buffer_size=512)[0], np.float32)


def check_cleaning(plugin: Any) -> None:
    with AudioFile(str(VOICE)).resampled_to(RATE_HZ) as file:
        voice = file.read(file.frames)[0]
    noisy = voice + hiss(len(voice))
    cleaned = bounce(plugin, noisy)
    assert gain_db(noisy, cleaned, PAUSE_S) < -12, "the hiss is still there"
    assert abs(gain_db(voice, cleaned, SENTENCE_S)) < 1.5, "the voice has changed its level"
    plugin.reduction_db = 0
    assert np.array_equal(bounce(plugin, noisy), noisy), "at 0 dB the output is not the input, in time"


def check_state(source: Any, copy: Any) -> None:
    bounce(source, call(5, RING_S))
    source.keep_2 = 100
    # A VST3 parameter reaches the plugin with the next block.
    bounce(source, np.zeros(RATE_HZ, np.float32))
    copy.raw_state = source.raw_state
    assert (copy.engine, copy.keep_2) == (source.engine, 100), "the parameters were not restored"
    # Only a plugin that already knows the phone can leave it in from the start.
    ringing = call(1, FIRST_SECOND_S)
    assert gain_db(ringing, bounce(copy, ringing), FIRST_SECOND_S) > -3, "the phone's state was not restored"


def main(bundle: str) -> None:
    for engine in ("Hybrid", "Classic", "Trended"):
        check_cleaning(insert(bundle, engine))
        check_state(insert(bundle, engine), insert(bundle, "Hybrid"))
        print(f"{engine}: cleans, saves and restores")


if __name__ == "__main__":
    main(*sys.argv[1:])
