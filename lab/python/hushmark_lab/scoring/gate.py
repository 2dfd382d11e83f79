"""The figures that a build must reach at its default settings, as the VST3 and as `hushmark clean`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from hushmark_lab.scoring.items import Figures

SETS = ["voices", "faint", "dry", "sibilants", "tones", "blasts", "channels"]
SETS += ["voicebank", "steady", "recurring", "real"]
WORDS_LOST_PCT = dict.fromkeys(["wind", "rumble", "radio", "loudspeaker", "acted"], 1.5)
WORDS_LOST_PCT |= {"far": 3, "overlap": 4, "whisper": 5}

Rows = dict[str, Figures]


@dataclass(frozen=True)
class Limit:
    row: str
    figure: str
    least: float = -math.inf
    most: float = math.inf


LIMITS = [
    *(Limit(f"voices/{kind}", "lost_pct", most=most) for kind, most in WORDS_LOST_PCT.items()),
    *(Limit(f"voices/{kind}", "worst_lost_pct", most=15) for kind in WORDS_LOST_PCT),
    *(Limit(f"voices/{kind}", "pause_db", least=12 if kind == "far" else 20) for kind in WORDS_LOST_PCT),
    *(Limit(f"faint/{kind}", "pause_db", least=20) for kind in ("hum", "buzz", "rumble", "hiss", "room")),
    *(Limit(f"faint/{kind}", "words_db", least=14) for kind in ("hum", "buzz")),
    *(Limit(f"tones/{length}", "least_pause_db", least=18) for length in ("3s", "10s")),
    *(Limit(f"blasts/{kind}", "worst_lost_db", most=3) for kind in ("tone", "glitch")),
    *(Limit(f"channels/{kind}", "worst_lost_db", most=1) for kind in ("crowd", "timecode", "bed")),
    Limit("sibilants", "worst_lost_db", most=3),
    Limit("dry", "pesq", least=4.5),
    Limit("voicebank", "pesq", least=2.68),
    Limit("steady", "pesq", least=2.19),
    Limit("recurring", "pesq", least=2.68),
    Limit("real", "dnsmos_ovrl", least=2.87),
]
TAKE_LIMITS = [Limit("takes/short-answer", "lost_db", most=6), Limit("takes/audiobook-hum", "line_db", least=20)]


def misses(rows: Rows, limits: list[Limit]) -> Iterator[str]:
    """A figure that was not measured is missed too."""
    for limit in limits:
        value = rows.get(limit.row, {}).get(limit.figure, math.nan)
        if not limit.least <= value <= limit.most:
            bound = f"at most {limit.most}" if math.isfinite(limit.most) else f"at least {limit.least}"
            yield f"{limit.row} {limit.figure} is {value:.3f}, and must be {bound}"


def second_pass_misses(one_pass: Rows, two_passes: Rows) -> Iterator[str]:
    for row in (f"voices/{kind}" for kind in WORDS_LOST_PCT):
        one, two = (rows[row]["lost_pct"] for rows in (one_pass, two_passes))
        if two > one:
            yield f"{row} loses {two:.2f}% of its words in two passes, and {one:.2f}% in one"
