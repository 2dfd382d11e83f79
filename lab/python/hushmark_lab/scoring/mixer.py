"""Whether an editor can keep, lose and even out the sounds of a scene, measured through the command line."""

import csv
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

from hushmark_lab import audio
from hushmark_lab.audio import RATE, Samples
from hushmark_lab.scoring import takes
from hushmark_lab.scoring.items import Figures, at_level, read_all, span
from hushmark_lab.scoring.measures import ratio_db
from hushmark_lab.scoring.report import summarise
from hushmark_lab.scoring.systems import run_program

SOURCES = 3
TARGET_DBFS = -64
THIRDS_HZ = 1000 * 2 ** ((np.arange(-13, 13) - 0.5) / 3)  # the edges of the bands from 50 Hz to 12.5 kHz
EMPTY_BAND_SHARE = 1e-6  # of the loudest: a recording's codec has left nothing there


class Bench:
    """Runs the program on files in a folder of its own."""

    def __init__(self, cli: Path, folder: str) -> None:
        self.cli, self.folder = str(cli), Path(folder)

    def path(self, name: str) -> str:
        return str(self.folder / name)

    def run(self, command: str, sound: Samples, *options: str) -> tuple[Samples, str]:
        """The output, and what the program printed."""
        soundfile.write(self.path("in.wav"), sound, RATE, "FLOAT")
        printed = run_program([self.cli, command, self.path("in.wav"), "-o", self.path("out.wav"), "-f", *options])
        return soundfile.read(self.path("out.wav"), dtype="float32")[0], printed

    def clean(self, sound: Samples, *options: str) -> Samples:
        return self.run("clean", sound, *options)[0]


def falls_db(noisy: Samples, output: Samples, spans: list[slice]) -> list[float]:
    return [ratio_db(noisy[where], output[where]) for where in spans]


def keep(bench: Bench, noisy: Samples) -> Figures:
    """Each effect is kept in turn, by the state that the timeline lists for it longest."""
    room, timeline = bench.path("scene.room"), bench.path("timeline.csv")
    bench.clean(noisy, "--save-room", room)
    bench.clean(noisy, "--room", room, "--freeze", "--timeline", timeline)
    stored = json.loads(Path(room).read_bytes())
    rows = list(csv.DictReader(Path(timeline).read_text("utf-8-sig").splitlines()))
    lost_db, fridge_db, moved_db = [], [], []
    for spans in takes.effect_spans():
        heard_s = np.zeros(len(stored["slots"]) + 1)
        for row, where in ((row, where) for row in rows for where in spans):
            start_s, end_s = float(row["start_s"]), float(row["end_s"])
            if where.start / RATE - 0.3 < start_s < where.stop / RATE:
                heard_s[int(row["state"])] += min(end_s, where.stop / RATE) - start_s
        options = ["--room", room, *([f"--keep={heard_s.argmax()}"] if heard_s.any() else [])]
        outputs = bench.clean(noisy, *options), bench.clean(noisy, *options, "--freeze")
        falls = np.array([falls_db(noisy, output, spans + takes.FRIDGE_SPANS) for output in outputs])
        lost_db.append(falls[:, : len(spans)].max())
        fridge_db.append(falls[:, len(spans) :].min())
        moved_db.append(np.ptp(falls, axis=0).max())
    states = sum(state is not None for state in stored["slots"]) - 1 + len(stored["remembered"])
    return {
        "worst_lost_db": max(lost_db),
        "least_fridge_db": min(fridge_db),
        "worst_freeze_db": max(moved_db),
        "worst_states": states / SOURCES,
    }


def keep_effects(bench: Bench, noisy: Samples, random: np.random.Generator) -> Figures:
    intro = takes.music(6, random) + np.resize(noisy[span(0, 0.9)], 6 * RATE)
    whole = np.concatenate([intro, noisy])
    output = bench.clean(whole, "--keep-effects", "100")
    scene, effects = output[len(intro) :], [where for spans in takes.effect_spans() for where in spans]
    # Until a new place has shown that it is steady, it cannot be told from an effect.
    pauses = [span(3.4, 0.55), span(10, 0.9), span(13.4, 0.55), span(35.4, 0.6)]
    return {
        "worst_lost_db": max(falls_db(noisy, scene, effects)),
        "worst_music_db": max(falls_db(whole, output, [span(start_s, 2) for start_s in (0, 2, 4)])),
        "least_ambience_db": min(falls_db(noisy, scene, pauses)),
    }


