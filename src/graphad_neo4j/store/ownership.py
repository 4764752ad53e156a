"""Telling graphad's properties from the user's, so that only the former are ever changed.

A name such as `riskScore` may be the user's on some nodes and graphad's on others. So each method
has a marker, a property with an unmistakable name such as `riskOddballScore`, which is written in
the same statement as the rest. A recorded property is graphad's only beside a marker.
"""

from collections.abc import Collection, Mapping

import numpy as np

from graphad_neo4j.arrays import Ints
from graphad_neo4j.errors import ConflictError
from graphad_neo4j.store import scan
from graphad_neo4j.store.batches import in_batches
from graphad_neo4j.store.catalog import Catalog
from graphad_neo4j.store.connection import Connection
from graphad_neo4j.store.cypher import RUN, any_of, has_any, name
from graphad_neo4j.store.lease import Lease
from graphad_neo4j.store.runs import Ledger
from graphad_neo4j.store.write_nodes import BATCH_NODES

_REMEDY = "Choose another --prefix (prefix=), or pass --replace (replace=True)"


def markers_among(properties: Mapping[str, str]) -> list[str]:
    """Of stored names by column, those that mark a node as written."""
    return [
        stored
        for column, stored in properties.items()
        if column.endswith("_score") or column == "subgraph_id"
    ]


def check_rights(connection: Connection, properties: Collection[str]) -> None:
    """Try out the label and property names. With no row returned, nothing is committed."""
    connection.write(
        f"CREATE (run:{RUN}) SET run = $values", {"values": dict.fromkeys(properties, 0)}
    )


def check_scope(ledger: Ledger, scope: str) -> None:
    if ledger.runs and (earlier := ledger.runs[0]["scope"]) != scope:
        raise ConflictError(
            f"Prefix '{ledger.prefix}' holds results for another projection ({earlier}). "
            f"{_REMEDY} to remove them."
        )


def check_free(
    catalog: Catalog, ledger: Ledger, labels: list[str], properties: Collection[str]
) -> None:
    """Refuse if a node that may be written to has one of these properties from someone else."""
    if not (used := [each for each in properties if each in catalog.properties]):
        return
    owned = ledger.all("properties")
    marked = has_any("it", ledger.all("markers"))
    unrecorded = has_any("it", [each for each in used if each not in owned])
    rows = catalog.connection.read(
        f"MATCH (it{any_of(labels)}) WHERE CASE WHEN {marked} THEN {unrecorded} "
        f"ELSE {has_any('it', used)} END RETURN labels(it) AS labels, "
        f"[key IN keys(it) WHERE key IN $used AND NOT (key IN $owned AND {marked})] AS foreign "
        "LIMIT 1",
        {"used": used, "owned": owned},
    )
    if rows:
        raise ConflictError(
            f"Some {':'.join(rows[0]['labels'])} nodes have a property {rows[0]['foreign'][0]} "
            f"that graphad did not write under prefix '{ledger.prefix}'. {_REMEDY} to overwrite it."
        )


def holders(connection: Connection, ledger: Ledger, properties: Collection[str]) -> Ints:
    """Internal ids of the marked nodes with any of these properties, whatever their labels now."""
    if not properties:
        return np.empty(0, np.int64)
    [row] = connection.read("MATCH (it) RETURN count(*) AS count, max(id(it)) AS last")
    match = (
        f"MATCH (it) WHERE {has_any('it', ledger.all('markers'))} AND {has_any('it', properties)}"
    )
    return scan.matching_ids(connection, match, range(row["last"] + 1), row["count"])


def remove(
    held: Lease, ledger: Ledger, ids: Ints, properties: Collection[str], rate: float | None
) -> None:
    """Take these properties off these nodes, and all the others along with the last marker."""

    def removal(names: Collection[str]) -> str:
        return "REMOVE " + ", ".join(f"it.{name(each)}" for each in names)

    marked = has_any("it", ledger.all("markers"))
    statement = (
        f"MATCH (it) WHERE id(it) IN $ids AND {marked} {removal(properties)} "
        f"WITH it WHERE NOT {marked} {removal(ledger.all('properties'))} WITH count(*) AS outcome"
    )
    in_batches(
        "Removing earlier results",
        len(ids),
        lambda batch: held.write(statement, {"ids": ids[batch].tolist()}),
        largest=BATCH_NODES,
        threads=held.connection.concurrency,
        rate=rate,
    )
