"""Sets for the faults that averages hide: lost words, faint noise left in, and echo."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy import signal

from hushmark_lab import audio
from hushmark_lab.audio import RATE, Samples
from hushmark_lab.scoring.items import Figures, Item, at_level, filtered, hiss, in_room, read_all, under
from hushmark_lab.scoring.measures import direct_words_lost_pct, dnsmos, fidelity, ratio_db, words_lost_pct

DIRECT_SAMPLES = 168  # responses start 1 ms before the direct sound
SETTLING_S = 3  # of a take, before the error under its words counts


def scene(
    kind: str, voice: Samples, noise: Samples, others: Samples | float = 0.0, direct: Samples | None = None
) -> Item:
    """The last second holds noise alone, so that removing nothing does not win."""

    def judge(output: Samples) -> Figures:
        lost = words_lost_pct(voice, noise, output)
        figures = {"lost_pct": lost, "worst_lost_pct": lost, "pause_db": ratio_db(noise[-RATE:], output[-RATE:])}
        if direct is not None:
            figures["direct_lost_pct"] = direct_words_lost_pct(direct, voice, noise, output)
        return figures

    return Item(f"voices/{kind}", voice + noise + others, judge)


def placed(voice: Samples, below_db: float, start_s: float = 0) -> Samples:
    """Up to 8 s of the voice, then a pause of 2 s."""
    return np.pad(at_level(voice, below_db, min(8, len(voice) / RATE)), (round(start_s * RATE), 2 * RATE))


def voices(folder: Path) -> Iterator[Item]:
    """Voices that a dialogue editor needs whole, six or more of each kind."""
    random = np.random.default_rng(3)
    studio, beds, winds, responses = (read_all(folder / kind) for kind in ("studio", "beds", "wind", "responses"))
    crowd = audio.read(folder / "crowd.flac")
    for index, talker in enumerate(studio):
        voice, bed, response = placed(talker, 0), beds[2 * index % len(beds)], responses[index % len(responses)]
        other = studio[(index + 1) % len(studio)]
        yield scene("wind", voice, under(voice, winds[index % len(winds)], -8))

        road = filtered(hiss(len(voice), random), "low", 120, 2) + under(voice, bed, 15)
        yield scene("rumble", voice, under(voice, road, -5))

        direct = in_room(talker, response[:DIRECT_SAMPLES])
        distant = in_room(talker, response) - 0.7 * direct
        far = placed(distant, 18, start_s=11)
        near = np.pad(at_level(other, 0, 8), (0, len(far) - 8 * RATE))
        yield scene("far", far, under(far, crowd, 30), near, placed(direct, 18 + ratio_db(distant, 0.3 * direct), 11))

        yield scene("overlap", placed(talker, 10), under(voice, bed, 30), np.resize(placed(other, 0), len(voice)))

        band = filtered(at_level(talker, 0, 8), "band", (500, 2500))
        radio = placed(filtered(np.tanh(100 * band), "band", (500, 2800)), 0)
        yield scene("radio", radio, under(radio, bed, 20))

        hall = placed(filtered(in_room(talker, response[DIRECT_SAMPLES:]), "band", (500, 4000)), 0)
        yield scene("loudspeaker", hall, under(hall, bed, 20), direct=placed(filtered(direct, "band", (500, 4000)), 0))

    for kind, lowest_hz in ("whisper", 150), ("acted", 50):
        for index, take in enumerate(read_all(folder / kind)):
            voice = placed(filtered(take, "high", lowest_hz), 0)
            yield scene(kind, voice, under(voice, beds[index % len(beds)], 15))


def mains(base_hz: float, harmonics: int, length: int, random: np.random.Generator) -> Samples:
    """Hum whose frequency wanders by 0.02 Hz, as the grid's does."""
    time_s = np.arange(length) / RATE
    cycles = np.cumsum(base_hz + random.uniform(-0.05, 0.05) + 0.02 * np.sin(time_s / 2)) / RATE
    hum = np.zeros(length, np.float32)
    for order, strength in enumerate(random.uniform(0.2, 1, harmonics), 1):
        turns = (order * cycles + random.random()) % 1
        hum += np.float32(strength / order**0.7) * np.sin(2 * np.pi * turns, dtype=np.float32)
    return hum


def read_aloud(talker: Samples) -> tuple[Samples, np.ndarray]:
    """Six phrases of 2 s, 0.7 s apart; and a mask of the last 0.5 s of each pause."""
    phrases = at_level(talker, 0, 12).reshape(6, -1) * signal.windows.tukey(2 * RATE, 0.02)
    pauses = np.pad(np.ones((6, RATE // 2), bool), ((0, 0), (2 * RATE + RATE // 5, 0)))
    return np.pad(phrases, ((0, 0), (0, 7 * RATE // 10))).ravel(), pauses.ravel()


def noise_left(voice: Samples, noise: Samples, pauses: np.ndarray, output: Samples) -> Figures:
    """How far the pauses fall; and how far the error under the words does, damage to the voice included."""
    words = np.abs(voice) > 0
    words[: SETTLING_S * RATE] = False
    return {
        "pause_db": ratio_db(noise[pauses], output[pauses]),
        "words_db": ratio_db(noise[words], (output - voice)[words]),
    }


def faint(folder: Path) -> Iterator[Item]:
    """An audiobook: a close voice over noise 25 or 35 dB under it, which must go all the same."""
    random = np.random.default_rng(4)
    beds = read_all(folder / "beds")
    for index, talker in enumerate(read_all(folder / "studio")):
        voice, pauses = read_aloud(talker)
        white = hiss(len(voice), random)
        noises = {
            "hum": mains(50 + 10 * (index % 2), 1 + index, len(voice), random),
            "buzz": mains(60 - 10 * (index % 2), 60, len(voice), random),
            "rumble": filtered(white, "low", 70),
            "hiss": white,
            "room": beds[2 * index % len(beds)],
        }
        for kind, noise in noises.items():
            noise = under(voice, noise, 25 + 10 * (index // 3 % 2))
            yield Item(f"faint/{kind}", voice + noise, partial(noise_left, voice, noise, pauses))


def dry(folder: Path) -> Iterator[Item]:
    """Speech with no noise and no room: the best output is the input."""
    for talker in read_all(folder / "studio"):
        voice = at_level(talker, 0, 12)
        yield Item("dry", voice, partial(fidelity, voice))


def echo(folder: Path) -> Iterator[Item]:
    """Measured rooms over a faint ambience, against the direct sound; then recordings made in such rooms."""
    studio, beds = read_all(folder / "studio"), read_all(folder / "beds")
    for index, response in enumerate(read_all(folder / "responses")):
        talker = studio[index % len(studio)]
        voice = at_level(talker[index // len(studio) * 8 * RATE % len(talker) :], 0, 8)
        wet, direct = in_room(voice, response), in_room(voice, response[:DIRECT_SAMPLES])
        scale = voice.std() / wet.std()
        noisy = wet * scale + under(wet, beds[index % len(beds)], 25)
        yield Item("echo/measured", noisy, partial(fidelity, direct * scale))
    for take in read_all(folder / "echoing"):
        yield Item("echo/real", at_level(take, 0), dnsmos)
