"""What the network sees. `engine/src/hybrid/features.rs` computes the same, frame by frame."""

import torch
from torch import Tensor, nn

from hushmark_lab.network.scan import scan
from hushmark_lab.network.spectrum import BANDS, HOP_S, band_weights

CHANNELS = 3
RUMBLE_BANDS = 3  # left out of the level
LEVEL_MEMORY_S, BAND_MEMORY_S = 2.0, 1.0
PEAK_RELEASE_DB_PER_S = 0.05  # slow enough to remember a talker through minutes of pause
DEEPEST_PAUSE_DB = 30
TINY_POWER, EMPTY_BAND = 1e-20, 1e-8  # the second is relative to the level
COMPRESSION = 0.15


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
        """The memory before any sound: frames heard, level, peak and the bands' means."""
        return [self.pool.new_zeros(rows, width) for width in (1, 1, 1, BANDS)]

    def forward(self, power: Tensor, memory: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        heard, level, peak, means = memory
        elapsed = torch.arange(1, power.shape[1] + 1, device=power.device)[:, None]
        heard = heard[:, None] + elapsed

        def running_mean(values: Tensor, first: Tensor, seconds: float) -> Tensor:
            return scan((1 / heard).clamp(min=HOP_S / seconds), values, first)

        bands = power @ self.pool
        loudness = bands[..., RUMBLE_BANDS:].mean(-1, keepdim=True) + TINY_POWER
        level = running_mean(loudness, level, LEVEL_MEMORY_S)
        release = 10 ** (-PEAK_RELEASE_DB_PER_S * HOP_S / 10 * elapsed)
        peak = release * torch.maximum((level / release).cummax(1).values, peak[:, None])
        pause = (level / peak).clamp(min=10 ** (-DEEPEST_PAUSE_DB / 10))

        relative = bands / level + EMPTY_BAND
        logs = torch.log10(relative)
        means = running_mean(logs, means, BAND_MEMORY_S)
        features = torch.stack([logs / 2 + 1, (relative * pause) ** COMPRESSION, logs - means], -1)
        return features, [values[:, -1] for values in (heard, level, peak, means)]
