"""Weights files, which carry a record of the training runs that made them."""

import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from hushmark_lab.audio import InputError
from hushmark_lab.network.model import GainNet

Run = dict[str, Any]


def load(path: Path) -> tuple[GainNet, list[Run]]:
    """The network, and the runs behind it from first to last."""
    model = GainNet()
    try:
        model.load_state_dict(load_file(path))
    except (OSError, SafetensorError, RuntimeError) as error:
        raise InputError(f"cannot load the network from {path}: {error}") from error
    with safe_open(path, "pt") as file:
        return model, json.loads((file.metadata() or {}).get("runs", "[]"))


def save(model: GainNet, runs: list[Run], path: Path) -> None:
    """Replaces `path` in one step, so that an interrupted run leaves its last whole checkpoint."""
    partial = path.with_name(path.name + ".partial")
    save_file(model.state_dict(), partial, {"runs": json.dumps(runs)})
    partial.replace(path)
