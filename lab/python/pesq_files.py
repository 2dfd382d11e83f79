"""Prints the raw narrow-band PESQ (ITU-T P.862) of each WAV file against a clean one, a score to a line."""

import argparse
import math
from pathlib import Path

import soundfile
from pesq import pesq


def raw_score(mapped: float) -> float:
    """Undoes the P.862.1 mapping, which the `pesq` package applies and the thesis does not."""
    return (4.6607 - math.log(4 / (mapped - 0.999) - 1)) / 1.4945


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clean", type=Path)
    parser.add_argument("degraded", type=Path, nargs="+")
    options = parser.parse_args()

    clean, rate_hz = soundfile.read(options.clean)
    for path in options.degraded:
        print(raw_score(pesq(rate_hz, clean, soundfile.read(path)[0], "nb")))


if __name__ == "__main__":
    main()
