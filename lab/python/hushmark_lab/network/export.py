"""Puts trained weights into the engine, with the vector that holds its network to this one."""

from pathlib import Path

import torch
from safetensors.torch import save_file

from hushmark_lab import audio
from hushmark_lab.network import weights
from hushmark_lab.network.spectrum import FRAME, HOP, power_of, stft

WEIGHTS = Path("assets/gain-net.safetensors")
SPEECH = Path("engine/tests/data/speech.wav")
VECTOR = Path("engine/tests/data/network.safetensors")
FRAMES = 140  # past the two seconds in which the running means are plain ones
PAUSE_FRAMES, HISS_RMS = 50, 0.003  # the level falls under its peak at the end
FLOAT_LAYERS = ("embed", "expand")  # the engine runs the others in 16-bit integers
WEIGHT_LENGTH = 32_700  # as in engine/src/hybrid/linear.rs


def snap(matrix: torch.Tensor) -> None:
    """Rounds each row to the grid that the engine will put it on, so that both run the same weights."""
    for _ in range(2):  # rounding can lengthen a row into the next grid
        step = (matrix.norm(dim=1, keepdim=True).clamp(min=1e-12) / WEIGHT_LENGTH).log2().ceil().exp2()
        matrix.copy_((matrix / step).round() * step)


@torch.no_grad()
def export(source: Path, repository: Path) -> None:
    model, runs = weights.load(source)
    for name, layer in model.named_modules():
        if isinstance(layer, torch.nn.Linear) and not name.endswith(FLOAT_LAYERS):
            snap(layer.weight)
    speech = torch.from_numpy(audio.read(repository / SPEECH))[: FRAMES * HOP]
    speech[-PAUSE_FRAMES * HOP :] = 0
    hiss = torch.randn(len(speech), generator=torch.Generator().manual_seed(0)) * HISS_RMS
    power = power_of(stft(speech + hiss)) * 4 / FRAME**2  # the engine's scale
    gain, _ = model(power[None], model.cold(1))
    weights.save(model, runs, repository / WEIGHTS)
    save_file({"power": power, "gain": gain[0]}, repository / VECTOR)
