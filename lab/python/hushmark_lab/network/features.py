"""What the network sees. `engine/src/nn/features.rs` computes the same, frame by frame."""

import torch
from torch import Tensor, nn

from hushmark_lab.network.scan import scan
from hushmark_lab.network.spectrum import BANDS, HOP_S, band_weights

CHANNELS = 3
RUMBLE_BANDS = 3  # left out of the level
LEVEL_MEMORY_S, BAND_MEMORY_S = 2.0, 1.0
PEAK_RELEASE_DB_PER_S = 0.05  # slow enough to remember a talker through minutes of pause
DEEPEST_PAUSE_DB = 30
# The level is never further over the envelope than this, so that a blast does not hide the quiet voice after it.
LEVEL_OVER_ENVELOPE_DB, ENVELOPE_RELEASE_DB_PER_S = 25, 180
TINY_POWER, EMPTY_BAND = 1e-20, 1e-8  # the second is relative to the level
COMPRESSION = 0.15


def released_peak(values: Tensor, first: Tensor, release_db_per_s: float) -> Tensor:
    """The greatest of the powers so far, each lowered for its age."""
    elapsed = torch.arange(1, values.shape[1] + 1, device=values.device)[:, None]
    fall_bels = release_db_per_s * HOP_S / 10 * elapsed.double()
    peak_bels = torch.maximum((values.log10() + fall_bels).cummax(1).values, first[:, None].log10())
    return (10 ** (peak_bels - fall_bels)).float()


def capped_mean(rate: Tensor, values: Tensor, first: Tensor, cap: Tensor) -> Tensor:
    """`mean = min(mean + rate * (value - mean), cap)` frame by frame, in closed form."""
    decay = torch.where(rate < 1, 1 - rate, 1).double().cumprod(1)
    gathered = (rate * values / decay).cumsum(1)
    start = torch.minimum((cap / decay - gathered).cummin(1).values, first[:, None])
    return torch.maximum((decay * (start + gathered)).float(), torch.minimum(rate * values, cap))


class Features(nn.Module):
    """Power [rows, frames, BINS] to [rows, frames, BANDS, CHANNELS], whatever the input level.

    The channels are each band's log power against the recent level, its compressed power against
    the level's slowly released peak, and its log power against its own recent mean.
    """

    def __init__(self) -> None:
        super().__init__()
        weights = band_weights()
        self.register_buffer("pool", weights / weights.sum(0), persistent=False)

    def cold(self, rows: int) -> list[Tensor]:
        """The memory before any sound: frames heard, envelope, level, peak and the bands' means."""
        return [self.pool.new_zeros(rows, width) for width in (1, 1, 1, 1, BANDS)]

    def forward(self, power: Tensor, memory: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        heard, envelope, level, peak, means = memory
        heard = heard[:, None] + torch.arange(1, power.shape[1] + 1, device=power.device)[:, None]

        def rate(memory_s: float) -> Tensor:
            return (1 / heard).clamp(min=HOP_S / memory_s)

        bands = power @ self.pool
        loudness = bands[..., RUMBLE_BANDS:].mean(-1, keepdim=True) + TINY_POWER
        envelope = released_peak(loudness, envelope, ENVELOPE_RELEASE_DB_PER_S)
        level = capped_mean(rate(LEVEL_MEMORY_S), loudness, level, envelope * 10 ** (LEVEL_OVER_ENVELOPE_DB / 10))
        peak = released_peak(level, peak, PEAK_RELEASE_DB_PER_S)
        pause = (level / peak).clamp(min=10 ** (-DEEPEST_PAUSE_DB / 10))

        relative = bands / level + EMPTY_BAND
        logs = torch.log10(relative)
        means = scan(rate(BAND_MEMORY_S), logs, means)
        features = torch.stack([logs / 2 + 1, (relative * pause) ** COMPRESSION, logs - means], -1)
        return features, [values[:, -1] for values in (heard, envelope, level, peak, means)]
