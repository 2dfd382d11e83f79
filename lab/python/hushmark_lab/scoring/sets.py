"""The test sets: seeded mixtures of the recordings under one folder."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import soxr

from hushmark_lab import audio
from hushmark_lab.audio import RATE, InputError, Samples

SPEECH_RMS = 0.04  # an active level of -28 dBFS
LEVEL_FRAME, ACTIVE_SHARE = RATE // 50, 10**-2.5
OCCURRENCES, OCCURRENCE_SAMPLES = 6, 3 * RATE // 2
PAUSE_S, PAUSE_SPAN_S = 60, 5


@dataclass
class Item:
    """One recording to clean. `row` names the line of the report that it counts towards."""

    row: str
    noisy: Samples
    clean: Samples | None = None
    spans: list[slice] = field(default_factory=list)  # the stretches that its set is about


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


def span(start_s: float, length_s: float) -> slice:
    return slice(round(start_s * RATE), round(start_s * RATE) + round(length_s * RATE))


def voicebank(folder: Path) -> Iterator[Item]:
    """Ready-made pairs, each cleaned from a cold start."""
    clean, noisy = (read_all(folder / "pairs" / side) for side in ("clean", "noisy"))
    if list(map(len, clean)) != list(map(len, noisy)):
        raise InputError(f"clean/ and noisy/ under {folder / 'pairs'} differ in number or length")
    for pair in zip(noisy, clean, strict=True):
        yield Item("voicebank", *pair)


def steady(folder: Path) -> Iterator[Item]:
    """12 s of speech from the first sample over an ambience, at 0 to 20 dB SNR."""
    voices, beds = read_all(folder / "speech"), read_all(folder / "beds")
    for index in range(2 * len(voices)):
        lap, voice = divmod(index, len(voices))
        clean = at_level(voices[voice][lap * 12 * RATE % len(voices[voice]) :], 0, 12)
        bed = at_level(beds[(voice + 5 * lap) % len(beds)], 5 * (index % 5), 12)
        yield Item("steady", clean + bed, clean)


def occurrence(source: Samples, number: int, random: np.random.Generator) -> Samples:
    """Another stretch of the source where it is long enough, at another speed and level."""
    offset = number % max(1, len(source) // OCCURRENCE_SAMPLES) * OCCURRENCE_SAMPLES
    stretch = source[offset : offset + OCCURRENCE_SAMPLES]
    sound = soxr.resample(stretch, RATE, RATE * random.uniform(0.997, 1.003))
    sound = at_level(sound, random.uniform(-3, 3))
    seconds = np.arange(len(sound), dtype=np.float32) / RATE
    return sound * np.minimum(seconds / 0.001, 1) * np.minimum(seconds[::-1] / 0.05, 1)


def recurring(folder: Path) -> Iterator[Item]:
    """24 s of speech over a quiet ambience; one source sounds six times at the speech's level."""
    random = np.random.default_rng(1)
    voices, beds, sources = (read_all(folder / kind) for kind in ("speech", "beds", "events"))
    for index, source in enumerate(sources):
        clean = at_level(voices[index % len(voices)], 0, 24)
        item = Item("recurring", clean + at_level(beds[(index + 3) % len(beds)], 22, 24), clean)
        for number in range(OCCURRENCES):
            sound = occurrence(source, number, random)
            item.spans.append(span(2.5 + 3.5 * number + random.uniform(0, 1.2), len(sound) / RATE))
            item.noisy[item.spans[-1]] += sound
        yield item


def untouched(folder: Path) -> Iterator[Item]:
    """12 s of speech with nothing added: the best output is the input."""
    for voice in read_all(folder / "speech"):
        clean = at_level(voice, 0, 12)
        yield Item("untouched", clean, clean)


def real(folder: Path) -> Iterator[Item]:
    """Recordings made in noise, with no clean reference."""
    for noisy in read_all(folder / "real"):
        yield Item("real", noisy)


def vocal(folder: Path) -> Iterator[Item]:
    """A laugh, cry or sung note at 20 dB SNR: after 4 s of speech, and again with none before."""
    voices, beds, sounds = (read_all(folder / kind) for kind in ("speech", "beds", "vocal"))
    for index, sound in enumerate(sounds):
        for lead in at_level(voices[index % len(voices)], 0, 4), np.zeros(RATE // 2, np.float32):
            clean = np.concatenate([lead, np.pad(at_level(sound, 0), (RATE // 4, 0))])
            bed = at_level(beds[index % len(beds)], 20, len(clean) / RATE)
            yield Item("vocal", clean + bed, clean, [slice(-len(sound), None)])


def pause(folder: Path) -> Iterator[Item]:
    """8 s of speech 15 dB over each ambience, which then goes on alone for a minute."""
    voices = read_all(folder / "speech")
    spans = [span(9 + start_s, PAUSE_SPAN_S) for start_s in range(0, PAUSE_S, PAUSE_SPAN_S)]
    for index, bed in enumerate(read_all(folder / "beds")):
        clean = np.pad(at_level(voices[index % len(voices)], 0, 8), (0, (1 + PAUSE_S) * RATE))
        yield Item("pause", clean + at_level(bed, 15, len(clean) / RATE), clean, spans)


def thesis(folder: Path) -> Iterator[Item]:
    """The five noises of Bai's tables 4.9 and 4.10 at -5 to 20 dB SNR, after 1 s of noise."""
    voices = read_all(folder / "speech")
    white = np.random.default_rng(2).standard_normal(11 * 16_000).astype(np.float32)
    noises = {"white": soxr.resample(white, 16_000, RATE)}
    noises |= {path.stem: audio.read(path) for path in audio.find_some(folder / "thesis")}
    for name, noise in noises.items():
        looped = np.resize(noise, 11 * RATE) * (SPEECH_RMS / noise.std())
        for index, snr_db in enumerate(range(-5, 25, 5)):
            clean = np.pad(at_level(voices[2 * index % len(voices)], 0, 10), (RATE, 0))
            yield Item(f"thesis/{name}", clean + looped * 10 ** (-snr_db / 20), clean)


SETS: dict[str, Callable[[Path], Iterator[Item]]] = {
    build.__name__: build for build in (voicebank, steady, recurring, untouched, real, vocal, pause, thesis)
}
