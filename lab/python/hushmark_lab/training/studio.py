"""The means of making clips: excerpts, bursts, rooms and colouring.

The numbers in the recipes that use these are the ranges of random draws, in seconds, hertz,
decibels or plain ratios, as the receiving name says.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from hushmark_lab.audio import RATE
from hushmark_lab.network.spectrum import HOP, power_of, stft
from hushmark_lab.training.bank import ROOM_SAMPLES, Bank, Library
from hushmark_lab.training.dice import Dice, amplitude

CLIP_FRAMES = 640
CLIP_SAMPLES = CLIP_FRAMES * HOP
CLIP_S = CLIP_SAMPLES / RATE
DIRECT_S = 0.0035  # of a response, which starts 1 ms before its direct sound
TRANSFORM_STEP = 1 << 16  # small multiples of this are quick to transform
ACTIVE_SHARE = 0.02  # of a clip's mean power: quieter frames do not count towards its level


class Bursts(NamedTuple):
    """For each sample: which burst began last, how long ago, and how long it lasts."""

    number: Tensor
    within_s: Tensor
    length_s: Tensor

    def each(self, values: Tensor) -> Tensor:
        """One value per burst, spread over its samples."""
        return values.gather(1, self.number)

    def progress(self) -> Tensor:
        return (self.within_s / self.length_s).clamp(0, 1)

    def gate(self, attack_s: Tensor | float, release_s: Tensor | float) -> Tensor:
        rise, fall = self.within_s / attack_s, (self.length_s - self.within_s) / release_s
        return rise.clamp(0, 1) * fall.clamp(0, 1)


class Studio(Dice):
    """Works on [rows, CLIP_SAMPLES] samples."""

    def __init__(self, library: Library, rows: int) -> None:
        super().__init__(rows, library.rooms.device)
        self.banks, self.rooms, self.responses = library.banks, library.rooms, library.responses
        self.sample = torch.arange(CLIP_SAMPLES, device=self.device).double()[None]
        self.time_s = (self.sample / RATE).float()
        self.fine_hz = torch.fft.rfftfreq(CLIP_SAMPLES, 1 / RATE, device=self.device)[None] + 1e-3

    def hiss(self) -> Tensor:
        return self.normal(CLIP_SAMPLES)

    def drift(self, knots_per_s: float) -> Tensor:
        return self.wander(round(knots_per_s * CLIP_S) + 2, CLIP_SAMPLES)

    def cycles(self, hz: Tensor) -> Tensor:
        """The phase of a tone in turns; single precision would lose it within a second."""
        return (hz.double() / RATE).expand(-1, CLIP_SAMPLES).cumsum(1)

    def bursts(self, lengths_s: Tensor, gaps_s: Tensor) -> Bursts:
        """Bursts in a row, each after its gap."""
        starts = (lengths_s + gaps_s).cumsum(1) - lengths_s
        now = self.time_s.expand(self.rows, -1).contiguous()
        number = (torch.searchsorted(starts, now) - 1).clamp(min=0)
        return Bursts(number, now - starts.gather(1, number), lengths_s.gather(1, number))

    def excerpt(self, bank: Bank, stretch: float) -> Tensor:
        """One recording from a random point, up to `stretch` times faster or slower."""
        clip = bank.draw((self.rows, 1))
        offset = self.uniform(0, 1).double() * bank.length[clip]
        return bank.play(clip, offset + self.sample * self.spread(1 / stretch, stretch))

    def collage(self, bank: Bank, longest_s: Tensor, gaps_s: Tensor, stretch: float) -> Tensor:
        """One recording after each gap, cut to its longest."""
        count = gaps_s.shape[1]
        clips = bank.draw((self.rows, count), by_length=0.4)
        pace = RATE * self.spread(1 / stretch, stretch, count)
        lengths_s = torch.minimum(bank.length[clips] / pace, longest_s)
        offsets = (bank.length[clips] - lengths_s * pace) * self.uniform(0, 1, count)
        bursts = self.bursts(lengths_s, gaps_s)
        position = bursts.each(offsets).double() + bursts.within_s.double() * bursts.each(pace)
        level = bursts.each(amplitude(self.uniform(-6, 6, count)))
        return bank.play(bursts.each(clips), position) * bursts.gate(0.002, 0.03) * level

    def in_room(self, samples: Tensor, probability: float, wettest: float = 2.0) -> Tensor:
        room = self.rooms[self.index(len(self.rooms))[:, 0]]
        room = room * torch.exp(-self.time_s[:, :ROOM_SAMPLES] / self.spread(0.03, 0.5))
        room = room / (room.norm(dim=1, keepdim=True) + 1e-9) * self.spread(wettest / 20, wettest)
        return samples + convolved(samples, room) * self.chance(probability)

    def from_afar(self, samples: Tensor) -> Tensor:
        """Through a measured or a modelled room, with all of the direct sound, or as little as none."""
        time_s = self.time_s[:, :ROOM_SAMPLES]
        hiss = self.normal(ROOM_SAMPLES)
        dull = F.avg_pool1d(hiss[:, None], 17, 1, 8)[:, 0] * self.uniform(0, 6)
        decay = torch.exp(-6.9 * time_s / self.spread(0.15, 1.6))  # 60 dB in that time
        sparse = self.chance((time_s / self.spread(0.005, 0.08)) ** 2 + 0.01, ROOM_SAMPLES)
        tail = (hiss * decay ** self.uniform(1, 2) + dull * decay) * sparse
        modelled = tail / tail.norm(dim=1, keepdim=True) * self.spread(0.5, 4) + (time_s == 0)
        response = torch.where(self.chance(0.6), self.responses[self.index(len(self.responses))[:, 0]], modelled)
        response = response * torch.where(time_s < DIRECT_S, self.uniform(-0.4, 1.3).clamp(0, 1), 1)
        return convolved(samples, response / (response.norm(dim=1, keepdim=True) + 1e-9))

    def band_passed(
        self, samples: Tensor, low_hz: Tensor | float, high_hz: Tensor | float, order: Tensor | float = 4
    ) -> Tensor:
        skirts = (1 + (low_hz / self.fine_hz) ** order) * (1 + (self.fine_hz / high_hz) ** order)
        return torch.fft.irfft(torch.fft.rfft(samples) / skirts)

    def coloured(self, samples: Tensor, depth_db: float, tilt_db: Tensor | float = 0.0) -> Tensor:
        """The spectrum under a random equaliser, with unit power in its active frames.

        The equaliser comes before the framing, so that loud bands leak, and frame 0 splatters, as in a real take.
        """
        whole = torch.fft.rfft(samples)
        curve = F.interpolate(self.equaliser(depth_db, tilt_db)[:, None], whole.shape[1], None, "linear", True)
        spectrum = stft(torch.fft.irfft(whole * curve[:, 0]))
        return spectrum * active_power(spectrum).rsqrt()


def active_power(spectrum: Tensor) -> Tensor:
    """[rows, 1, 1]: the mean power of the frames that sound."""
    power = power_of(spectrum).sum(-1)
    active = power > power.mean(1, keepdim=True) * ACTIVE_SHARE
    return ((power * active).sum(1) / active.sum(1).clamp(min=1) + 1e-9)[:, None, None]


def convolved(samples: Tensor, response: Tensor) -> Tensor:
    size = math.ceil((CLIP_SAMPLES + response.shape[-1]) / TRANSFORM_STEP) * TRANSFORM_STEP
    return torch.fft.irfft(torch.fft.rfft(samples, size) * torch.fft.rfft(response, size))[..., :CLIP_SAMPLES]


def sine(cycles: Tensor) -> Tensor:
    return torch.sin(math.tau * cycles.frac().float())


def pulses(cycles: Tensor, harmonics: Tensor) -> Tensor:
    """That many equal harmonics at unit power, by the Dirichlet kernel's closed form."""
    turn = (cycles - cycles.round()).float()
    order = 2 * harmonics.floor() + 1
    return (order * torch.sinc(order * turn) / torch.sinc(turn) - 1) / (order - 1).sqrt()
