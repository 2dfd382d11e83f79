"""Finding and reading recordings."""

from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

RATE = 48_000
SUFFIXES = {".aif", ".aiff", ".flac", ".mp3", ".oga", ".ogg", ".opus", ".wav"}

Samples = NDArray[np.float32]


class InputError(Exception):
    """A file or folder cannot be used; the message says which, and why."""


def find(place: Path) -> list[Path]:
    """The recordings at or under `place`, in name order, without hidden files."""
    paths = [place] if place.is_file() else sorted(place.rglob("*"))
    return [p for p in paths if p.suffix.lower() in SUFFIXES and not p.name.startswith(".")]


def find_some(folder: Path) -> list[Path]:
    """As `find`, for a folder that must hold a recording."""
    paths = find(folder)
    if not paths:
        raise InputError(f"no recordings ({' '.join(sorted(SUFFIXES))}) under {folder}")
    return paths


def read(path: Path) -> Samples:
    """The loudest channel at `RATE`. A mix of channels could cancel the voice."""
    try:
        channels, rate = soundfile.read(path, dtype="float32", always_2d=True)
    except soundfile.LibsndfileError as error:
        raise InputError(f"cannot read {path}: {error.error_string}") from error
    if not np.isfinite(channels).all():
        raise InputError(f"{path} holds samples that are not finite")
    samples = np.ascontiguousarray(channels[:, np.square(channels).sum(0).argmax()])
    return samples if rate == RATE else soxr.resample(samples, rate, RATE)
