"""Anomaly detection for Neo4j that explains itself."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from graphad_neo4j.errors import (
    ConflictError,
    DatabaseError,
    GraphadError,
    InputError,
    TooLargeError,
)

if TYPE_CHECKING:
    from graphad_neo4j.datasets import payment_network
    from graphad_neo4j.detectors.changes import Changes
    from graphad_neo4j.detectors.classifier import Classifier
    from graphad_neo4j.detectors.done import Done
    from graphad_neo4j.detectors.edges import Edges
    from graphad_neo4j.detectors.flows import Flows
    from graphad_neo4j.detectors.groups import Groups
    from graphad_neo4j.detectors.oddball import OddBall
    from graphad_neo4j.detectors.signals import Signals
    from graphad_neo4j.detectors.snapshots import Snapshots
    from graphad_neo4j.evaluation import evaluate
    from graphad_neo4j.explanation import Explanation
    from graphad_neo4j.grammar import Grammar
    from graphad_neo4j.graph import Graph
    from graphad_neo4j.pipeline import Analysis, analyze, load
    from graphad_neo4j.result import Result
    from graphad_neo4j.store.database import Database, connect

# Names load on first use, so that `graphad --help` does not wait for pandas or torch.
_HOMES = {
    "Analysis": "pipeline",
    "Changes": "detectors.changes",
    "Classifier": "detectors.classifier",
    "Database": "store.database",
    "Done": "detectors.done",
    "Edges": "detectors.edges",
    "Explanation": "explanation",
    "Flows": "detectors.flows",
    "Grammar": "grammar",
    "Graph": "graph",
    "Groups": "detectors.groups",
    "OddBall": "detectors.oddball",
    "Result": "result",
    "Signals": "detectors.signals",
    "Snapshots": "detectors.snapshots",
    "analyze": "pipeline",
    "connect": "store.database",
    "evaluate": "evaluation",
    "load": "pipeline",
    "payment_network": "datasets",
}

__all__ = [
    "Analysis",
    "Changes",
    "Classifier",
    "ConflictError",
    "Database",
    "DatabaseError",
    "Done",
    "Edges",
    "Explanation",
    "Flows",
    "Grammar",
    "Graph",
    "GraphadError",
    "Groups",
    "InputError",
    "OddBall",
    "Result",
    "Signals",
    "Snapshots",
    "TooLargeError",
    "analyze",
    "connect",
    "evaluate",
    "load",
    "payment_network",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
