"""Puts trained weights into the engine, with the vector that holds its networks to these."""

from pathlib import Path

import torch
from safetensors.torch import save_file

from hushmark_lab import audio
from hushmark_lab.audio import InputError
from hushmark_lab.network import weights
from hushmark_lab.network.dereverb import DereverbNet, dry_share
from hushmark_lab.network.grid import snap
from hushmark_lab.network.model import GainNet
from hushmark_lab.network.spectrum import FRAME, HOP, power_of, stft

WEIGHTS = Path("assets/gain-net.safetensors")
DEREVERB_WEIGHTS = Path("assets/dereverb-net.safetensors")
SPEECH = Path("engine/tests/data/speech.wav")
VECTOR = Path("engine/tests/data/network.safetensors")
FRAMES = 140  # past the two seconds in which the running means are plain ones
PAUSE_FRAMES, HISS_RMS = 50, 0.003  # the level falls under its peak at the end
TAIL_S = 0.07  # the time constant of the clip's room


@torch.no_grad()
def export(source: Path, dereverb_source: Path, repository: Path) -> None:
    model, runs = weights.load(source, GainNet)
    stage, stage_runs = weights.load(dereverb_source, DereverbNet)
    if not stage_runs or stage_runs[-1].get("first_stage") != weights.fingerprint(model):
        raise InputError(f"{dereverb_source} was not trained on {source}: run train-dereverb on that first")
    snap(model)
    snap(stage)
    speech = torch.from_numpy(audio.read(repository / SPEECH))[: FRAMES * HOP]
    speech[-PAUSE_FRAMES * HOP :] = 0
    random = torch.Generator().manual_seed(0)
    hiss = torch.randn(len(speech), generator=random) * HISS_RMS
    tail = torch.randn(len(speech), generator=random) * torch.exp(-torch.arange(len(speech)) / (TAIL_S * audio.RATE))
    size = 2 * len(speech)
    echo = torch.fft.irfft(torch.fft.rfft(speech, size) * torch.fft.rfft(tail / tail.norm(), size))[: len(speech)]
    power = power_of(stft(speech + echo + hiss)) * 4 / FRAME**2  # the engine's scale
    gain, _ = model(power[None], model.cold(1))
    weights.save(model, runs, repository / WEIGHTS)
    weights.save(stage, stage_runs, repository / DEREVERB_WEIGHTS)
    save_file(
        {"power": power, "gain": gain[0], "dry_share": dry_share(model, stage, power[None])[0]}, repository / VECTOR
    )
