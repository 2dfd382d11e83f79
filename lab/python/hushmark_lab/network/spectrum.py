"""The engine's framing at 48 kHz, and the bands that the network sees."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from hushmark_lab.audio import RATE

FRAME, HOP, BINS = 1536, 768, 769
HOP_S, BIN_HZ = HOP / RATE, RATE / FRAME
FINE_BANDS, BANDS = 128, 192  # single bins up to 4 kHz, then log-spaced bands


def window(device: torch.device) -> Tensor:
    return torch.sin(math.pi * (torch.arange(FRAME, device=device) + 0.5) / FRAME)


def stft(samples: Tensor) -> Tensor:
    """[..., frames * HOP] to [..., frames, BINS]."""
    return torch.fft.rfft(F.pad(samples, (HOP, 0)).unfold(-1, FRAME, HOP) * window(samples.device))


def istft(spectrum: Tensor) -> Tensor:
    """Undoes `stft`, except that the last hop fades out."""
    early, late = (torch.fft.irfft(spectrum) * window(spectrum.device)).chunk(2, -1)
    return (late + F.pad(early[..., 1:, :], (0, 0, 0, 1))).flatten(-2)


def power_of(spectrum: Tensor) -> Tensor:
    return spectrum.real**2 + spectrum.imag**2


def band_weights() -> Tensor:
    """[BINS, BANDS] triangles whose rows sum to one."""
    wide = ((BINS - 1) / FINE_BANDS) ** torch.linspace(0, 1, BANDS - FINE_BANDS)
    centres = torch.cat([torch.arange(FINE_BANDS), FINE_BANDS * wide])
    bins = torch.arange(BINS).float()
    upper = torch.searchsorted(centres, bins).clamp(1, BANDS - 1)
    share = ((bins - centres[upper - 1]) / (centres[upper] - centres[upper - 1])).clamp(0, 1)
    return torch.lerp(*(F.one_hot(b, BANDS).float() for b in (upper - 1, upper)), share[:, None])
