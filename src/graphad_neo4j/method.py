"""What every method is: declared parameters and columns, fit, apply, save and load."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter
from typing import Any, ClassVar, Self

from pydantic import PrivateAttr

from graphad_neo4j import memory
from graphad_neo4j.arrays import Ints
from graphad_neo4j.errors import InputError
from graphad_neo4j.graph import Graph
from graphad_neo4j.model_file import Learned, read_model, write_model
from graphad_neo4j.options import Options
from graphad_neo4j.result import Column, Result, Suspect

DEFAULT_SEED = 0


class Method(Options):
    """A subclass declares its parameters as fields, and its result in `columns`."""

    name: ClassVar[str]
    columns: ClassVar[tuple[Column, ...]]

    _fitted: tuple[Learned, Result | None] | None = PrivateAttr(default=None)

    @abstractmethod
    def _run(self, graph: Graph, learned: Learned | None) -> tuple[Learned, Result]:
        """Score `graph` by what was `learned`; with None, learn from `graph` first."""

    @property
    def result_columns(self) -> tuple[Column, ...]:
        return self.columns

    def memory_needed(self, nodes: int, relationships: int, feature_width: int) -> int:
        """Bytes that fitting takes at its peak, beyond the graph itself."""
        return 200 * nodes + 100 * relationships

    def suits(self, graph: Graph) -> bool:
        """Whether the graph has what this method needs, so that an analysis runs it unasked."""
        return True

    def fit(self, graph: Graph) -> Self:
        """Learn from `graph` and score it. The scores are in `result_`."""
        self._fitted = self._recorded_run(graph, None)
        return self

    def apply(self, graph: Graph) -> Result:
        """Score another graph without refitting."""
        return self._recorded_run(graph, self.learned_)[1]

    def extend(self, graph: Graph) -> Self:
        """Like `apply`, with the scores in `result_`. A model of the past adds `graph` to it."""
        applied, result = self._recorded_run(graph, self.learned_)
        self._fitted = self._extended(graph, self.learned_, applied), result
        return self

    def _extended(self, graph: Graph, learned: Learned, applied: Learned) -> Learned:
        """What to keep, of what was known before `graph` was scored and what is known after."""
        return learned

    @property
    def learned_(self) -> Learned:
        if self._fitted is None:
            raise InputError(f"This {type(self).__name__} is not fitted. Call fit(graph) first.")
        return self._fitted[0]

    @property
    def result_(self) -> Result:
        """The result for the graph that was given to `fit`."""
        if self._fitted is None or self._fitted[1] is None:
            raise InputError(
                f"This {type(self).__name__} has no result. Call fit(graph), or apply(graph) "
                "on a loaded model."
            )
        return self._fitted[1]

    def save(self, path: str | Path) -> None:
        """Write the fitted model to one safetensors file."""
        write_model(Path(path), self.name, self.model_dump(mode="json"), self.learned_)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a model that `save` wrote."""
        name, parameters, learned = read_model(Path(path))
        if name != cls.name:
            raise InputError(f"{path} holds a model of method '{name}', not '{cls.name}'.")
        model = cls(**parameters)
        model._fitted = (learned, None)
        return model

    def _recorded_run(
        self, graph: Graph, learned: Learned | None, **inputs: Any
    ) -> tuple[Learned, Result]:
        if not isinstance(graph, Graph):
            raise InputError(
                f"Expected a Graph, not {type(graph).__name__}. Make one with db.read(...) "
                "or Graph.from_pandas(...)."
            )
        size = graph.node_count, graph.relationship_count
        memory.require(self.memory_needed(*size, len(graph.features)), *size)
        started = perf_counter()
        learned, result = self._run(graph, learned, **inputs)
        result.method = self.name
        result.parameters = self.model_dump(mode="json")
        result.columns = tuple(each for each in self.result_columns if each.name in result.nodes)
        result.notes = list(dict.fromkeys([*graph.notes, *result.notes]))
        result.seconds[self.name] = perf_counter() - started
        return learned, result


@dataclass(frozen=True)
class Finding:
    """What a detector saw at one node."""

    pattern: str
    """A short fixed name for the kind of oddity, such as `star`."""
    reason: str
    """One plain sentence about the node, in the user's terms and units."""
    witnesses: list[int] = field(default_factory=list)
    """Positions of the other nodes that make it odd, the most telling first."""
    suspect: Suspect | None = None
    """The relationship, group or flow that the node is part of, if that is what was seen."""


class Detector(Method):
    """A method that gives each node a `<name>_score`, and can say why it is high.

    Its `<name>_surprise` is −log10 of the chance of so high a score, for the combined score.
    """

    graded: ClassVar[bool] = False
    """Whether a mild surprise is evidence too. Of most detectors, only the extremes are."""

    @abstractmethod
    def findings(self, result: Result, nodes: Ints) -> list[Finding]:
        """What is odd about the nodes at these positions of one of this detector's results."""
