"""Endless streams of voice in noise, cut into chunks.

Each row of the batch is one stream, and the network keeps its memory from chunk to chunk. So it
meets cold starts, but also long pauses, held notes, new talkers and cuts, minutes into a take.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from hushmark_lab.network.spectrum import BIN_HZ
from hushmark_lab.training.dice import Dice, amplitude
from hushmark_lab.training.pools import BEDS, EVENTS, Pool
from hushmark_lab.training.studio import CLIP_FRAMES, Studio

CHUNK_FRAMES = CLIP_FRAMES // 2
RESTART_ODDS = 0.85, 0.5, 0.2, 0.04  # per chunk, for rows in turn: takes of 6 s to 2 minutes
CUT_ODDS, NEW_TALKER_ODDS = 0.04, 0.45
START_PAUSED_ODDS = 0.04
LOWEST_SNR_DB = -5
WIDE_BAND = slice(round(10_000 / BIN_HZ), None)

Settings = dict[str, Tensor]


class Odds(NamedTuple):
    """How much of the time goes to pauses and to noise."""

    pause: float = 0.18
    stay_paused: float = 0.7
    loud_bed: float = 0.76
    event: float = 0.5


class Chunk(NamedTuple):
    """Powers are [rows, CHUNK_FRAMES, BINS], with the talker's active level at one."""

    noisy: Tensor
    clean: Tensor
    cross: Tensor  # the real part of noisy times conjugate clean
    scale: Tensor  # from that level to the one that the network hears
    cold: Tensor  # [rows, 1]: the stream starts here


