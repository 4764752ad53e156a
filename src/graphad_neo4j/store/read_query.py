"""Reading the edges of a projection that is written in Cypher."""

from __future__ import annotations

from functools import cached_property

import pandas as pd

from graphad_neo4j import progress
from graphad_neo4j.store import scan
from graphad_neo4j.store.catalog import Catalog
from graphad_neo4j.store.cypher import where
from graphad_neo4j.store.layouts import time_conditions
from graphad_neo4j.store.projection import Projection
from graphad_neo4j.store.user_query import understand
from graphad_neo4j.store.values import is_dated, time_field


class QueryReader:
    """Checks the query when it is made, before anything long is read."""

    def __init__(self, catalog: Catalog, projection: Projection) -> None:
        self.connection, self.parameters = catalog.connection, projection.parameters
        self.query, time_example = understand(catalog, projection)
        self.types = self.query.types_named
        self.dated = is_dated(time_example)
        self.notes: list[str] = []
        conditions = where(
            "source IS NOT NULL AND target IS NOT NULL",
            *time_conditions(projection, "time" if self.query.time else None, self.dated),
        )
        self._match = f"{self.query.preamble}{self.query.rows()} WITH * {conditions}"

    def exact_count(self) -> int:
        return self._count

    rough_count = exact_count

    def read(self) -> pd.DataFrame:
        """The same columns as `PatternReader.read`."""
        columns = self._few_rows or scan.scan_query(
            self.connection,
            "Reading the query's rows",
            self._match,
            "id(source) + id(target)",
            self._fields(),
            self._count,
            self.parameters,
        )
        rows = range(len(columns["source"]))
        edges = pd.DataFrame({"via": rows, "type": "", **columns}, copy=False)
        return edges.astype({"type": "category"})

    def has_times(self, edge_type: str) -> bool:
        """Whether any edge of this type has a time, in the time range or not."""
        query = self.query
        statement = (
            f"{query.preamble}{query.rows()} WITH * WHERE time IS NOT NULL "
            "AND type = $graphad_type RETURN 1 LIMIT 1"
        )
        return bool(self.connection.read(statement, self.parameters | {"graphad_type": edge_type}))

    def _fields(self) -> dict[str, scan.Field]:
        query = self.query
        fields = {end: scan.integer_field(f"id({end})") for end in ("source", "target")}
        if query.via != "null":
            fields["via"] = scan.integer_field("coalesce(id(via), -1)")
        if query.type != "''":
            fields["type"] = scan.Field("type", lambda names: pd.Series(names, dtype=str))
        if query.weight:
            fields["weight"] = scan.number_field("weight")
        if query.time:
            fields["time"] = time_field("time", self.dated)
        return fields

    @cached_property
    def _few_rows(self) -> scan.Columns | None:
        """Counting takes as long as reading, so a result of modest size is simply read."""
        with progress.step("Running the query"):
            return scan.all_at_once(self.connection, self._match, self._fields(), self.parameters)

    @cached_property
    def _count(self) -> int:
        if self._few_rows:
            return len(self._few_rows["source"])
        with progress.step("Counting the query's rows"):
            [row] = self.connection.read(f"{self._match} RETURN count(*) AS n", self.parameters)
        return int(row["n"])
