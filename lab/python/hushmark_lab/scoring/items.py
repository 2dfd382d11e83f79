"""What a set is made of, and the means of mixing one."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import signal

from hushmark_lab import audio
from hushmark_lab.audio import RATE, InputError, Samples

SPEECH_RMS = 0.04  # an active level of -28 dBFS
LEVEL_FRAME, ACTIVE_SHARE = RATE // 50, 10**-2.5

Figures = dict[str, float]


@dataclass
class Item:
    """One recording to clean, as [samples] or [samples, channels], and how to judge the output.

    `row` names the line of the report that it counts towards.
    """

    row: str
    noisy: Samples
    judge: Callable[[Samples], Figures]


def read_all(folder: Path) -> list[Samples]:
    sounds = {path: audio.read(path) for path in audio.find_some(folder)}
    for path, samples in sounds.items():
        if len(samples) < LEVEL_FRAME or not samples.any():
            raise InputError(f"{path} is silent or too short to score")
    return list(sounds.values())


def at_level(samples: Samples, below_speech_db: float, seconds: float | None = None) -> Samples:
    """Looped or cut to length, then levelled by its 20 ms frames within 25 dB of the loud ones."""
    if seconds is not None:
        samples = np.resize(samples, round(seconds * RATE))
    frames = samples[: len(samples) // LEVEL_FRAME * LEVEL_FRAME].reshape(-1, LEVEL_FRAME)
    power = np.square(frames).mean(1)
    active_rms = np.sqrt(power[power > np.percentile(power, 95) * ACTIVE_SHARE].mean())
    return samples * np.float32(SPEECH_RMS * 10 ** (-below_speech_db / 20) / active_rms)


def under(voice: Samples, noise: Samples, below_speech_db: float) -> Samples:
    """The noise at that level, for as long as the voice lasts."""
    return at_level(noise, below_speech_db, len(voice) / RATE)


def hiss(length: int, random: np.random.Generator) -> Samples:
    return random.standard_normal(length).astype(np.float32)


def filtered(samples: Samples, kind: str, hz: float | tuple[float, float], order: int = 4) -> Samples:
    return signal.sosfilt(signal.butter(order, hz, kind, fs=RATE, output="sos"), samples)


def in_room(voice: Samples, response: Samples) -> Samples:
    return signal.fftconvolve(voice, response)[: len(voice)]


def span(start_s: float, length_s: float) -> slice:
    return slice(round(start_s * RATE), round(start_s * RATE) + round(length_s * RATE))
