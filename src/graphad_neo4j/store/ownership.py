"""Telling graphad's properties from the user's, so that only the former are ever changed.

A name such as `riskScore` may be the user's on some nodes and graphad's on others. So each method
has a marker, a property with an unmistakable name such as `riskOddballScore`, which is written in
the same statement as the rest. A recorded property is graphad's only beside a marker.
"""

from collections.abc import Collection

import numpy as np

from graphad_neo4j.arrays import Ints
from graphad_neo4j.errors import ConflictError
from graphad_neo4j.store import scan
from graphad_neo4j.store.batches import in_batches
from graphad_neo4j.store.catalog import Catalog
from graphad_neo4j.store.connection import Connection
from graphad_neo4j.store.cypher import CASE, RULE, RUN, any_of, has_any, name
from graphad_neo4j.store.lease import BATCH_ROWS, Lease
from graphad_neo4j.store.runs import Ledger, short_scope

_REMEDY = "Choose another --prefix (prefix=), or pass --replace (replace=True)"


def check_rights(connection: Connection, properties: Collection[str]) -> None:
    """Try out the labels and property names. With no row returned, nothing is committed."""
    connection.write(
        f"CREATE (it:{RUN}:{RULE}:{CASE}) SET it = $values",
        {"values": dict.fromkeys(properties, 0)},
    )


def check_scope(ledger: Ledger, scope: str) -> None:
    if ledger.runs and (earlier := ledger.runs[0]["scope"]) != scope:
        raise ConflictError(
            f"Prefix '{ledger.prefix}' holds results for another projection "
            f"({short_scope(earlier)}). {_REMEDY} to remove them."
        )


def check_free(
    catalog: Catalog, ledger: Ledger, labels: list[str], properties: Collection[str]
) -> None:
    """Refuse if a node that may be written to has one of these properties from someone else."""
    # An earlier run's names count too: beside a new marker, they would pass for graphad's.
    owned = ledger.node_properties()
    if not (used := sorted({*properties, *owned}.intersection(catalog.properties))):
        return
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
        holders = f"{':'.join(rows[0]['labels']) or 'unlabelled'} nodes"
        raise foreign_property(holders, rows[0]["foreign"][0], ledger.prefix)


def foreign_property(holders: str, stored: str, prefix: str) -> ConflictError:
    return ConflictError(
        f"Some {holders} have a property {stored} that graphad did not write under prefix "
        f"'{prefix}'. {_REMEDY} to overwrite it."
    )


def holders(
    connection: Connection, ledger: Ledger, properties: Collection[str], among: range | None = None
) -> Ints:
    """Internal ids of the marked nodes with any of these properties, whatever their labels now."""
    if not properties:
        return np.empty(0, np.int64)
    if among is None:
        [row] = connection.read("MATCH (it) RETURN max(id(it)) AS last")
        among = range(row["last"] + 1)
    held = f"{has_any('it', ledger.all('markers'))} AND {has_any('it', properties)}"
    found = scan.scan(
        connection,
        "Finding earlier results",
        among,
        lambda listed: f"MATCH (it) WHERE id(it) IN {listed} AND {held}",
        {"id": scan.integer_field("id(it)")},
    )
    return found["id"].to_numpy()


def remove(held: Lease, ledger: Ledger, ids: Ints, properties: Collection[str]) -> None:
    """Take these properties off these nodes, and all the others along with the last marker."""

    def removal(names: Collection[str]) -> str:
        return "REMOVE " + ", ".join(f"it.{name(each)}" for each in names)

    marked = has_any("it", ledger.all("markers"))
    statement = f"MATCH (it) WHERE id(it) IN $ids AND {marked} {removal(properties)}"
    if others := [each for each in ledger.node_properties() if each not in properties]:
        statement += f" WITH it WHERE NOT {marked} {removal(others)}"
    in_batches(
        "Removing earlier results",
        len(ids),
        lambda batch: held.write(
            f"{statement} WITH count(*) AS outcome", {"ids": ids[batch].tolist()}
        ),
        largest=BATCH_ROWS,
        threads=held.connection.concurrency,
        rate=held.rate,
    )
