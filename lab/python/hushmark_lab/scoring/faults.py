"""Sets that each look for one fault: in sibilants, with tones, after a blast, across channels, and in real takes."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy import signal

from hushmark_lab import audio
from hushmark_lab.audio import RATE, Samples
from hushmark_lab.scoring.items import Figures, Item, at_level, filtered, hiss, read_all, span, under
from hushmark_lab.scoring.measures import ratio_db, spectra

SIBILANT_BINS = slice(128, None)  # from 4 kHz up
TONES_HZ = 150, 250, 440, 1000, 3150, 8000
TIMECODE_BITS_PER_S = 2000


def losses(lost_db: float) -> Figures:
    return {"lost_db": lost_db, "worst_lost_db": lost_db}


def voice_lost(voice: Samples, where: slice, output: Samples) -> Figures:
    """By how much of the voice's own waveform is in the output, so that leftover noise hides no loss."""
    kept = np.dot(output[where], voice[where]) / np.dot(voice[where], voice[where])
    return losses(float(-20 * np.log10(max(kept, 1e-5))))


def sibilants_lost(voice: Samples, noise: Samples, output: Samples) -> Figures:
    """Over the frames that are mostly above 4 kHz, and stand 20 dB over the noise there."""
    whole, noise_power, output_power = (np.abs(spectra(x)) ** 2 for x in (voice, noise, output))
    wanted, unwanted, got = (power[SIBILANT_BINS].sum(0) for power in (whole, noise_power, output_power))
    frames = (wanted > whole.sum(0) / 2) & (wanted > 100 * unwanted)
    return losses(float(np.mean(10 * np.log10(wanted[frames] / got[frames])))) if frames.any() else {}


def sibilants(folder: Path) -> Iterator[Item]:
    random, beds = np.random.default_rng(5), read_all(folder / "beds")
    for index, talker in enumerate(read_all(folder / "studio")):
        voice = at_level(talker, 0, 12)
        for noise in under(voice, beds[2 * index % len(beds)], 20), under(voice, hiss(len(voice), random), 35):
            yield Item("sibilants", voice + noise, partial(sibilants_lost, voice, noise))


def pause_fall(noise: Samples, where: slice, output: Samples) -> Figures:
    fall_db = ratio_db(noise[where], output[where])
    return {"pause_db": fall_db, "least_pause_db": fall_db}


def tone(hz: float, length: int) -> Samples:
    return np.sin(2 * np.pi * hz / RATE * np.arange(length)).astype(np.float32)


def tones(folder: Path) -> Iterator[Item]:
    """A steady tone 20 dB under a take of 3 s or 10 s, which is spoken from its start and ends on a pause of 1 s."""
    random, studio = np.random.default_rng(6), read_all(folder / "studio")
    for index, hz in enumerate(TONES_HZ):
        for seconds in 3, 10:
            voice = np.pad(at_level(studio[index % len(studio)], 0, seconds - 1), (0, RATE))
            noise = under(voice, tone(hz, len(voice)), 20) + under(voice, hiss(len(voice), random), 50)
            yield Item(f"tones/{seconds}s", voice + noise, partial(pause_fall, noise, span(seconds - 0.7, 0.6)))


def blasts(folder: Path) -> Iterator[Item]:
    """A voice at -48 dBFS in the 3 s that follow 5 s of a full-scale tone, or one sample at +100 dBFS."""
    beds = read_all(folder / "beds")
    for index, talker in enumerate(read_all(folder / "studio")):
        voice = np.pad(at_level(talker, 20, 3), (11 * RATE // 2, 0))
        quiet = voice + under(voice, beds[2 * index % len(beds)], 40)
        line_up, glitch = np.zeros((2, len(voice)), np.float32)
        line_up[: 5 * RATE], glitch[5 * RATE] = tone(1000, 5 * RATE), 1e5
        for kind, blast in ("tone", line_up), ("glitch", glitch):
            yield Item(f"blasts/{kind}", quiet + blast, partial(voice_lost, voice, span(5.5, 3)))


def left_voice_lost(voice: Samples, output: Samples) -> Figures:
    return voice_lost(voice, slice(None), output[:, 0])


def channels(folder: Path) -> Iterator[Item]:
    """A voice on the left, and something louder and unrelated on the right."""
    random, crowd = np.random.default_rng(7), audio.read(folder / "crowd.flac")
    studio, beds = read_all(folder / "studio"), read_all(folder / "beds")
    for index, talker in enumerate(studio):
        voice = at_level(talker, 0, 6)
        flips = np.stack([np.ones(6 * TIMECODE_BITS_PER_S), random.integers(0, 2, 6 * TIMECODE_BITS_PER_S)], 1)
        timecode = np.repeat(flips.ravel().cumsum() % 2 - 0.5, RATE // (2 * TIMECODE_BITS_PER_S))
        others = {"crowd": crowd, "timecode": timecode, "bed": beds[2 * index % len(beds)]}
        for kind, other in others.items():
            pair = voice + under(voice, hiss(len(voice), random), 40), under(voice, other, -15 + 10 * (index % 2))
            yield Item(f"channels/{kind}", np.stack(pair, 1), partial(left_voice_lost, voice))


def answer_lost(noisy: Samples, output: Samples) -> Figures:
    before, after = (filtered(x, "band", (300, 4000))[span(16.7, 0.25)] for x in (noisy, output))
    return {"lost_db": ratio_db(before, after)}


def line_fall(noisy: Samples, output: Samples) -> Figures:
    """At 60 Hz, in windows of 4 s from the third second on."""

    def line(samples: Samples) -> Samples:
        hz, power = signal.welch(samples[2 * RATE :], RATE, nperseg=4 * RATE)
        return np.sqrt(power[np.abs(hz - 60) < 0.3])

    return {"line_db": ratio_db(line(noisy), line(output))}


def takes(folder: Path) -> Iterator[Item]:
    """A short answer in a real meeting, and hum under a real reading."""
    for name, judge in ("short-answer.flac", answer_lost), ("audiobook-hum.ogg", line_fall):
        noisy = audio.read(folder / name)
        yield Item(f"takes/{Path(name).stem}", noisy, partial(judge, noisy))
