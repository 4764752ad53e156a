"""graphad's own nodes: one per rule and one per case, and the cases' links."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Collection
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa

from graphad_neo4j.arrays import Ints
from graphad_neo4j.result_queries import case_rows, evidence_of
from graphad_neo4j.store.case_members import identities
from graphad_neo4j.store.connection import Row
from graphad_neo4j.store.cypher import CASE, COVERS, INSTANCE_OF, RULE, camel_case, has_any
from graphad_neo4j.store.lease import Lease
from graphad_neo4j.store.runs import STORE_FORMAT
from graphad_neo4j.store.write_nodes import GONE, listed_values
from graphad_neo4j.store.write_plan import WritePlan

Records: TypeAlias = dict[str, dict[str, Any]]
"""Node properties by id."""
Methods: TypeAlias = Collection[str] | None
"""Whose cases a run answers for; None for everybody's."""

_ID_PROPERTY = {RULE: "ruleId", CASE: "caseId"}
_BATCH = {RULE: 2000, CASE: 200}
_OWN_CASE = f"(it:{CASE} {{prefix: $prefix}})"
_OF_METHODS = "($methods IS NULL OR it.method IN $methods)"
# The SET takes the node's lock first, so a verdict that is being given right now is seen.
_UNJUDGED = "SET it.prefix = $prefix WITH * WHERE it.verdict IS NULL"


def case_records(plan: WritePlan) -> Records:
    records = records_of(case_rows(plan.result).drop(columns="verdict"))  # only people set it
    named = []
    for case in records.values():
        edges = evidence_of(case)
        named.append([*case["members"], *(it[end] for it in edges for end in ("source", "target"))])
        # Cypher reads no JSON, so the evidence is there as lists too. Those cannot hold a null.
        for column in ("source", "target", "type"):
            case[f"evidence{column.title()}s"] = [edge[column] for edge in edges]
        for column in ("weight", "time"):
            case[f"evidence{column.title()}s"] = [_spelled(edge.get(column)) for edge in edges]
    for case, nodes in zip(records.values(), identities(plan.result.graph, named), strict=True):
        case["identities"] = nodes
    return records


def _spelled(value: float | str | None) -> str:
    if isinstance(value, str):
        return value.removesuffix("Z") + "Z"
    return "" if value is None else str(value)


def records_of(table: pd.DataFrame) -> Records:
    names = [camel_case(column) for column in table.columns]
    columns = [listed_values(pa.array(table[column])) for column in table.columns]
    rows = (dict(zip(names, values, strict=True)) for values in zip(*columns, strict=True))
    return dict(zip(table.index.tolist(), rows, strict=True))


def synchronise(held: Lease, label: str, records: Records, methods: Methods = None) -> None:
    """Make the prefix's nodes with this label equal `records`. Judged ones stay as they are."""
    key = _ID_PROPERTY[label]
    found = (
        f"MATCH (it) WHERE id(it) = row.node WITH * SKIP 0 WHERE it:{label} AND it.{key} = row.id"
    )
    statements = {
        "remove": f"{found} {_UNJUDGED} DETACH DELETE it",
        "update": f"{found} {_UNJUDGED} SET it += row.values",
        "create": f"CREATE (it:{label} {{{key}: row.id, prefix: $prefix}}) SET it += row.values",
    }
    # Judged cases outlive their run's record, so each node states its own format.
    digested = {
        each: {**values, "format": STORE_FORMAT, "digest": _digest(values)}
        for each, values in records.items()
    }
    # A batch that is sent again after a lost answer creates twins, which a second pass removes.
    for _ in range(2):
        changes = _changes(held, label, digested, methods)
        for change, rows in changes.items():
            held.write_rows(f"Storing {label} nodes", statements[change], rows, _BATCH[label])
        if not changes["create"]:
            break


def _digest(values: dict[str, Any]) -> str:
    return hashlib.blake2b(json.dumps(values, default=str).encode(), digest_size=8).hexdigest()


