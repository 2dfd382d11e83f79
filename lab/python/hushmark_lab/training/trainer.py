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
from hushmark_lab.network.model import GainNet, Stages, restarted
from hushmark_lab.network.spectrum import HOP_S
from hushmark_lab.training.bank import Library
from hushmark_lab.training.loss import WEIGHTS, Loss
from hushmark_lab.training.optimiser import Optimiser
from hushmark_lab.training.pools import VOICES, Pool, shares
from hushmark_lab.training.scenes import CHUNK_FRAMES, Chunk, Odds, Scenes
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
    compile: bool = False  # on a CPU; a GPU always does


class Learner:
    """A network with its loss, its optimiser, and its memory of each row's stream."""

    frames = CHUNK_FRAMES  # of each row in a step
    loss_weights = WEIGHTS

    def __init__(self, model: Stages, rows: int) -> None:
        device = model.position.device
        model.half_products = has_half_products(device)
        self.model, self.loss, self.optimiser = model, Loss(self.loss_weights).to(device), Optimiser(model)
        self.memory = model.cold(rows)
        self.totals = torch.zeros(len(self.loss_weights), device=device)

    def learn(self, terms: Tensor, memory: list[Tensor]) -> None:
        """Takes the loss of one chunk, and the memory after it."""
        self.model.zero_grad()
        terms.sum().backward()
        self.optimiser.step()
        self.totals += terms.detach()
        for old, new in zip(self.memory, memory, strict=True):
            old.copy_(new.detach())


class GainLearner(Learner):
    """Each step mixes a new chunk of every stream."""

    def __init__(self, model: GainNet, scenes: Scenes) -> None:
        super().__init__(model, scenes.dice.rows)
        self.scenes, self.mix, self.judge = scenes, scenes.mix, self.terms

    def terms(self, chunk: Chunk) -> tuple[Tensor, list[Tensor]]:
        gain, memory = self.model(chunk.noisy * chunk.scale, restarted(self.memory, chunk.cold))
        return self.loss(gain, chunk), memory

    def step(self) -> None:
        self.scenes.advance()
        self.learn(*self.judge(self.mix()))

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


def prepare(recipe: Recipe) -> torch.device:
    """Seeds every generator, and chooses the device."""
    random.seed(recipe.seed)
    torch.manual_seed(recipe.seed)
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_half_products(device: torch.device) -> bool:
    return device.type == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def fit(learner: Learner, step: Callable[[int], None], recipe: Recipe, runs: list[weights.Run], target: Path) -> None:
    """Calls `step` with its number until the time is up. Writes the weights, with this run the last of `runs`."""
    average = AveragedModel(learner.model, multi_avg_fn=get_ema_multi_avg_fn(AVERAGE_DECAY))
    run = asdict(recipe) | {"loss": learner.loss_weights} | runs[-1]
    run["device"] = torch.cuda.get_device_name() if learner.totals.is_cuda else "CPU"

    began, steps, progress = time.monotonic(), 0, 0.0
    while progress < 1:
        learner.totals.zero_()
        first, due = steps, time.monotonic() + CHECKPOINT_S
        while progress < 1 and time.monotonic() < due:
            steps += 1
            schedule = min(1, steps / WARM_UP_STEPS, (1 - progress) / DECAY_SHARE)
            learner.optimiser.scale.fill_(recipe.rate * schedule)
            step(steps)
            average.update_parameters(learner.model)
            progress = (time.monotonic() - began) / (60 * recipe.minutes)
        means = zip(learner.loss_weights, (learner.totals / (steps - first)).tolist(), strict=True)
        report = "  ".join(f"{name} {mean:.4f}" for name, mean in means)
        print(f"{min(progress, 1):4.0%}  step {steps}  {report}", flush=True)
        hours = steps * recipe.batch * learner.frames * HOP_S / 3600
        weights.save(average.module, [*runs[:-1], run | {"steps": steps, "hours_heard": round(hours)}], target)


def train(folder: Path, target: Path, recipe: Recipe, start: Path | None = None) -> None:
    """Writes the weights to `target` as it goes, and at the end."""
    device = prepare(recipe)
    model, runs = weights.load(start, GainNet) if start else (GainNet(), [])
    library = Library.load(folder, device)
    studio = Studio(library, max(1, recipe.batch // ROWS_PER_STUDIO_ROW))
    batches = max(1, POOL_CLIPS[device.type] // studio.rows)
    scenes = Scenes(studio, Pool(studio, VOICES, batches), recipe.batch, batches, Odds())
    learner = GainLearner(model.to(device), scenes)
    if recipe.compile and device.type == "cpu":
        learner.judge = torch.compile(learner.judge, dynamic=False)
    learn = learner.accelerated() if device.type == "cuda" else learner.step

    def step(number: int) -> None:
        learn()
        if number % STEPS_PER_RENEWAL[device.type] == 0:
            random.choice(scenes.pools).renew()

    fit(learner, step, recipe, [*runs, {"shares": shares(VOICES), "data": library.record()}], target)