def room_tone(bench: Bench, noisy: Samples) -> Figures:
    output = bench.clean(noisy, "--room-tone", str(TARGET_DBFS), "--reduction", "36")
    levels_dbfs = [20 * np.log10(output[where].std()) for where in takes.TONE_SPANS + takes.FRIDGE_SPANS]
    return {"worst_error_db": float(np.abs(np.array(levels_dbfs) - TARGET_DBFS).max())}


def thirds(samples: Samples) -> Samples:
    hz, density = signal.welch(samples, RATE, nperseg=1 << 15)
    return np.histogram(hz, THIRDS_HZ, weights=density.astype(np.float64))[0]


def fill(bench: Bench, voice: Samples, tone: Samples) -> Figures:
    """From a take with lines of 2 s and pauses as long."""
    lines = np.pad(at_level(voice, 0, 12).reshape(6, -1), ((0, 0), (0, 2 * RATE))).ravel()
    made, _ = bench.run("tone", lines + tone, "--length", "30")
    wanted, got = thirds(tone), thirds(made)
    heard = wanted > EMPTY_BAND_SHARE * wanted.max()
    errors_db = 10 * np.log10(got[heard] / wanted[heard])
    return {"worst_error_db": float(np.abs(errors_db).max())}


def choices(bench: Bench, scenes: list[Samples]) -> Iterator[Figures]:
    """Each take among the rooms of the scenes that share no place, and then without its own."""
    scenes = scenes[::2]
    for index, noisy in enumerate(scenes):
        for folder in "all", *(f"without-{other}" for other in range(len(scenes)) if other != index):
            Path(bench.path(folder)).mkdir(exist_ok=True)
            Path(bench.path(f"{folder}/{index}.room")).symlink_to(bench.path(f"{index}.room"))
        bench.clean(noisy, "--save-room", bench.path(f"{index}.room"))

    def chosen(take: Samples, folder: str) -> str:
        printed = bench.run("clean", take, "--room", bench.path(folder), "--json", "--one-pass")[1]
        return Path(json.loads(printed)["files"][0]["microphones"][0]["room"] or "none").stem

    for index, noisy in enumerate(scenes):
        for take in noisy.reshape(takes.TAKES, -1):
            yield {"right": chosen(take, "all") == str(index), "refused": chosen(take, f"without-{index}") == "none"}


def rows(bench: Bench, folder: Path, cases: Path | None) -> Iterator[tuple[str, Figures]]:
    random, made = np.random.default_rng(9), list(takes.scenes(folder))
    real = [("scene", audio.read(cases / "scene.flac"))] if cases else []
    for name, noisy in [("mixes", noisy) for noisy in made] + real:
        yield f"{name}/keep", keep(bench, noisy)
        yield f"{name}/effects", keep_effects(bench, noisy, random)
        yield f"{name}/room-tone", room_tone(bench, noisy)
    voices, beds = read_all(folder / "studio"), takes.steadiest(read_all(folder / "beds"), takes.SCENES)
    for index, bed in enumerate(beds):
        hum = takes.at_rms(takes.mains(50 + 10 * (index % 2), 8, 24 * RATE, random), 30, 24) * (index % 3 == 0)
        yield "mixes/fill", fill(bench, voices[index % len(voices)], takes.at_rms(bed, 25, 24) + hum)
    for figures in choices(bench, made):
        yield "mixes/room", figures


def score(cli: Path, folder: Path, cases: Path | None) -> dict[str, Figures]:
    """`cases` is the folder of `scene.flac`, a real scene with the same timing."""
    with tempfile.TemporaryDirectory() as name:
        return summarise(rows(Bench(cli, name), folder, cases))
