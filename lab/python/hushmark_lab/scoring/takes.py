"""Scenes cut together from four takes in two places, with two effects that each come twice, and a fridge."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import signal

from hushmark_lab.audio import RATE, Samples
from hushmark_lab.scoring.items import SPEECH_RMS, at_level, filtered, hiss, read_all, span
from hushmark_lab.scoring.jobs import mains

TAKE_S, TAKES, SCENES = 9, 4, 6
LINES_S, LINE_S = (1, 6.2, 11, 15, 19.5, 25, 29, 33), 2.2
EFFECTS_S = ((4, 22.4), 2), ((14, 32), 1)  # each one's starts, and its length
FRIDGE_S = 17, 14
# The pauses that hold a place's tone alone, from half a second after a cut; and those that hold the fridge too.
# Each ends a frame or two before the next sound, which that frame holds as well.
TONE_SPANS = [span(0.4, 0.55), span(3.4, 0.55), span(9.5, 1.4), span(13.4, 0.55), span(35.4, 0.6)]
FRIDGE_SPANS = [span(18.5, 0.9), span(21.9, 0.45), span(24.6, 0.35), span(27.6, 1.3)]
PLACES_BELOW_SPEECH_DB, FRIDGE_BELOW_SPEECH_DB = (28, 18), 13

Spans = list[slice]


def effect_spans() -> list[Spans]:
    return [[span(start_s, length_s) for start_s in starts_s] for starts_s, length_s in EFFECTS_S]


def at_rms(sound: Samples, below_speech_db: float, seconds: float) -> Samples:
    looped = np.resize(sound, round(seconds * RATE))
    return looped * np.float32(SPEECH_RMS * 10 ** (-below_speech_db / 20) / looped.std())


def faded(sound: Samples, fade_s: float) -> Samples:
    return sound * signal.windows.tukey(len(sound), 2 * fade_s * RATE / len(sound)).astype(np.float32)


def steadiest(beds: list[Samples], count: int) -> list[Samples]:
    """Those whose level moves least from one half second to the next: room tones, and not streets or crowds."""

    def unrest(bed: Samples) -> float:
        halves = bed[: len(bed) // (RATE // 2) * (RATE // 2)].reshape(-1, RATE // 2)
        return float(np.log(halves.std(1)).std())

    return sorted(beds, key=unrest)[:count]


def scenes(folder: Path) -> Iterator[Samples]:
    random = np.random.default_rng(8)
    voices, events = read_all(folder / "studio"), read_all(folder / "events")
    beds = steadiest(read_all(folder / "beds"), SCENES)
    for index in range(SCENES):
        places = [
            at_rms(beds[(index + turn) % len(beds)], db, 2 * TAKE_S) for turn, db in enumerate(PLACES_BELOW_SPEECH_DB)
        ]
        noisy = np.concatenate([places[take % 2][span(take // 2 * TAKE_S, TAKE_S)] for take in range(TAKES)])
        lines = at_level(voices[index % len(voices)], 0, len(LINES_S) * LINE_S).reshape(len(LINES_S), -1)
        for start_s, line in zip(LINES_S, lines, strict=True):
            noisy[span(start_s, LINE_S)] += faded(line, 0.02)
        for turn, spans in enumerate(effect_spans()):
            for where in spans:
                effect = at_level(events[(2 * index + turn) % len(events)], random.uniform(0, 5), EFFECTS_S[turn][1])
                noisy[where] += faded(effect, 0.002)
        length = FRIDGE_S[1] * RATE
        motor = at_rms(mains(random.uniform(44, 58), 12, length, random), 0, FRIDGE_S[1])
        fridge = motor + at_rms(
            filtered(hiss(length, random), "band", (100, random.uniform(500, 2000)), 2), 4, FRIDGE_S[1]
        )
        noisy[span(*FRIDGE_S)] += faded(at_rms(fridge, FRIDGE_BELOW_SPEECH_DB, FRIDGE_S[1]), 0.05)
        yield noisy


def music(seconds: float, random: np.random.Generator) -> Samples:
    """Held chords under a plucked tune, as a programme opens with."""
    sound = np.zeros(round(seconds * RATE), np.float32)
    for note_s, octave, decay_per_s, notes in (1.5, -1, 0.3, 3), (0.3, 1, 5, 1):
        time_s = np.arange(round(note_s * RATE)) / RATE
        for start_s in np.arange(0, seconds - note_s + 0.01, note_s):
            for hz in 262 * 2 ** (octave + random.choice([0, 2, 4, 7, 9, 12], notes, replace=False) / 12):
                tone = sum(np.sin(2 * np.pi * hz * order * time_s) / order**1.5 for order in range(1, 9))
                sound[span(start_s, note_s)] += faded(tone * np.exp(-decay_per_s * time_s), 0.01)
    return at_level(sound, 0)
