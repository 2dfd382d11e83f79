"""Weights files, which carry a record of the training runs that made them."""

import copy
import hashlib
import json
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeVar

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from hushmark_lab.audio import InputError
from hushmark_lab.network.grid import snap
from hushmark_lab.network.model import GainNet, Stages

Run = dict[str, Any]
Network = TypeVar("Network", bound=Stages)


def load(path: Path, kind: Callable[[], Network]) -> tuple[Network, list[Run]]:
    """The network, and the runs behind it from first to last."""
    model = kind()
    try:
        model.load_state_dict(load_file(path))
    except (OSError, SafetensorError, RuntimeError) as error:
        raise InputError(f"cannot load the network from {path}: {error}") from error
    return model, record(path)


def record(path: Path) -> list[Run]:
    """The runs behind the weights of either network."""
    try:
        with safe_open(path, "pt") as file:
            return json.loads((file.metadata() or {}).get("runs", "[]"))
    except (OSError, SafetensorError) as error:
        raise InputError(f"cannot load the network from {path}: {error}") from error


def fingerprint(model: GainNet) -> str:
    """Tells one network from another, and is the same before and after export."""
    model = copy.deepcopy(model).cpu()
    snap(model)
    return hashlib.sha256(b"".join(values.numpy().tobytes() for values in model.state_dict().values())).hexdigest()[:16]


def average(paths: list[Path]) -> tuple[GainNet, list[Run]]:
    """The mean of fine-tunings of one network, which keeps what they agree on and drops their noise."""
    models, records = zip(*(load(path, GainNet) for path in paths), strict=True)
    shared = [
        runs[0] for runs in takewhile(lambda runs: all(run == runs[0] for run in runs), zip(*records, strict=False))
    ]
    if not shared:
        raise InputError("only weights that began with the same training run can be averaged")
    tensors = [model.state_dict() for model in models]
    models[0].load_state_dict({name: sum(each[name] for each in tensors) / len(tensors) for name in tensors[0]})
    return models[0], [*shared, {"mean_of": [runs[len(shared) :] for runs in records]}]


def save(model: Stages, runs: list[Run], path: Path) -> None:
    """Replaces `path` in one step, so that an interrupted run leaves its last whole checkpoint."""
    partial = path.with_name(path.name + ".partial")
    save_file(model.state_dict(), partial, {"runs": json.dumps(runs)})
    partial.replace(path)
