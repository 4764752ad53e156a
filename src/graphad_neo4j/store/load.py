"""Loading node and edge tables into Neo4j."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from graphad_neo4j.arrays import Ints
from graphad_neo4j.errors import ConflictError, DatabaseError, InputError
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.selection import TableSelection
from graphad_neo4j.graph.tables import from_tables, id_column
from graphad_neo4j.store.batches import in_batches
from graphad_neo4j.store.catalog import Catalog
from graphad_neo4j.store.connection import Connection
from graphad_neo4j.store.cypher import any_of, is_tool_label, name
from graphad_neo4j.wording import counted, listed

_VALUES_PER_BATCH = 100_000
_DELETED_PER_BATCH = 10_000


@dataclass(frozen=True)
class LoadSummary:
    nodes: int
    relationships: int
    labels: list[str]
    notes: tuple[str, ...]

    def __str__(self) -> str:
        return (
            f"Loaded {counted(self.nodes, 'node')} ({listed(self.labels)}) and "
            f"{counted(self.relationships, 'relationship')}."
        )


def load_tables(
    connection: Connection,
    edges: pd.DataFrame,
    nodes: pd.DataFrame | None,
    columns: TableSelection,
    default_label: str,
    default_type: str,
) -> LoadSummary:
    """All or nothing, under labels that the database does not use yet."""
    roles = columns.model_dump(include={"source", "target", "id", "label", "type"})
    graph = from_tables(edges, nodes, TableSelection(**roles))
    labels = _named(graph.labels, default_label)
    node_values = _node_properties(graph, nodes, columns)
    edge_values = _properties(edges, without=[columns.source, columns.target, columns.type])

    catalog, used = Catalog(connection), sorted(set(labels))
    for label in filter(is_tool_label, used):
        raise InputError(f"The label {label} is reserved, and would never be read. Choose another.")
    if taken := [label for label in used if label in catalog.all_labels]:
        raise ConflictError(
            f"Database '{connection.database}' already has {listed(taken)} nodes. Choose another "
            "label, so that nothing is mixed up or loaded twice."
        )
    try:
        _create(connection, graph, columns.id, labels, node_values, default_type, edge_values)
    except BaseException:
        with connection.impatient():
            _delete(connection, used)
        raise
    return LoadSummary(graph.node_count, graph.relationship_count, used, graph.notes)


def _named(kinds: pd.Categorical[Any], default: str) -> Any:
    return np.array([kind or default for kind in kinds.categories], "O")[kinds.codes]


def _node_properties(
    graph: Graph, nodes: pd.DataFrame | None, columns: TableSelection
) -> dict[str, pa.Array]:
    """In the graph's order. A node that only the edge table names has nothing but its id."""
    ids = _properties(pd.DataFrame({columns.id: graph.ids}), without=[])
    if nodes is None:
        return ids
    rows = pd.Index(id_column(nodes, columns.id, "node")).get_indexer(graph.ids)
    others = _properties(nodes, without=[columns.id, columns.label])
    return ids | {key: each.take(pa.array(rows, mask=rows < 0)) for key, each in others.items()}


def _properties(table: pd.DataFrame, without: list[str | None]) -> dict[str, pa.Array]:
    properties = {}
    for column in table.columns.drop(without, errors="ignore"):
        try:
            values = pa.array(table[column])
            if pa.types.is_decimal(values.type):
                values = values.cast(pa.float64())
            elif pa.types.is_uint64(values.type):
                values = values.cast(pa.int64())
            elif pa.types.is_timestamp(values.type):
                values = values.cast(pa.timestamp("us", "UTC"), safe=False)
        except (pa.ArrowException, OverflowError) as error:
            raise InputError(f"Column '{column}' cannot be stored in Neo4j: {error}") from None
        if pa.types.is_nested(values.type) and not _is_flat_list(values):
            raise InputError(
                f"Column '{column}' cannot be stored in Neo4j, whose properties hold no maps, and "
                "no lists with gaps or other lists in them."
            )
        properties[str(column)] = values
    return properties


def _is_flat_list(values: pa.Array) -> bool:
    if pa.types.is_struct(values.type):
        return False
    items = values.flatten()
    return not pa.types.is_nested(items.type) and not items.null_count


def _create(
    connection: Connection,
    graph: Graph,
    key: str,
    labels: Any,
    node_values: dict[str, pa.Array],
    default_type: str,
    edge_values: dict[str, pa.Array],
) -> None:
    neo4j_ids = np.empty(graph.node_count, np.int64)
    for label in sorted(set(labels)):
        rows = np.flatnonzero(labels == label)
        create = f"CREATE (it:{name(label)})"
        neo4j_ids[rows] = _send(connection, f"Loading {label} nodes", create, rows, node_values, {})
    ends = {"sources": neo4j_ids[graph.source], "targets": neo4j_ids[graph.target]}
    types = _named(graph.types, default_type)
    for each in sorted(set(types)):
        create = (
            "MATCH (a) WHERE id(a) = $sources[i] MATCH (b) WHERE id(b) = $targets[i] "
            f"CREATE (a)-[it:{name(each)}]->(b)"
        )
        _send(
            connection, f"Loading {each}", create, np.flatnonzero(types == each), edge_values, ends
        )

    # A batch whose answer was lost is sent again, and would then be there twice.
    own, count = any_of(sorted(set(labels))), Catalog(connection).count
    if (count(f"({own})"), count(f"({own})-->()")) != (graph.node_count, graph.relationship_count):
        raise DatabaseError("The connection broke during the import, which was undone. Try again.")
    for label in sorted(set(labels)):
        unique = f"(it:{name(label)}) REQUIRE it.{name(key)} IS UNIQUE"
        connection.change_schema(f"CREATE CONSTRAINT IF NOT EXISTS FOR {unique}")


def _send(
    connection: Connection,
    description: str,
    create: str,
    rows: Ints,
    values: dict[str, pa.Array],
    ends: dict[str, Ints],
) -> Ints:
    values = {key: each.take(rows) for key, each in values.items()}
    values = {key: each for key, each in values.items() if each.null_count < len(each)}
    assignments = ", ".join(f"it.{name(key)} = $c{index}[i]" for index, key in enumerate(values))
    statement = (
        f"UNWIND range(0, $last) AS i {create} {'SET ' * bool(values)}{assignments} "
        "RETURN collect(id(it)) AS ids"
    )

    def send(batch: slice) -> list[int]:
        some = rows[batch]
        parameters = {f"c{i}": each[batch].to_pylist() for i, each in enumerate(values.values())}
        parameters |= {end: ids[some].tolist() for end, ids in ends.items()}
        row = connection.write(statement, {**parameters, "last": len(some) - 1})
        assert row is not None
        return list(row["ids"])

    row_size = 4 + sum(each.nbytes for each in values.values()) // (8 * len(rows) or 1)
    largest = max(1, _VALUES_PER_BATCH // row_size)
    return np.concatenate(in_batches(description, len(rows), send, largest=largest))


def _delete(connection: Connection, labels: list[str]) -> None:
    for pattern in (f"({any_of(labels)})-[it]->()", f"(it{any_of(labels)})"):
        statement = (
            f"MATCH {pattern} WITH it LIMIT {_DELETED_PER_BATCH} DETACH DELETE it "
            "WITH count(*) AS deleted WHERE deleted > 0 RETURN deleted"
        )
        while connection.write(statement):
            pass
