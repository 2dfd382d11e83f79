"""Runs a denoiser over sets and sums up each row."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from statistics import fmean

import numpy as np

from hushmark_lab.audio import InputError
from hushmark_lab.scoring import faults, jobs, sets
from hushmark_lab.scoring.items import Figures, Item
from hushmark_lab.scoring.systems import System

SETS: dict[str, Callable[[Path], Iterator[Item]]] = {
    build.__name__: build
    for build in (
        *(jobs.voices, jobs.faint, jobs.dry, jobs.echo),
        *(faults.sibilants, faults.tones, faults.blasts, faults.channels, faults.takes),
        *(sets.voicebank, sets.steady, sets.recurring, sets.real, sets.vocal, sets.pause, sets.thesis),
    )
}


def items(name: str, folder: Path) -> Iterator[Item]:
    if name not in SETS:
        raise InputError(f"there is no set {name!r}; choose from {', '.join(SETS)}")
    return SETS[name](folder)


def summary(name: str, values: list[float]) -> float:
    return max(values) if name.startswith("worst_") else min(values) if name.startswith("least_") else fmean(values)


def summarise(items: Iterable[tuple[str, Figures]]) -> dict[str, Figures]:
    """Per row, each figure's mean over its items; its maximum if it is named `worst_`, and minimum if `least_`."""
    rows: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row, figures in items:
        for name, value in figures.items():
            rows[row][name].append(value)
    return {row: {name: summary(name, values) for name, values in figures.items()} for row, figures in rows.items()}


def score(system: System, items: Iterable[Item]) -> dict[str, Figures]:
    def judged(item: Item) -> tuple[str, Figures]:
        output = system(item.noisy.astype(np.float32))
        if output.shape != item.noisy.shape or not np.isfinite(output).all():
            raise InputError(f"{item.row}: the output must be finite, with the input's length and channels")
        return item.row, item.judge(output)

    return summarise(map(judged, items))


def line(row: str, figures: Figures) -> str:
    return f"{row:20}" + "  ".join(f"{name} {value:.3f}" for name, value in figures.items())
