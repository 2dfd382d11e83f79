"""The figures that a build must reach: as the VST3 and as `hushmark clean`, with De-reverb, and as a mixer."""

import math
import shlex
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

from hushmark_lab.scoring import mixer, report, systems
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
DEREVERB_SETS = ["echo", "dry", "voices"]
DEREVERB_LIMITS = [
    Limit("echo/measured", "pesq", least=2.05),
    Limit("echo/measured", "stoi", least=0.89),
    Limit("dry", "pesq", least=4.4),
]


def dereverb_word_limits(without: Rows) -> Iterator[Limit]:
    """Two points more than without it. A voice that is mostly reverberation is judged by its direct sound."""
    for row in (f"voices/{kind}" for kind in WORDS_LOST_PCT):
        figure = "direct_lost_pct" if "direct_lost_pct" in without[row] else "lost_pct"
        yield Limit(row, figure, most=without[row][figure] + 2)


def scene_limits(name: str) -> list[Limit]:
    return [
        Limit(f"{name}/keep", "worst_lost_db", most=4),
        Limit(f"{name}/keep", "least_fridge_db", least=18),
        Limit(f"{name}/keep", "worst_freeze_db", most=2),
        Limit(f"{name}/keep", "worst_states", most=1.5),
        Limit(f"{name}/effects", "worst_lost_db", most=2),
        Limit(f"{name}/effects", "worst_music_db", most=2),
        Limit(f"{name}/effects", "least_ambience_db", least=20),
        Limit(f"{name}/room-tone", "worst_error_db", most=2.5),
    ]


MIXER_LIMITS = [
    *scene_limits("mixes"),
    Limit("mixes/fill", "worst_error_db", most=2),
    Limit("mixes/room", "right", least=0.9),
]


@dataclass(frozen=True)
class Build:
    """The programs to judge, and the folders of recordings to judge them on."""

    plugin: Path
    cli: Path
    audio: Path
    takes: Path | None

    def score(self, job: tuple[str, str]) -> Rows:
        subject, name = job
        if subject == "mixer":
            return mixer.score(self.cli, self.audio, self.takes)
        clean = shlex.quote(str(self.cli)) + " clean {in} -o {out}" + " --dereverb 100" * (subject == "De-reverb")
        system = systems.plugin(self.plugin, {}) if subject == "VST3" else systems.command(clean)
        return report.score(system, report.items(name, self.takes if self.takes and name == "takes" else self.audio))


def check(build: Build) -> list[str]:
    """Prints every row, and gives the figures that were missed."""
    sets = SETS + ["takes"] * bool(build.takes)
    jobs = [("mixer", ""), *((subject, name) for name in sets for subject in ("VST3", "CLI"))]
    jobs += [("De-reverb", name) for name in DEREVERB_SETS]
    results: dict[str, Rows] = defaultdict(dict)
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for (subject, _), rows in zip(jobs, pool.map(build.score, jobs), strict=True):
            results[subject] |= rows
            print("\n".join(f"{subject:10}{report.line(row, figures)}" for row, figures in rows.items()), flush=True)
    limits = dict.fromkeys(["VST3", "CLI"], LIMITS + TAKE_LIMITS * bool(build.takes))
    limits |= {"mixer": MIXER_LIMITS + scene_limits("scene") * bool(build.takes)}
    limits["De-reverb"] = DEREVERB_LIMITS + list(dereverb_word_limits(results["CLI"]))
    missed = [f"{subject}: {miss}" for subject, own in limits.items() for miss in misses(results[subject], own)]
    return missed + list(second_pass_misses(results["VST3"], results["CLI"]))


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
