"""Writing result columns onto the user's nodes, each rechecked in the statement that writes it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from graphad_neo4j.arrays import Array, Ints
from graphad_neo4j.store import scan
from graphad_neo4j.store.batches import in_batches
from graphad_neo4j.store.cypher import CASE, name
from graphad_neo4j.store.identity import Kind
from graphad_neo4j.store.lease import Lease
from graphad_neo4j.store.read_nodes import read_marks
from graphad_neo4j.store.write_plan import WritePlan

BATCH_NODES = 10_000
GONE = -1


@dataclass(frozen=True)
class NodesWritten:
    neo4j_ids: Ints
    """For each node of the graph, where its values went, or GONE."""
    changed: int


class NodeWriter:
    def __init__(
        self, held: Lease, plan: WritePlan, cleared: list[str], rate: float | None
    ) -> None:
        """`cleared` are earlier properties that the nodes lose as they get the new ones."""
        graph = plan.result.graph
        assert graph.origin is not None
        self.held, self.plan, self.cleared, self.rate = held, plan, cleared, rate
        self.origin = graph.origin.nodes
        self.columns = [_storable(plan.result.nodes[column]) for column in plan.properties]
        self.neo4j_ids = np.full(graph.node_count, GONE)
        self.changed = 0

    def write(self, kinds: list[Kind]) -> NodesWritten:
        ids = self.origin["neo4j_id"].to_numpy()
        keyed = self.origin[["integer_key", "text_key"]].notna().any(axis=1).to_numpy()
        for kind in kinds:
            rows = self.plan.rows[(self.plan.result.graph.labels == kind.label)[self.plan.rows]]
            rows = rows[np.argsort(ids[rows])]  # in the order of the store's pages
            self._by_key(kind, rows[keyed[rows]], ids)
            self._by_fingerprint(kind, rows[~keyed[rows]], ids)
        return NodesWritten(self.neo4j_ids, self.changed)

    def _by_key(self, kind: Kind, rows: Ints, ids: Ints) -> None:
        def write(rows: Ints, ids: Ints) -> None:
            check = f"{kind.key_of('it')} = $keys[i]"
            self._write(kind, rows, ids, check, lambda batch: {"keys": self._keys(rows[batch])})

        write(rows, ids[rows])
        if len(moved := rows[self.neo4j_ids[rows] == GONE]):
            new_ids = self._look_up(kind, self._keys(moved))
            write(moved[new_ids != GONE], new_ids[new_ids != GONE])

    def _keys(self, rows: Ints) -> list[int | str]:
        integers, texts = (self.origin[each].iloc[rows] for each in ("integer_key", "text_key"))
        if integers.hasnans:
            return texts.astype(object).fillna(integers.astype(object)).tolist()
        return list(integers.to_numpy(np.int64).tolist())

    def _look_up(self, kind: Kind, keys: list[int | str]) -> Ints:
        """Where nodes with these keys are now, as after a restore or a reload."""

        def look_up(batch: slice) -> list[list[Any]]:
            [row] = self.held.connection.read(
                f"MATCH {kind.pattern('it')} WHERE {kind.key_of('it')} IN $keys "
                f"WITH {kind.key_of('it')} AS key, collect(id(it)) AS ids WHERE size(ids) = 1 "
                "RETURN collect([key, ids[0]]) AS pairs",
                {"keys": keys[batch]},
            )
            return list(row["pairs"])

        batches = in_batches("Looking nodes up by key", len(keys), look_up, largest=scan.BATCH_ROWS)
        found = {key: neo4j_id for pairs in batches for key, neo4j_id in pairs}
        return np.array([found.get(key, GONE) for key in keys])

    def _by_fingerprint(self, kind: Kind, rows: Ints, ids: Ints) -> None:
        if len(rows) == 0:
            return
        now = read_marks(self.held.connection, kind, ids[rows]).reindex(ids[rows], fill_value=0)
        same = now["fingerprint"].to_numpy() == self.origin["fingerprint"].to_numpy()[rows]
        rows, contents = rows[same], now["content"].to_numpy()[same]
        anchors = self.origin["anchor"].to_numpy()[rows]
        check = (
            f"{kind.content_of('it')} = $contents[i] AND ($anchors[i] < 0 OR EXISTS "
            "{ MATCH (it)--(other) WHERE id(other) = $anchors[i] })"
        )

        def evidence(batch: slice) -> dict[str, Any]:
            return {
                "contents": contents[batch].tolist(),
                "anchors": anchors[batch].tolist(),
            }

        self._write(kind, rows, ids[rows], check, evidence)

    def _write(
        self,
        kind: Kind,
        rows: Ints,
        ids: Ints,
        check: str,
        evidence: Callable[[slice], dict[str, Any]],
    ) -> None:
        statement = self._statement(kind, check)

        def write(batch: slice) -> int:
            values = {
                f"c{index}": _listed(column, rows[batch])
                for index, column in enumerate(self.columns)
            }
            matched, changed = self.held.write(
                statement, {"ids": ids[batch].tolist(), **evidence(batch), **values}
            )
            self.neo4j_ids[rows[batch][matched]] = ids[batch][matched]
            return int(changed)

        self.changed += sum(
            in_batches(
                f"Writing to {kind.label or 'unlabelled'} nodes",
                len(rows),
                write,
                largest=BATCH_NODES,
                threads=self.held.connection.concurrency,
                rate=self.rate,
            )
        )

    def _statement(self, kind: Kind, check: str) -> str:
        new = {
            f"it.{name(stored)}": f"$c{index}[i]"
            for index, stored in enumerate(self.plan.properties.values())
        } | {f"it.{name(stored)}": "null" for stored in self.cleared}
        same = " AND ".join(
            f"coalesce({held} = {value}, {held} IS NULL AND {value} IS NULL)"
            for held, value in new.items()
        )
        # The label and key are tested apart from the MATCH, or the planner would seek by index.
        label = f"it:{name(kind.label)}" if kind.label else f"NOT it:{CASE}"
        return (
            "UNWIND range(0, size($ids) - 1) AS i MATCH (it) WHERE id(it) = $ids[i] "
            f"AND CASE WHEN {label} THEN {check} END "
            f"WITH it, i, CASE WHEN {same} THEN [] ELSE [1] END AS change "
            f"FOREACH (_ IN change | SET {', '.join(f'{a} = {b}' for a, b in new.items())}) "
            "WITH [collect(i), sum(size(change))] AS outcome"
        )


def _storable(column: pd.Series[Any]) -> Array | pa.Array:
    """Neo4j sorts NaN above every score, so what is not finite stays unset."""
    if column.dtype in (np.float64, np.float32):
        finite = np.isfinite(values := column.to_numpy())
        return values if finite.all() else pa.array(values, mask=~finite)
    return column.to_numpy() if column.dtype in (bool, np.int64) else pa.array(column)


def _listed(column: Array | pa.Array, rows: Ints) -> list[Any]:
    taken = column.take(rows)
    return list(taken.tolist() if isinstance(taken, np.ndarray) else taken.to_pylist())
