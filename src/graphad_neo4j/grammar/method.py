"""The `Grammar` method."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import ClassVar, Self, TypeAlias, cast

import numpy as np
import pandas as pd
from pydantic import Field

from graphad_neo4j.arrays import Ints
from graphad_neo4j.errors import InputError
from graphad_neo4j.grammar.derivation import Derivation
from graphad_neo4j.grammar.parse import Parse
from graphad_neo4j.grammar.tables import parse_tables
from graphad_neo4j.graph import Graph
from graphad_neo4j.method import Method
from graphad_neo4j.model_file import Learned
from graphad_neo4j.result import Column, Result

Focus: TypeAlias = Iterable[Collection[Hashable]]


@dataclass(repr=False, eq=False)
class GrammarResult(Result):
    """Has the tables `rules`, `subgraphs` and `focus`, and the parse behind them."""

    parse: Parse = field(kw_only=True)

    def derivation(self) -> Derivation:
        """The graph as rules and their applications; its `rebuild()` gives the graph back."""
        return Derivation.of(self.graph, self.parse)


class Grammar(Method):
    """Covers the graph with a hierarchy of small subgraphs, and names each by its shape."""

    name: ClassVar[str] = "grammar"
    columns: ClassVar[tuple[Column, ...]] = (
        Column("rule_id", "The innermost rule that covers the node."),
        Column("rule_ids", "The rules that cover the node, from the innermost outwards."),
        Column("subgraph_id", "That application of the innermost rule, as a path from outside."),
    )

    max_vertices: int = Field(
        default=8, ge=3, le=12, description="The most vertices in a rule, after folding."
    )
    piece_size: int = Field(
        default=4,
        ge=2,
        le=12,
        description="The size, without leaves, to which rules grow where nothing is flagged.",
    )
    rounds: int = Field(default=3, ge=1, le=12, description="Rounds of contraction.")

    def fit(self, graph: Graph, focus: Focus = ()) -> Self:
        """Induce a grammar. `focus` lists, most suspicious first, sets of ids to contract first:
        each a flagged node followed by the nodes that make it odd."""
        self._fitted = self._recorded_run(graph, None, focus=focus)
        return self

    def apply(self, graph: Graph, focus: Focus = ()) -> GrammarResult:
        """Parse another graph, preferring the pairs that were frequent in the fitted one."""
        return cast(GrammarResult, self._recorded_run(graph, self.learned_, focus=focus)[1])

    @property
    def result_(self) -> GrammarResult:
        return cast(GrammarResult, super().result_)

    def memory_needed(self, nodes: int, relationships: int, feature_width: int) -> int:
        return 400 * nodes + 160 * relationships

    def _run(
        self, graph: Graph, learned: Learned | None, focus: Focus = ()
    ) -> tuple[Learned, Result]:
        from graphad_neo4j.grammar.induction import induce
        from graphad_neo4j.grammar.pieces import PairCounts

        sets = _positions(graph, focus)
        known = [
            PairCounts(learned.arrays[f"pair_kinds_{i}"], learned.arrays[f"pair_counts_{i}"])
            for i in range(self.rounds)
            if learned is not None
        ]
        size = min(self.piece_size, self.max_vertices)
        parse, covers, pairs = induce(
            graph, sets, known, rounds=self.rounds, size=size, cap=self.max_vertices
        )
        nodes, rules, subgraphs = parse_tables(graph, parse)
        found = pd.DataFrame(
            {"subgraph_id": subgraphs.index[covers - graph.node_count]},
            index=graph.ids[[members[0] for members in sets]],
        )
        arrays = {
            f"pair_{name}_{round_}": array
            for round_, counts in enumerate(pairs)
            for name, array in counts._asdict().items()
        }
        tables = {"rules": rules, "subgraphs": subgraphs, "focus": found}
        return Learned(arrays=arrays), GrammarResult(graph, nodes, tables, parse=parse)


def _positions(graph: Graph, focus: Focus) -> list[Ints]:
    sets = list(focus)
    for members in sets:
        if isinstance(members, str) or not isinstance(members, Collection) or len(members) == 0:
            raise InputError(
                "Each entry of focus should be a list of node ids that starts with the flagged "
                f"node, but one is {members!r}."
            )
    ids = list(chain.from_iterable(sets))
    positions = graph.ids.get_indexer(pd.Index(ids, tupleize_cols=False))
    for unknown in np.flatnonzero(positions < 0):
        positions[unknown] = graph.position(ids[unknown])
    bounds = np.cumsum([len(members) for members in sets], dtype=np.int64)
    return [pd.unique(members) for members in np.split(positions, bounds)[:-1]]
