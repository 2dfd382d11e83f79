"""Mixtures that the first stage has already heard. That costs more than learning from them, so each serves often."""

from typing import NamedTuple

import torch
from torch import Tensor

from hushmark_lab.network.dereverb import FirstStage
from hushmark_lab.network.model import restarted
from hushmark_lab.training.dice import Dice
from hushmark_lab.training.scenes import CHUNK_FRAMES, Chunk, Scenes

PIECES_PER_CHUNK = 2  # short pieces put more rooms into a step
PIECE_FRAMES = CHUNK_FRAMES // PIECES_PER_CHUNK
MID_STREAM_ODDS = 0.03  # per piece: the reader leaves for the middle of another take, as when the knob leaves zero
NEW_VOICES_PER_ROW, NEW_NOISE_ODDS = 0.4, 0.1  # per chunk


class Piece(NamedTuple):
    chunk: Chunk
    patches: Tensor
    cues: Tensor


class Stock:
    """For each stream of the scenes, a ring of its latest pieces in order. Readers follow takes along the rings."""

    def __init__(self, scenes: Scenes, first: FirstStage, chunks: int, readers: int) -> None:
        self.scenes, self.first, self.memory = scenes, first, first.cold(scenes.dice.rows)
        self.slots, self.next, self.voices_due = chunks * PIECES_PER_CHUNK, 0, 0.0
        self.rings: list[Tensor] = []
        for _ in range(chunks):
            self.renew()
        self.dice = Dice(readers, scenes.dice.device)
        self.row, self.slot = self.dice.index(scenes.dice.rows), self.dice.index(self.slots)

    def renew(self) -> None:
        """Moves every stream on by a chunk, in place of its oldest."""
        scenes = self.scenes
        voices, *noises = scenes.pools
        self.voices_due += NEW_VOICES_PER_ROW * scenes.dice.rows / voices.studio.rows
        while self.voices_due >= 1:
            voices.renew()
            self.voices_due -= 1
        for pool in noises:
            if torch.rand(()) < NEW_NOISE_ODDS:
                pool.renew()

        scenes.advance()
        chunk = scenes.mix()
        patches, cues, self.memory = self.first(chunk.noisy * chunk.scale, restarted(self.memory, chunk.cold))
        starts = chunk.cold & (scenes.frame == 0)
        wholes = chunk.noisy, chunk.clean, chunk.cross, starts, patches.bfloat16(), cues
        pieces = [whole.unflatten(1, (PIECES_PER_CHUNK, PIECE_FRAMES)) for whole in wholes]
        self.rings = self.rings or [part.new_zeros(len(part), self.slots, *part.shape[2:]) for part in pieces]
        for ring, part in zip(self.rings, pieces, strict=True):
            ring[:, self.next : self.next + PIECES_PER_CHUNK] = part
        self.next = (self.next + PIECES_PER_CHUNK) % self.slots

    def read(self) -> Piece:
        """Each reader's next piece."""
        dice, rings = self.dice, self.rings
        self.slot = (self.slot + 1) % self.slots
        starts = rings[3][..., 0]
        # A reader whose take has ended goes to the start of any other, so that no two stay together.
        ended, lost = starts[self.row, self.slot], dice.chance(MID_STREAM_ODDS) | (self.slot == self.next)
        anywhere = dice.index(starts.numel())
        a_start = torch.multinomial(starts.flatten() + 1e-6, dice.rows, replacement=True)[:, None]
        place = torch.where(lost, anywhere, torch.where(ended, a_start, self.row * self.slots + self.slot))
        self.row, self.slot = place // self.slots, place % self.slots
        noisy, clean, cross, _, patches, cues = (ring.flatten(0, 1).index_select(0, place[:, 0]) for ring in rings)
        return Piece(Chunk(noisy, clean, cross, noisy.new_ones(()), ended | lost), patches, cues)
