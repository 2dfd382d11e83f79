"""Stocks of ready clips. Making a clip costs more than learning from it, so each serves often."""

from collections.abc import Callable

import torch
from torch import Tensor

from hushmark_lab.network.spectrum import BINS
from hushmark_lab.training import noises, voices
from hushmark_lab.training.studio import CLIP_FRAMES, Studio

Recipe = Callable[[Studio], Tensor]
Menu = dict[Recipe, float]

VOICES: Menu = {
    voices.talk: 42,
    voices.overlap: 15,
    voices.through_a_device: 10,
    voices.far: 6,
    voices.whisper: 15,
    voices.short_answers: 3,
    voices.outbursts: 7,
    voices.held_vowel: 3.5,
    voices.scream: 2,
    voices.laughter: 1.5,
}
BEDS: Menu = {
    noises.ambience: 24,
    noises.babble: 12,
    noises.distant_talk: 5,
    noises.chatter: 32,
    noises.rumble: 11,
    noises.machinery: 11,
    noises.steady_tones: 6,
    noises.distant_music: 4,
    noises.clatter: 4,
    noises.wind: 7,
}
EVENTS: Menu = {
    noises.recurring: 38,
    noises.clatter: 18,
    noises.alarm: 11,
    noises.signal_tones: 18,
    noises.ringtone: 12,
    noises.background_voices: 3,
}
OPTIONAL_BANKS = {voices.outbursts: "vocal", noises.background_voices: "background"}


def shares(voice_menu: Menu) -> dict[str, dict[str, float]]:
    """The menus by name, for the weights file."""
    menus = {"voices": voice_menu, "beds": BEDS, "events": EVENTS}
    return {name: {recipe.__name__: share for recipe, share in menu.items()} for name, menu in menus.items()}


class Pool:
    """A ring of spectra [slots, CLIP_FRAMES, BINS, parts], renewed a batch at a time."""

    parts = 2  # real and imaginary

    def __init__(self, studio: Studio, menu: Menu, batches: int) -> None:
        absent = {recipe for recipe, bank in OPTIONAL_BANKS.items() if bank not in studio.banks}
        self.menu = {recipe: share for recipe, share in menu.items() if recipe not in absent}
        self.served = dict.fromkeys(self.menu, 0.5)
        self.studio, self.next = studio, 0
        self.clips = torch.empty(
            batches * studio.rows, CLIP_FRAMES, BINS, self.parts, dtype=torch.bfloat16, device=studio.device
        )
        for _ in range(batches):
            self.renew()

    def make(self, recipe: Recipe) -> Tensor:
        return torch.view_as_real(recipe(self.studio))

    def renew(self) -> None:
        """Replaces the oldest clips by the recipe that is furthest behind its share."""
        recipe = min(self.menu, key=lambda recipe: self.served[recipe] / self.menu[recipe])
        self.served[recipe] += 1
        spectra = self.make(recipe).nan_to_num(0, 0, 0)
        self.clips[self.next : self.next + len(spectra)] = spectra
        self.next = (self.next + len(spectra)) % len(self.clips)
