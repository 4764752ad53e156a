"""The register of methods. A new one needs a line here, and nothing else."""

from graphad_neo4j.detectors.changes import Changes
from graphad_neo4j.detectors.classifier import Classifier
from graphad_neo4j.detectors.done import Done
from graphad_neo4j.detectors.edges import Edges
from graphad_neo4j.detectors.flows import Flows
from graphad_neo4j.detectors.groups import Groups
from graphad_neo4j.detectors.oddball import OddBall
from graphad_neo4j.detectors.signals import Signals
from graphad_neo4j.detectors.snapshots import Snapshots
from graphad_neo4j.errors import InputError, suggestion
from graphad_neo4j.grammar import Grammar
from graphad_neo4j.method import Method

METHODS: dict[str, type[Method]] = {
    method.name: method
    for method in (
        OddBall,
        Done,
        Signals,
        Grammar,
        Edges,
        Groups,
        Flows,
        Changes,
        Snapshots,
        Classifier,
    )
}
DEFAULT_METHODS = [name for name in METHODS if name != "snapshots"]
"""Snapshots judges whole graphs, which is another question than which nodes to review."""


def method_named(name: str) -> type[Method]:
    if name not in METHODS:
        raise InputError(f"No method '{name}'. {suggestion(name, METHODS)}")
    return METHODS[name]
