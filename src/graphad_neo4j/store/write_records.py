"""graphad's own nodes: one per rule and one per case, and the cases' links."""

from __future__ import annotations

import hashlib
import json
from typing import Any

import pandas as pd

from graphad_neo4j.arrays import Ints
from graphad_neo4j.store.batches import in_batches
from graphad_neo4j.store.cypher import CASE, COVERS, INSTANCE_OF, RULE, camel_case, has_any
from graphad_neo4j.store.lease import Lease
from graphad_neo4j.store.write_nodes import BATCH_NODES, GONE

_BATCH_RECORDS = 2000
_ID_PROPERTY = {RULE: "ruleId", CASE: "caseId"}
# The SET takes the node's lock first, so a verdict that is being given right now is seen.
_UNJUDGED = "SET it.prefix = $prefix WITH * WHERE it.verdict IS NULL"


def records_of(table: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """A table's rows as node properties, by id, each with a digest that tells if it changed."""
    rows = json.loads(table.rename(columns=camel_case).to_json(orient="index", double_precision=15))
    for row in rows.values():
        row["digest"] = hashlib.blake2b(json.dumps(row).encode(), digest_size=8).hexdigest()
    return dict(rows)


def synchronise(
    held: Lease, label: str, records: dict[str, dict[str, Any]], rate: float | None
) -> None:
    """Make the prefix's nodes with this label equal `records`. Judged ones stay as they are."""
    key = _ID_PROPERTY[label]
    found = f"MATCH (it:{label}) WHERE id(it) = row.node AND it.{key} = row.id"
    statements = {
        "remove": f"{found} {_UNJUDGED} DETACH DELETE it",
        "update": f"{found} {_UNJUDGED} SET it += row.values",
        "create": f"CREATE (it:{label} {{{key}: row.id, prefix: $prefix}}) SET it += row.values",
    }
    # A batch that is sent again after a lost answer creates twins, which a second pass removes.
    for _ in range(2):
        changes = _changes(held, label, records)
        for change, rows in changes.items():
            _send(held, f"Storing {label} nodes", statements[change], rows, rate)
        if not changes["create"]:
            break


def _changes(
    held: Lease, label: str, records: dict[str, dict[str, Any]]
) -> dict[str, list[dict[str, Any]]]:
    [row] = held.connection.read(
        f"MATCH (it:{label} {{prefix: $prefix}}) WITH it ORDER BY it.verdict "
        f"RETURN collect([id(it), it.{_ID_PROPERTY[label]}, it.digest]) AS stored",
        {"prefix": held.prefix},
    )
    unseen = dict(records)
    remove, update = [], []
    for node, record_id, digest in row["stored"]:
        if (values := unseen.pop(record_id, None)) is None:
            remove.append({"node": node, "id": record_id})
        elif values["digest"] != digest:
            update.append({"node": node, "id": record_id, "values": values})
    create = [{"id": record_id, "values": values} for record_id, values in unseen.items()]
    return {"remove": remove, "update": update, "create": create}


def mark_seen(held: Lease, case_ids: list[str]) -> None:
    held.write(
        f"MATCH (it:{CASE} {{prefix: $prefix}}) WHERE it.caseId IN $ids "
        "SET it.lastSeen = datetime(), it.firstSeen = coalesce(it.firstSeen, datetime()) "
        "WITH count(*) AS outcome",
        {"ids": case_ids},
    )


def link_cases(
    held: Lease, members: dict[str, Ints], markers: list[str], rate: float | None
) -> None:
    """`members` are internal ids by case id. A node that lacks a marker is no longer that member."""
    own = f"(it:{CASE} {{prefix: $prefix}})"
    [row] = held.connection.read(
        f"MATCH {own} RETURN collect([it.caseId, id(it), "
        f"COLLECT {{ MATCH (it)-[:{COVERS}]->(member) RETURN id(member) }}]) AS cases",
        {"prefix": held.prefix},
    )
    missing = [
        {"node": node, "member": member}
        for case_id, node, linked in row["cases"]
        if case_id in members
        for member in sorted(set(members[case_id].tolist()) - {GONE, *linked})
    ]
    _send(
        held,
        "Linking cases",
        f"MATCH {own} WHERE id(it) = row.node MATCH (member) WHERE id(member) = row.member "
        f"AND {has_any('member', markers)} MERGE (it)-[:{COVERS}]->(member)",
        missing,
        rate,
    )
    held.write(
        f"MATCH {own} CALL (it) {{ MATCH (it)-[old:{INSTANCE_OF}]->(rule) "
        "WHERE rule.ruleId <> it.ruleId DELETE old } "
        f"MATCH (rule:{RULE} {{prefix: $prefix, ruleId: it.ruleId}}) "
        f"MERGE (it)-[:{INSTANCE_OF}]->(rule) WITH count(*) AS outcome"
    )


def unlink_cases(held: Lease) -> None:
    statement = (
        f"MATCH (:{CASE} {{prefix: $prefix}})-[link:{COVERS}|{INSTANCE_OF}]->() "
        f"WITH link LIMIT {BATCH_NODES} DELETE link WITH count(*) AS outcome"
    )
    while held.write(statement):
        pass


def _send(
    held: Lease, description: str, statement: str, rows: list[dict[str, Any]], rate: float | None
) -> None:
    whole = f"UNWIND $rows AS row {statement} WITH count(*) AS outcome"
    in_batches(
        description,
        len(rows),
        lambda batch: held.write(whole, {"rows": rows[batch]}),
        largest=_BATCH_RECORDS,
        rate=rate,
    )
