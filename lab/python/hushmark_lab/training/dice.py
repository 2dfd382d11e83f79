"""Random values for a batch, one row per clip, shaped to broadcast over time or frequency."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from hushmark_lab.network.spectrum import BIN_HZ, BINS


def amplitude(db: Tensor) -> Tensor:
    return torch.exp(db * (math.log(10) / 20))


class Dice:
    def __init__(self, rows: int, device: torch.device) -> None:
        self.rows, self.device = rows, device
        self.hz = torch.arange(BINS, device=device)[None] * BIN_HZ

    def uniform(self, low: float, high: float, count: int = 1) -> Tensor:
        return torch.rand(self.rows, count, device=self.device) * (high - low) + low

    def spread(self, low: float, high: float, count: int = 1) -> Tensor:
        """Uniform on a logarithmic scale."""
        return self.uniform(math.log(low), math.log(high), count).exp()

    def chance(self, probability: float | Tensor, count: int = 1) -> Tensor:
        return self.uniform(0, 1, count) < probability

    def index(self, size: int) -> Tensor:
        return torch.randint(size, (self.rows, 1), device=self.device)

    def normal(self, count: int) -> Tensor:
        return torch.randn(self.rows, count, device=self.device)

    def wander(self, knots: int, length: int) -> Tensor:
        """Straight lines between normal values."""
        return F.interpolate(self.normal(knots)[:, None], length, mode="linear")[:, 0]

    def equaliser(self, depth_db: float, tilt_db_per_octave: Tensor | float = 0.0) -> Tensor:
        """[rows, BINS] amplitudes of a smooth ripple over a tilt that pivots near 1 kHz."""
        octave = torch.log2((self.hz + 40) / 1000)
        order = torch.arange(1, 7, device=self.device)[:, None]
        waves = torch.cos(0.45 * order * octave + self.uniform(0, math.tau, 6)[..., None])
        ripple = (self.uniform(-1, 1, 6)[..., None] * waves / order.sqrt()).sum(1)
        return amplitude(ripple * self.uniform(0, depth_db) + tilt_db_per_octave * octave)
