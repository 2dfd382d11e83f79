"""How well the noise model finds, follows and keeps sounds, measured through the command line."""

import csv
import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

import numpy as np
import soundfile
from numpy.typing import NDArray

from hushmark_lab.audio import RATE, Samples
from hushmark_lab.scoring import sets
from hushmark_lab.scoring.items import SPEECH_RMS, Figures, at_level, read_all, span
from hushmark_lab.scoring.systems import run_program

FRAME, FRAME_S = 768, 0.016
LOUD_SHARE = 0.1  # of an occurrence's peak power: its first loud frame
ON_TIME_S = 0.3
BETWEEN_WORDS_POWER = SPEECH_RMS**2 * 1e-3
KEEP_ALL = [f"--keep={slot}" for slot in range(2, 9)]


@dataclass
class Run:
    output: Samples
    event_states: int
    rows_s: list[tuple[float, float]]


def clean(program: list[str], noisy: Samples) -> Run:
    with tempfile.TemporaryDirectory() as name:
        source, target, timeline = (Path(name, file) for file in ("in.wav", "out.wav", "timeline.csv"))
        soundfile.write(source, noisy, RATE, "FLOAT")
        words = [*program, str(source), "-o", str(target), "--one-pass", "--json", "--timeline", str(timeline)]
        states = json.loads(run_program(words))["files"][0]["microphones"][0]["states"]
        rows = csv.DictReader(timeline.read_text("utf-8-sig").splitlines())
        rows_s = [(float(row["start_s"]), float(row["end_s"])) for row in rows]
        return Run(soundfile.read(target, dtype="float32")[0], len(states) - 1, rows_s)


def powers(samples: Samples) -> Samples:
    return np.square(samples[: len(samples) // FRAME * FRAME]).reshape(-1, FRAME).mean(1)


def first_loud_s(noise: Samples, where: slice) -> float:
    power = powers(noise[where])
    return float(where.start / RATE + np.argmax(power > LOUD_SHARE * power.max()) * FRAME_S)


def covered(stretches_s: list[tuple[float, float]], frames: int) -> NDArray[np.bool_]:
    time_s = (np.arange(frames) + 0.5) * FRAME_S
    return np.any([(start <= time_s) & (time_s < end) for start, end in [(0, 0), *stretches_s]], axis=0)


def follow(program: list[str], noisy: Samples, voice: Samples, spans: list[slice]) -> Figures:
    """One item of `recurring`."""
    run, kept = clean(program, noisy), clean(program + KEEP_ALL, noisy)
    first_s, *later_s = (first_loud_s(noisy - voice, where) for where in spans)
    spans_s = [(where.start / RATE, where.stop / RATE) for where in spans]
    between_words = powers(voice) < BETWEEN_WORDS_POWER
    sounding, repeating, listed = (covered(x, len(between_words)) for x in (spans_s, spans_s[1:], run.rows_s))

    def kept_db(reference: Samples, frames: NDArray[np.bool_]) -> float:
        return float(10 * np.log10(powers(kept.output)[frames].sum() / powers(reference)[frames].sum()))

    return {
        "states": run.event_states,
        "delay_s": min((start - first_s for start, end in run.rows_s if end > first_s), default=np.inf),
        "on_time": fmean(any(abs(start - time_s) <= ON_TIME_S for start, _ in run.rows_s) for time_s in later_s),
        "false_share": float(listed[~sounding].mean()),
        "kept_db": kept_db(noisy, between_words & repeating),
        "rise_db": kept_db(run.output, between_words & ~sounding),
    }


def six_sources(folder: Path) -> Iterator[Samples]:
    """Like `recurring`, with another source each time."""
    random = np.random.default_rng(3)
    voices, beds, sources = (read_all(folder / kind) for kind in ("speech", "beds", "events"))
    for index, voice in enumerate(voices):
        noisy = at_level(voice, 0, 24) + at_level(beds[index % len(beds)], 22, 24)
        for number, source in enumerate(random.permutation(len(sources))[: sets.OCCURRENCES]):
            sound = sets.occurrence(sources[source], 0, random)
            noisy[span(2.5 + 3.5 * number + random.uniform(0, 1.2), len(sound) / RATE)] += sound
        yield noisy


def score(program: list[str], folder: Path) -> dict[str, Figures]:
    """`program` is `hushmark clean` with any options."""
    items = [follow(program, *scene) for scene in sets.recurring_scenes(folder)]
    column = {name: [item[name] for item in items] for name in items[0]}
    sixes = [clean(program, noisy).event_states for noisy in six_sources(folder)]
    voices = read_all(folder / "speech")
    return {
        "found": {
            "least_states": min(column["states"]),
            "mean_states": fmean(column["states"]),
            "median_delay_s": median(column["delay_s"]),
        },
        "timeline": {name: fmean(column[name]) for name in ("on_time", "false_share")},
        "keep": {"least_db": min(column["kept_db"]), "median_ambience_rise_db": median(column["rise_db"])},
        "six sources": {"least_states": min(sixes), "mean_states": fmean(sixes)},
        "clean speech": {
            "minutes": sum(map(len, voices)) / RATE / 60,
            "states": sum(clean(program, voice).event_states for voice in voices),
        },
    }
