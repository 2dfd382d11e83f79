"""A causal gain network over patches of bands, with weights shared across frequency."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from hushmark_lab.network.features import CHANNELS, Features
from hushmark_lab.network.scan import scan
from hushmark_lab.network.spectrum import BANDS, band_weights

PATCH = 8
PATCHES = BANDS // PATCH
WIDTH, DEPTH = 48, 4
NARROW, HIDDEN = 8, 128  # of the whole-spectrum layers: values per patch, and states
OVERSHOOT = 1.1  # lets a finite logit reach a gain of one
FIRST_RATE_LOGITS = -4, 2  # untrained memories run from about a second down to a frame


def normalise(x: Tensor) -> Tensor:
    return F.rms_norm(x, x.shape[-1:], eps=1e-5)


class Recurrence(nn.Linear):
    """A gated linear recurrence over time: the input sets the rate, the candidate and the gate."""

    def __init__(self, inputs: int, states: int) -> None:
        super().__init__(inputs, 3 * states)
        self.bias.data[:states] = torch.linspace(*FIRST_RATE_LOGITS, states)

    def forward(self, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        rate, candidate, gate = super().forward(x).chunk(3, -1)
        states = scan(rate.sigmoid(), candidate, state)
        return states * F.silu(gate), states[:, -1].detach()


class WholeSpectrum(nn.Module):
    """One recurrence over all patches at once: many weights for few multiplications."""

    state_shape = (HIDDEN,)

    def __init__(self) -> None:
        super().__init__()
        self.squeeze = nn.Linear(WIDTH, NARROW, bias=False)
        self.time_in = Recurrence(PATCHES * NARROW, HIDDEN)
        self.time_out = nn.Linear(HIDDEN, PATCHES * NARROW)
        self.expand = nn.Linear(NARROW, WIDTH, bias=False)

    def forward(self, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        whole, state = self.time_in(self.squeeze(normalise(x)).flatten(-2), state)
        return x + self.expand(self.time_out(whole).unflatten(-1, (PATCHES, NARROW))), state


class Block(nn.Module):
    """A recurrence within each patch, then a gated mix across patches."""

    state_shape = (PATCHES, WIDTH)

    def __init__(self) -> None:
        super().__init__()
        self.time_in = Recurrence(WIDTH, WIDTH)
        self.time_out = nn.Linear(WIDTH, WIDTH, bias=False)
        self.mix_in = nn.Linear(WIDTH, 2 * WIDTH)
        self.mix = nn.Parameter(torch.randn(PATCHES, PATCHES) * 0.5 / math.sqrt(PATCHES))
        self.mix_out = nn.Linear(WIDTH, WIDTH, bias=False)

    def forward(self, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        recalled, state = self.time_in(normalise(x), state)
        x = x + self.time_out(recalled)
        gate, values = self.mix_in(normalise(x)).chunk(2, -1)
        return x + self.mix_out(F.silu(gate) * (self.mix @ values + 1)), state


class GainNet(nn.Module):
    """Power to gain, both [rows, frames, BINS]. Its memory carries a stream from call to call."""

    def __init__(self) -> None:
        super().__init__()
        self.half_products = False  # in bfloat16, for training where that is quicker
        self.features = Features()
        self.embed = nn.Linear(2 * PATCH * CHANNELS, WIDTH)
        self.position = nn.Parameter(torch.randn(PATCHES, WIDTH) * 0.3)
        self.blocks = nn.ModuleList(kind() for kind in DEPTH * [WholeSpectrum, Block])
        self.head = nn.Linear(WIDTH, PATCH * (CHANNELS + 1))
        self.head.weight.data *= 0.2
        self.register_buffer("spread", band_weights().T.contiguous(), persistent=False)

    def cold(self, rows: int) -> list[Tensor]:
        """The memory before any sound, which is all zeros."""
        states = [self.position.new_zeros(rows, *block.state_shape) for block in self.blocks]
        return states + self.features.cold(rows)

    def forward(self, power: Tensor, memory: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        features, heard = self.features(power, memory[len(self.blocks) :])
        states = []
        with torch.autocast(power.device.type, torch.bfloat16, enabled=self.half_products, cache_enabled=False):
            padded = F.pad(features, (0, 0, PATCH // 2, PATCH // 2)).flatten(-2)
            x = self.embed(padded.unfold(-1, 2 * PATCH * CHANNELS, PATCH * CHANNELS))
            x = x + self.position.to(x.dtype)
            for block, before in zip(self.blocks, memory, strict=False):
                x, state = block(x, before)
                states.append(state)
            # Each patch emits the weights of a linear read-out of its own bands' features.
            head = self.head(normalise(x)).reshape(*features.shape[:-1], CHANNELS + 1)
        gain = OVERSHOOT * (head[..., -1] + (head[..., :-1] * features).sum(-1)).sigmoid()
        gain = gain - (gain - 1).relu().detach()  # capped at one, yet still able to learn there
        return gain @ self.spread, states + heard
