"""Trains for a fixed time, on a GPU where there is one."""

import random
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from hushmark_lab.network import weights
from hushmark_lab.network.model import GainNet
from hushmark_lab.network.spectrum import HOP_S
from hushmark_lab.training.bank import Library
from hushmark_lab.training.loss import WEIGHTS, Loss
from hushmark_lab.training.optimiser import Optimiser
from hushmark_lab.training.pools import shares
from hushmark_lab.training.scenes import CHUNK_FRAMES, Chunk, Scenes
from hushmark_lab.training.studio import Studio

WARM_UP_STEPS, DECAY_SHARE = 100, 0.8
ROWS_PER_STUDIO_ROW = 4
# A CPU has less memory for its pools than a GPU, and more time between steps to renew them.
POOL_CLIPS, STEPS_PER_RENEWAL = {"cuda": 2304, "cpu": 256}, {"cuda": 8, "cpu": 2}
AVERAGE_DECAY = 0.998  # per step: the mean of recent weights is free of the last batches' noise
CHECKPOINT_S = 20


@dataclass(frozen=True)
class Recipe:
    minutes: float
    batch: int  # streams learned from at once
    rate: float  # factor on the learning rates
    seed: int = 0


class Learner:
    """One step of learning: a chunk of every stream, a gradient and an update."""

    def __init__(self, model: GainNet, scenes: Scenes) -> None:
        self.model, self.scenes = model, scenes
        self.loss, self.optimiser = Loss().to(scenes.dice.device), Optimiser(model)
        self.memory = model.cold(scenes.dice.rows)
        self.totals = torch.zeros(len(WEIGHTS), device=scenes.dice.device)
        self.mix, self.judge = scenes.mix, self.terms

    def terms(self, chunk: Chunk) -> tuple[Tensor, list[Tensor]]:
        memory = [torch.where(chunk.cold.view(-1, *[1] * (values.ndim - 1)), 0, values) for values in self.memory]
        gain, memory = self.model(chunk.noisy * chunk.scale, memory)
        return self.loss(gain, chunk), memory

    def step(self) -> None:
        self.scenes.advance()
        self.model.zero_grad()
        terms, memory = self.judge(self.mix())
        terms.sum().backward()
        self.optimiser.step()
        self.totals += terms.detach()
        for old, new in zip(self.memory, memory, strict=True):
            old.copy_(new.detach())

    def accelerated(self) -> Callable[[], None]:
        """The step fused and recorded: a model this small is bound by memory and by launches."""
        torch.set_float32_matmul_precision("high")
        self.mix, self.judge = (torch.compile(f, dynamic=False) for f in (self.mix, self.judge))
        torch.cuda.synchronize()
        stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
        with torch.cuda.stream(stream):
            self.step()
            self.step()
        torch.cuda.synchronize()
        with torch.cuda.graph(graph, stream=stream):
            self.step()
        return graph.replay


def train(folder: Path, target: Path, recipe: Recipe, start: Path | None = None) -> None:
    """Writes the weights to `target` as it goes, and at the end."""
    random.seed(recipe.seed)
    torch.manual_seed(recipe.seed)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    model, runs = weights.load(start) if start else (GainNet(), [])
    library = Library.load(folder, device)
    studio = Studio(library, max(1, recipe.batch // ROWS_PER_STUDIO_ROW))
    scenes = Scenes(studio, recipe.batch, max(1, POOL_CLIPS[device.type] // studio.rows))
    model.half_products = device.type == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    learner = Learner(model.to(device), scenes)
    step = learner.accelerated() if device.type == "cuda" else learner.step
    average = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(AVERAGE_DECAY))
    run = asdict(recipe) | {"loss": WEIGHTS, "shares": shares(), "data": library.record()}
    run["device"] = torch.cuda.get_device_name() if device.type == "cuda" else "CPU"

    began, steps, progress = time.monotonic(), 0, 0.0
    while progress < 1:
        learner.totals.zero_()
        first, due = steps, time.monotonic() + CHECKPOINT_S
        while progress < 1 and time.monotonic() < due:
            steps += 1
            schedule = min(1, steps / WARM_UP_STEPS, (1 - progress) / DECAY_SHARE)
            learner.optimiser.scale.fill_(recipe.rate * schedule)
            step()
            average.update_parameters(model)
            if steps % STEPS_PER_RENEWAL[device.type] == 0:
                random.choice(scenes.pools).renew()
            progress = (time.monotonic() - began) / (60 * recipe.minutes)
        means = zip(WEIGHTS, (learner.totals / (steps - first)).tolist(), strict=True)
        report = "  ".join(f"{name} {mean:.4f}" for name, mean in means)
        print(f"{min(progress, 1):4.0%}  step {steps}  {report}", flush=True)
        hours = steps * recipe.batch * CHUNK_FRAMES * HOP_S / 3600
        weights.save(average.module, [*runs, run | {"steps": steps, "hours_heard": round(hours)}], target)
