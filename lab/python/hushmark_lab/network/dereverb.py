"""The De-reverb stage, which stands on the frozen gain network. `engine/src/dereverb/` computes the same."""

import torch
from torch import Tensor, nn

from hushmark_lab.network.features import TINY_POWER
from hushmark_lab.network.model import PATCH, PATCHES, WIDTH, GainNet, Stages, capped_gain, normalise
from hushmark_lab.network.scan import scan
from hushmark_lab.network.spectrum import BANDS, HOP_S

DEPTH, CUES = 2, 8
TAIL_MEMORIES_S = HOP_S, 0.06, 0.25
EMPTY_BAND = 1e-7  # of the frame's mean power
WIDEST_BELS = 3
INPUT_GAIN = 4  # the patches that the inputs are added to are large, and would drown them early in training
FIRST_LOGIT = 1.5  # an untrained stage takes little away


class FirstStage(nn.Module):
    """Power [rows, frames, BINS] to all that the De-reverb stage is told. Nothing here learns.

    That is the gain network's patches halfway and at the end, side by side; and cues [rows, frames, BANDS, CUES]: its
    gain, two of its features, the band's power against the last frame's and three fading tails of the voice, and a one.
    """

    def __init__(self, network: GainNet) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("rates", HOP_S / torch.tensor(TAIL_MEMORIES_S), persistent=False)

    def cold(self, rows: int) -> list[Tensor]:
        """The memory before any sound: the network's, the last power, the last two of the voice, and the tails."""
        shapes = (1, BANDS), (2, BANDS), (BANDS, len(self.rates))
        return self.network.cold(rows) + [self.rates.new_zeros(rows, *shape) for shape in shapes]

    @torch.no_grad()
    def forward(self, power: Tensor, memory: list[Tensor]) -> tuple[Tensor, Tensor, list[Tensor]]:
        *earlier, last_power, last_voices, tails = memory
        patches, features, gain, later = self.network.run(power, earlier)
        bands = power @ self.network.features.pool
        empty = bands.mean(-1, keepdim=True) * EMPTY_BAND + TINY_POWER
        powers, voices = torch.cat([last_power, bands], 1), torch.cat([last_voices, gain**2 * bands + empty], 1)
        # The tails are two frames old, since the last frame shares half of its samples with this one.
        tails = scan(self.rates, voices[:, :-2, :, None].expand(-1, -1, -1, len(self.rates)), tails)
        past = torch.cat([powers[:, :-1, :, None], tails], -1)
        rises = ((bands + empty)[..., None] / (past + empty[..., None])).log10().clamp(-WIDEST_BELS, WIDEST_BELS)
        cues = torch.cat([gain[..., None], features[..., ::2], rises, torch.ones_like(gain)[..., None]], -1)
        both = torch.cat([patches[-2 * DEPTH - 1], normalise(patches[-1])], -1)
        return both, cues, [*later, powers[:, -1:], voices[:, -2:], tails[:, -1]]


def wet_gain(cues: Tensor) -> Tensor:
    """The first stage's gain per band, which leaves the voice in its room."""
    return cues[..., 0]


class DereverbNet(Stages):
    """Gives the dry share [rows, frames, BANDS]: the factor on the first stage's gain that leaves the dry voice.

    It is a branch from the middle of the gain network, and also hears what the other branch concluded.
    """

    def __init__(self) -> None:
        super().__init__(WIDTH + PATCH * CUES, DEPTH, PATCH * CUES)
        self.embed.weight.data /= 2
        self.head.weight.data.zero_()
        self.head.bias.data.zero_()[CUES - 1 :: CUES] = FIRST_LOGIT

    @staticmethod
    def branching_from(network: GainNet) -> "DereverbNet":
        """An untrained stage, with copies of the network's last blocks, which already know speech."""
        stage = DereverbNet()
        for block, source in zip(stage.blocks, network.blocks[-len(stage.blocks) :], strict=True):
            block.load_state_dict(source.state_dict())
        return stage

    def forward(self, patches: Tensor, cues: Tensor, memory: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        halfway, last = patches.chunk(2, -1)
        inputs = torch.cat([last, cues.flatten(-2).unflatten(-1, (PATCHES, -1))], -1)
        _, head, states = self.through(INPUT_GAIN * inputs, memory, halfway)
        return capped_gain((head.reshape(cues.shape).float() * cues).sum(-1)), states


def dry_share(network: GainNet, stage: DereverbNet, power: Tensor) -> Tensor:
    """Power to the dry share, both [rows, frames, BINS], from a cold start."""
    first = FirstStage(network)
    patches, cues, _ = first(power, first.cold(len(power)))
    return stage(patches, cues, stage.cold(len(power)))[0] @ stage.spread
