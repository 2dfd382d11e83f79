"""`state += rate * (value - state)` along dimension 1, as an operator with a gradient."""

from typing import Any

import torch
from torch import Tensor


def scan(rate: Tensor, value: Tensor, first: Tensor) -> Tensor:
    """Every frame's state, from `first` on. No gradient flows back to `first`."""
    if value.is_cpu:  # the GPU's kernel keeps its own state in single precision
        rate, value = rate.to(first.dtype), value.to(first.dtype)
    return _states(rate.expand_as(value).contiguous(), value.contiguous(), first.contiguous())


@torch.library.custom_op("hushmark::scan", mutates_args=())
def _states(rate: Tensor, value: Tensor, first: Tensor) -> Tensor:
    states = torch.empty_like(value)
    if value.is_cuda:
        from hushmark_lab.network import scan_cuda

        scan_cuda.launch(scan_cuda.forward, rate, value, first, states)
        return states
    state = first
    for target, share, result in zip(value.unbind(1), rate.unbind(1), states.unbind(1), strict=True):
        state = torch.lerp(state, target, share, out=result)
    return states


@torch.library.custom_op("hushmark::scan_back", mutates_args=())
def _state_gradients(rate: Tensor, d_states: Tensor) -> Tensor:
    """Each state's whole gradient: its own, and what it passes on to later frames."""
    if rate.is_cuda:
        from hushmark_lab.network import scan_cuda

        whole = torch.empty_like(d_states)
        scan_cuda.launch(scan_cuda.backward, rate, d_states, whole)
        return whole
    whole = d_states.clone()
    frames, keep = whole.unbind(1), (1 - rate).unbind(1)
    for frame in reversed(range(len(frames) - 1)):
        frames[frame].addcmul_(frames[frame + 1], keep[frame + 1])
    return whole


def _remember(ctx: Any, inputs: tuple[Tensor, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs, output)


def _backward(ctx: Any, d_states: Tensor) -> tuple[Tensor, Tensor, None]:
    rate, value, first, states = ctx.saved_tensors
    whole = _state_gradients(rate, d_states.contiguous())
    before = torch.cat([first[:, None].to(states.dtype), states[:, :-1]], 1)
    return whole * (value - before), whole * rate, None


_states.register_fake(lambda rate, value, first: torch.empty_like(value))
_state_gradients.register_fake(lambda rate, d_states: torch.empty_like(d_states))
_states.register_autograd(_backward, setup_context=_remember)
