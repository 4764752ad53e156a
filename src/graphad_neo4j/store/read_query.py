"""Reading the edges of a projection that is written in Cypher."""

from __future__ import annotations

from functools import cached_property
from itertools import islice

import pandas as pd

from graphad_neo4j import progress
from graphad_neo4j.store import scan
from graphad_neo4j.store.catalog import Catalog
from graphad_neo4j.store.connection import BatchTooLargeError
from graphad_neo4j.store.cypher import where
from graphad_neo4j.store.layouts import time_conditions
from graphad_neo4j.store.projection import Projection
from graphad_neo4j.store.read_edges import is_dated
from graphad_neo4j.store.user_query import understand
from graphad_neo4j.store.values import time_field

_ROWS_PER_PART = 500_000
_MOST_PARTS = 16
"""Each part runs the whole query again, so beyond this many, single rows are quicker."""


class QueryReader:
    """Checks the query when it is made, before anything long is read."""

    def __init__(self, catalog: Catalog, projection: Projection) -> None:
        self.connection, self.parameters = catalog.connection, projection.parameters
        self.query, time_example = understand(catalog, projection)
        self.types = self.query.types_named
        self.dated = is_dated(time_example)
        self.notes: list[str] = []
        self._conditions = (
            "source IS NOT NULL AND target IS NOT NULL",
            *time_conditions(projection, "time" if self.query.time else None, self.dated),
        )
        self._fields = {
            "source": scan.integer_field("id(source)"),
            "target": scan.integer_field("id(target)"),
            "via": scan.integer_field("coalesce(id(via), -1)"),
            "type": scan.Field("type", lambda names: pd.Series(names, dtype=str)),
        }
        if self.query.weight:
            self._fields["weight"] = scan.number_field("weight")
        if self.query.time:
            self._fields["time"] = time_field("time", self.dated)

    def exact_count(self) -> int:
        return self._count

    rough_count = exact_count

    def read(self) -> pd.DataFrame:
        """The same columns as `PatternReader.read`."""
        parts = 1 + self._count // _ROWS_PER_PART
        batches = None
        while batches is None and parts <= _MOST_PARTS:
            batches = self._read_in_parts(parts)
            parts *= 4
        edges = pd.DataFrame(scan.joined(self._fields, batches or self._read_rows()), copy=False)
        if self.query.via == "null":
            edges["via"] = range(len(edges))
        return edges.astype({"type": "category"})

    @cached_property
    def _count(self) -> int:
        with progress.step("Counting the query's rows"):
            [row] = self.connection.read(f"{self._rows()} RETURN count(*) AS n", self.parameters)
        return int(row["n"])

    def _rows(self, *conditions: str) -> str:
        query = self.query
        return f"{query.preamble}{query.rows()} WITH * {where(*self._conditions, *conditions)}"

    def _read_in_parts(self, parts: int) -> list[scan.Columns] | None:
        """As columns, which the server must hold in its heap. None if a part does not fit there."""
        statement = (
            f"{self._rows(f'(id(source) + 31 * id(target)) % {parts} = $graphad_part')} "
            f"RETURN {scan.collected(self._fields)} AS columns"
        )
        batches = []
        with progress.step("Reading the query's rows", parts) as advance:
            for part in range(parts):
                try:
                    [row] = self.connection.read(
                        statement, {**self.parameters, "graphad_part": part}
                    )
                except BatchTooLargeError:
                    return None
                batches.append(scan.converted(self._fields, row["columns"]))
                advance(1)
        return batches

    def _read_rows(self) -> list[scan.Columns]:
        values = ", ".join(f"{field.expression} AS {key}_" for key, field in self._fields.items())
        records = self.connection.stream(f"{self._rows()} RETURN {values}", self.parameters)
        batches = []
        with progress.step("Reading the query's rows", self._count) as advance:
            while rows := list(islice(records, scan.BATCH_ROWS)):
                columns = [list(column) for column in zip(*rows, strict=True)]
                batches.append(scan.converted(self._fields, columns))
                advance(len(rows))
        return batches
