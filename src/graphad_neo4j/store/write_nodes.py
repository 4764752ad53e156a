"""Writing result columns onto the user's nodes, each rechecked in the statement that writes it."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphad_neo4j.arrays import Ints
from graphad_neo4j.store import scan
from graphad_neo4j.store.batches import in_batches
from graphad_neo4j.store.cypher import CASE, RULE, RUN, name
from graphad_neo4j.store.identity import Kind
from graphad_neo4j.store.lease import BATCH_ROWS, Lease
from graphad_neo4j.store.read_nodes import read_marks
from graphad_neo4j.store.write_plan import WritePlan

GONE = -1
_BYTES_PER_BATCH = 2_000_000


class NodeWriter:
    def __init__(self, held: Lease, plan: WritePlan, cleared: list[str], *, first: bool) -> None:
        """`cleared` are earlier properties that the nodes lose as they get the new ones.

        With `first`, no node holds earlier values, so there is nothing to compare or to clear.
        """
        graph, nodes = plan.result.graph, plan.result.nodes
        assert graph.origin is not None
        self.held, self.plan, self.cleared, self.first = held, plan, cleared, first
        self.origin = graph.origin.nodes
        table = pa.table({each: _finite(pa.array(nodes[each])) for each in plan.properties})
        # Without a marker, nothing would tell a node's other values from the user's.
        marked = np.logical_or.reduce([table[each].is_valid().to_numpy() for each in plan.markers])
        if not marked.all():
            table = table.take(pa.array(np.arange(len(table)), mask=~marked))
        self.table = table.combine_chunks()
        self.neo4j_ids = np.full(graph.node_count, GONE)
        self.changed = self.values = 0

    def write(self, kinds: list[Kind]) -> Ints:
        """For each node of the graph, the internal id that its values went to, or GONE."""
        ids = self.origin["neo4j_id"].to_numpy()
        keyed = (self.origin["integer_key"].notna() | self.origin["text_key"].notna()).to_numpy()
        for kind in kinds:
            rows = self.plan.rows[(self.plan.result.graph.labels == kind.label)[self.plan.rows]]
            rows = rows[np.argsort(ids[rows])]  # in the order of the store's pages
            self._by_key(kind, rows[keyed[rows]], ids)
            self._by_fingerprint(kind, rows[~keyed[rows]], ids)
        return self.neo4j_ids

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

        def write(batch: slice) -> tuple[int, int]:
            columns = self.table.take(rows[batch]).columns
            values = {f"c{index}": listed_values(each) for index, each in enumerate(columns)}
            only, changed = self.held.write(
                statement, {"ids": ids[batch].tolist(), **evidence(batch), **values}
            )
            matched = slice(None) if only is None else only
            self.neo4j_ids[rows[batch][matched]] = ids[batch][matched]
            # Exact, unless only some of the nodes changed and they differ in what they lack.
            present = sum(len(each) - each.null_count for each in columns)
            return changed, changed * present // len(ids[batch])

        fitting = 1 + _BYTES_PER_BATCH * len(self.table) // (1 + self.table.nbytes)
        for changed, values in in_batches(
            f"Writing to {kind.label or 'unlabelled'} nodes",
            len(rows),
            write,
            largest=min(BATCH_ROWS, fitting),
            threads=self.held.connection.concurrency,
            rate=self.held.rate,
        ):
            self.changed += changed
            self.values += values

    def _statement(self, kind: Kind, check: str) -> str:
        new = {
            f"it.{name(stored)}": f"$c{index}[i]"
            for index, stored in enumerate(self.plan.properties.values())
        }
        if not self.first:
            new |= {f"it.{name(stored)}": "null" for stored in self.cleared}
        change = f"SET {', '.join(f'{held} = {value}' for held, value in new.items())}"
        changed = "count(*)"
        if not self.first:
            same = " AND ".join(
                f"coalesce({held} = {value}, {held} IS NULL AND {value} IS NULL)"
                for held, value in new.items()
            )
            change = (
                f"WITH it, i, CASE WHEN {same} THEN [] ELSE [1] END AS change "
                f"FOREACH (_ IN change | {change})"
            )
            changed = "sum(size(change))"
        # The label and key are tested apart from the MATCH, or the planner would seek by index.
        label = f"it:{name(kind.label)}" if kind.label else f"NOT it:{RUN}|{RULE}|{CASE}"
        return (
            "UNWIND range(0, size($ids) - 1) AS i MATCH (it) WHERE id(it) = $ids[i] "
            f"AND CASE WHEN {label} THEN {check} END {change} "
            f"WITH collect(i) AS matched, {changed} AS changed "
            "WITH [CASE WHEN size(matched) < size($ids) THEN matched END, changed] AS outcome"
        )


def _finite(column: pa.Array) -> pa.Array:
    """Neo4j sorts NaN above every score, so what is not finite stays unset."""
    if pa.types.is_floating(column.type):
        return pc.if_else(pc.is_finite(column), column, None)
    return column.dictionary_decode() if isinstance(column, pa.DictionaryArray) else column


def listed_values(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    """As the driver takes them. By way of NumPy, which is several times faster than Arrow."""
    column = _finite(column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column)
    present = column.drop_null()
    if pa.types.is_list(column.type) or pa.types.is_large_list(column.type):
        items = listed_values(present.flatten())
        bounds = present.offsets.to_numpy()
        values = [items[start:end] for start, end in pairwise((bounds - bounds[0]).tolist())]
    elif pa.types.is_temporal(column.type):
        values = present.to_pylist()
    else:
        values = present.to_numpy(zero_copy_only=False).tolist()
    if len(present) == len(column):
        return values
    padded = np.full(len(column), None)
    padded[column.is_valid().to_numpy(zero_copy_only=False)] = np.fromiter(values, "O", len(values))
    return list(padded.tolist())
