"""The `Graph`: every relationship as it was read, over nodes in the order of their ids."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Array, Bools, Floats, Ints
from graphad_neo4j.errors import InputError
from graphad_neo4j.graph.selection import Selection, TableSelection

if TYPE_CHECKING:
    from os import PathLike

    import networkx as nx
    from scipy.sparse import csr_array
    from torch_geometric.data import Data

    from graphad_neo4j.graph.adjacency import Adjacency

Feature: TypeAlias = "pd.Series[Any] | Floats | csr_array"
"""One value per node (number, boolean, text, date or list), or a matrix with a row per node."""


@dataclass(frozen=True)
class Origin:
    """Where in a database a graph came from, so that results can find their way back."""

    record: dict[str, Any]
    """The database and the projection, as plain JSON values."""
    nodes: pd.DataFrame
    """What identifies each node there, in the graph's order."""


@dataclass(frozen=True, repr=False, eq=False)
class Graph:
    """A directed multigraph. Nodes are sorted by id, so that row order never changes a result.

    Arrays name nodes by position in `ids`. Relationships keep the order they came in.
    """

    ids: pd.Index[Any]
    labels: pd.Categorical
    """Each node's kind, with sorted categories; `""` where the source has no kinds."""
    source: Ints
    target: Ints
    types: pd.Categorical
    """Each relationship's type, with sorted categories; `""` where the source has no types."""
    edge_ids: Array
    """Each relationship's identity in the source: its row, or its id in Neo4j."""
    weight: Floats | None = None
    """Finite and not negative; NaN throughout a type that has no such property."""
    time: Array | None = None
    """`datetime64[us]` in UTC, or floats where the source has plain numbers."""
    features: dict[str, Feature] = field(default_factory=dict)
    truth: Floats | None = None
    """1 for a known anomaly, 0 for known normal, NaN for unknown."""
    selection: Selection = field(default_factory=Selection)
    notes: tuple[str, ...] = ()
    origin: Origin | None = None
    stored_cases: pd.DataFrame | None = None
    """The cases that the database held when the graph was read, with their verdicts."""
    by_verdict: Bools | None = None
    """Whose `truth` comes from a verdict, if anyone's does."""

    @classmethod
    def from_pandas(
        cls, edges: pd.DataFrame, nodes: pd.DataFrame | None = None, **options: Any
    ) -> Graph:
        """From an edge table with `source` and `target`, and optionally a node table with `id`."""
        from graphad_neo4j.graph.tables import from_tables

        return from_tables(edges, nodes, TableSelection(**options))

    @classmethod
    def from_files(
        cls, edges: str | PathLike[str], nodes: str | PathLike[str] | None = None, **options: Any
    ) -> Graph:
        """From CSV, TSV or Parquet files, with the columns and options of `from_pandas`."""
        from graphad_neo4j.graph.files import from_files

        return from_files(edges, nodes, TableSelection(**options))

    @classmethod
    def from_networkx(cls, network: nx.Graph[Any], **options: Any) -> Graph:
        """From any NetworkX graph. Options name attributes, and `weight` is used if it is there."""
        from graphad_neo4j.graph.convert_networkx import from_networkx

        return from_networkx(network, options)

    @classmethod
    def from_scipy(
        cls,
        adjacency: Any,
        *,
        ids: Any = None,
        features: Any = None,
        labels: Any = None,
        truth: Any = None,
        **options: Any,
    ) -> Graph:
        """From a square matrix, sparse or dense, whose entry (i, j) is the weight from i to j.

        The others have one value per row, or are pandas objects indexed by the ids. `features`
        is a matrix, or a dict or DataFrame of them.
        """
        from graphad_neo4j.graph.convert_scipy import from_scipy

        return from_scipy(adjacency, ids, features, labels, truth, options)

    @classmethod
    def from_pyg(cls, data: Data, **options: Any) -> Graph:
        """From PyTorch Geometric's `Data`. Options name attributes, as in `truth="y"`."""
        from graphad_neo4j.graph.convert_pyg import from_pyg

        return from_pyg(data, options)

    def to_networkx(self) -> nx.MultiGraph[Any]:
        """A multigraph with attributes `label`, `truth`, the features, `type`, `weight`, `time`."""
        from graphad_neo4j.graph.convert_networkx import to_networkx

        return to_networkx(self)

    def to_pyg(self) -> Data:
        """PyTorch Geometric's `Data`, with the features in `x` and the truth in `y`."""
        from graphad_neo4j.graph.convert_pyg import to_pyg

        return to_pyg(self)

    @property
    def node_count(self) -> int:
        return len(self.ids)

    @property
    def relationship_count(self) -> int:
        return len(self.source)

    @property
    def directed(self) -> bool:
        return self.selection.direction != "undirected"

    @property
    def weighted(self) -> bool:
        """Whether the merged views' weights mean anything."""
        if self.selection.merge == "count":
            return True
        return self.weight is not None and not np.isnan(self.weight).all()

    @cached_property
    def undirected(self) -> Adjacency:
        """The simple undirected graph: no self-loops, and parallel relationships merged."""
        return self._merged(self.source, self.target, symmetric=True)

    @cached_property
    def outgoing(self) -> Adjacency:
        """Each node's successors, merged like `undirected`."""
        return self._merged(self.source, self.target, symmetric=False)

    @cached_property
    def incoming(self) -> Adjacency:
        """Each node's predecessors, merged like `undirected`."""
        return self._merged(self.target, self.source, symmetric=False)

    def keep_relationships(self, kept: Bools | Ints) -> Graph:
        """The same nodes with only some relationships, such as those of one type."""
        return replace(
            self,
            source=self.source[kept],
            target=self.target[kept],
            types=self.types[kept].remove_unused_categories(),
            edge_ids=self.edge_ids[kept],
            weight=None if self.weight is None else self.weight[kept],
            time=None if self.time is None else self.time[kept],
        )

    def relationships(self, rows: Ints | slice = slice(None)) -> pd.DataFrame:
        """Relationships as a table, by the user's ids and indexed by their own identity."""
        columns: dict[str, Any] = {
            "source": self.ids[self.source[rows]],
            "target": self.ids[self.target[rows]],
            "type": self.types[rows],
        }
        if self.weight is not None:
            columns["weight"] = self.weight[rows]
        if self.time is not None:
            columns["time"] = self.time[rows]
        return pd.DataFrame(columns, index=self.edge_ids[rows])

    def position(self, node_id: Hashable) -> int:
        """Where a node stands in `ids`. The id may be given as text, as on a command line."""
        if node_id in self.ids:
            return int(self.ids.get_loc(node_id))  # type: ignore[arg-type]
        spelled = np.flatnonzero(self.ids.astype(str) == str(node_id))
        if len(spelled) == 0:
            raise InputError(f"No node with id {node_id!r}. Ids look like {self.ids[0]}.")
        return int(spelled[0])

    def _merged(self, source: Ints, target: Ints, *, symmetric: bool) -> Adjacency:
        from graphad_neo4j.graph.adjacency import merged

        weight, merge = self.weight, self.selection.merge
        if weight is None or np.isnan(weight).all():
            weight, merge = np.ones(len(source)), "count" if merge == "count" else "max"
        elif (unweighted := np.isnan(weight)).any():
            # A typical amount keeps the result independent of the weights' unit.
            weight = np.where(unweighted, np.median(weight[~unweighted]), weight)
        return merged(self.node_count, source, target, weight, merge, symmetric=symmetric)

    def __repr__(self) -> str:
        return f"<Graph of {self.node_count:,} nodes and {self.relationship_count:,} relationships>"
