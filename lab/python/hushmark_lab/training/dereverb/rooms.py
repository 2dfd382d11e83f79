"""Endless rooms, varied from measured, simulated and modelled ones."""

import math
import random
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from hushmark_lab import audio
from hushmark_lab.audio import RATE
from hushmark_lab.network.spectrum import HOP, istft, stft
from hushmark_lab.training.bank import read_responses
from hushmark_lab.training.dereverb.simulation import LEAD_SAMPLES, simulate
from hushmark_lab.training.dice import amplitude
from hushmark_lab.training.studio import DIRECT_S, Studio

RESPONSE_SAMPLES = 128 * HOP  # 2 s
SIMULATED_ROOMS = 120
NEPERS_IN_60_DB = math.log(1000)


def unit(responses: Tensor) -> Tensor:
    return responses / (responses.norm(dim=1, keepdim=True) + 1e-9)


class Rooms:
    """Responses are [rows, RESPONSE_SAMPLES], and start 1 ms before the direct sound."""

    def __init__(self, studio: Studio, folder: Path, seed: int) -> None:
        self.studio, self.time_s = studio, studio.time_s[:, :RESPONSE_SAMPLES]
        self.impulse = (studio.sample[:, :RESPONSE_SAMPLES] == LEAD_SAMPLES).float()
        self.measured = read_responses(audio.find(folder / "responses"), RESPONSE_SAMPLES).to(studio.device)
        self.simulated = simulate(SIMULATED_ROOMS, RESPONSE_SAMPLES, seed).to(studio.device)

    def one_of(self, bank: Tensor) -> Tensor:
        return bank[self.studio.index(len(bank))[:, 0]]

    def modelled_tail(self) -> Tensor:
        """Noise that thickens, and decays at two rates that both vary with frequency."""
        studio, frame_s = self.studio, self.time_s[:, ::HOP, None]
        treble = 1 + (studio.hz / studio.spread(2500, 12_000)) ** 1.3
        decay_s = (studio.spread(0.2, 1.9) * studio.equaliser(2, studio.uniform(-0.8, 0.6)) / treble)[:, None]
        late = torch.exp(-NEPERS_IN_60_DB * frame_s / decay_s)
        early = late ** studio.spread(1.5, 6)[..., None] * (studio.spread(0.5, 6) * studio.chance(0.6))[..., None]
        colour = studio.equaliser(4, studio.uniform(-2, 0.5))[:, None]
        tail = istft(stft(studio.normal(RESPONSE_SAMPLES)) * (early + late) * colour)
        density = ((self.time_s / studio.spread(0.005, 0.08)) ** 2 + 0.01).clamp(max=1)
        return (
            tail
            * studio.chance(density, RESPONSE_SAMPLES)
            * density.rsqrt()
            * (self.time_s > studio.spread(0.002, 0.02))
        )

    def behind_a_direct_sound(self, tail: Tensor) -> Tensor:
        """The tail at a drawn level in the band of speech, where an impulse has little of its energy."""
        tail = F.pad(tail, (0, RESPONSE_SAMPLES - tail.shape[1])) * (self.time_s >= DIRECT_S)
        hz = torch.fft.rfftfreq(RESPONSE_SAMPLES, 1 / RATE, device=tail.device)
        level = torch.fft.rfft(tail)[:, (hz > 150) & (hz < 3000)].abs().square().mean(1, keepdim=True).sqrt()
        return self.impulse + tail / (level + 1e-9) * amplitude(self.studio.uniform(-13, 8))

    def draw(self) -> Tensor:
        odds = {
            lambda: self.one_of(self.measured): 38 if len(self.measured) else 0,
            lambda: self.one_of(self.simulated): 22,
            lambda: self.behind_a_direct_sound(self.modelled_tail()): 28,
            lambda: self.behind_a_direct_sound(self.one_of(self.studio.rooms)): 12,
        }
        (source,) = random.choices(list(odds), list(odds.values()))
        return self.moved(source(), 1.3, 4)

    def moved(self, response: Tensor, stretch: float, change_db: float) -> Tensor:
        """The same direct sound, with the reflections up to `stretch` times sooner or later, and louder or quieter."""
        studio = self.studio
        after_s = (self.time_s - DIRECT_S) * studio.spread(1 / stretch, stretch)
        position = ((DIRECT_S + after_s) * RATE).clamp(0, RESPONSE_SAMPLES - 2)
        left, right = (response.gather(1, position.long() + step) for step in (0, 1))
        tail = torch.lerp(left, right, position.frac()) * amplitude(studio.uniform(-change_db, change_db))
        return unit(torch.where(self.time_s < DIRECT_S, response, tail * (position < RESPONSE_SAMPLES - 2)))
