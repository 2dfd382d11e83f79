"""The sets that averages are taken over: seeded mixtures of the recordings under one folder."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import soxr

from hushmark_lab import audio
from hushmark_lab.audio import RATE, InputError, Samples
from hushmark_lab.scoring.items import SPEECH_RMS, Figures, Item, at_level, hiss, read_all, span, under
from hushmark_lab.scoring.measures import dnsmos, fidelity, narrow, ratio_db, raw_pesq, segmental_snr

OCCURRENCES, OCCURRENCE_SAMPLES = 6, 3 * RATE // 2
PAUSE_S, PAUSE_SPAN_S = 60, 5


def removed_db(noisy: Samples, clean: Samples, spans: list[slice], output: Samples) -> list[float]:
    return [ratio_db((noisy - clean)[where], (output - clean)[where]) for where in spans]


def voicebank(folder: Path) -> Iterator[Item]:
    """Ready-made pairs, each cleaned from a cold start."""
    clean, noisy = (read_all(folder / "pairs" / side) for side in ("clean", "noisy"))
    if list(map(len, clean)) != list(map(len, noisy)):
        raise InputError(f"clean/ and noisy/ under {folder / 'pairs'} differ in number or length")
    for before, wanted in zip(noisy, clean, strict=True):
        yield Item("voicebank", before, partial(fidelity, wanted))


def steady(folder: Path) -> Iterator[Item]:
    """12 s of speech from the first sample over an ambience, at 0 to 20 dB SNR."""
    voices, beds = read_all(folder / "speech"), read_all(folder / "beds")
    for index in range(2 * len(voices)):
        lap, voice = divmod(index, len(voices))
        clean = at_level(voices[voice][lap * 12 * RATE % len(voices[voice]) :], 0, 12)
        bed = at_level(beds[(voice + 5 * lap) % len(beds)], 5 * (index % 5), 12)
        yield Item("steady", clean + bed, partial(fidelity, clean))


def occurrence(source: Samples, number: int, random: np.random.Generator) -> Samples:
    """Another stretch of the source where it is long enough, at another speed and level."""
    offset = number % max(1, len(source) // OCCURRENCE_SAMPLES) * OCCURRENCE_SAMPLES
    stretch = source[offset : offset + OCCURRENCE_SAMPLES]
    sound = soxr.resample(stretch, RATE, RATE * random.uniform(0.997, 1.003))
    sound = at_level(sound, random.uniform(-3, 3))
    seconds = np.arange(len(sound), dtype=np.float32) / RATE
    return sound * np.minimum(seconds / 0.001, 1) * np.minimum(seconds[::-1] / 0.05, 1)


def recurring_scenes(folder: Path) -> Iterator[tuple[Samples, Samples, list[slice]]]:
    """The noisy and the clean samples of `recurring`, and where its source sounds."""
    random = np.random.default_rng(1)
    voices, beds, sources = (read_all(folder / kind) for kind in ("speech", "beds", "events"))
    for index, source in enumerate(sources):
        clean, spans = at_level(voices[index % len(voices)], 0, 24), []
        noisy = clean + under(clean, beds[(index + 3) % len(beds)], 22)
        for number in range(OCCURRENCES):
            sound = occurrence(source, number, random)
            spans.append(span(2.5 + 3.5 * number + random.uniform(0, 1.2), len(sound) / RATE))
            noisy[spans[-1]] += sound
        yield noisy, clean, spans


def recurring(folder: Path) -> Iterator[Item]:
    """24 s of speech over a quiet ambience; one source sounds six times at the speech's level."""

    def judge(noisy: Samples, clean: Samples, spans: list[slice], output: Samples) -> Figures:
        first_db, *repeats_db = removed_db(noisy, clean, spans, output)
        return fidelity(clean, output) | {"first_db": first_db, "repeat_db": float(np.mean(repeats_db))}

    for scene in recurring_scenes(folder):
        yield Item("recurring", scene[0], partial(judge, *scene))


def real(folder: Path) -> Iterator[Item]:
    """Recordings made in noise, with no clean reference."""
    for noisy in read_all(folder / "real"):
        yield Item("real", noisy, dnsmos)


def vocal(folder: Path) -> Iterator[Item]:
    """A laugh, cry or sung note at 20 dB SNR: after 4 s of speech, and again with none before."""

    def judge(sound: Samples, output: Samples) -> Figures:
        lost_db = ratio_db(sound, output[-len(sound) :])
        return {"lost_db": lost_db, "worst_lost_db": lost_db}

    voices, beds, sounds = (read_all(folder / kind) for kind in ("speech", "beds", "vocal"))
    for index, sound in enumerate(sounds):
        for lead in at_level(voices[index % len(voices)], 0, 4), np.zeros(RATE // 2, np.float32):
            clean = np.concatenate([lead, np.pad(at_level(sound, 0), (RATE // 4, 0))])
            yield Item("vocal", clean + under(clean, beds[index % len(beds)], 20), partial(judge, clean[-len(sound) :]))


def pause(folder: Path) -> Iterator[Item]:
    """8 s of speech 15 dB over each ambience, which then goes on alone for a minute."""
    voices = read_all(folder / "speech")
    spans = [span(9 + start_s, PAUSE_SPAN_S) for start_s in range(0, PAUSE_S, PAUSE_SPAN_S)]

    def judge(noisy: Samples, clean: Samples, output: Samples) -> Figures:
        falls_db = removed_db(noisy, clean, spans, output)
        return {"removed_db": float(np.mean(falls_db)), "worst_swell_db": falls_db[0] - min(falls_db)}

    for index, bed in enumerate(read_all(folder / "beds")):
        clean = np.pad(at_level(voices[index % len(voices)], 0, 8), (0, (1 + PAUSE_S) * RATE))
        noisy = clean + under(clean, bed, 15)
        yield Item("pause", noisy, partial(judge, noisy, clean))


def thesis(folder: Path) -> Iterator[Item]:
    """The five noises of Bai's tables 4.9 and 4.10 at -5 to 20 dB SNR, after 1 s of noise."""

    def judge(*sounds: Samples) -> Figures:
        clean, before, after = map(narrow, sounds)
        return {
            "pesq_gain": raw_pesq(clean, after) - raw_pesq(clean, before),
            "segsnr_gain": segmental_snr(clean, after) - segmental_snr(clean, before),
        }

    voices = read_all(folder / "speech")
    white = hiss(11 * 16_000, np.random.default_rng(2))
    noises = {"white": soxr.resample(white, 16_000, RATE)}
    noises |= {path.stem: audio.read(path) for path in audio.find_some(folder / "thesis")}
    for name, noise in noises.items():
        looped = np.resize(noise, 11 * RATE) * (SPEECH_RMS / noise.std())
        for index, snr_db in enumerate(range(-5, 25, 5)):
            clean = np.pad(at_level(voices[2 * index % len(voices)], 0, 10), (RATE, 0))
            noisy = clean + looped * 10 ** (-snr_db / 20)
            yield Item(f"thesis/{name}", noisy, partial(judge, clean, noisy))
