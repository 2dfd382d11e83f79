"""Shoebox rooms from cupboards to halls, by image sources and ray tracing."""

import numpy as np
import pyroomacoustics as pra
import torch
from torch import Tensor

from hushmark_lab.audio import RATE

OCTAVES_HZ = [125 * 2**octave for octave in range(7)]
WALLS = "east", "west", "north", "south", "ceiling", "floor"
MICROPHONES = 3  # per room, since they share its rays
LEAD_SAMPLES = RATE // 1000  # before the direct sound, as in `responses/`


def simulated_room(random: np.random.Generator, length: int) -> list[np.ndarray]:
    """The responses from one talker to each microphone."""

    def spread(low: float, high: float) -> float:
        return float(np.exp(random.uniform(np.log(low), np.log(high))))

    def wall() -> pra.Material:
        tilt = np.linspace(-1, 1, len(OCTAVES_HZ)) * random.uniform(-0.2, 0.8)
        shares = absorption * spread(0.5, 2) * np.exp(tilt + random.normal(0, 0.15, len(OCTAVES_HZ)))
        return pra.Material({"coeffs": shares.clip(0.02, 0.95), "center_freqs": OCTAVES_HZ}, spread(0.05, 0.5))

    side_m = spread(2.2, 18)
    size_m = np.array([side_m * spread(1, 2.2), side_m, 2.1 + side_m * spread(0.05, 0.4)])
    absorption = spread(0.07, 0.45)
    materials = {name: wall() for name in WALLS}
    room = pra.ShoeBox(size_m, RATE, materials=materials, max_order=5, air_absorption=True, ray_tracing=True)
    room.set_ray_tracing(n_rays=2000, receiver_radius=size_m.min() / 4, time_thres=length / RATE)

    lowest, highest = np.full(3, 0.3), np.minimum(size_m - 0.3, [np.inf, np.inf, 2])
    talker = random.uniform(lowest, highest)
    room.add_source(talker)
    places = []
    for _ in range(MICROPHONES):
        way = random.uniform(lowest, highest) - talker
        places.append(talker + way * min(1, spread(0.25, 6) / np.linalg.norm(way)))
    room.add_microphone_array(np.array(places).T)
    room.compute_rir()

    delays = np.linalg.norm(places - talker, axis=1) / room.c * RATE + pra.constants.get("frac_delay_length") // 2
    starts = (delays.round().astype(int) - LEAD_SAMPLES).clip(0)
    return [response[start:][:length] for (response,), start in zip(room.rir, starts, strict=True)]


def simulate(rooms: int, length: int, seed: int) -> Tensor:
    """[rooms * MICROPHONES, length] responses."""
    random = np.random.default_rng(seed)
    pra.random.seed(numpy=seed, libroom=seed)
    responses = [response for _ in range(rooms) for response in simulated_room(random, length)]
    return torch.from_numpy(np.stack([np.pad(each, (0, length - len(each))) for each in responses])).float()
