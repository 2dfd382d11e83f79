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


def capped_gain(logits: Tensor) -> Tensor:
    """Capped at one, yet still able to learn there."""
    gain = OVERSHOOT * logits.sigmoid()
    return gain - (gain - 1).relu().detach()


def restarted(memory: list[Tensor], cold: Tensor) -> list[Tensor]:
    """The memory with the rows cleared where `cold` is true."""
    return [torch.where(cold.view(-1, *[1] * (values.ndim - 1)), 0, values) for values in memory]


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


class Stages(nn.Module):
    """What both networks are made of: an embedding of each patch, pairs of blocks, and a head."""

    def __init__(self, inputs: int, depth: int, outputs: int) -> None:
        super().__init__()
        self.half_products = False  # in bfloat16, for training where that is quicker
        self.embed = nn.Linear(inputs, WIDTH)
        self.position = nn.Parameter(torch.randn(PATCHES, WIDTH) * 0.3)
        self.blocks = nn.ModuleList(kind() for kind in depth * [WholeSpectrum, Block])
        self.head = nn.Linear(WIDTH, outputs)
        self.head.weight.data *= 0.2
        self.register_buffer("spread", band_weights().T.contiguous(), persistent=False)

    def cold(self, rows: int) -> list[Tensor]:
        """The memory before any sound, which is all zeros."""
        return [self.position.new_zeros(rows, *block.state_shape) for block in self.blocks]

    def through(
        self, inputs: Tensor, memory: list[Tensor], carried: Tensor | float = 0.0
    ) -> tuple[list[Tensor], Tensor, list[Tensor]]:
        """The patches after each block, what the head makes of the last, and the blocks' states.

        Each patch emits the weights of a linear read-out of its own bands' features.
        """
        patches, states = [], []
        with torch.autocast(inputs.device.type, torch.bfloat16, enabled=self.half_products, cache_enabled=False):
            x = self.embed(inputs)
            x = x + self.position.to(x.dtype) + carried
            for block, before in zip(self.blocks, memory, strict=False):
                x, state = block(x, before)
                patches.append(x)
                states.append(state)
            return patches, self.head(normalise(x)), states


class GainNet(Stages):
    """Power to gain, both [rows, frames, BINS]. Its memory carries a stream from call to call."""

    def __init__(self) -> None:
        super().__init__(2 * PATCH * CHANNELS, DEPTH, PATCH * (CHANNELS + 1))
        self.features = Features()

    def cold(self, rows: int) -> list[Tensor]:
        return super().cold(rows) + self.features.cold(rows)

    def run(self, power: Tensor, memory: list[Tensor]) -> tuple[list[Tensor], Tensor, Tensor, list[Tensor]]:
        """The patches after each block, the features, the gain per band and the memory."""
        features, heard = self.features(power, memory[len(self.blocks) :])
        padded = F.pad(features, (0, 0, PATCH // 2, PATCH // 2)).flatten(-2)
        patches, head, states = self.through(padded.unfold(-1, 2 * PATCH * CHANNELS, PATCH * CHANNELS), memory)
        head = head.reshape(*features.shape[:-1], CHANNELS + 1)
        return patches, features, capped_gain(head[..., -1] + (head[..., :-1] * features).sum(-1)), states + heard

    def forward(self, power: Tensor, memory: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        *_, gain, memory = self.run(power, memory)
        return gain @ self.spread, memory
