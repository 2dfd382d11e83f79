"""Differentiable models of a listener: how audible the faults are, and how clear the words."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from hushmark_lab.network.spectrum import BIN_HZ, BINS

HEARD_BINS = slice(1, 257)  # up to 8 kHz
HEARD_HZ = torch.arange(BINS)[HEARD_BINS] * BIN_HZ


class Audibility(nn.Module):
    """Loudness error in Bark bands, pooled so that short faults and added sound cost most.

    The steps and their constants follow the disturbance measure of ITU-T P.862, section 10.2.
    """

    def __init__(self) -> None:
        super().__init__()
        hz = HEARD_HZ
        bark = 13 * torch.atan(0.00076 * hz) + 3.5 * torch.atan((hz / 7500) ** 2)
        member = F.one_hot(torch.unique((bark / 0.44).long(), return_inverse=True)[1]).float()
        khz = hz @ member / member.sum(0) / 1000
        self.register_buffer("bands", member * (5e8 / (1 + (100 / hz) ** 4))[:, None])
        self.register_buffer("threshold", 0.4 + 0.02 * khz**-4.5)

    def forward(self, got: Tensor, want: Tensor) -> Tensor:
        """Powers [rows, frames, HEARD_BINS], with the talker at one, to a cost per row."""
        got, want = got @ self.bands, want @ self.bands
        # A listener gets used to a fixed colouring, and to changes of overall gain.
        spoken = want.sum(-1, keepdim=True) > 1e7
        got_mean, want_mean = ((x * spoken).mean(1, keepdim=True) + 1000 for x in (got, want))
        want = want * (got_mean / want_mean).clamp(0.01, 100)
        got_sum, want_sum = (x.sum(-1, keepdim=True) for x in (got, want))
        # With a gradient through pauses, the network would leave a hum there, to turn the other noise down.
        got_sum = torch.where(want_sum < 1e5, got_sum.detach(), got_sum)
        scale = (want_sum + 5e3) / (got_sum + 5e3)
        scale = 0.8 * scale + 0.2 * torch.cat([scale[:, :1], scale[:, :-1]], 1)
        got = got * scale.clamp(3e-4, 5)

        heard, wanted = (0.187 * (self.threshold + power) ** 0.23 for power in (got, want))
        error = 0.44 * F.relu((heard - wanted).abs() - 0.25 * torch.minimum(heard, wanted))
        added = (((got + 50) / (want + 50)) ** 1.2).clamp(max=12)
        either = 4.6 * (error.square().sum(-1) + 1e-6).sqrt()
        extra = (error * added * torch.sigmoid(2 * (added - 3))).sum(-1)
        frames = torch.stack([either, extra], 1) * ((want_sum.mT + 1e5) / 1e7) ** -0.04
        frames = 60 * torch.tanh(frames / 60)
        pooled = (F.avg_pool1d(frames**6, 20, 10) + 1e-6).pow(1 / 3).mean(-1).sqrt()
        return 0.1 * pooled[:, 0] + 0.0309 * pooled[:, 1]


class Unclarity(nn.Module):
    """One less the correlation of third-octave envelopes over 384 ms, as in STOI (Taal, 2011)."""

    SPAN_FRAMES, STEP_FRAMES = 24, 8
    SILENT_POWER = 3e-4  # of the talker's: such frames carry no words
    CEILING = 6.6  # on an envelope, over the clean one

    def __init__(self) -> None:
        super().__init__()
        third = torch.round(3 * torch.log2(HEARD_HZ / 150))
        self.register_buffer("bands", (third[:, None] == torch.arange(15)).float())

    def forward(self, got: Tensor, want: Tensor) -> Tensor:
        def spans(values: Tensor) -> Tensor:
            return values.unfold(1, self.SPAN_FRAMES, self.STEP_FRAMES)

        def unit(values: Tensor) -> Tensor:
            return values * (values.square().sum(-1, keepdim=True) + 1e-8).rsqrt()

        spoken = spans((want.sum(-1, keepdim=True) > self.SILENT_POWER).float())
        count = spoken.sum(-1, keepdim=True)
        got, want = (unit(spans((x @ self.bands + 1e-10).sqrt()) * spoken) for x in (got, want))
        got = torch.minimum(got, self.CEILING * want)
        got, want = (unit(x - spoken * x.sum(-1, True) / count.clamp(min=1)) for x in (got, want))
        unlike = 1 - (got * want).sum(-1, keepdim=True)
        return (unlike * count).mean((1, 2, 3)) / (count.mean((1, 2, 3)) + 1)
