"""Muon for the hidden matrices and Adam for the rest, in a form that a CUDA graph can replay."""

from collections import defaultdict

import torch
from torch import Tensor, nn

MUON_RATE, ADAM_RATE = 1e-2, 4e-3
MOMENTUM, WEIGHT_DECAY, GRADIENT_LIMIT = 0.95, 0.02, 0.5
NEWTON_SCHULZ, NEWTON_SCHULZ_STEPS = (3.4445, -4.775, 2.0315), 5


def orthogonalise(matrices: Tensor) -> Tensor:
    """Moves every singular value of each matrix in a stack towards one."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT
    linear, cubic, quintic = NEWTON_SCHULZ
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-9)
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = x @ x.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
        x = torch.baddbmm(x, polynomial, x, beta=linear)
    return x


class Optimiser:
    """`scale` is the learning-rate schedule: fill it before each step."""

    def __init__(self, model: nn.Module) -> None:
        self.parameters = list(model.parameters())
        by_shape: dict[torch.Size, list[Tensor]] = defaultdict(list)
        rest: list[Tensor] = []
        for name, parameter in model.named_parameters():
            hidden = name.endswith("weight") and not name.startswith("head")
            (by_shape[parameter.shape] if hidden else rest).append(parameter)
        self.stacks = [(same, torch.zeros_like(torch.stack(same))) for same in by_shape.values()]
        self.scale, self.adam_rate = (rest[0].new_zeros(()) for _ in range(2))
        cuda = self.scale.is_cuda
        self.adam = torch.optim.Adam(rest, self.adam_rate, (0.9, 0.98), capturable=cuda, fused=cuda)

    @torch.no_grad()
    def step(self) -> None:
        nn.utils.clip_grad_norm_(self.parameters, GRADIENT_LIMIT)
        for parameter in self.parameters:  # one overflow then costs a step, and not the run
            parameter.grad.nan_to_num_(0, 0, 0)
        self.adam_rate.copy_(ADAM_RATE * self.scale)
        self.adam.step()
        for matrices, momentum in self.stacks:
            gradients = torch.stack([matrix.grad for matrix in matrices])
            momentum.lerp_(gradients, 1 - MOMENTUM)
            rows, columns = matrices[0].shape
            change = orthogonalise(gradients.lerp(momentum, MOMENTUM)) * max(1, rows / columns) ** 0.5
            change = (change + WEIGHT_DECAY * torch.stack(matrices)) * (MUON_RATE * self.scale)
            torch._foreach_sub_(matrices, change.contiguous().unbind())
