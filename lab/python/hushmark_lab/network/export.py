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


@torch.no_grad()
def export(source: Path, repository: Path) -> None:
    model, runs = weights.load(source)
    speech = torch.from_numpy(audio.read(repository / SPEECH))[: FRAMES * HOP]
    speech[-PAUSE_FRAMES * HOP :] = 0
    hiss = torch.randn(len(speech), generator=torch.Generator().manual_seed(0)) * HISS_RMS
    power = power_of(stft(speech + hiss)) * 4 / FRAME**2  # the engine's scale
    gain, _ = model(power[None], model.cold(1))
    weights.save(model, runs, repository / WEIGHTS)
    save_file({"power": power, "gain": gain[0]}, repository / VECTOR)
