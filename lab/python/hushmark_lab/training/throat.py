"""A source-filter voice, for the sounds that speech corpora lack."""

import torch
from torch import Tensor
from torch.nn import functional as F

from hushmark_lab.network.spectrum import BINS, FRAME, istft, power_of, stft
from hushmark_lab.training.dice import amplitude
from hushmark_lab.training.studio import CLIP_FRAMES, Studio, pulses, sine

FORMANT_RANGES_HZ = [(260, 950), (750, 2500), (2300, 3200), (3200, 4100), (4200, 5000)]
FORMANT_RANGES_HZ += [(5200, 6000), (6200, 7000), (7200, 8000)]
VOWELS = 6  # that one clip may move through
ENVELOPE_LAGS = 90  # of the cepstrum: shorter than the pitch period of any talker
VOWEL_BINS = slice(8, 64)  # 250 Hz to 2 kHz
HIGHEST_HARMONIC_HZ = 22_000


def envelope(spectrum: Tensor) -> Tensor:
    """The log amplitude of each frame without its harmonics."""
    power = F.avg_pool1d(power_of(spectrum), 7, 1, 3, count_include_pad=False)
    cepstrum = torch.fft.irfft(torch.log(power + 1e-9) / 2)
    lag = torch.arange(FRAME, device=spectrum.device)
    return torch.fft.rfft(cepstrum * (torch.minimum(lag, FRAME - lag) < ENVELOPE_LAGS)).real


def spoken_vowels(studio: Studio) -> Tensor:
    """[rows, VOWELS, BINS] log envelopes of loud frames of real speech."""
    spectrum = stft(studio.excerpt(studio.banks["speech"], 1.2))
    odds = power_of(spectrum[..., VOWEL_BINS]).sum(-1) * studio.spread(0.05, 1, CLIP_FRAMES)
    frames = odds.topk(8 * VOWELS).indices[:, ::8]
    return envelope(spectrum.gather(1, frames[..., None].expand(-1, -1, BINS)))


def modelled_vowels(studio: Studio) -> Tensor:
    """[rows, VOWELS, BINS] log envelopes of three or more resonators in cascade."""
    hz, count = studio.hz[:, None], studio.uniform(2.2, len(FORMANT_RANGES_HZ))[..., None]
    size, damping = studio.spread(0.9, 1.2), studio.spread(0.6, 2.2)
    logs = studio.uniform(-2, -0.4)[..., None] * torch.log1p(hz / 150)
    for number, limits in enumerate(FORMANT_RANGES_HZ):
        centre = (studio.uniform(*limits, VOWELS) * size)[..., None]
        width = (60 + 0.03 * centre) * damping[..., None]
        response = centre**2 / torch.hypot(centre**2 - hz**2, hz * width)
        logs = logs + response.log() * (number < count)
    return torch.maximum(logs, logs.amax(-1, keepdim=True) - studio.uniform(6, 12)[..., None])


def vocal_tract(studio: Studio) -> Tensor:
    """[rows, CLIP_FRAMES, BINS] amplitudes: one vowel, or a glide through several."""
    vowels = torch.where(studio.chance(0.5)[..., None], spoken_vowels(studio), modelled_vowels(studio))
    vowels = torch.lerp(vowels[:, :1], vowels, (studio.uniform(-1, 1.5).clamp(0, 1))[..., None])
    tract = F.interpolate(vowels.transpose(1, 2), CLIP_FRAMES, mode="linear").transpose(1, 2).exp()
    return tract / tract.norm(dim=-1, keepdim=True)


def phonate(studio: Studio, pitch_hz: Tensor, voicing: Tensor, breath: Tensor) -> Tensor:
    """Samples of glottal pulses and breath noise, at these amplitudes, through a vocal tract."""
    cycles = studio.cycles(pitch_hz)
    source = pulses(cycles, HIGHEST_HARMONIC_HZ / pitch_hz.amax(1, keepdim=True))
    shimmer = torch.exp(studio.drift(80) * studio.spread(0.003, 0.12))
    creak = 1 + sine(cycles / 2) * studio.uniform(0, 0.5) * studio.chance(0.15)
    tract = vocal_tract(studio)
    voiced = stft(source * shimmer * creak * voicing) * tract
    # A mouth radiates next to nothing under its own pitch.
    rise = (studio.hz / studio.spread(300, 2500)).clamp(max=2)[:, None]
    aspirated = stft(studio.hiss() * breath) * tract * rise
    floor = studio.hiss() * voicing * amplitude(studio.uniform(-110, -65))
    return istft(voiced + aspirated) + floor