class Scenes:
    """All state changes in place, so that a CUDA graph can replay `advance` and `mix`.

    The first two parts of a voice's clip are the voice as it is heard, and the last two as it should come out.
    """

    def __init__(self, studio: Studio, voices: Pool, rows: int, pool_batches: int, odds: Odds) -> None:
        self.pools = [voices, *(Pool(studio, menu, pool_batches) for menu in (BEDS, EVENTS))]
        self.voices, self.beds, self.events = (pool.clips for pool in self.pools)
        self.dice, self.odds = Dice(rows, studio.device), odds
        self.frame = torch.arange(CHUNK_FRAMES, device=studio.device)[None]
        self.restart_odds = torch.tensor(RESTART_ODDS, device=studio.device).repeat(rows)[:rows, None]
        self.now = self.draw_take() | self.draw_talker()
        self.now |= self.draw_place() | self.draw_chunk(self.dice.chance(1))

    def draw_take(self) -> Settings:
        """The channel, which lasts as long as the stream."""
        dice = self.dice
        top_hz = torch.where(dice.chance(0.7), 24_000, dice.spread(3_400, 22_000))
        leak = dice.spread(1e-4, 1e-2) * dice.chance(0.5)
        low_cut_hz = dice.spread(40, 350) * dice.chance(0.2)
        channel = torch.where(dice.hz <= top_hz, 1, leak) / (1 + (low_cut_hz / (dice.hz + 1)) ** 3)
        return {"channel": channel, "dither": dice.spread(1e-7, 2e-5)}

    def draw_talker(self) -> Settings:
        dice = self.dice
        return {
            "voice": dice.index(len(self.voices)),
            "voice_at": dice.chance(0.08) * CHUNK_FRAMES,
            "voice_colour": dice.equaliser(2),
            "voice_db": dice.uniform(-23, 5) * dice.chance(0.45),
        }

    def draw_place(self) -> Settings:
        """Two beds and an event. Narrow-band speech mostly gets narrow-band noise."""
        dice = self.dice
        wide = self.voices[self.now["voice"][:, 0], ::16, WIDE_BAND].float().square().sum((1, 2, 3))
        top_hz = torch.where(dice.chance(0.85), 24_000, dice.spread(3_700, 16_000))
        top_hz = torch.where((wide[:, None] < 1e-4) & dice.chance(0.6), 8_000, top_hz)
        return {
            "bed": dice.index(len(self.beds)),
            "second_bed": dice.index(len(self.beds)),
            "event": dice.index(len(self.events)),
            "noise_at": dice.index(CLIP_FRAMES) * dice.chance(0.15),  # frame 0 holds the step of a cold start
            "snr_db": torch.where(dice.chance(self.odds.loud_bed), dice.uniform(-2, 23), dice.uniform(20, 42)),
            "second_gain": dice.spread(0.1, 1) * dice.chance(0.5),
            "event_gain": amplitude(dice.uniform(-15, 6)) * dice.chance(self.odds.event),
            "noise_colour": dice.equaliser(3) * (dice.hz <= top_hz) * dice.chance(0.9),
            "gain_db": dice.uniform(-18, 18),
        }

    def draw_chunk(self, cold: Tensor) -> Settings:
        """Whether anyone speaks, and whether the chunk opens on dithered silence or on a blast of noise."""
        dice = self.dice
        paused = self.now.get("paused", cold)
        odds = torch.where(paused, self.odds.stay_paused, self.odds.pause)
        return {
            "cold": cold,
            "paused": dice.chance(torch.where(cold, START_PAUSED_ODDS, odds)),
            "lead_frames": dice.spread(2, 1.5 * CHUNK_FRAMES) * dice.chance(0.06 + 0.06 * cold),
            "lead_db": torch.where(dice.chance(0.5), dice.uniform(-70, -15), dice.uniform(30, 90)),
        }

    def advance(self) -> None:
        """Moves every stream on by one chunk."""
        dice, now = self.dice, self.now

        def change(settings: Settings, rows: Tensor) -> None:
            for name, values in settings.items():
                now[name].copy_(torch.where(rows, values, now[name]))

        now["voice_at"] += CHUNK_FRAMES
        now["noise_at"] += CHUNK_FRAMES
        cold = dice.chance(self.restart_odds)
        clip_ended = now["voice_at"] % CLIP_FRAMES == 0
        new_talker = dice.chance(NEW_TALKER_ODDS * (0.4 + clip_ended))
        change(self.draw_take(), cold)
        change(self.draw_talker(), cold | now["paused"] | new_talker)
        change(self.draw_place(), cold | dice.chance(CUT_ODDS))
        change(self.draw_chunk(cold), dice.chance(1))

    def mix(self) -> Chunk:
        now = self.now

        def play(clips: Tensor, slot: str, at: str) -> Tensor:
            return clips[now[slot], (now[at] + self.frame) % CLIP_FRAMES].float()

        def per_bin(values: Tensor) -> Tensor:
            return values[:, None, :, None]

        leading = self.frame < now["lead_frames"]
        speaking = ~(leading | now["paused"])
        voice_db = torch.maximum(now["voice_db"], LOWEST_SNR_DB - now["snr_db"]) * ~now["paused"]
        voice = play(self.voices, "voice", "voice_at") * speaking[..., None, None]
        noise = play(self.beds, "bed", "noise_at") + play(self.beds, "second_bed", "noise_at") * per_bin(
            now["second_gain"]
        )
        noise = noise * per_bin(amplitude(-now["snr_db"] - voice_db))
        event_gain = now["event_gain"] * amplitude(-voice_db).clamp(max=1.5)
        noise = noise + play(self.events, "event", "noise_at") * per_bin(event_gain)

        voice = voice * per_bin(now["voice_colour"] * now["channel"])
        heard, clean = voice[..., :2], voice[..., -2:]
        noisy = heard + noise * per_bin(now["noise_colour"] * now["channel"])
        noisy = noisy + torch.randn_like(noisy) * per_bin(now["dither"])
        scale = amplitude(now["gain_db"] + voice_db + now["lead_db"] * leading) ** 2
        powers = ((a * b).sum(-1) for a, b in ((noisy, noisy), (clean, clean), (noisy, clean)))
        noisy_power, clean_power, cross = powers
        return Chunk(noisy_power, clean_power, cross, scale[..., None], now["cold"])
