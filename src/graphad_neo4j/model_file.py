"""Saved models: arrays in a safetensors file, everything else as JSON in its header."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from graphad_neo4j.arrays import Array
from graphad_neo4j.errors import InputError

MODEL_FORMAT = 1


@dataclass(frozen=True)
class Learned:
    """All that a method took from the graph it was fitted on."""

    facts: dict[str, Any] = field(default_factory=dict)
    """Plain JSON values."""
    arrays: dict[str, Array] = field(default_factory=dict)
    """Numeric arrays."""

    @staticmethod
    def joined(parts: dict[str, "Learned"]) -> "Learned":
        """What several methods learned, by their names."""
        return Learned(
            {name: part.facts for name, part in parts.items()},
            {
                f"{name}/{key}": array
                for name, part in parts.items()
                for key, array in part.arrays.items()
            },
        )

    def part(self, name: str) -> "Learned":
        own = (key for key in self.arrays if key.startswith(f"{name}/"))
        return Learned(self.facts[name], {key.partition("/")[2]: self.arrays[key] for key in own})


def write_model(path: Path, method: str, parameters: dict[str, Any], learned: Learned) -> None:
    header = {
        "format": MODEL_FORMAT,
        "method": method,
        "parameters": parameters,
        "facts": learned.facts,
    }
    arrays = {name: np.ascontiguousarray(array) for name, array in learned.arrays.items()}
    try:
        save_file(arrays, path, metadata={"graphad": json.dumps(header)})
    except SafetensorError as error:
        raise InputError(f"Cannot save the model to {path}: {error}") from None


def read_model(path: Path) -> tuple[str, dict[str, Any], Learned]:
    """The method's name, its parameters and what it learned."""
    try:
        with safe_open(path, framework="numpy") as file:
            header = json.loads((file.metadata() or {})["graphad"])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except FileNotFoundError:
        raise InputError(f"No model file {path}.") from None
    except (SafetensorError, KeyError, OSError):
        raise InputError(f"{path} is not a model that graphad saved, or it is damaged.") from None
    if header["format"] > MODEL_FORMAT:
        raise InputError(f"{path} was saved by a newer graphad. Upgrade graphad to open it.")
    return header["method"], header["parameters"], Learned(header["facts"], arrays)
