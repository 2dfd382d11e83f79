"""Trains the De-reverb stage on a frozen gain network."""

from pathlib import Path

import torch
from torch import Tensor

from hushmark_lab.network import weights
from hushmark_lab.network.dereverb import DereverbNet, FirstStage, wet_gain
from hushmark_lab.network.model import GainNet, restarted
from hushmark_lab.training.bank import Library
from hushmark_lab.training.dereverb.rooms import Rooms
from hushmark_lab.training.dereverb.stock import PIECE_FRAMES, Piece, Stock
from hushmark_lab.training.dereverb.voices import VOICES, DryStudio, EchoingPool
from hushmark_lab.training.loss import WEIGHTS, by_word, mean_where_audible
from hushmark_lab.training.pools import shares
from hushmark_lab.training.scenes import RESTART_ODDS, Chunk, Odds, Scenes
from hushmark_lab.training.studio import Studio
from hushmark_lab.training.trainer import Learner, Recipe, fit, has_half_products, prepare

# The first stage deals with pauses and noise, so this one spends most of its time on voices.
ODDS = Odds(pause=0.02, stay_paused=0.2, loud_bed=0.4, event=0.15)
STREAMS = len(RESTART_ODDS)
POOL_CLIPS, STOCK_CHUNKS = 64, 80  # the stock holds 27 minutes
ROWS_PER_RENEWAL = 96  # each piece then serves twelve times
FORGIVEN_RATIO, LEAST_WORD_SHARE = 0.9, 0.4


def words_lowered(wet: Tensor, dry: Tensor, chunk: Chunk) -> Tensor:
    """How much further the dry gain lowers syllables than their reverberation calls for, in nepers.

    Without this the stage also denoises, and finishes off faint words that the first stage only just kept.
    """
    pairs = (wet, chunk.clean), (dry, chunk.clean), (wet, chunk.cross)
    before, after, with_room = (by_word((gain * power).sum(-1)) for gain, power in pairs)
    due = (before / torch.maximum(with_room, before)).clamp(min=LEAST_WORD_SHARE) * before
    nepers = (FORGIVEN_RATIO * due / (after + 0.01 * due)).log().relu()
    return mean_where_audible(nepers, by_word(chunk.clean.sum(-1)))


class DereverbLearner(Learner):
    frames = PIECE_FRAMES
    loss_weights = WEIGHTS | {"words_lost": 2.0, "audibility": 1.3, "unclarity": 6.0, "words_lowered": 7.0}

    def terms(self, piece: Piece) -> tuple[Tensor, list[Tensor]]:
        share, memory = self.model(piece.patches, piece.cues, restarted(self.memory, piece.chunk.cold))
        wet, dry = (gain @ self.model.spread for gain in (wet_gain(piece.cues), share * wet_gain(piece.cues)))
        lowered = self.loss_weights["words_lowered"] * words_lowered(wet, dry, piece.chunk).mean(0, keepdim=True)
        return torch.cat([self.loss(dry, piece.chunk), lowered]), memory


def echoing_scenes(library: Library, folder: Path, seed: int) -> Scenes:
    studio = Studio(library, 1)
    voices = EchoingPool(DryStudio(library, 1), Rooms(studio, folder, seed), POOL_CLIPS)
    return Scenes(studio, voices, STREAMS, POOL_CLIPS, ODDS)


def learn_from(stock: Stock, model: DereverbNet, recipe: Recipe, runs: list[weights.Run], target: Path) -> None:
    learner = DereverbLearner(model, recipe.batch)
    judge = torch.compile(learner.terms, dynamic=False) if recipe.compile else learner.terms

    def step(number: int) -> None:
        learner.learn(*judge(stock.read()))
        if number % max(1, ROWS_PER_RENEWAL // recipe.batch) == 0:
            stock.renew()

    fit(learner, step, recipe, runs, target)


def train(folder: Path, first_stage: Path, target: Path, recipe: Recipe, start: Path | None = None) -> None:
    """Writes the weights to `target` as it goes, and at the end."""
    device = prepare(recipe)
    network, _ = weights.load(first_stage, GainNet)
    model, runs = weights.load(start, DereverbNet) if start else (DereverbNet.branching_from(network), [])
    library = Library.load(folder, device)
    run = {"first_stage": weights.fingerprint(network), "shares": shares(VOICES), "data": library.record()}
    network.half_products = has_half_products(device)
    scenes = echoing_scenes(library, folder, recipe.seed)
    stock = Stock(scenes, FirstStage(network).to(device), STOCK_CHUNKS, recipe.batch)
    learn_from(stock, model.to(device), recipe, [*runs, run], target)
