"""Runs a denoiser over sets and sums up each row."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

from hushmark_lab.scoring.measures import Figures, measure
from hushmark_lab.scoring.sets import Item
from hushmark_lab.scoring.systems import System


def score(system: System, items: Iterable[Item]) -> dict[str, Figures]:
    """Per row, each figure's mean over the items, or its maximum if it is named `worst_`."""
    rows: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for item in items:
        for name, value in measure(item, system(item.noisy)).items():
            rows[item.row][name].append(value)
    return {
        row: {name: (max if name.startswith("worst_") else fmean)(x) for name, x in values.items()}
        for row, values in rows.items()
    }


def line(row: str, figures: Figures) -> str:
    return f"{row:14}" + "  ".join(f"{name} {value:.3f}" for name, value in figures.items())
