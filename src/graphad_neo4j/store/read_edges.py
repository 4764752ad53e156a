"""Reading the edges of a projection by labels and types, in any of the stored layouts."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import pandas as pd

from graphad_neo4j import progress
from graphad_neo4j.arrays import Ints
from graphad_neo4j.errors import InputError
from graphad_neo4j.store import scan
from graphad_neo4j.store.catalog import Catalog
from graphad_neo4j.store.cypher import any_of, name
from graphad_neo4j.store.identity import Kind
from graphad_neo4j.store.layouts import layout_of, sharers
from graphad_neo4j.store.projection import Projection
from graphad_neo4j.store.values import is_dated, time_field
from graphad_neo4j.wording import counted

_ROWS_PER_SOURCE = 5


class PatternReader:
    """Checks names and properties when it is made, before anything long is read."""

    query = None

    def __init__(self, catalog: Catalog, projection: Projection, transfer: Kind | None) -> None:
        self.catalog, self.projection, self.transfer = catalog, projection, transfer
        linking = [each for each in (projection.from_type, projection.to_type) if each]
        catalog.check_types([*projection.types, *linking])
        self.types = list(dict.fromkeys(linking or projection.types or catalog.types))
        if not self.types:
            raise InputError(f"Database '{catalog.connection.database}' has no relationships.")
        carriers = layout_of(
            projection.model_copy(update={"time": None}), self.types, dated=False
        ).carriers
        holders = f"{' or '.join(self.types)} relationships"
        if projection.transfer:
            holders = f"{projection.transfer} nodes"
        examples = {
            each: catalog.required_example([carriers], each, holders)
            for each in filter(None, [projection.weight, projection.time])
        }
        self.dated = is_dated(examples.get(projection.time or ""))
        self.layout = layout_of(projection, self.types, self.dated)
        self.notes: list[str] = []

    def rough_count(self) -> int:
        """From the server's statistics, where they give an upper bound."""
        if self.projection.shared:
            return self._shared_pairs
        return self.catalog.count(self.layout.carriers)

    def exact_count(self) -> int:
        if self.projection.shared:
            return self._shared_pairs
        with progress.step("Counting relationships"):
            match = self.layout.match(*self.end_conditions())
            return self.catalog.count(match.removeprefix("MATCH "))

    def end_conditions(self) -> list[str]:
        labels = any_of(self.projection.labels)
        return [f"source{labels}", f"target{labels}"] if labels else []

    def read(self, among: Ints | None = None) -> pd.DataFrame:
        """Columns source, target, via, type, and weight and time if asked for.

        Ends are internal ids. Some may lack the projection's labels, for the caller to drop.
        """
        layout, connection = self.layout, self.catalog.connection
        fields = {each: scan.integer_field(f"id({each})") for each in ("source", "target", "via")}
        if len(layout.type_names) > 1:
            fields["type"] = scan.integer_field(layout.type_code)
        if layout.weight:
            fields["weight"] = scan.number_field(layout.weight)
        if layout.time:
            fields["time"] = time_field(layout.time, self.dated)
        if self.transfer and self.transfer.key:
            fields["key"] = scan.value_field(self.transfer.key_of("via"))

        if among is None:
            ids, sought = scan.ids_of(connection, layout.carriers), "via"
            conditions = [] if self._ends_mostly_match() else self.end_conditions()
            rows_per_id = 1 + self._shared_pairs // (len(ids) or 1) if self.projection.shared else 1
        else:
            # With `+ 0` the planner cannot seek both ends, and then try every pair of them.
            ids, sought, conditions = among, "source", ["id(target) + 0 IN $among"]
            rows_per_id = _ROWS_PER_SOURCE
        edges = pd.DataFrame(
            scan.scan(
                connection,
                "Reading relationships",
                ids,
                lambda listed: layout.match(f"id({sought}) IN {listed}", *conditions),
                fields,
                rows_per_id=rows_per_id,
                parameters=None if among is None else {"among": among.tolist()},
                sought=sought,
            ),
            copy=False,
        )
        codes = edges["type"] if "type" in edges else np.zeros(len(edges), np.int8)
        edges["type"] = pd.Categorical.from_codes(codes, pd.Index(layout.type_names))
        if self.projection.shared:
            return edges.drop_duplicates(["source", "target", "via"])
        return self._transfers(edges, whole=among is None) if self.transfer else edges

    def has_times(self, edge_type: str) -> bool:
        """Whether any edge of this type has a time, in the time range or not."""
        carriers = self.layout.carriers if self.transfer else f"()-[it:{name(edge_type)}]->()"
        return self.catalog.example(carriers, self.projection.time or "") is not None

    def _ends_mostly_match(self) -> bool:
        """Checking labels on the server doubles a read, so it is only worth it to drop many."""
        labels, count = self.projection.labels, self.catalog.count
        if not labels or self.projection.shared or self.projection.transfer:
            return False
        link = f"-[{any_of(self.types)}]->"
        starts = sum(count(f"(:{name(label)}){link}()") for label in labels)
        ends = sum(count(f"(){link}(:{name(label)})") for label in labels)
        return min(starts, ends) >= 0.9 * self.rough_count()

    @cached_property
    def _shared_pairs(self) -> int:
        """From the shared nodes' degrees, without making the pairs."""
        limit = self.projection.hub_limit
        with progress.step("Counting shared neighbours"):
            [row] = self.catalog.connection.read(
                f"MATCH {self.layout.carriers} "
                f"WITH {sharers('it', self.projection, self.types)} AS n "
                f"RETURN sum(CASE WHEN n <= {limit} THEN n * (n - 1) / 2 END) AS pairs, "
                f"count(CASE WHEN n > {limit} THEN 1 END) AS hubs"
            )
        if row["hubs"]:
            self.notes.append(
                f"Left out {counted(row['hubs'], 'shared neighbour')} with more than {limit:,} "
                "relationships (--hub-limit)."
            )
        return int(row["pairs"])

    def _transfers(self, edges: pd.DataFrame, *, whole: bool) -> pd.DataFrame:
        label = self.projection.transfer
        unranged = not self.layout.conditions
        if whole and unranged and (rest := self.rough_count() - edges["via"].nunique()) > 0:
            self.notes.append(
                f"Left out {counted(rest, f'{label} node')} without both a sender and a receiver "
                "in the projection."
            )
        if "key" in edges:
            edges["via"] = edges.pop("key").fillna(edges["via"]).infer_objects()
        return edges
