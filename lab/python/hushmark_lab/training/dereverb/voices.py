"""Every kind of kept voice, both in a room and as it should come out."""

import random

import torch
from torch import Tensor

from hushmark_lab.network.spectrum import istft, power_of, stft
from hushmark_lab.training import voices
from hushmark_lab.training.dereverb.rooms import NEPERS_IN_60_DB, Rooms
from hushmark_lab.training.pools import Menu, Pool, Recipe
from hushmark_lab.training.studio import DIRECT_S, Studio, active_power, convolved, sine

VOICES: Menu = {
    voices.talk: 65,
    voices.overlap: 7,
    voices.through_a_device: 7,
    voices.whisper: 9,
    voices.short_answers: 2,
    voices.outbursts: 4,
    voices.held_vowel: 4,
    voices.scream: 1,
    voices.laughter: 1,
}
DRY_TALK_ODDS, DRY_ODDS = 0.15, 0.35  # the second is for the other kinds
MOVING_ODDS, HIDDEN_ODDS = 0.15, 0.14
KEPT_DECAY_S = 0.05  # the time in which what follows the direct sound falls by another 60 dB
# Of the wet voice's power. A far talker's direct sound is faint, and must not come out so.
LEAST_KEPT_SHARE = 0.5
LIKE_A_TAIL = {voices.held_vowel, voices.scream, voices.whisper}  # so these keep their whole level


class DryStudio(Studio):
    """Leaves the rooms out of every recipe."""

    def in_room(self, samples: Tensor, probability: float, wettest: float = 2.0) -> Tensor:
        return samples

    def from_afar(self, samples: Tensor) -> Tensor:
        return samples


class EchoingPool(Pool):
    """Each clip holds the wet voice, then the dry one with the wet one's phase, which no gain can change."""

    parts = 4

    def __init__(self, studio: DryStudio, rooms: Rooms, batches: int) -> None:
        self.rooms = rooms
        self.kept = torch.exp(-NEPERS_IN_60_DB * (rooms.time_s - DIRECT_S).relu() / KEPT_DECAY_S)
        super().__init__(studio, VOICES, batches)

    def wet_and_dry(self, samples: Tensor) -> Tensor:
        """[2, rows, CLIP_SAMPLES]. Some talkers face away or are hidden, and some walk to and fro."""
        studio, response = self.studio, self.rooms.draw()

        def through(response: Tensor) -> Tensor:
            return convolved(samples, torch.stack([response, response * self.kept]))

        hidden = studio.chance(HIDDEN_ODDS) & (self.rooms.time_s < DIRECT_S)
        response = torch.where(hidden, response * studio.uniform(-0.3, 0.5).relu(), response)
        if random.random() >= MOVING_ODDS:
            return through(response)
        way = 0.5 + 0.5 * sine(studio.cycles(studio.spread(0.05, 0.5)) + studio.uniform(0, 1))
        return torch.lerp(through(response), through(self.rooms.moved(response, 1.1, 8)) * studio.spread(0.5, 2), way)

    def make(self, recipe: Recipe) -> Tensor:
        wet = dry = recipe(self.studio)
        if random.random() >= (DRY_TALK_ODDS if recipe is voices.talk else DRY_ODDS):
            wet, dry = stft(self.wet_and_dry(istft(dry)))
            wet_power, dry_power = power_of(wet) + 1e-20, power_of(dry)
            share = dry_power.sum((1, 2), keepdim=True) / wet_power.sum((1, 2), keepdim=True) + 1e-9
            lift = share.clamp(1 if recipe in LIKE_A_TAIL else LEAST_KEPT_SHARE, 1) / share
            wet = wet * active_power(wet).rsqrt()
            dry = wet * (lift * dry_power / wet_power).sqrt()
        return torch.cat([torch.view_as_real(wet), torch.view_as_real(dry)], -1)
