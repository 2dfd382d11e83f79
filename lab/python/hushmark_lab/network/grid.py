"""The 16-bit grid that the engine keeps most weights on."""

import torch
from torch import nn

from hushmark_lab.network.model import GainNet, Stages

WEIGHT_LENGTH = 32_700  # as in engine/src/nn/linear.rs


@torch.no_grad()
def snap(model: Stages) -> None:
    """Rounds each row of weights as the engine will, so that both run the same ones."""
    in_floats = ("embed", "expand") if isinstance(model, GainNet) else ("expand",)
    for name, layer in model.named_modules():
        if isinstance(layer, nn.Linear) and not name.endswith(in_floats):
            matrix = layer.weight
            for _ in range(2):  # rounding can lengthen a row into the next grid
                step = (matrix.norm(dim=1, keepdim=True).clamp(min=1e-12) / WEIGHT_LENGTH).log2().ceil().exp2()
                matrix.copy_((matrix / step).round() * step)
