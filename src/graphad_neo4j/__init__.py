"""Anomaly detection for Neo4j that explains itself."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from graphad_neo4j.errors import GraphadError, InputError

if TYPE_CHECKING:
    from graphad_neo4j.graph import Graph
    from graphad_neo4j.result import Result

# Names load on first use, so that `graphad --help` does not wait for pandas or torch.
_HOMES = {
    "Done": "detectors.done",
    "Grammar": "grammar",
    "Graph": "graph",
    "OddBall": "detectors.oddball",
    "Result": "result",
    "payment_network": "datasets",
}

__all__ = ["Graph", "GraphadError", "InputError", "Result"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
