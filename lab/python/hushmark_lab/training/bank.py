"""A folder of recordings, held on the training device."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from hushmark_lab import audio
from hushmark_lab.audio import RATE, InputError

CORPUS_EXPONENT = 0.7  # a corpus twice as long is drawn less than twice as often
ROOM_SAMPLES = 29_000


class Bank:
    """Recordings laid end to end at unit power. Each entry of the folder is one corpus.

    An optional `shares.json` in the folder maps entries to factors on how often they are drawn.
    """

    def __init__(self, folder: Path, device: torch.device) -> None:
        paths = audio.find_some(folder)
        with ThreadPoolExecutor() as pool:
            read = zip(paths, pool.map(audio.read, paths), strict=True)
            sounds = {path: torch.from_numpy(x).to(device) for path, x in read if x.any()}
        if not sounds:
            raise InputError(f"every recording under {folder} is silent")
        self.samples = torch.cat([(x / x.square().mean().sqrt()).half() for x in sounds.values()])
        self.length = torch.tensor([len(x) for x in sounds.values()], device=device)
        self.start = self.length.cumsum(0) - self.length

        corpora = [path.relative_to(folder).parts[0] for path in sounds]
        self.seconds = dict.fromkeys(corpora, 0.0)
        for corpus, sound in zip(corpora, sounds.values(), strict=True):
            self.seconds[corpus] += len(sound) / RATE
        self.shares = read_shares(folder / "shares.json", set(corpora))
        favour = [self.shares.get(c, 1) * self.seconds[c] ** (CORPUS_EXPONENT - 1) for c in corpora]
        self.favour = torch.tensor(favour, device=device)

    def draw(self, shape: tuple[int, int], by_length: float = 1.0) -> Tensor:
        """Random clips, each as likely as its length to the power `by_length`."""
        odds = (self.favour * self.length.float() ** by_length).cumsum(0)
        clips = torch.searchsorted(odds, torch.rand(shape, device=odds.device) * odds[-1])
        return clips.clamp(max=len(odds) - 1)

    def play(self, clip: Tensor, position: Tensor) -> Tensor:
        """Loops each clip, read at fractional sample positions."""
        whole, start, length = position.floor().long(), self.start[clip], self.length[clip]
        left, right = (self.samples[start + (whole + step) % length].float() for step in (0, 1))
        return torch.lerp(left, right, (position - whole).float())


def read_shares(path: Path, corpora: set[str]) -> dict[str, float]:
    if not path.exists():
        return {}
    try:
        shares = {name: float(share) for name, share in json.loads(path.read_bytes()).items()}
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(f"{path} must map names to numbers: {error}") from error
    for name, share in shares.items():
        if name not in corpora or not share > 0:
            raise InputError(f"{path}: {name!r} must be a corpus beside it, with a share above 0")
    return shares


def read_responses(paths: list[Path], length: int = ROOM_SAMPLES) -> Tensor:
    responses = torch.zeros(len(paths), length)
    for response, path in zip(responses, paths, strict=True):
        samples = audio.read(path)[:length]
        response[: len(samples)] = torch.from_numpy(samples)
    return responses


@dataclass
class Library:
    """A training folder: `speech/`, `noise/` and `rooms/`, and optionally four more.

    `vocal/` holds laughs, screams and song to keep; `background/` and `music/` are removed. `rooms/` holds
    reverberation to add to a dry sound; `responses/` holds whole impulse responses, with their direct sound.
    """

    banks: dict[str, Bank]
    rooms: Tensor
    responses: Tensor

    @staticmethod
    def load(folder: Path, device: torch.device) -> "Library":
        rooms = read_responses(audio.find_some(folder / "rooms")).to(device)
        responses = read_responses(audio.find(folder / "responses")).to(device)
        optional = [name for name in ("vocal", "background", "music") if audio.find(folder / name)]
        banks = {name: Bank(folder / name, device) for name in ["noise", "speech", *optional]}
        return Library(banks, rooms, responses if len(responses) else rooms)

    def record(self) -> dict[str, object]:
        """What was trained on, for the weights file."""
        banks = {
            name: {"seconds": {c: round(s) for c, s in bank.seconds.items()}, "shares": bank.shares}
            for name, bank in self.banks.items()
        }
        return banks | {"rooms": len(self.rooms), "responses": len(self.responses)}
