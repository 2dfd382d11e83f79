"""Triton kernels for `scan`: one thread walks one lane through time."""

import triton
import triton.language as tl
from torch import Tensor

LANES = 128


def launch(kernel: triton.JITFunction, *tensors: Tensor) -> None:
    rows, frames = tensors[0].shape[:2]
    width = tensors[0].numel() // (rows * frames)
    kernel[rows, triton.cdiv(width, LANES)](*tensors, frames, width, lanes=LANES, num_warps=2)


@triton.jit
def forward(
    rate: tl.tensor,
    value: tl.tensor,
    first: tl.tensor,
    states: tl.tensor,
    frames: tl.tensor,
    width: tl.constexpr,
    lanes: tl.constexpr,
) -> None:
    row, lane = tl.program_id(0).to(tl.int64), tl.program_id(1) * lanes + tl.arange(0, lanes)
    live = lane < width
    state = tl.load(first + row * width + lane, live).to(tl.float32)
    for frame in tl.range(0, frames, num_stages=8):
        at = (row * frames + frame) * width + lane
        step = tl.load(value + at, live).to(tl.float32) - state
        state += tl.load(rate + at, live).to(tl.float32) * step
        tl.store(states + at, state, live)


@triton.jit
def backward(
    rate: tl.tensor,
    d_states: tl.tensor,
    whole: tl.tensor,
    frames: tl.tensor,
    width: tl.constexpr,
    lanes: tl.constexpr,
) -> None:
    row, lane = tl.program_id(0).to(tl.int64), tl.program_id(1) * lanes + tl.arange(0, lanes)
    live = lane < width
    carry = tl.zeros([lanes], tl.float32)
    for step in tl.range(0, frames, num_stages=8):
        at = (row * frames + frames - 1 - step) * width + lane
        carry += tl.load(d_states + at, live).to(tl.float32)
        tl.store(whole + at, carry, live)
        carry *= 1 - tl.load(rate + at, live).to(tl.float32)