def _changes(held: Lease, label: str, records: Records, methods: Methods) -> dict[str, list[Row]]:
    stored = _read(
        held,
        f"MATCH (it:{label} {{prefix: $prefix}}) RETURN id(it) AS node, "
        f"it.{_ID_PROPERTY[label]} AS id, it.digest AS digest, it.verdict IS NOT NULL AS judged, "
        f"{_OF_METHODS} AS own",
        methods,
    )
    judged = {row["id"] for row in stored if row["judged"]}
    unseen = {each: values for each, values in records.items() if each not in judged}
    remove, update = [], []
    for row in (each for each in stored if not each["judged"]):
        if (values := unseen.pop(row["id"], None)) is None:
            if row["own"]:
                remove.append(row)
        elif values["digest"] != row["digest"]:
            update.append({**row, "values": values})
    create = [{"id": each, "values": values} for each, values in unseen.items()]
    return {"remove": remove, "update": update, "create": create}


def mark_seen(held: Lease, case_ids: Collection[str]) -> None:
    held.write_rows(
        "Dating cases",
        f"MATCH {_OWN_CASE} WHERE id(it) = row.node "
        "SET it.lastSeen = datetime(), it.firstSeen = coalesce(it.firstSeen, datetime())",
        [row for row in _cases(held) if row["id"] in case_ids],
    )


def remove_judged(held: Lease) -> None:
    statement = f"MATCH {_OWN_CASE} WHERE id(it) = row.node DETACH DELETE it"
    held.write_rows("Removing judged cases", statement, _cases(held), _BATCH[CASE])


def link_cases(held: Lease, members: dict[str, Ints], markers: Collection[str]) -> None:
    """`members` are internal ids by case id. A node without a marker is no longer a member."""
    links = _read(held, f"MATCH {_OWN_CASE}-[:{COVERS}]->(to) RETURN id(it) AS node, id(to) AS to")
    linked = {(link["node"], link["to"]) for link in links}
    cases = [row for row in _cases(held) if row["id"] in members]
    held.write_rows(
        "Linking cases to their members",
        f"MATCH {_OWN_CASE} WHERE id(it) = row.node MATCH (member) WHERE id(member) = row.member "
        f"AND {has_any('member', markers)} MERGE (it)-[:{COVERS}]->(member)",
        [
            {"node": case["node"], "member": member}
            for case in cases
            for member in members[case["id"]].tolist()
            if member != GONE and (case["node"], member) not in linked
        ],
    )
    held.write_rows(
        "Linking cases to their rules",
        f"MATCH {_OWN_CASE} WHERE id(it) = row.node CALL (it) {{ "
        f"MATCH (it)-[old:{INSTANCE_OF}]->(rule) WHERE rule.ruleId <> coalesce(it.ruleId, '') "
        f"DELETE old }} MATCH (rule:{RULE} {{prefix: $prefix, ruleId: it.ruleId}}) "
        f"MERGE (it)-[:{INSTANCE_OF}]->(rule)",
        cases,
    )


def unlink_cases(held: Lease, methods: Methods = None) -> None:
    link = f"[link:{COVERS}|{INSTANCE_OF}]"
    held.write_rows(
        "Unlinking cases",
        f"MATCH {_OWN_CASE}-{link}->() WHERE id(link) = row.link DELETE link",
        _read(
            held,
            f"MATCH {_OWN_CASE}-{link}->() WHERE {_OF_METHODS} RETURN id(link) AS link",
            methods,
        ),
    )


def _cases(held: Lease) -> list[Row]:
    return _read(held, f"MATCH {_OWN_CASE} RETURN id(it) AS node, it.caseId AS id")


def _read(held: Lease, statement: str, methods: Methods = None) -> list[Row]:
    chosen = None if methods is None else list(methods)
    return held.connection.read(statement, {"prefix": held.prefix, "methods": chosen})
