"""What training minimises."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from hushmark_lab.network.spectrum import BIN_HZ, BINS
from hushmark_lab.training.hearing import HEARD_BINS, Audibility, Unclarity
from hushmark_lab.training.scenes import Chunk

WEIGHTS = {
    "spectrum": 1.0,
    "distortion": 0.3,
    "voice_lost": 0.8,
    "words_lost": 1.0,
    "audibility": 0.85,
    "unclarity": 4.0,
}
TINY_POWER = 1e-10
HALF_WEIGHT_HZ = 6_250
PHASE_SHARE, REMOVAL_SURCHARGE = 0.3, 0.5
BEST_DISTORTION, PAUSE_LEAK = 1e-4, 0.3  # of the voice's energy, and in frames of speech
AUDIBLE_FRAME, FORGIVEN_SHARE = 2e-3, 0.1
WORD_FRAMES, KEPT_WORD_SHARE = 5, 0.6
BURIED_SHARE = 0.25  # of a syllable: where an ideal gain keeps less, keeping it would only teach keeping noise
ROOM_TONE_POWER = 0.003  # about what the engine leaves at its default Reduction


def spectrum_error(gain: Tensor, chunk: Chunk) -> Tensor:
    """Error between spectra compressed by the power 0.3; taking voice away costs extra."""
    weight = 1 / (1 + (torch.arange(BINS, device=gain.device) * BIN_HZ / HALF_WEIGHT_HZ) ** 2)
    got_power, want_power = gain**2 * chunk.noisy + TINY_POWER, chunk.clean + TINY_POWER
    got, want = (torch.exp(0.15 * power.log()) for power in (got_power, want_power))
    cosine = gain * chunk.cross * got_power.rsqrt() * want_power.rsqrt()
    error = (got - want) ** 2 + PHASE_SHARE * 2 * got * want * (1 - cosine)
    error = error + REMOVAL_SURCHARGE * (want - got).relu() ** 2
    return ((error * weight).sum(-1).mean(-1) + 0.005).sqrt()


def distortion(gain: Tensor, chunk: Chunk) -> Tensor:
    """The waveform's error against the voice's energy, in bels."""
    error = (gain**2 * chunk.noisy - 2 * gain * chunk.cross + chunk.clean).sum(-1).sum(-1).relu()
    voice = chunk.clean.sum(-1).sum(-1)
    enough = BEST_DISTORTION * voice + PAUSE_LEAK / (1 + voice)
    return torch.log10(1 + error / enough)


def kept_voice(gain: Tensor, chunk: Chunk) -> tuple[Tensor, Tensor, Tensor]:
    """Per frame: the voice's power, what an ideal gain keeps of it, and what this gain does."""
    noise = (chunk.noisy - 2 * chunk.cross + chunk.clean).relu()
    ideal = chunk.clean / (chunk.clean + noise + TINY_POWER)
    return chunk.clean.sum(-1), (ideal * chunk.clean).sum(-1), (gain * chunk.clean).sum(-1)


def mean_where_audible(costs: Tensor, voice: Tensor) -> Tensor:
    audible = voice > AUDIBLE_FRAME
    return (costs * audible).sum(-1) / (audible.sum(-1) + 20)


def voice_lost(voice: Tensor, ideal: Tensor, kept: Tensor) -> Tensor:
    """The share of each audible frame's voice that an ideal gain keeps and this one does not."""
    return mean_where_audible(((ideal - kept) / (voice + TINY_POWER) - FORGIVEN_SHARE).relu(), voice)


def by_word(power: Tensor) -> Tensor:
    return F.avg_pool1d(power, WORD_FRAMES, 1) + TINY_POWER


def words_lost(*powers: Tensor) -> Tensor:
    """How far whole syllables fall, in nepers. Unlike a share, this still has a slope where the gain is near zero."""
    voice, ideal, kept = map(by_word, powers)
    nepers = (KEPT_WORD_SHARE * ideal / (kept + 0.01 * ideal)).log().relu()
    return mean_where_audible(nepers * (ideal > BURIED_SHARE * voice), voice)


class Loss(nn.Module):
    """Gives the weighted terms, in the order of `WEIGHTS`."""

    def __init__(self, weights: dict[str, float]) -> None:
        super().__init__()
        self.audibility, self.unclarity = Audibility(), Unclarity()
        self.register_buffer("weights", torch.tensor([weights[name] for name in WEIGHTS]))

    def forward(self, gain: Tensor, chunk: Chunk) -> Tensor:
        output = (gain**2 * (1 - ROOM_TONE_POWER) + ROOM_TONE_POWER) * chunk.noisy
        heard = output[..., HEARD_BINS], chunk.clean[..., HEARD_BINS]
        voice = kept_voice(gain, chunk)
        terms = [spectrum_error(gain, chunk), distortion(gain, chunk), voice_lost(*voice), words_lost(*voice)]
        terms += [self.audibility(*heard), self.unclarity(*heard)]
        return self.weights * torch.stack(terms).mean(1)
