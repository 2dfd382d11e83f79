"""Trains, exports and scores the gain network. See docs/training.md and docs/quality.md."""

import argparse
import json
import math
import sys
from pathlib import Path

from hushmark_lab.audio import InputError
from hushmark_lab.scoring import systems

DEFAULT_SETS = ["voices", "faint", "dry", "voicebank", "steady", "recurring", "real"]

# Each command imports its own needs, so that scoring runs without PyTorch and training without PESQ.


def require_new(weights: Path) -> None:
    if weights.exists():
        raise InputError(f"{weights} exists already: name a new file")
    if not weights.parent.is_dir():
        raise InputError(f"there is no folder {weights.parent} to write the weights to")


def train(options: argparse.Namespace) -> None:
    from hushmark_lab.training import trainer

    require_new(options.weights)
    recipe = trainer.Recipe(options.minutes, options.batch, options.rate, options.seed, options.compile)
    if "first_stage" in options:
        from hushmark_lab.training.dereverb import trainer as dereverb

        dereverb.train(options.audio, options.first_stage, options.weights, recipe, options.start_from)
    else:
        trainer.train(options.audio, options.weights, recipe, options.start_from)


def average(options: argparse.Namespace) -> None:
    from hushmark_lab.network import weights

    require_new(options.out)
    weights.save(*weights.average(options.weights), options.out)


def export(options: argparse.Namespace) -> None:
    from hushmark_lab.network.export import export

    export(options.weights, options.dereverb, options.repository)


def record(options: argparse.Namespace) -> None:
    from hushmark_lab.network import weights

    print(json.dumps(weights.record(options.weights), indent=2))


def score(options: argparse.Namespace) -> None:
    from hushmark_lab.scoring import report

    if options.param and not options.plugin:
        raise InputError("--param needs --plugin")
    if options.plugin:
        system = systems.plugin(options.plugin, dict(options.param))
    else:
        system = systems.command(options.run) if options.run else systems.PEERS[options.peer]
    for name in options.sets:
        for row, figures in report.score(system, report.items(name, options.audio)).items():
            text = json.dumps({"row": row} | figures) if options.json else report.line(row, figures)
            print(text, flush=True)


def check(options: argparse.Namespace) -> None:
    from hushmark_lab.scoring import gate

    if missed := gate.check(gate.Build(options.plugin, options.cli, options.audio, options.takes)):
        sys.exit("\n".join(["the quality gate failed:", *missed]))
    print("the quality gate passed" + ("" if options.takes else ", without the real takes (--takes)"))


def states(options: argparse.Namespace) -> None:
    from hushmark_lab.scoring import report, states

    for row, figures in states.score([str(options.cli), "clean", "--engine", options.engine], options.audio).items():
        print(report.line(row, figures))


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a number above 0")
    return float(text)


def count(text: str) -> int:
    positive(text)
    return int(text)


def setting(text: str) -> tuple[str, str]:
    name, value = text.split("=", 1)
    return name, value


def add_training(add: argparse.ArgumentParser, batch: int, rate: float) -> None:
    add.set_defaults(command=train)
    add.add_argument("audio", type=Path, help="folder with speech/, noise/ and rooms/")
    add.add_argument("weights", type=Path, help="new safetensors file to write")
    add.add_argument("--minutes", type=positive, required=True)
    add.add_argument("--start-from", type=Path, metavar="WEIGHTS")
    add.add_argument("--batch", type=count, default=batch, help="streams at once; 4 to 8 suit a CPU")
    add.add_argument("--rate", type=positive, default=rate, help="learning-rate factor")
    add.add_argument("--seed", type=int, default=0)
    add.add_argument("--compile", action="store_true", help="quicker steps on a CPU; needs a C++ compiler")


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(prog="hushmark-lab", description=__doc__)
    commands = root.add_subparsers(required=True, metavar="COMMAND")

    add_training(commands.add_parser("train", help="train the network on a folder of audio"), batch=96, rate=0.7)

    add = commands.add_parser("train-dereverb", help="train the De-reverb stage on a frozen network")
    add_training(add, batch=8, rate=0.5)
    add.add_argument("--first-stage", type=Path, required=True, metavar="WEIGHTS", help="the network to stand on")

    add = commands.add_parser("average", help="average several fine-tunings of one network")
    add.set_defaults(command=average)
    add.add_argument("weights", type=Path, nargs="+")
    add.add_argument("--out", "-o", type=Path, required=True, help="new safetensors file to write")

    add = commands.add_parser("export", help="put weights and their test vector into the engine")
    add.set_defaults(command=export)
    add.add_argument("weights", type=Path)
    add.add_argument("dereverb", type=Path, help="the De-reverb stage that was trained on those weights")
    add.add_argument("--repository", type=Path, default=Path(), help="default: the current folder")

    add = commands.add_parser("record", help="print the data and settings behind some weights")
    add.set_defaults(command=record)
    add.add_argument("weights", type=Path)

    add = commands.add_parser("score", help="score one denoiser on a folder of test audio")
    add.set_defaults(command=score)
    add.add_argument("audio", type=Path)
    subject = add.add_mutually_exclusive_group(required=True)
    subject.add_argument("--plugin", type=Path, metavar="BUNDLE.vst3")
    subject.add_argument("--run", metavar="'PROGRAM {in} {out}'")
    subject.add_argument("--peer", choices=systems.PEERS)
    add.add_argument("--param", type=setting, action="append", default=[], metavar="NAME=VALUE")
    add.add_argument("--sets", nargs="+", default=DEFAULT_SETS, metavar="SET", help="see docs/quality.md")
    add.add_argument("--json", action="store_true", help="one object to a line")

    add = commands.add_parser("gate", help="fail unless the VST3 and the CLI reach every required figure")
    add.set_defaults(command=check)
    add.add_argument("audio", type=Path, help="folder of test audio")
    add.add_argument("--takes", type=Path, help="folder with short-answer.flac, audiobook-hum.ogg and scene.flac")
    add.add_argument("--plugin", type=Path, default=Path("target/bundled/Hushmark.vst3"), metavar="BUNDLE.vst3")
    add.add_argument("--cli", type=Path, default=Path("target/release/hushmark"))

    add = commands.add_parser("states", help="score the noise states on a folder of test audio")
    add.set_defaults(command=states)
    add.add_argument("audio", type=Path)
    add.add_argument("--cli", type=Path, default=Path("target/release/hushmark"))
    add.add_argument("--engine", default="hybrid")
    return root


def main() -> None:
    options = parser().parse_args()
    try:
        options.command(options)
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
